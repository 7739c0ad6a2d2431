"""The knowledge base: an entity table, an alias table and a vector index, all memory-mapped."""
