"""What the mentions of a chain have said of it in so many words, and how that agrees with another's.

Gender comes only from the text's own pronouns, titles and nouns such as "mother".
The traits have a fixed size, however long the chain.
"""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor

from joint.document import KINDS
from joint.inputs.batch import Inputs
from joint.kb.store import NIL
from joint.lang.pronouns import Pronoun
from joint.model.coref.speakers import Speakers
from joint.model.mentions.mention_encoder import Mentions
from joint.model.retrieval.candidates import SURE_LINK, TopLinks
from joint.text.name_comparison import UNRELATED, compare_names
from joint.text.names import Form, Name, name_around_head, parse_name

_NAMES_KEPT, _REACH = 3, 5  # names in a chain, and words on either side of a head
_HE, _SHE, _IT = Pronoun.HE.value, Pronoun.SHE.value, Pronoun.IT.value
_ONE_PERSON, _SEVERAL = (Pronoun.HE | Pronoun.SHE | Pronoun.I).value, (Pronoun.WE | Pronoun.THEY).value


class Traits(NamedTuple):
    pronouns: int = 0
    names: tuple[Name, ...] = ()
    entity: int = NIL  # the first that a mention was sure of
    speaker: int = 0  # the participant that it is, by the layout
    is_group: bool = False
    sure_entity: int = NIL  # as `entity`, but only from the model's own links, and never from hints
    is_in_table: bool = False  # its sure entity is a table's row
    addressee: int = 0  # the participant that the layout takes a "you" for; a chain does not keep it
    is_anyone: bool = False  # the "you" of a disclaimer
    has_full_personal_name: bool = False

    def joined(self, other: "Traits") -> "Traits":
        names = self.names
        for name in other.names:
            if not any(_is_within(name, known) for known in names):
                names = (name, *(known for known in names if not _is_within(known, name)))[:_NAMES_KEPT]
        return Traits(
            pronouns=self.pronouns | other.pronouns,
            names=names,
            entity=other.entity if self.entity == NIL else self.entity,
            speaker=self.speaker or other.speaker,
            is_group=self.is_group or other.is_group,
            sure_entity=other.sure_entity if self.sure_entity == NIL else self.sure_entity,
            is_in_table=self.is_in_table or other.is_in_table,
            is_anyone=self.is_anyone or other.is_anyone,
            has_full_personal_name=self.has_full_personal_name or other.has_full_personal_name,
        )


NO_TRAITS = Traits()


def _is_within(name: Name, other: Name) -> bool:
    return set(name.words) <= set(other.words)


def _is_end_of(name: Name, other: Name) -> bool:
    shorter, longer = sorted((name.words, other.words), key=len)
    return shorter != longer and longer[-len(shorter) :] == shorter


class Agreement(NamedTuple):
    """How a mention's traits compare with a chain's."""

    other_gender: bool
    person_and_thing: bool
    one_and_several: bool
    same_name: bool  # in two words or more
    part_of_name: bool  # as a surname is of a full name, either way round
    lacks_start_of_name: bool  # or the other does, as "Portugal" does of "Northern Portugal"
    other_numeral: bool  # "Room 12" and "Room 14"
    other_first_name: bool
    rival_names: bool  # they share a word, and each has another that the other lacks
    unrelated_names: bool
    other_entity: bool
    same_entity: bool
    two_speakers: bool
    is_addressee: bool
    is_other_than_addressee: bool
    group_and_name: bool


@lru_cache(2**14)
def agreement(ours: Traits, theirs: Traits) -> Agreement:
    def opposed(one: int, other: int) -> bool:
        a, b = ours.pronouns & (one | other), theirs.pronouns & (one | other)
        return bool(a and b) and bool(a & one) != bool(b & one) and bool(a & other) != bool(b & other)

    compared = [compare_names(one, other) for one in ours.names for other in theirs.names]
    compared = [names for names in compared if names.agrees_in_full] or compared
    both_linked = NIL not in (ours.entity, theirs.entity)
    return Agreement(
        other_gender=opposed(_HE, _SHE),
        person_and_thing=opposed(_ONE_PERSON, _IT),
        one_and_several=opposed(_ONE_PERSON, _SEVERAL),
        same_name=any(names.agrees_in_full for names in compared),
        part_of_name=any(names.agrees_in_part or names.says_more for names in compared),
        lacks_start_of_name=any(_is_end_of(*pair) for pair in product(ours.names, theirs.names)),
        other_numeral=any(names.other_number for names in compared),
        other_first_name=any(names.other_first_name for names in compared),
        rival_names=any(names.other_surname or names.other_words for names in compared),
        unrelated_names=set(compared) == {UNRELATED},
        other_entity=both_linked and ours.entity != theirs.entity,
        same_entity=both_linked and ours.entity == theirs.entity,
        two_speakers=0 != ours.speaker != theirs.speaker != 0,
        is_addressee=0 != ours.addressee == theirs.speaker,
        is_other_than_addressee=0 != ours.addressee != theirs.speaker != 0,
        group_and_name=ours.is_group != theirs.is_group and bool((theirs if ours.is_group else ours).names),
    )


def are_two(ours: Traits, theirs: Traits) -> bool:
    """Whether two chains must stay apart: one has a name that is sure of its entity, and the other a different name.

    Nor is a disclaimer's "you" anyone in particular.
    """
    if ours.is_anyone != theirs.is_anyone:
        return True
    if ours.sure_entity == theirs.sure_entity:
        return False
    are_both_sure = NIL not in (ours.sure_entity, theirs.sure_entity)
    if are_both_sure and ours.is_in_table:  # in an encyclopedia, a short name is often sure of the wrong bearer
        return True
    names = agreement(ours, theirs)
    are_rivals = names.other_first_name or names.rival_names or names.other_numeral
    # In an encyclopedia, a person's second full name may be a stage name. A table lists such a one as an alias.
    are_two_people = ours.has_full_personal_name and theirs.has_full_personal_name
    is_outsider = are_two_people and (ours.is_in_table or theirs.is_in_table)
    return are_rivals or (names.unrelated_names and (are_both_sure or is_outsider))


def traits_of(
    mentions: Mentions,
    is_person: Tensor,
    links: TopLinks,
    speakers: Speakers,
    inputs: Inputs,
    are_hints: bool,
    is_table: bool,
) -> list[Traits]:
    """Another linker's links are hints. They keep no chains apart, or a vote could never correct them."""
    is_name = mentions.kinds.argmax(1) == KINDS.index("name")
    is_sure = links.probability > SURE_LINK
    entity = torch.where(is_name & is_sure, links.row, NIL)
    # A table's rows may be concepts, whose names are common nouns.
    may_name_row = mentions.kinds.argmax(1) != KINDS.index("pronoun") if is_table else is_name
    sure_entity = torch.where(may_name_row & is_sure & (not are_hints), links.row, NIL)
    columns = mentions.spans, mentions.heads, is_name, mentions.is_group, speakers.pronoun, entity, sure_entity
    spans = map(tuple, inputs.name_spans.tolist())
    written = {span: name for span, name in zip(spans, inputs.names, strict=True) if name.form != Form.PLAIN}

    traits = []
    is_anyone = inputs.voices.addresses_anyone[mentions.heads] & (speakers.pronoun == Pronoun.YOU)
    rows = torch.column_stack([*columns, speakers.participant, is_anyone, is_person]).tolist()
    for first, last, head, has_name, is_group, pronoun, row, sure, participant, anyone, person in rows:
        if pronoun or is_group:
            name, pronouns = None, Pronoun.THEY.value if is_group else pronoun
        elif has_name:
            name = written.get((first, last)) or _name_in(head, first, last, inputs)
            pronouns = name.gender.value if name else 0
        else:
            name = _numbered_noun(head, last, inputs)
            pronouns = int(inputs.language.gendered_nouns.get(inputs.keys[head], 0))
        speaker, addressee = (0, participant) if pronoun == Pronoun.YOU else (participant, 0)
        names, is_in_table = (name,) if name and name.words else (), is_table and sure != NIL
        traits.append(
            Traits(
                pronouns=pronouns,
                names=names,
                entity=row,
                speaker=speaker,
                is_group=bool(is_group),
                sure_entity=sure,
                is_in_table=is_in_table,
                addressee=addressee,
                is_anyone=bool(anyone),
                has_full_personal_name=bool(person and name and name.is_full),
            )
        )
    return traits


def _name_in(head: int, first: int, last: int, inputs: Inputs) -> Name | None:
    """Return a mention's name. Initials are none, since they may stand for any."""
    first, last = max(first, head - _REACH), min(last, head + _REACH)
    and_word = inputs.language.and_word
    words = ["&" if word == and_word else word for word in inputs.words[first : last + 1]]  # since it is no group
    before, phrase = "".join(f"{word} " for word in words[: head - first]), " ".join(words)
    phrase_to_head = 0, len(before) + len(words[head - first])  # for a name in lower case
    name = phrase[slice(*name_around_head(phrase, len(before), inputs.language) or phrase_to_head)]
    return None if name.isupper() and " " not in name else parse_name(name, inputs.language)


def _numbered_noun(head: int, last: int, inputs: Inputs) -> Name | None:
    """A noun with a number, such as "version 2", names one thing."""
    is_numbered = head < last and inputs.words[head + 1][0].isdigit()
    return parse_name(" ".join(inputs.words[head : head + 2]), inputs.language) if is_numbered else None
