"""Linked documents from marked text, so that a test of what follows the model does not depend on it."""

import re

from joint import Chain, Document, Mention

_MARK = re.compile(r"\[([^|\]]+)\|(\w)(?::(\w+))?(?:=([^~\]]+))?(?:~([\d.]+))?\]")
_PRONOUNS = {"i", "you", "he", "him", "his", "she", "her", "it"}


def marked(text, id=None, **extra):
    """A mark is `[words|chain]`, with any `:type`, `=entity` and `~score` after the chain's first letter."""
    mentions, chains = [], {}
    for mark in _MARK.finditer(text):
        words, letter, type, entity, score = mark.groups()
        link = {"entity": entity, "name": entity and words, "score": float(score or (0.95 if entity else 0.5))}
        chain, type = chains.setdefault(letter, (Chain(len(chains), label=words, **link), type or "person"))
        start = len(_MARK.sub(r"\1", text[: mark.start()]))
        kind = "pronoun" if words.lower() in _PRONOUNS else "nominal" if words.split()[0].islower() else "name"
        link = {"entity": chain.entity, "name": chain.name, "score": chain.score}
        mentions.append(Mention(start, start + len(words), type=type, chain=chain.id, kind=kind, **link))
    return Document(_MARK.sub(r"\1", text), id, mentions, [chain for chain, _ in chains.values()], extra=extra)
