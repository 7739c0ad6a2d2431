"""The server, the viewer and the spaCy component."""
