"""Words, sentences and how spans nest in them."""
