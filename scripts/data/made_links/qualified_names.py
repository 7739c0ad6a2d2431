"""Names that a region or a citation qualifies. Each is the bearer that agrees, or NIL if the KB has none."""

from dataclasses import dataclass
from random import Random

from joint import Document
from joint.kb.indexes.aliases import base_name
from joint.text.regions import Region, gazetteer, lies_elsewhere
from scripts.data.made_links.drafts import Draft, Piece, marked
from scripts.data.made_links.facts import PERSON, Bearer
from scripts.data.made_links.frames import Frames

_PLACES = frozenset({"city", "town", "village", "municipality", "community", "capital", "suburb", "borough", "place"})
_NOT_IN_KB = "not in the KB"


@dataclass
class QualifiedNames:
    names: dict[str, list[tuple[Bearer, float]]]
    bearers: list[Bearer]
    frames: Frames
    random: Random

    def __post_init__(self) -> None:
        shared = {name: own for name, own in self.names.items() if len(own) > 2 or own[0][1] > 5}
        self._known = [name for name in shared if " " not in name]
        self._places = [
            (name, bearer)
            for name, own in shared.items()
            for bearer, _ in own
            if bearer.regions and bearer.sort in _PLACES and base_name(bearer.entity.name) == name
        ]
        self._national = [(bearer, *found) for bearer in self.bearers if (found := _national_body(bearer))]
        self._taken = {(body.lower(), region) for _, body, region in self._national}
        self._linked = [body for body in self._national if body[0].entity.popularity >= 2]

    def document(self) -> Document:
        write = self.random.choices([self._place, self._body, self._citation], [4, 3, 2])[0]
        return Draft().add(*write()).document()

    def _place(self) -> list[Piece]:
        random, (name, bearer) = self.random, self.random.choice(self._places)
        region, entity = max(bearer.regions, key=lambda region: bool(region.country)), bearer.entity.id
        in_region = [own for own, _ in self.names[name] if region in own.regions and own.sort in _PLACES]
        if random.random() < 0.3:
            region, in_region = random.choice(gazetteer().regions), []
            entity = _NOT_IN_KB
            if not all(lies_elsewhere(frozenset({region}), frozenset(own.regions)) for own, _ in self.names[name][:3]):
                return self._place()
        if (in_region or [bearer])[0] is not bearer or (not in_region and self._is_there(name, region)):
            return self._place()
        said = random.choice([region.name, *region.codes, *region.codes[:1] * 2])
        before, mention, after, _ = self.frames.for_name(bearer.sort, random).filled(marked(name, entity=entity))
        return [before, mention, f", {said}", "," if str(after).startswith(" ") else "", after]

    def _is_there(self, name: str, region: Region) -> bool:
        return any(region in own.regions for own, _ in self.names[name])

    def _body(self) -> list[Piece]:
        """Such as a ministry or a party, of its own country or of another."""
        random, (bearer, body, region) = self.random, self.random.choice(self._linked)
        entity = bearer.entity.id
        if random.random() < 0.3:
            region, entity = random.choice([own for own in gazetteer().regions if own.adjectives]), _NOT_IN_KB
            if (body.lower(), region) in self._taken:
                return self._body()
        body = body.lower() if random.random() < 0.2 else body
        said = random.choice([f"{region.adjectives[0]} {body}"] * 3 + [f"{body} of {region.name}"])
        before, mention, after, _ = self.frames.for_description(bearer.sort, random).filled(marked(said, entity=entity))
        return [before, "the " if before else "The ", mention, after]

    def _citation(self) -> list[Piece]:
        random = self.random
        one, other = (marked(name, entity=f"the author {name}") for name in random.sample(self._known, 2))
        year, remark = random.randint(1960, 2025), random.choice(self.frames.remarks)[:-1]
        ways: list[list[Piece]] = [
            [remark, " (", one, f" et al., {year})."],
            [remark, " (", one, f" et al. {year}; ", other, f", {year - 3})."],
            [remark, " (", one, random.choice([" and ", " & "]), other, f", {year})."],
            [remark, " (", one, f"{random.choice([',', ''])} {year})."],
            [one, f" et al. ({year}) {random.choice(['found', 'showed', 'argue', 'report'])} that {remark.lower()}."],
        ]
        return random.choice(ways)


def _national_body(bearer: Bearer) -> tuple[str, Region] | None:
    """Split "Polish Navy", "Bank of Poland" or "Senate (Poland)" into the body and its country."""
    words = bearer.entity.name.replace("(", "of ").replace(")", "").split()
    if bearer.sort == PERSON or not 1 < len(words) < 7 or not all(map(str.isalpha, words)):
        return None
    regions, length = gazetteer().at(words, 0)
    body = words[length:] if regions and " ".join(words[:length]) in regions[0].adjectives else []
    if not body and "of" in words[:-1]:
        last_of = len(words) - 1 - words[::-1].index("of")
        regions, length = gazetteer().at(words, min(last_of + 1, len(words) - 1))
        body = words[:last_of] if last_of + 1 + length == len(words) else []
    return (" ".join(body), regions[0]) if body and regions and regions[0].adjectives else None
