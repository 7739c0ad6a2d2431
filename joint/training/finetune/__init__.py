"""What keeps a fine-tuned model from forgetting."""
