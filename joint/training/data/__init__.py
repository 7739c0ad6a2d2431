"""From corpora to batches with their targets."""
