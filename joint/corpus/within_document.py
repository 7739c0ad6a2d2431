"""Who and what one document names, and which of them each mention refers to."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass

from joint.corpus.proper_names import PERSON, ProperName, as_proper_name, proper_names, type_of
from joint.corpus.referents import Description, Referent, fullness
from joint.corpus.register import Register
from joint.document import Chain, Identity, Mention, Part
from joint.kb.indexes.aliases import base_name
from joint.lang import Language
from joint.lang.pronouns import Pronoun
from joint.text.layout import Layout
from joint.text.name_comparison import UNRELATED, compare_names
from joint.text.names import Form
from joint.votes.alignment import head_of, kind_of

_SURELY_IN_CHAIN = 0.7
_REACH_OF_LONE_NAME = 2000  # characters, since one stray name in a long chain must not claim all its pronouns
_UNDECIDED = 0.2  # a chain with no link, and with less than this chance of NIL, fits several rows
_MOST_ACQUAINTANCES, _SENTENCES, _LONGEST_SENTENCE = 50, 3, 400


@dataclass
class _Named:
    """Those of a chain's names that can be one referent's."""

    referent: Referent
    mentions: list[Mention]
    is_undecided: bool = False


def sure_link(mention: Mention, min_score: float) -> Identity | None:
    """A link with no score is a person's."""
    is_sure = mention.confirmed or mention.score is None or mention.score >= min_score
    return _link(mention) if is_sure else None


def _link(mention: Mention) -> Identity | None:
    return Identity(mention.entity, mention.name or mention.entity, True, mention.score) if mention.entity else None


class DocumentReferents:
    """Chains may hold two people, and one person may be in several. So names are grouped by what they say, first within
    a chain and then across chains, and each other mention follows the name before it."""

    def __init__(self, layout: Layout, min_score: float) -> None:
        self._layout, self._min_score = layout, min_score
        self._names = {id(mention): name for mention, name in proper_names(layout)}
        self._register, self._referent_of = Register(), dict[int, Referent]()
        self._messages_of = defaultdict[Referent, set[int]](set)  # the starts of those that name each
        chains, clusters = {chain.id: chain for chain in layout.document.chains}, layout.document.clusters()
        named = [each for cluster in clusters for each in self._in_chain(cluster, chains.get(cluster[0].chain))]  # type: ignore[arg-type]
        for each in sorted(named, key=lambda each: (not each.referent.link, not each.referent.name.is_full)):
            if entry := self._entered(each):
                self._referent_of |= dict.fromkeys(map(id, each.mentions), entry)
        for cluster in clusters:
            self._follow_names(cluster)

        self.referents = self._register.entries
        people = (each.name.key for each in self.referents if each.type == PERSON and each.name.is_full)
        acquaintances = (frozenset(sorted(people)[:_MOST_ACQUAINTANCES]),)
        for referent in self.referents:
            referent.acquaintances, referent.checked_chain = acquaintances, None

    def of(self, mention: Mention) -> Referent | None:
        return self._referent_of.get(id(mention))

    def _in_chain(self, cluster: list[Mention], chain: Chain | None) -> list[_Named]:
        register, groups = Register(), dict[Referent, list[Mention]]()
        named = [(m, self._referent_in(m)) for m in cluster if id(m) in self._names or sure_link(m, self._min_score)]
        named.sort(key=lambda pair: (bool(pair[1].link), *fullness(pair[1].name)), reverse=True)
        for mention, referent in named:
            fitting = [] if referent.link else _fitting(referent, register) or _by_word_of_address(referent, register)
            groups.setdefault(register.enter(referent, fitting[0] if len(fitting) == 1 else None), []).append(mention)
        if len(groups) == 1:
            self._describe(next(iter(groups)), cluster)
        is_undecided = bool(chain and not chain.entity and chain.score is not None and chain.score < _UNDECIDED)
        return [_Named(referent, mentions, is_undecided) for referent, mentions in groups.items()]

    def _referent_in(self, mention: Mention) -> Referent:
        link, own = sure_link(mention, self._min_score), self._names.get(id(mention))
        listed = base_name(mention.name or mention.entity or "")
        known = as_proper_name(listed, own.type if own else type_of(mention), self._layout.language)
        referent = Referent.called(own or known)
        if link:
            referent.link, referent.name = link, known if known.is_full or not own else max(known, own, key=fullness)
        elif mention.entity and own and not _is_other_name(own, known):
            referent.suggestion = _link(mention)
        elif not mention.entity:
            referent.nil_score, referent.is_confirmed_nil = mention.score or 0, mention.confirmed
        if not own:
            referent.spellings.clear()
        if mention.placed and not (mention.added or link):
            referent.checked_chain = mention.chain
        return referent

    def _describe(self, person: Referent, cluster: list[Mention]) -> None:
        """Note what the chain says of a person: their gender, and their descriptions."""
        if person.type != PERSON:
            return
        language, sure = self._layout.language, list(filter(_is_surely_in_chain, cluster))
        pronouns = Counter(language.pronouns.get(mention.text.lower()) for mention in sure)
        if language.pronouns_tell_sex and bool(pronouns[Pronoun.HE]) != bool(pronouns[Pronoun.SHE]):
            person.gender = person.gender or (Pronoun.HE if pronouns[Pronoun.HE] else Pronoun.SHE)
        own_words = {word.strip(".,") for spelling in person.spellings for word in spelling.split()}

        def without_name(text: str) -> str:
            return " ".join(word for word in text[:_LONGEST_SENTENCE].split() if word.strip(".,:;") not in own_words)

        telling = [m for m in sure if kind_of(m, language) != "pronoun" and id(m) not in self._names]
        telling += [m for m in sure if id(m) in self._names and any(map(str.islower, without_name(m.text).split()))]
        telling = [mention for mention in telling if not _fits_anyone(mention, language)]
        if telling and person.name.is_full:
            text = self._layout.document.text
            spans = dict.fromkeys(map(self._layout.sentence_around, telling[:_SENTENCES]))
            words = " ".join(without_name(mention.text) for mention in telling[:_SENTENCES])
            person.descriptions = (Description(words, " ".join(without_name(text[start:end]) for start, end in spans)),)

    def _entered(self, named: _Named) -> Referent | None:
        """A short name that fits several of the people in its message, or several rows of the KB, stays without one."""
        referent = named.referent
        fitting = [] if referent.link else _fitting(referent, self._register)
        messages = {self._layout.message_at(mention.start).start for mention in named.mentions}
        if not (referent.link or referent.name.is_full):
            fitting = [entry for entry in fitting if self._messages_of[entry] & messages] or fitting
            if len(fitting) > 1 or (named.is_undecided and not fitting):
                return None
        entry = self._register.enter(referent, fitting[0] if fitting else None)
        self._messages_of[entry] |= messages
        return entry

    def _follow_names(self, cluster: list[Mention]) -> None:
        """A pronoun or a description with a link of its own has had its say."""
        names = [mention for mention in cluster if id(mention) in self._names and self.of(mention)]
        is_lone = len(names) == 1 and self._layout.part_at(names[0].start) == Part.BODY
        for mention in cluster if names else ():
            if is_lone and abs(mention.start - names[0].start) > _REACH_OF_LONE_NAME:
                continue
            is_open = not mention.entity and kind_of(mention, self._layout.language) != "name"
            before = names[max(bisect_right(names, mention.start, key=lambda name: name.start) - 1, 0)]
            referent = self._referent_of[id(before)]
            if (is_open or (mention.entity and not referent.link)) and _is_surely_in_chain(mention):
                self._referent_of.setdefault(id(mention), referent)


def _is_surely_in_chain(mention: Mention) -> bool:
    return mention.chain_score is None or mention.chain_score >= _SURELY_IN_CHAIN


def _fits_anyone(description: Mention, language: Language) -> bool:
    """Whoever is "the woman" or "my friend" may have any job."""
    head = description.text[slice(*(offset - description.start for offset in head_of(description, language)))]
    return head.lower() in language.gendered_nouns or bool(language.possessive_determiner.match(description.text))


def _fitting(referent: Referent, register: Register) -> list[Referent]:
    bearers = [] if referent.name.is_full else register.bearers_of(referent)
    return register.with_address_of(referent) or bearers or register.with_name_of(referent)


def _by_word_of_address(referent: Referent, chain: Register) -> list[Referent]:
    """Within a chain, "k..berg@…" is Ida K. Berg's."""
    words = {word for word in referent.name.parsed.words if len(word) > 2 and referent.name.parsed.form == Form.ADDRESS}
    return [entry for entry in chain.entries if not words.isdisjoint(entry.name.parsed.words)]


def _is_other_name(said: ProperName, known: ProperName) -> bool:
    """Where a KB lacks Ida Holm, the model may take her for its Ida Berg."""
    comparison = compare_names(said.parsed, known.parsed)
    return said.is_full and (comparison.contradicts or comparison == UNRELATED)
