"""A part of a name that only repeats the link of the whole, as "Columbia" may in "Columbia University"."""

from collections import Counter

from joint.document import Mention


def repeated_links(mentions: list[Mention]) -> list[int]:
    """The places of those that are alone in their chain, and lie in a surer mention of the same entity."""
    sizes = Counter(mention.chain for mention in mentions)
    outermost: dict[str, Mention] = {}
    places = []
    for place, mention in sorted(enumerate(mentions), key=lambda pair: (pair[1].start, -pair[1].end)):
        if mention.entity is None:
            continue
        outer = outermost.get(mention.entity)
        if outer is None or outer.end < mention.end:
            outermost[mention.entity] = mention
        elif sizes[mention.chain] == 1 and (mention.score or 0) < (outer.score or 0):
            places.append(place)
    return places
