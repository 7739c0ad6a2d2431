"""spaCy's entry point. An installed package has recorded this path, so it stays."""

from joint.apps.spacy_component import make_component

__all__ = ["make_component"]
