"""CoNLL-U, with mentions, chains and links in CorefUD's `Entity=` notation."""

from joint.formats.conllu.reader import read
from joint.formats.conllu.writer import write

__all__ = ["read", "write"]
