"""Small KBs like users' own tables, each cut from a large one for one step: with synonyms, and mostly no counts.

Only the KB is made up. The texts stay as they are, and their links point into it.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from random import Random

import regex

from joint.document import Document, Mention, Span
from joint.kb.entities import Entity
from joint.kb.indexes.aliases import base_name
from joint.kb.indexes.spelling import Spellings, spell
from joint.kb.store import NIL, EntityStore
from joint.lang import in_any_language
from joint.text.names import name_around_head
from joint.training.augment.name_variants import NameVariants
from joint.votes.alignment import head_of, kind_of

# Probabilities, for each entity that a text refers to
_RENAMED, _DISGUISED, _ONE_WORD_DISGUISED, _LISTS_WORDING = 0.15, 0.2, 0.5, 0.4
_HAS_NAMESAKE, _HAS_SUBTYPES, _HAS_LOOKALIKES = 0.25, 0.15, 0.4
_DESCRIBED_IN_VAIN, _SHARES_A_WORD, _HAS_TWIN = 0.4, 0.05, 0.3
_HAS_HOMONYM, _LISTS_ADDRESS, _RELATIVES = 0.25, 0.3, 0.35
_STRANGERS = 10, 100
_WORDS_PER_PRODUCT = 22
_COMMON_WORD = regex.compile(r"(?<= )\p{Ll}{3,8}\b")
_UP_TO_WHAT_IT_IS = regex.compile(
    rf"^.*?\b(?:{in_any_language('copula_pattern')}) (?:{in_any_language('article_pattern')})?"
)


def cut_table(documents: list[Document], kb: EntityStore, random: Random) -> tuple[list[Entity], list[Document]]:
    """The table's rows, and the documents linked to them."""
    style = _Style(
        synonyms=random.choice([0, 2, 4, 12]),
        description_words=random.choice([0, 0, 4, 8, 40]),
        has_counts=random.random() < 0.1,
        left_out=random.choice([0.1, 0.2, 0.2, 0.45]),
    )
    table = _Table(kb, style, random)
    documents = [table.take_in(document) for document in documents]
    table.add_others()
    table.add_products(documents)
    rows = list(table.rows.values()) or table.strangers
    random.shuffle(rows)  # searches break ties by row, which would give the answer away
    return rows, documents


@dataclass
class _Style:
    synonyms: int
    description_words: int
    has_counts: bool
    left_out: float  # the share of the texts' entities


class _Table:
    def __init__(self, kb: EntityStore, style: _Style, random: Random) -> None:
        self.kb, self.style, self.random = kb, style, random
        self.strangers = [kb.entity(row) for row in random.sample(range(len(kb.base)), random.randint(*_STRANGERS))]
        words = [word for entity in self.strangers for word in regex.findall(r"\p{Lu}\p{Ll}{2,}", entity.name)]
        self.variants = NameVariants(random, words or ["Other"])
        self.rows: dict[str, Entity] = {}
        self.others: list[Entity] = []
        self.left_out: dict[str, set[str]] = {}  # the words of each one's name
        self.with_lookalikes: list[str] = []

    def take_in(self, document: Document) -> Document:
        """Every entity that it links or names may get a row, whether or not the large KB has it."""
        referents = defaultdict[str, list[Mention]](list)
        for cluster in document.clusters():
            name = _longest_name(cluster)
            for mention in cluster:
                referents[self.kb.resolve(mention.entity) or mention.entity or name].append(mention)
        entity_of: dict[Span, str | None] = {}
        for id, mentions in referents.items():
            if id and id not in self.rows and id not in self.left_out:
                is_stated = mentions[0].name and self.kb.row(id) == NIL
                (self._add_stated if is_stated else self._add)(id, mentions)
            entity_of |= {mention.span: id or None for mention in mentions}
        return replace(document, mentions=[replace(m, entity=entity_of[m.span]) for m in document.mentions], chains=[])

    def _add_stated(self, id: str, mentions: list[Mention]) -> None:
        """The corpus states its name, which the table has as it is, beside names that share a part of it."""
        name = mentions[0].name or ""
        while self._chance(_RELATIVES):
            self._add_other(self.variants.other_entity(name))
        if self._chance(self.style.left_out):
            self.left_out[id] = set(spell(name).split())
            return
        addresses = [mention.text for mention in mentions if "@" in mention.text and self._chance(_LISTS_ADDRESS)]
        self.rows[id] = self._made_up(id, self.variants.as_listed(name), self._any_description(), *addresses[:1])

    def _add(self, id: str, mentions: list[Mention]) -> None:
        row, said = self.kb.row(id), _longest_name(mentions)
        is_linked = row != NIL and bool(mentions[0].entity)
        is_made = "settled_later" in mentions[0].extra  # its sentence was another entity's
        wording = said or mentions[0].text
        entity = self._styled(self.kb.entity(row)) if is_linked else self._made_up(id, wording, "")
        name = base_name(entity.name)
        is_described_in_vain = not is_linked or self._chance(_DESCRIBED_IN_VAIN)  # a job title says little of a text
        if said and is_described_in_vain:
            entity = replace(entity, description=self._any_description())
        if " " in said and self._chance(_SHARES_A_WORD):
            self._add_other(self.variants.unrelated(), self.random.choice(said.split()))
        if self._chance(_HAS_LOOKALIKES):
            self.with_lookalikes.append(name)
        if said and self._chance(_HAS_NAMESAKE):
            self._add_other(self.variants.other_entity(name))
        if self._chance(_HAS_SUBTYPES):
            for _ in range(self.random.randint(1, 4)):
                self._add_other(self.variants.subtype(wording))

        if self._chance(self.style.left_out):
            self.left_out[id] = set(spell(wording).split())
        elif self._chance(_RENAMED):  # the text has only a synonym, such as a handle or a lay term
            self.rows[id] = self._made_up(id, self.variants.unrelated(), entity.description, wording)
        elif self._chance(_ONE_WORD_DISGUISED if said and " " not in said else _DISGUISED):
            disguise = self.variants.same_entity(wording, bool(said))
            self.rows[id] = self._made_up(id, disguise, entity.description)
            if said in disguise.split() and self._chance(_HAS_TWIN):  # nothing tells which is meant
                self._add_other(self.variants.twin(disguise, said))
        elif not entity.alias_counts and self._chance(_LISTS_WORDING):
            self.rows[id] = replace(entity, id=id, aliases=[*entity.aliases, wording])
        else:
            self.rows[id] = replace(entity, id=id)
            context_tells = entity.description and not (is_described_in_vain or is_made or self.style.has_counts)
            if said and context_tells and self._chance(_HAS_HOMONYM):  # only the descriptions differ
                self.rows[f"homonym of {id}"] = replace(
                    entity, id=f"homonym of {id}", description=self._any_description()
                )

    def _add_other(self, name: str, *synonyms: str) -> None:
        self.others.append(self._made_up(f"other {len(self.others)}", name, self._any_description(), *synonyms))

    def _made_up(self, id: str, name: str, description: str, *synonyms: str) -> Entity:
        """It has other names as a real row does, or their lack would tell the two apart."""
        others = [self.variants.synonym(name) for _ in range(self.random.randint(0, min(self.style.synonyms, 5)))]
        return Entity(id, name, description, aliases=list(dict.fromkeys([*synonyms, *others])))

    def _any_description(self) -> str:
        return self._styled(self.random.choice(self.strangers)).description

    def add_others(self) -> None:
        """Strangers, namesakes, and entities with names like the rows', since a table keeps to one field.

        None may pass for an entity that is left out: a user wants a name that fits only one row linked to it.
        """
        found = self.kb.spelt_like(Spellings.of(list(map(spell, self.with_lookalikes))), 5)
        real = [*self.strangers, *map(self.kb.entity, found.row.tolist())]
        taken = {spell(name) for entity in self.rows.values() for name in (entity.name, *entity.aliases)}
        for entity in (*self.others, *map(self._styled, real)):
            names = [spell(name) for name in (entity.name, *entity.aliases)]
            fits_left_out = any(
                words and words <= set(name.split()) for name in names for words in self.left_out.values()
            )
            if not (fits_left_out or entity.id in self.left_out or taken.intersection(names)):
                self.rows.setdefault(entity.id, entity)

    def add_products(self, documents: list[Document]) -> None:
        """Rows named after common words of the texts, as products, acronyms and people such as Will Stone are."""
        words = [word for document in documents for word in _COMMON_WORD.findall(document.text)]
        linked = " ".join(m.text for document in documents for m in document.mentions if m.entity).lower()
        named = [self._styled(entity) for entity in self.strangers if _is_proper(base_name(entity.name))]
        for word in self.random.sample(words, len(words) // _WORDS_PER_PRODUCT) if named else ():
            description, name = self.random.choice(named).description, word.title()
            other = self.random.choice(self.variants.words)
            ways = [[name], [f"{other} {name}", name], [f"{name} {other}"], [word.upper()]]
            [names] = self.random.choices(ways, [2, 4, 1, 2])
            # With no description and no other word, nothing tells it from a concept that is wanted.
            if word not in linked and (description or names != [name]):
                self.rows[f"called {word}"] = self._made_up(f"called {word}", names[0], description, *names[1:])

    def _styled(self, entity: Entity) -> Entity:
        """A table's description seldom repeats the name, as an article's first sentence does."""
        what_it_is = _UP_TO_WHAT_IT_IS.sub("", entity.description)
        description = " ".join(what_it_is.split()[: self.style.description_words])
        if self.style.has_counts:
            return replace(entity, description=description, redirects=[])
        counts = entity.alias_counts or [0] * len(entity.aliases)
        commonest = sorted(zip(counts, entity.aliases, strict=True), key=lambda pair: -pair[0])
        synonyms = [alias for _, alias in commonest[: 2 * self.style.synonyms] if self._chance(0.5)]
        name = entity.name if self._chance(0.3) else base_name(entity.name)
        return Entity(entity.id, name, description, aliases=synonyms)

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability


def _is_proper(name: str) -> bool:
    return name_around_head(name, 0) == (0, len(name))


def _longest_name(mentions: list[Mention]) -> str:
    spans = ((m.text, name_around_head(m.text, head_of(m)[0] - m.start)) for m in mentions if kind_of(m) == "name")
    names = (text[slice(*span)].removeprefix("The ") for text, span in spans if span)
    return max(names, key=len, default="")
