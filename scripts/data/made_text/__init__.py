"""Model-made training text, with speakers, layout and the plain cases that corpora have few of."""
