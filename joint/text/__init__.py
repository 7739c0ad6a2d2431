"""Words, sentences, lines, turns and quotations: what can be read from a text with no model."""
