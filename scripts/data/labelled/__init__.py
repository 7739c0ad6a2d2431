"""Texts whose chains a large language model has labelled. A trained model adds the spans, types and heads."""
