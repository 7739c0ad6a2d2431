"""Later descriptions in French, from the definitions and the qualifiers of a French KB."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from random import Random
from typing import Any

import regex

from joint import Document, Entity, Mention
from joint.lang import FRENCH
from scripts.data.made_links.drafts import Draft, marked
from scripts.data.made_links.facts import PERSON, Bearer, by_short_name, with_sorts
from scripts.data.made_links.frames import ANYTHING, Frame, Frames
from scripts.data.made_links.later_clues import UNKNOWN, Description, LaterClues

_DEFINITION = regex.compile(
    r""" \ (?:est|était)\ (?P<article>une?)\ (?:ancien(?:ne)?\ )?(?P<noun>\p{Ll}[\p{L}-]+)
    (?:\ (?P<modifier>(?!(?:dans|pour|avec|selon|dont|\w+(?:ée?|ant))\b)\p{Ll}{4,}|de\ \p{Ll}{4,})\b)*""",
    regex.VERBOSE,
)
_QUALIFIER = regex.compile(r"\(([^(),]+)[^()]*\)$")
_PREPOSITION = regex.compile(r"\b(?:d[eu] |des |de la |de l'|d'|en |aux? |dans l[ea] |dans l')$", regex.REVERSE)
_ONLY_OF_PLACES = ("en ", "au", "dans ")
_VOWELS = "aeiouyéèêîh"
_ARTICLES = {  # masculine, masculine before a vowel, feminine, and feminine before a vowel
    "the": ("le ", "l'", "la ", "l'"),
    "this": ("ce ", "cet ", "cette ", "cette "),
    "another": ("un autre ", "un autre ", "une autre ", "une autre "),
    "a": ("un ", "un ", "une ", "une "),
}
# The lists below are model-written. A qualifier such as "(Vendée)" does not say what sort of place is meant.
_SETTLEMENTS = ["ville", "ville", "commune", "village", "localité", "bourgade", "cité", "bourg"]
_FEMININE = {"ville", "commune", "localité", "bourgade", "cité"}
_EMPTY_ADJECTIVES = [("petit", "petite"), ("célèbre", "célèbre"), ("ancien", "ancienne"), ("grand", "grande")]
# Regular verbs that take a person as their object, some with a preposition.
_VERB_STEMS = """accompagn accus admir aid affront approuv assist attaqu condamn consult contact convoqu crois
    remarqu détest écout embrass épous fréquent impressionn inform inspir invit oubli persuad quitt rassur recommand
    recrut regard respect retrouv soupçonn surveill travaill_avec discut_avec collabor_avec jou_contre lutt_contre
    compt_sur vot_pour séjourn_chez"""
_TENSES = ["a {}é", "a {}é", "avait {}é", "a ensuite {}é", "{}e", "{}e aussi", "{}ait", "{}a", "{}era", "veut {}er"]
_ENDINGS = [".", ".", ".", " la semaine suivante.", " à plusieurs reprises.", " en public.", ", puis repart."]


class FrenchFrames(Frames):
    subject = regex.compile(
        r"""(?:(?P<person>Il|Elle)(?=\ (?:naît|meurt|épouse|joue|obtient|reçoit|écrit|rejoint|remporte|publie|décide
                                        |déclare|quitte|travaille|a\ (?:remporté|déclaré|reçu|joué|travaillé))\ )
           |(?:(?:Le|La|Ce|Cet|Cette)\ |L')(?P<noun>\p{Ll}+)
            (?=\ (?:est|a|fut|était|avait|sera|compte|reste|devient|se\ \p{Ll}+|possède|connaît|reçoit)\ ))""",
        regex.VERBOSE,
    )
    before_a_name = regex.compile(r"(?:^|\b(?:à|de|par|avec|pour|vers|sur|et|que|comme|selon) )$", regex.REVERSE)

    def _add(self, sentence: str, links: list[tuple[int, int, str]]) -> None:
        super()._add(sentence, links)
        # French has no "it", so the subjects of all sorts stand for things in general.
        if (subject := self.subject.match(sentence)) and subject["noun"]:
            self.of_subjects[ANYTHING].append(Frame(["", sentence[subject.end() :]]))

    def for_description(self, sort: str, random: Random) -> Frame:
        return self._shortish(self.of_subjects, sort, random)


@dataclass
class FrenchDescription(Description):
    is_feminine: bool

    def mention(self, article: str, **fields: Any) -> Mention:
        forms = _ARTICLES.get(article, _ARTICLES["a"])
        return marked(forms[2 * self.is_feminine + (self.text[0] in _VOWELS)] + self.text, self.head, **fields)


@dataclass
class FrenchClues(LaterClues):
    feminine: set[str] = field(default_factory=set)  # nouns
    prepositions: dict[str, list[str]] = field(default_factory=dict)  # those that were seen before each place

    def unsettled(self) -> Draft:
        return self.as_an_object() if self.random.random() < 0.5 else super().unsettled()

    def as_an_object(self) -> Draft:
        """The description fits the name, but the name's pronoun is the subject of the same verb."""
        while (case := self._case())[1].sort != PERSON:
            pass
        name, bearer, description = case
        pronoun = "elle" if description.head in self.feminine else "il"
        named = self.frames.for_name(bearer.sort, self.random).filled(marked(name, chain=0, extra=UNKNOWN))
        subject, other = marked(pronoun, chain=0, extra=UNKNOWN), description.mention("the", chain=1, extra=UNKNOWN)
        stem, _, preposition = self.random.choice(_VERB_STEMS.split()).partition("_")
        verb = " ".join([self.random.choice(_TENSES).format(stem), *preposition.split()])
        frame = Frame(["", f" {verb} ", self.random.choice(_ENDINGS)])
        return Draft().add(*named, " ", *frame.filled(subject, other))

    def _describe(self, bearer: Bearer) -> Description:
        random, place = self.random, _qualifier(bearer.entity)
        *modifiers, noun = random.choice(bearer.phrases)
        modifiers = [modifier for modifier in modifiers if random.random() < 0.6]
        facts = set(regex.findall(r"\w+", " ".join([*modifiers, noun]).lower()))
        if place in self.prepositions:
            noun = random.choice(_SETTLEMENTS) if noun in _SETTLEMENTS else noun
            modifiers, facts = [self._in(place, noun in self.feminine)], set(regex.findall(r"\w+", place.lower()))
        is_feminine = noun in self.feminine
        before = [random.choice(_EMPTY_ADJECTIVES)[is_feminine]] if random.random() < 0.25 else []
        return FrenchDescription(" ".join([*before, noun, *modifiers]), noun, facts, is_feminine)

    def _in(self, place: str, is_feminine: bool) -> str:
        """Return the words after a noun that say where it is."""
        forms = next((forms for forms in FRENCH.regions.values() if place in forms), [])
        adjectives = [form for form in forms if form.islower() and (form.endswith("e") or not is_feminine)]
        if adjectives and self.random.random() < 0.6:
            return min(adjectives, key=len)
        preposition = self.random.choice(self.prepositions[place])
        return f"situé{'e' * is_feminine} " * preposition.startswith(_ONLY_OF_PLACES) + preposition + place


def later_clues(
    entities: Iterable[Entity], texts: list[Document], avoided: set[str], random: Random, is_held_out: bool = False
) -> FrenchClues:
    """The `texts` link to the entities, and the `avoided` words are never the ambiguous name."""
    entities, prepositions = list(entities), _prepositions_of_places(texts)
    definitions = (_DEFINITION.search(entity.description) for entity in entities)
    articles = Counter((definition["noun"], definition["article"]) for definition in definitions if definition)
    feminine = _FEMININE | {noun for noun, _ in articles if articles[noun, "une"] > articles[noun, "un"]}
    nouns = {noun for noun, _ in articles}
    bearers = with_sorts([Bearer(entity, list(_phrases(entity, nouns, prepositions)), [], []) for entity in entities])
    for bearer in bearers.values():
        if bearer.sort == PERSON and _qualifier(bearer.entity) in prepositions:
            bearer.phrases = []  # a person is not said to be "situated"
    names = {name: own for name, own in by_short_name(bearers.values()).items() if name not in avoided}
    frames = FrenchFrames.of(texts, bearers)
    # A description's article would have to contract with these.
    frames.of_two_people = [frame for frame in frames.of_two_people if not frame.texts[1].endswith((" de ", " à "))]
    return FrenchClues(names, frames, random, is_held_out, feminine, prepositions)


def _prepositions_of_places(texts: list[Document]) -> dict[str, list[str]]:
    """A place is a name that has been seen after "en", "au" or "dans"."""
    seen = defaultdict[str, list[str]](list)
    for document in texts:
        text = document.text.replace("’", "'")
        for mention in document.mentions:
            if mention.text[0].isupper() and (found := _PREPOSITION.match(text, 0, mention.start)):
                seen[mention.text].append(found[0])
    return {name: own for name, own in seen.items() if any(word.startswith(_ONLY_OF_PLACES) for word in own)}


def _qualifier(entity: Entity) -> str:
    return found[1] if (found := _QUALIFIER.search(entity.name)) else ""


def _phrases(entity: Entity, nouns: set[str], places: dict[str, list[str]]) -> Iterator[list[str]]:
    """Yield what it is, with the noun last as a Bearer has it."""
    qualifier = _qualifier(entity)
    noun, _, modifier = qualifier.partition(" ")
    if definition := _DEFINITION.search(entity.description):
        yield [*definition.captures("modifier")[:2], definition["noun"]]
    elif qualifier in places:
        yield [_SETTLEMENTS[0]]
    if noun in nouns:
        yield [modifier, noun] if modifier else [noun]
