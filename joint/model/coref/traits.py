"""What the mentions of a chain have said of it, and how two chains clash.

Gender comes only from the text's own pronouns, titles and nouns such as "mother".
The traits have a fixed size, however long the chain.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import torch

from joint.document import KINDS
from joint.inputs.batch import Inputs
from joint.kb.store import NIL
from joint.lang import en
from joint.lang.pronouns import Pronoun
from joint.model.coref.speakers import Speakers
from joint.model.mentions.mention_encoder import Mentions
from joint.model.retrieval.candidates import SURE_LINK, TopLinks
from joint.model.retrieval.wording import name_around
from joint.text.name_comparison import is_slip
from joint.text.names import Form

NameWords = tuple[str, ...]

_NAMES_KEPT, _REACH = 3, 5  # names in a chain, and words on either side of a head
_HE, _SHE, _IT = Pronoun.HE.value, Pronoun.SHE.value, Pronoun.IT.value
_ONE_PERSON, _SEVERAL = (Pronoun.HE | Pronoun.SHE | Pronoun.I).value, (Pronoun.WE | Pronoun.THEY).value
_ENDS_NAME = frozenset({",", "(", ";", ":", "<", *en.POSSESSIVE_ENDINGS})
_SMALL_WORDS = frozenset({"", en.OF, *en.NO_CONTENT, *en.PRONOUNS})


class Clashes(NamedTuple):
    """The defaults are the first weights; training goes on from them."""

    other_gender: float = -8
    person_and_thing: float = -4
    one_and_several: float = -1.5  # mild, since "they" may be one person
    other_numeral: float = -6  # "Room 12" and "Room 14"
    other_first_name: float = -4
    rival_names: float = -5  # they share a word, and each has one that the other lacks
    unrelated_names: float = -2.5
    other_entity: float = -3
    same_entity: float = 2
    two_speakers: float = -8
    group_and_name: float = -2


NO_CLASH = Clashes(*[False] * len(Clashes._fields))


class Traits(NamedTuple):
    pronouns: int = 0
    names: tuple[NameWords, ...] = ()
    entity: int = NIL  # the first that a mention was sure of
    speaker: int = 0
    is_group: bool = False
    sure_entity: int = NIL  # as `entity`, but only from the model's own links, and never from hints
    is_in_table: bool = False  # its sure entity is a table's row

    def joined(self, other: "Traits") -> "Traits":
        names = self.names
        for name in other.names:
            if not any(set(name) <= set(known) for known in names):
                names = (name, *(known for known in names if not set(known) <= set(name)))[:_NAMES_KEPT]
        entity = other.entity if self.entity == NIL else self.entity
        speaker, is_group = self.speaker or other.speaker, self.is_group or other.is_group
        sure = other.sure_entity if self.sure_entity == NIL else self.sure_entity
        return Traits(
            self.pronouns | other.pronouns,
            names,
            entity,
            speaker,
            is_group,
            sure,
            self.is_in_table or other.is_in_table,
        )


NO_TRAITS = Traits()


@lru_cache(2**14)
def clashes(ours: Traits, theirs: Traits) -> Clashes:
    def opposed(one: int, other: int) -> bool:
        a, b = ours.pronouns & (one | other), theirs.pronouns & (one | other)
        return bool(a and b) and bool(a & one) != bool(b & one) and bool(a & other) != bool(b & other)

    relations = {_relation(one, other) for one in ours.names for other in theirs.names}
    if "same" in relations:
        relations = set()
    both_linked = NIL not in (ours.entity, theirs.entity)
    return Clashes(
        other_gender=opposed(_HE, _SHE),
        person_and_thing=opposed(_ONE_PERSON, _IT),
        one_and_several=opposed(_ONE_PERSON, _SEVERAL),
        other_numeral="other numeral" in relations,
        other_first_name="other first name" in relations,
        rival_names="rival" in relations,
        unrelated_names=relations == {"unrelated"},
        other_entity=both_linked and ours.entity != theirs.entity,
        same_entity=both_linked and ours.entity == theirs.entity,
        two_speakers=0 != ours.speaker != theirs.speaker != 0,
        group_and_name=ours.is_group != theirs.is_group and bool((theirs if ours.is_group else ours).names),
    )


def are_two(ours: Traits, theirs: Traits) -> bool:
    """Whether two chains must stay apart: one has a name that is sure of its entity, and the other a different name."""
    if ours.sure_entity == theirs.sure_entity:
        return False
    are_both_sure = NIL not in (ours.sure_entity, theirs.sure_entity)
    if are_both_sure and ours.is_in_table:  # in an encyclopedia, a short name is often sure of the wrong bearer
        return True
    clash = clashes(ours, theirs)
    are_rivals = any((clash.other_first_name, clash.rival_names, clash.other_numeral))
    return are_rivals or (bool(clash.unrelated_names) and are_both_sure)


def _relation(one: NameWords, other: NameWords) -> str:
    if one == other and len(one) > 1:
        return "same"
    only_one, only_other = _unmatched(one, other), _unmatched(other, one)
    if not (only_one and only_other):
        return "compatible"
    if any(word[0].isdigit() for word in only_one) and any(word[0].isdigit() for word in only_other):
        return "other numeral"
    if len(only_one) == len(one):
        return "unrelated"
    return "other first name" if (only_one, only_other) == ([one[0]], [other[0]]) else "rival"


def _unmatched(name: NameWords, other: NameWords) -> list[str]:
    """A word is matched by its like, and by its short form, as "Daniel" is by "Danny" and by "D"."""

    def fit(word: str, rival: str) -> bool:
        is_clipped = (word.startswith(rival) or rival.startswith(word)) and (word + rival).isalpha()
        return word == rival or is_clipped or rival in en.other_forms(word) or is_slip(word, rival)

    return [word for word in name if not any(fit(word, rival) for rival in other)]


def traits_of(
    mentions: Mentions, links: TopLinks, speakers: Speakers, inputs: Inputs, are_hints: bool, is_table: bool
) -> list[Traits]:
    """Another linker's links are hints. They keep no chains apart, or a vote could never correct them."""
    is_name = mentions.kinds.argmax(1) == KINDS.index("name")
    is_sure = links.probability > SURE_LINK
    entity = torch.where(is_name & is_sure, links.row, NIL)
    # A table's rows may be concepts, whose names are common nouns.
    may_name_row = mentions.kinds.argmax(1) != KINDS.index("pronoun") if is_table else is_name
    sure_entity = torch.where(may_name_row & is_sure & (not are_hints), links.row, NIL)
    speaker = speakers.participant * (speakers.pronoun != Pronoun.YOU)
    columns = mentions.spans, mentions.heads, is_name, mentions.is_group, speakers.pronoun, entity, sure_entity, speaker
    spans = map(tuple, inputs.name_spans.tolist())
    reordered = {span: n.words for span, n in zip(spans, inputs.names, strict=True) if n.form == Form.INVERTED}
    traits = []
    for first, last, head, has_name, is_group, pronoun, row, sure, participant in torch.column_stack(columns).tolist():
        wording = _Wording(0, ()) if pronoun or is_group else _wording_of(head, first, last, has_name, inputs)
        pronouns = Pronoun.THEY.value if is_group else pronoun | wording.pronoun
        name = reordered.get((first, last), wording.name)
        traits.append(
            Traits(pronouns, (name,) if name else (), row, participant, bool(is_group), sure, is_table and sure != NIL)
        )
    return traits


@dataclass
class _Wording:
    pronoun: int  # that its title or its noun calls for
    name: NameWords


def _wording_of(head: int, first: int, last: int, is_name: bool, inputs: Inputs) -> _Wording:
    words, keys = inputs.words, inputs.keys
    if not is_name:  # though "version 2" names one version
        is_numbered = head < last and words[head + 1][0].isdigit()
        pronoun = en.GENDERED_NOUNS.get(keys[head], Pronoun.NONE).value
        return _Wording(pronoun, (keys[head], words[head + 1]) if is_numbered and keys[head] else ())
    first, last = max(first, head - _REACH), min(last, head + _REACH)
    first = next((word + 1 for word in range(head - 1, first - 1, -1) if words[word] in _ENDS_NAME), first)
    last = next((word - 1 for word in range(head + 1, last + 1) if words[word] in _ENDS_NAME), last)
    first, last = name_around(head, first, last, inputs)
    name = [key for key in keys[first : last + 1] if key not in _SMALL_WORDS]
    pronoun = 0
    while len(name) > 1 and name[0] in en.TITLES:
        pronoun |= en.TITLES[name.pop(0)].value
    is_initials = first == last and words[head].isupper()  # which may stand for any name
    return _Wording(pronoun, () if is_initials else tuple(name))
