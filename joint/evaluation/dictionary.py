"""The baseline: a lower-cased name goes to the entity with the most links under it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from joint.document import Document, Layer, Mention, Span
from joint.kb.indexes.aliases import Source, normalize
from joint.kb.store import EntityStore
from joint.lang import Language, language_of
from joint.text.segmentation import find_words
from joint.votes.alignment import kind_of, without_possessive

NAME_BONUS = 1.5
LONGEST_NAME = 10  # words, in raw text
_MOST_NAMESAKES = 10_000
_WORDS_AT_ONCE = 1000
_CACHED_NAMES = 100_000


class Dictionary:
    """With `link="names"` it looks up only what is spelt like a name, or "it" would be a novel."""

    def __init__(self, kb: EntityStore) -> None:
        self.kb = kb
        self._best = lru_cache(_CACHED_NAMES)(self._most_linked)

    def link_mentions(self, document: Document, link: str) -> Document:
        """Link the document's own spans, and read none of their labels."""
        given, language = document.unlabelled(), language_of(document.language)
        for mention, entity in zip(given.mentions, self._entities(given.mentions, link, language), strict=True):
            mention.entity = entity
        return replace(given, layers=frozenset({Layer.MENTIONS, Layer.LINKS}))

    def link_text(self, document: Document, link: str) -> Document:
        """Link the longest run of words that is a name, from left to right. An entity's mentions make a chain."""
        mentions: list[Mention] = []
        chains: dict[str, int] = {}
        language = language_of(document.language)
        for runs in _runs_of_words(document.text, document.words or find_words(document.text, language)):
            for run, entity in zip(runs, self._entities(runs, link, language), strict=True):
                if entity and (not mentions or mentions[-1].end <= run.start):
                    chain = chains.setdefault(entity, len(chains))
                    mentions.append(replace(run, entity=entity, chain=chain, kind=kind_of(run, language)))
        return replace(document.unannotated(), mentions=mentions, layers=frozenset({Layer.MENTIONS, Layer.LINKS}))

    def _entities(self, mentions: list[Mention], link: str, language: Language) -> list[str | None]:
        if link == "all":
            return self._look_up([mention.text.lower() for mention in mentions])
        names = [m.text[: without_possessive(m)[1] - m.start].lower() for m in mentions]
        found = self._look_up([*names, *map(language.without_article, names)])
        entities = [whole or bare for whole, bare in zip(found[: len(names)], found[len(names) :], strict=True)]
        return [id if id and kind_of(m, language) == "name" else None for m, id in zip(mentions, entities, strict=True)]

    def _look_up(self, names: list[str]) -> list[str | None]:
        """The alias table ignores punctuation and holds derived names too, so it only narrows the search."""
        distinct = list(set(names))
        places, entries = self.kb.lookup([normalize(name) for name in distinct], _MOST_NAMESAKES)
        is_listed = entries["source"] & (Source.NAME | Source.ALIAS).value > 0
        rows = defaultdict(list)
        for place, row in zip(places[is_listed].tolist(), entries["row"][is_listed].tolist(), strict=True):
            rows[distinct[place]].append(row)
        best = {name: self._best(name, tuple(own)) for name, own in rows.items()}
        return [best.get(name) for name in names]

    def _most_linked(self, name: str, rows: tuple[int, ...]) -> str | None:
        options = []
        for entity in map(self.kb.entity, rows):
            aliases = zip(entity.aliases, entity.alias_counts or [0] * len(entity.aliases), strict=True)
            counts = [count for alias, count in aliases if alias.lower() == name]
            if entity.name.lower() == name:
                counts.append(NAME_BONUS)
            if counts:
                options.append((sum(counts), entity.popularity, entity.id))
        return max(options)[-1] if options else None


def _runs_of_words(text: str, words: list[Span]) -> Iterator[list[Mention]]:
    """By their first word, then the longest first; in batches, so that a book fits in memory."""
    for first in range(0, len(words), _WORDS_AT_ONCE):
        yield [
            Mention(start, end, text[start:end])
            for index, (start, _) in enumerate(words[first : first + _WORDS_AT_ONCE], first)
            for _, end in reversed(words[index : index + LONGEST_NAME])
        ]
