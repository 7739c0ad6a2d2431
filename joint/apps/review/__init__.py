"""`joint review`: the viewer, with corrections that are written to the file."""
