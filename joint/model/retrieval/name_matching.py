"""How each candidate's names and regions agree with what the text writes, or contradict it."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import regex
import torch
from torch import Tensor

from joint.inputs.batch import Inputs
from joint.kb.indexes.aliases import base_name
from joint.lang import Language
from joint.model.features import Features
from joint.model.mentions.mention_encoder import Mentions
from joint.model.retrieval.masked_kb import MaskedKB
from joint.model.retrieval.written_names import WrittenName
from joint.ragged import Groups, pair_key, split_key, take
from joint.text.name_comparison import UNRELATED, Comparison, compare_names
from joint.text.names import Form, Name, parse_name
from joint.text.regions import Region, gazetteer, lies_elsewhere, lies_in

_WORD = regex.compile(r"\p{L}+")
_LONGEST_ACRONYM = 6  # letters
_PAIRS_AT_ONCE = 16_384


@dataclass
class NameEvidence(Features):
    """The first twelve are those of a `Comparison` of the written name with the entity's that is nearest to it."""

    agrees_in_full: Tensor
    agrees_in_part: Tensor
    says_more: Tensor
    other_first_name: Tensor
    other_surname: Tensor
    other_words: Tensor
    other_number: Tensor
    other_gender: Tensor
    by_nickname: Tensor
    by_clipping: Tensor
    by_initial: Tensor
    by_slip: Tensor
    contradicts_name: Tensor
    is_unrelated_name: Tensor
    other_code: Tensor  # a word in capitals is in none of the entity's names
    name_exceeds_mention: Tensor
    is_inverted: Tensor
    is_address: Tensor
    is_cited: Tensor
    nearest_bearer_agrees: Tensor  # the full name in the document that a single word is a part of
    nearest_bearer_is_another: Tensor
    share_of_bearers: Tensor  # that agree
    region_inside_agrees: Tensor
    region_inside_differs: Tensor
    region_after_agrees: Tensor
    region_after_differs: Tensor
    named_after_other_region: Tensor
    lacks_capitals: Tensor  # a table writes the head word in capitals, and the text does not
    is_word_of_proper_name: Tensor  # the text has "a good harvest", and a table "Project Harvest"


class _Query(NamedTuple):
    """All that a mention's evidence depends on."""

    written: WrittenName
    hides_description: bool
    head: str = ""  # these two are only for a table
    phrase: tuple[str, ...] = ()


class _Row(NamedTuple):
    """What the KB calls an entity."""

    title: str
    names: tuple[Name, ...]
    description: str  # empty unless a mention with a region asks for it


def name_evidence(
    keys: Tensor, written: list[WrittenName], mentions: Mentions, inputs: Inputs, kb: MaskedKB
) -> NameEvidence:
    """Compare names and regions, for each pair key of (mention, row)."""
    is_table = kb.store.link == "all"
    queries, query_of_mention = _distinct_queries(written, mentions, inputs, kb)
    is_compared = np.array([is_table or bool(q.written.name or q.written.region_inside) for q in queries])
    has_region = np.array([bool(q.written.region_inside or q.written.region_after) for q in queries])

    mention, row = split_key(keys)
    distinct, by_pair = Groups.by_key(pair_key(keys.new_tensor(query_of_mention)[mention], row))
    query_at, row_at = (part.numpy() for part in split_key(distinct.cpu()))
    table = np.zeros((len(distinct), len(NameEvidence.layout())), np.float32)
    compared = np.flatnonzero(is_compared[query_at])
    for first in range(0, len(compared), _PAIRS_AT_ONCE):
        pairs = compared[first : first + _PAIRS_AT_ONCE]
        with_region = pairs[has_region[query_at[pairs]]]
        rows = _read(set(row_at[pairs].tolist()), set(row_at[with_region].tolist()), kb, inputs.language)
        asked = zip(query_at[pairs].tolist(), row_at[pairs].tolist(), strict=True)
        table[pairs] = [_evidence(queries[at], rows[own]) for at, own in asked]
    return NameEvidence.unstack(take(torch.from_numpy(table).to(keys.device), by_pair.index))


def _distinct_queries(
    written: list[WrittenName], mentions: Mentions, inputs: Inputs, kb: MaskedKB
) -> tuple[list[_Query], list[int]]:
    """Return each query once, since texts repeat their names, and the place of each mention's."""
    is_table, words = kb.store.link == "all", inputs.words
    hides_description = kb.mask.hides_descriptions[mentions.document]
    rows = torch.column_stack([mentions.spans, mentions.heads, hides_description]).tolist()
    queries = [
        _Query(own, hides, words[head], tuple(words[first : last + 1])) if is_table else _Query(own, hides)
        for own, (first, last, head, hides) in zip(written, rows, strict=True)
    ]
    places = {query: place for place, query in enumerate(dict.fromkeys(queries))}
    return list(places), [places[query] for query in queries]


def _evidence(query: _Query, row: _Row) -> tuple[float, ...]:
    """Return the fields of NameEvidence, in their order."""
    return (
        *_by_name(query.written, row),
        *_by_region(query.written, row, query.hides_description),
        bool(query.head) and _lacks_capitals(query.head, row),
        bool(query.head) and _is_word_of_proper_name(query.head, query.phrase, row),
    )


def _read(rows: set[int], with_region: set[int], kb: MaskedKB, language: Language) -> dict[int, _Row]:
    """A table's aliases are as good as its names. In an encyclopedia, what follows a comma is a place."""
    in_order, is_table = list(rows), kb.store.link == "all"
    parse = partial(parse_name, language=language)
    titles = kb.store.column("name", in_order)
    descriptions = dict(zip(with_region, kb.store.column("description", list(with_region)), strict=True))
    aliases = kb.store.column("aliases", in_order) if is_table else [[]] * len(rows)
    return {
        row: _Row(title, tuple(map(parse, (_unqualified(title, is_table), *others))), descriptions.get(row) or "")
        for row, title, others in zip(in_order, titles, aliases, strict=True)
    }


def _unqualified(title: str, is_table: bool) -> str:
    """Return "Dayton" for "Dayton, Ohio", but "Berg, Ida" as it is."""
    is_inverted = is_table and parse_name(title).form == Form.INVERTED and not _regions_in(title.partition(",")[2])
    return title if is_inverted else base_name(title)


_NO_NAME = (False,) * list(NameEvidence.layout()).index("region_inside_agrees")


def _by_name(written: WrittenName, row: _Row) -> tuple[float, ...]:
    """Return the fields of NameEvidence that come before the regions', in their order."""
    if not (said := written.name):
        return _NO_NAME
    is_listed_so = bool(said.gender) and said in row.names  # "Mrs. Berg" may be all the name that the KB has
    comparison = _nearest(said, row.names)
    bearers = [] if is_listed_so else [_nearest(name, row.names) for name in written.bearers]
    return (
        *comparison,
        comparison.contradicts,
        comparison == UNRELATED,
        any(all(code not in "".join(name.words) for name in row.names) for code in said.codes),
        written.exceeds_mention,
        said.form == Form.INVERTED,
        said.form == Form.ADDRESS,
        said.form == Form.CITED,
        bool(bearers) and bearers[0].agrees_in_full,
        bool(bearers) and (bearers[0].contradicts or bearers[0] == UNRELATED),
        sum(bearer.agrees_in_full for bearer in bearers) / max(len(bearers), 1),
    )


def _nearest(said: Name, names: tuple[Name, ...]) -> Comparison:
    """One name that agrees in full outweighs a contradiction, and a contradiction outweighs an alias such as "Ida"."""
    if len(names) == 1:
        return compare_names(said, names[0])
    comparisons = (compare_names(said, name) for name in names)
    return max(comparisons, key=lambda c: (c.agrees_in_full, c.contradicts, c.agrees_in_part, c.says_more, -sum(c)))


_NO_REGION = (False,) * 5


def _by_region(written: WrittenName, row: _Row, hides_description: bool) -> tuple[bool, ...]:
    inside, after = written.region_inside, written.region_after
    if not (inside or after):
        return _NO_REGION
    in_title = _regions_in(row.title)
    known = in_title if hides_description else in_title | _regions_in(row.description)
    return (
        lies_in(inside, known),
        lies_elsewhere(inside, known),
        lies_in(after, known),
        lies_elsewhere(after, known),
        lies_elsewhere(inside | after, in_title),
    )


@lru_cache(2**14)
def _regions_in(text: str) -> frozenset[Region]:
    return gazetteer().among(_WORD.findall(text))


def _lacks_capitals(word: str, row: _Row) -> bool:
    """A long word or a whole name in capitals is only a table's style."""
    if word.isupper() or len(word) > _LONGEST_ACRONYM:
        return False
    key = word.lower()
    spelt_so = [name for name in row.names if key in name.words]
    return bool(spelt_so) and all(name.codes == (key,) for name in spelt_so)


def _is_word_of_proper_name(head: str, phrase: tuple[str, ...], row: _Row) -> bool:
    """The title has the head word and a capital to every word, and the phrase says none of the others."""
    if not head.islower():
        return False
    words = _WORD.findall(row.title)
    is_proper = len(words) > 1 and all(word[0].isupper() for word in words)
    return is_proper and {word.lower() for word in words} & {word.lower() for word in phrase} == {head}
