"""Reading, writing and migrating checkpoints."""
