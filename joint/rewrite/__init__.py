"""Text with names in place of its pronouns, whole or in chunks."""
