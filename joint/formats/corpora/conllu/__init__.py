"""CoNLL-U, with mentions, chains and links in CorefUD's `Entity=` notation."""

from joint.formats.corpora.conllu.reader import read
from joint.formats.corpora.conllu.writer import write

__all__ = ["read", "write"]
