"""The losses of mentions, chains and links."""
