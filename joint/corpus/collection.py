"""One identity for everyone and everything that a collection of documents names."""

from array import array
from collections import Counter
from dataclasses import replace

from joint.corpus.discussion import originals_in
from joint.corpus.proper_names import PERSON, ProperName, words_of
from joint.corpus.referents import AreUnlike, Referent
from joint.corpus.register import Register
from joint.corpus.within_document import DocumentReferents, sure_link
from joint.document import Document, Identity
from joint.errors import check_probability
from joint.lang.names import is_first_name
from joint.text.layout import Layout, mark_parts_and_speakers
from joint.text.names import Form

NEW = "new:"
"""The prefix of an id that the KB did not give."""
_NOBODY = -1
_SURELY_NIL = 0.7


def new_id(name: str) -> str:
    """Middle initials are left out, since only some documents give them."""
    words = words_of(name.replace("@", " ").replace(".", " ") if "@" in name else name)
    inner = [word for word in words[1:-1] if len(word) > 1 or word.isdigit()]
    return NEW + "-".join([*words[:1], *inner, *words[1:][-1:]])


def id_of(name: ProperName) -> str:
    """An address that spells a full name gets that name's id."""
    spells_name = name.parsed.form == Form.ADDRESS and name.is_full
    return new_id(" ".join(name.parsed.words) if spells_name else name.spelling)


class Collection:
    """`add` each document, `resolve`, and then have each `identified`. It keeps names, and not the documents.

    Full names are grouped in the order of the documents, so those that are added later change no id of theirs. Short
    names come after all of them.
    """

    def __init__(self, min_score: float, are_unlike: AreUnlike) -> None:
        check_probability(min_score, "the least score")
        self._min_score, self._are_unlike = min_score, are_unlike
        self._referents: list[list[Referent]] = []  # each document's, which `resolve` replaces by the shared entries
        self._places: list[array] = []  # for each document, where each mention's referent is among those
        self._ids_in_kb = set[str]()  # those that a new id must avoid
        self.originals = set[int]()  # what the mails say in their own words, for `Repeats`
        self.identities: dict[Referent, Identity] = {}

    def add(self, document: Document) -> None:
        layout = Layout(document)
        found = DocumentReferents(layout, self._min_score)
        place_of: dict[Referent | None, int] = {referent: place for place, referent in enumerate(found.referents)}
        self._referents.append(found.referents)
        self._places.append(array("i", (place_of.get(found.of(m), _NOBODY) for m in document.mentions)))
        self.originals.update(originals_in(layout))
        options = (option for chain in document.chains for option in chain.options())
        self._ids_in_kb.update(link.entity for link in options if link.entity and link.entity.startswith(NEW))

    def resolve(self) -> None:
        """Find which of the documents' referents are one, and give each its identity."""
        register, first_names = Register(self._are_unlike), dict[Referent, ProperName]()
        rounds = [[_round_of(referent) for referent in referents] for referents in self._referents]
        for current in range(3):
            for referents, own_rounds in zip(self._referents, rounds, strict=True):
                taken = {each for each, round in zip(referents, own_rounds, strict=True) if round < current}
                for place in (place for place, round in enumerate(own_rounds) if round == current):
                    referent = referents[place]
                    referents[place] = entry = register.enter(referent, self._entry_for(referent, register, taken))
                    first_names.setdefault(entry, referent.name)
                    taken.add(entry)

        uses = Counter(self._ids_in_kb | {entry.link.id for entry in register.entries if entry.link})
        for entry in register.entries:
            self.identities[entry] = entry.link or _new_identity(entry, first_names[entry], uses)

    def identified(self, number: int, document: Document) -> Document:
        """Return a copy of the document that was added as `number`, from 0, whose mentions have their identities."""
        entries = [self.identities[entry] for entry in self._referents[number]]
        links = (sure_link(mention, self._min_score) for mention in document.mentions)
        mentions = [
            replace(mention, identity=link or (None if at == _NOBODY else entries[at]))
            for mention, link, at in zip(document.mentions, links, self._places[number], strict=True)
        ]
        copy = replace(document, mentions=mentions)
        if any(mention.part is None for mention in mentions):
            mark_parts_and_speakers(Layout(copy))
        return copy

    def _entry_for(self, referent: Referent, register: Register, taken: set[Referent]) -> Referent | None:
        """Return the entry that it joins. `taken` are those of the others in its document."""
        if referent.link:
            return None

        def allowed(entries: list[Referent]) -> list[Referent]:
            return [entry for entry in entries if entry not in taken and not self._has_refused(referent, entry)]

        if by_address := [each for each in register.with_address_of(referent) if not self._has_refused(referent, each)]:
            return by_address[0]
        namesakes = allowed(register.with_name_of(referent))
        if not referent.name.is_full and not any(entry.link for entry in namesakes):
            namesakes = _likely_bearers(referent, allowed(register.bearers_of(referent))) or namesakes
        return max(namesakes, key=lambda entry: (entry.shared_acquaintances(referent), bool(entry.link)), default=None)

    def _has_refused(self, referent: Referent, entry: Referent) -> bool:
        """The model was offered an entity of this very name, and was sure that another was meant."""
        is_sure = referent.nil_score >= _SURELY_NIL and referent.name.key == entry.name.key
        return bool(entry.link) and (is_sure or referent.is_confirmed_nil)


def _round_of(referent: Referent) -> int:
    """The linked ones are entered first, then the full names, and last the short ones."""
    return 0 if referent.link else 1 if referent.name.is_full else 2


def _likely_bearers(short: Referent, bearers: list[Referent]) -> list[Referent]:
    """Return the one whom a short name means, though its document does not name them in full, or none."""
    if short.type != PERSON and short.name.has_legal_form:
        return []
    [word, *others] = short.name.parsed.words or [""]
    is_common = short.type == PERSON and not others and (is_first_name(word) or bool(short.addresses))
    of_its_type = [bearer for bearer in bearers if bearer.type == short.type]
    has_sure_type = is_common or others or short.gender  # the model only guesses that of a lone, rare word
    possible = of_its_type if of_its_type or has_sure_type else bearers
    if close := [bearer for bearer in possible if _are_close(short, bearer)]:
        return close if len(close) == 1 else []
    is_only_bearer = len(of_its_type) == 1 and not of_its_type[0].link
    knows_others = any(short.acquaintances[0]) or bool(short.addresses)
    return of_its_type if is_only_bearer and not (is_common and knows_others) else []


def _are_close(short: Referent, bearer: Referent) -> bool:
    is_address = short.name.parsed.form == Form.ADDRESS
    return bool(bearer.shared_acquaintances(short)) or (is_address and bearer.shares_employer(short))


def _new_identity(entry: Referent, first_name: ProperName, uses: Counter[str]) -> Identity:
    """Its id comes from the name under which it was first entered. A namesake's has a number."""
    id = stem = id_of(first_name)
    while uses[id]:
        uses[stem] += 1
        id = f"{stem}-{uses[stem]}"
    uses[id] = 1
    return Identity(id, entry.name.spelling, in_kb=False)
