"""From a checkpoint and a KB to linked Documents."""
