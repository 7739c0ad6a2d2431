"""Finding entities by alias, by spelling and by vector."""
