"""From a Document to tensors: tokens, windows and speakers. It needs no weights."""
