"""Across documents: one identity for everyone who is named, their counts, and the graph between them."""
