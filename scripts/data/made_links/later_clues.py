"""An ambiguous name, and a description after it that tells which bearer is meant, or that means something else."""

from dataclasses import dataclass
from random import Random
from typing import Any

from joint import Document, Mention
from joint.document import Layer
from joint.kb.indexes.aliases import base_name
from scripts.data.made_links.drafts import LINKED, Draft, Piece, marked
from scripts.data.made_links.facts import PERSON, Bearer
from scripts.data.made_links.frames import Frames

# Both lists are model-written. A KB's descriptions have neither sort of word, and texts do.
_EMPTY_ADJECTIVES = (
    "former famous veteran popular old young small little big great troubled historic well-known leading"
)
_LOOSE_NOUNS = """city town; town village; municipality town; village hamlet; commune village; club side; team side;
    band group; company firm; corporation firm; manufacturer maker; film movie; novel book; series show; album record;
    song track; song hit; footballer star; player star; player veteran; actor star; actress star; singer star;
    politician lawmaker; writer author; university school; college school; newspaper paper; airline carrier;
    mountain peak; river waterway; game title; musician artist; painter artist; physicist scientist; island isle"""
UNKNOWN = {"unverified": True}  # it teaches no link
_FITS_NONE = UNKNOWN | {"settled_later": True}  # it teaches only that it describes no candidate
_DEEPEST = 50  # bearers of a name


@dataclass
class Description:
    text: str  # with no article, unless it starts with a possessive
    head: str
    facts: set[str]  # the KB's words that it rests on

    def mention(self, article: str, **fields: Any) -> Mention:
        return marked(self.text if "'s " in self.text else f"{article} {self.text}", self.head, **fields)


@dataclass
class LaterClues:
    names: dict[str, list[tuple[Bearer, float]]]
    frames: Frames
    random: Random
    is_held_out: bool = False  # it uses only the entities that training never sees, and else only the others

    def __post_init__(self) -> None:
        self._options = [
            (name, bearer, rank)
            for name, bearers in self.names.items()
            for rank, (bearer, _) in enumerate(bearers[:_DEEPEST])
            if bearer.phrases and len(bearers) > 1 and bearer.is_held_out == self.is_held_out
        ]
        # The better known an entity, the more often a text leaves it to a short name.
        self._options = [option for option in self._options for _ in range(_times(*option[:2]))]
        self._loose = [pair.split() for pair in _LOOSE_NOUNS.split(";")]

    def document(self) -> Document:
        [write] = self.random.choices([self.settled, self.unsettled, self.of_a_stranger], [62, 26, 12])
        return write().document(LINKED | {Layer.CHAINS}, link="names")

    def settled(self) -> Draft:
        random, (name, bearer, description) = self.random, self._case()
        link: dict[str, Any] = {"entity": bearer.entity.id, "chain": 0}
        mention = marked(name, **link, extra={"settled_later": True})
        described = description.mention(random.choice(["the"] * 5 + ["this"]), **link, extra=UNKNOWN)
        draft = self._opening()
        draft.add(*self.frames.for_name(bearer.sort, random).filled(mention), " ")
        if random.random() < 0.12:
            draft.add(*self._about_another(bearer), " ")
        return draft.add(*self.frames.for_description(bearer.sort, random).filled(described))

    def unsettled(self) -> Draft:
        random, (name, bearer, description) = self.random, self._case()
        mention, draft, way = marked(name, chain=0, extra=UNKNOWN), self._opening(), random.random()
        other: dict[str, Any] = {"chain": 1, "extra": UNKNOWN}
        if bearer.sort == PERSON and way < 0.6:  # it fits, but has another part in the same sentence
            frame = random.choice(self.frames.of_two_people)
            return draft.add(*frame.filled(mention, description.mention("the", **other)))
        draft.add(*self.frames.for_name(bearer.sort, random).filled(mention), " ")
        if way > 0.85 and "'s " not in description.text:  # it fits, but is new
            article = random.choice(["another", "an" if description.text[0].lower() in "aeiou" else "a"])
            return draft.add(
                *self.frames.for_description(bearer.sort, random).filled(description.mention(article, **other))
            )
        while True:  # it fits none of the name's bearers
            _, stranger, description = self._case()
            is_unlike = all(description.head not in own.words for own, _ in self.names[name])
            if is_unlike and not stranger.sort == bearer.sort == PERSON:
                unfit = description.mention("the", chain=1, extra=_FITS_NONE)
                return draft.add(*self.frames.for_description(stranger.sort, random).filled(unfit))

    def of_a_stranger(self) -> Draft:
        """The description is the name's, and fits its bearers only in part. So the KB lacks the one that is meant."""
        while True:
            (_, stranger, description), (name, bearer, _) = self._case(), self.random.choice(self._options)
            fits_one = any(description.facts <= own.words for own, _ in self.names[name])
            if stranger.sort == bearer.sort and not fits_one:
                break
        mention = marked(name, chain=0, extra={"settled_later": True})
        described = description.mention("the", chain=0, extra=_FITS_NONE)
        draft = self._opening().add(*self.frames.for_name(bearer.sort, self.random).filled(mention), " ")
        return draft.add(*self.frames.for_description(bearer.sort, self.random).filled(described))

    def _opening(self) -> Draft:
        return Draft().add(*self.frames.remark(None, self.random), " ") if self.random.random() < 0.15 else Draft()

    def _about_another(self, bearer: Bearer) -> list[Piece]:
        """Return a sentence about something of another sort."""
        while (other := self.random.choice(self._options)[1]).sort == bearer.sort:
            pass
        mention = marked(base_name(other.entity.name), chain=2, extra=UNKNOWN)
        return self.frames.for_name(other.sort, self.random).filled(mention)

    def _case(self) -> tuple[str, Bearer, Description]:
        """A reader takes a description for the likeliest bearer that it fits, if that is far the likeliest."""
        while True:
            name, bearer, rank = self.random.choice(self._options)
            description = self._describe(bearer)
            rivals = (
                weight for own, weight in self.names[name] if own is not bearer and description.facts <= own.words
            )
            if self.names[name][rank][1] > 2 * sum(rivals) and name not in description.text:
                return name, bearer, description

    def _describe(self, bearer: Bearer) -> Description:
        random = self.random
        *modifiers, noun = random.choice([bearer.phrases[0], *bearer.phrases])
        if len(modifiers) > 1 and random.random() < 0.3:
            modifiers = modifiers[: random.randint(1, 2)]
        else:
            modifiers = modifiers[len(modifiers) - min(random.choice([0, 1, 1, 2, 2, 3]), len(modifiers)) :]
        facts = {word.lower() for word in (*modifiers, noun)}
        loose = [other for own, other in self._loose if own == noun]
        head = random.choice(loose) if loose and random.random() < 0.3 else noun
        if random.random() < 0.15:
            modifiers = [random.choice(_EMPTY_ADJECTIVES.split()), *modifiers]
        text, way = " ".join([*modifiers, head]), random.random()
        if any(word.istitle() for word in modifiers):
            return Description(text, head, facts)
        if bearer.regions and way < 0.6:
            region = random.choice(bearer.regions)
            adjective = region.adjectives[0] if region.adjectives else region.name
            forms = [f"{adjective} {text}"] * 4 + [
                f"{text} {'from' if bearer.sort == PERSON else 'in'} {region.name}"
            ] * 2
            forms += [f"{region.name}'s {random.choice(['best-known', 'oldest', 'biggest', 'top'])} {text}"]
            said = {*region.name.lower().split(), *adjective.lower().split()} & bearer.words
            return Description(random.choice(forms), head, facts | said)
        if bearer.related and way < 0.8:
            preposition, other = random.choice(bearer.related)
            other = other.split()[-1] if preposition == "by" and random.random() < 0.6 else other
            text = random.choice([f"{other} {text}", f"{text} {preposition} {other}"])
            return Description(text, head, facts | set(other.lower().split()))
        return Description(text, head, facts)


def _times(name: str, bearer: Bearer) -> int:
    is_placed = bearer.sort != PERSON and bool(bearer.regions)  # its rivals are often of its own sort
    return min(1 + int(bearer.entity.popularity), 12) * (1 if " " in name else 2) * (1 + is_placed)
