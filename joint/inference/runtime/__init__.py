"""Running the network quickly: int8, lower precision and threads."""
