"""Votes over the links in a chain, and refining another linker's output with them."""
