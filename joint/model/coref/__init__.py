"""Coreference: speakers, antecedents and chains."""
