"""Passages for a retrieval index. Each knows whom its pronouns stand for, though the name may lie in another."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from numbers import Integral

from joint.document import Document, Identity, Mention, Part, Span
from joint.errors import JointError, check_probability
from joint.rewrite.cutting import cut
from joint.text.edits import Revision
from joint.text.layout import Layout, Speakers
from joint.text.outline import Heading


@dataclass
class Chunk:
    start: int
    end: int
    text: str
    resolved: str
    """The text with names for its pronouns."""
    entities: list[str]
    """The KB's ids of those that it refers to, in the order of their first mentions."""
    names: list[str]
    """One for each of `entities`."""
    scores: list[float]
    """One for each of `entities`: that of its surest link here. A person's link has 1."""
    new_ids: list[str]
    """The ids of those that it refers to and the KB lacks."""
    new_names: list[str]
    """One for each of `new_ids`."""
    headings: list[str]
    """Those that it stands under, the outermost first."""
    speakers: list[str]
    """The names of those who speak in it, or of its message's writer."""


def chunks(document: Document, max_words: int, revision: Revision, min_score: float) -> list[Chunk]:
    """`document` has its identities, and `revision` is its resolved text."""
    if not isinstance(max_words, Integral) or max_words < 1:
        raise JointError(f"a chunk's most words must be a whole number above 0, not {max_words!r}")
    describe = ChunkDescriber(document, revision, min_score)
    return list(map(describe, cut(describe.layout, max_words)))


class ChunkDescriber:
    """Makes a Chunk of any span of a document."""

    def __init__(self, document: Document, revision: Revision, min_score: float) -> None:
        check_probability(min_score, "the least score")
        self.layout, self._revision, self._min_score = Layout(document), revision, min_score
        self._speakers = Speakers(document)
        self._paths = _paths(self.layout.headings)
        identity_of = {m.chain: m.identity for m in reversed(document.mentions) if m.identity}
        self._members = {chain.id: list(map(identity_of.get, chain.members)) for chain in document.chains}

    def __call__(self, span: Span) -> Chunk:
        mentions = [mention for mention in self.layout.mentions_within(*span) if mention.part != Part.MENU]
        identities = [identity for mention in mentions for identity in self._identities(mention)]
        scores: dict[str, float] = {}
        for own in (identity for identity in identities if identity.in_kb):
            if (score := 1.0 if own.score is None else own.score) >= self._min_score:
                scores[own.id] = max(score, scores.get(own.id, 0))
        names = {identity.id: identity.name for identity in identities}
        new = {identity.id: identity.name for identity in identities if not identity.in_kb}
        text = self.layout.document.text
        return Chunk(
            *span,
            text=text[slice(*span)],
            resolved=self._revision.text[slice(*self._revision.to_new(span))],
            entities=list(scores),
            names=[names[id] for id in scores],
            scores=list(scores.values()),
            new_ids=list(new),
            new_names=list(new.values()),
            headings=[" ".join(text[start:end].split()) for start, end, _ in self._headings_at(span)[0] if start < end],
            speakers=self._speaker_names(span, mentions),
        )

    def _identities(self, mention: Mention) -> list[Identity]:
        """A group's mention refers to its members, if it is surely that group's."""
        is_sure = mention.chain_score is None or mention.chain_score >= self._min_score
        members = self._members.get(mention.chain, []) if is_sure and mention.chain is not None else []
        return list(filter(None, [mention.identity, *members]))

    def _headings_at(self, span: Span) -> tuple[list[Heading], int]:
        """Return those above it or at its start, and where its own text begins."""
        headings, text = self.layout.headings, self.layout.document.text
        count, position = bisect_right(headings, span[0], key=lambda heading: heading.start), span[0]
        position = max(position, headings[count - 1].end) if count else position
        while count < len(headings) and headings[count].start < span[1]:
            if any(map(str.isalnum, text[position : headings[count].start])):
                break
            position, count = headings[count].end, count + 1
        return self._paths[count], position

    def _speaker_names(self, span: Span, mentions: list[Mention]) -> list[str]:
        layout = self.layout
        first, stop = (bisect_left(layout.lines, offset, key=lambda line: line.start) for offset in span)
        _, below_headings = self._headings_at(span)
        starts = [at for at in (span[0], *(line.start for line in layout.lines[first:stop])) if at >= below_headings]
        spoken = [at for at in starts if layout.part_at(at) != Part.HEADER or at in layout.label_ends] or starts[-1:]
        names = [(at, self._name_of_participant(at)) for at in spoken]
        quoted = ((mention.start, self._speakers.of(mention)) for mention in mentions if layout.quote_at(mention.start))
        names += [(at, speaker.name) for at, speaker in quoted if speaker]
        return list(dict.fromkeys(name for _, name in sorted(names, key=lambda pair: pair[0]) if name))

    def _name_of_participant(self, offset: int) -> str | None:
        layout = self.layout
        if not (label := layout.label_at(offset)):
            return layout.participant_at(offset) if layout.has_given_speakers else None
        named = layout.mention_of(label)
        return named.identity.name if named and named.identity else layout.document.text[slice(*label)]


def _paths(headings: list[Heading]) -> list[list[Heading]]:
    """Return the headings that are in force before the first, and after each."""
    paths: list[list[Heading]] = [[]]
    for heading in headings:
        paths.append([*(above for above in paths[-1] if above.level < heading.level), heading])
    return paths
