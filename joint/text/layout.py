"""What a document's layout says of each place in it: its part, its message and its speaker."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from functools import cached_property
from operator import attrgetter, itemgetter

from joint.document import Document, Identity, Mention, Part, Quote, Span
from joint.lang import language_of
from joint.lang.pronouns import Pronoun
from joint.text.line_labels import find_labels
from joint.text.lines import find_lines
from joint.text.outline import Heading, guess_headings, stated_headings, stated_menus
from joint.text.parts import Message, find_messages, parts_of
from joint.text.segmentation import find_sentences
from joint.text.speakers import given_turns
from joint.text.turns import find_turns

_START = attrgetter("start")


class Layout:
    def __init__(self, document: Document) -> None:
        self.document, self.language = document, language_of(document.language)
        self.lines = find_lines(document.text, self.language)
        self.line_labels = find_labels(self.lines)
        self.has_given_speakers = any(document.speakers or ())
        is_given = self.has_given_speakers
        self.conversation = given_turns(document) if is_given else find_turns(self.lines, self.line_labels)
        self.messages = find_messages(self.lines, self.line_labels)
        self._mentions = sorted(document.mentions, key=_START)
        self._quotes = sorted(document.quotes, key=_START)

    @cached_property
    def label_ends(self) -> dict[int, int]:
        """Where each speaker's label ends, with any time, by the start of its line."""
        in_headers = {line.start for message in self.messages for line in message.header}
        return {
            line.start: min(line.start + label.end, line.end)
            for line, label in zip(self.lines, self.line_labels, strict=True)
            if label and line.start not in in_headers
            if (line.start + label.span[0], line.start + label.span[1]) in self.conversation.labels
        }

    @cached_property
    def sentences(self) -> list[Span]:
        return self.document.sentences or find_sentences(self.document.text, self.language)

    @cached_property
    def headings(self) -> list[Heading]:
        if (stated := stated_headings(self.document)) is not None:
            return stated
        prose = [line for line in self.lines if self.part_at(line.start) == Part.BODY or line.start in self.label_ends]
        return guess_headings(prose, self.language)

    @cached_property
    def parts(self) -> list[tuple[int, Part]]:
        """Where each starts. It lasts until the next."""
        labelled, changes = self.label_ends, {0: Part.BODY}
        for message in self.messages:
            for start, part in parts_of(message, self.document.text, labelled):
                changes |= {start: Part.HEADER, labelled[start]: part} if start in labelled else {start: part}
        menus = stated_menus(self.document)
        changes |= {end: Part.BODY for _, end in menus} | {start: Part.MENU for start, _ in menus}
        parts: list[tuple[int, Part]] = []
        for start, part in sorted(changes.items()):
            menu = bisect_right(menus, start, key=itemgetter(0)) - 1
            part = Part.MENU if menu >= 0 and start < menus[menu][1] else part
            if not parts or part != parts[-1][1]:
                parts.append((start, part))
        return parts

    def message_at(self, offset: int) -> Message:
        """Return the last one that has begun."""
        return self.messages[max(bisect_right(self.messages, offset, key=_START) - 1, 0)]

    def part_at(self, offset: int) -> Part:
        return self.parts[bisect_right(self.parts, offset, key=itemgetter(0)) - 1][1]

    def part_around(self, offset: int) -> Span:
        following = bisect_right(self.parts, offset, key=itemgetter(0))
        end = self.parts[following][0] if following < len(self.parts) else len(self.document.text)
        return self.parts[following - 1][0], end

    def sentence_around(self, mention: Mention) -> Span:
        """Return the sentence that a mention is in, or the sentences."""
        first, last = (
            bisect_right(self.sentences, at, key=itemgetter(0)) - 1 for at in (mention.start, mention.end - 1)
        )
        if first < 0:
            return mention.span
        return self.sentences[first][0], max(self.sentences[last][1], mention.end)

    def mentions_within(self, start: int, end: int) -> list[Mention]:
        """Return those that start there, in text order."""
        return self._mentions[
            bisect_left(self._mentions, start, key=_START) : bisect_left(self._mentions, end, key=_START)
        ]

    def quote_at(self, offset: int) -> Quote | None:
        at = bisect_right(self._quotes, offset, key=_START) - 1
        return self._quotes[at] if at >= 0 and offset < self._quotes[at].end else None

    def participant_at(self, offset: int) -> str | None:
        """Return the key of whoever has the turn, or has written the message."""
        at = bisect_right(self.conversation.turns, offset, key=_START) - 1
        return self.conversation.turns[at].speaker if at >= 0 else None

    def label_at(self, offset: int) -> Span | None:
        """Return where that participant was last named, or else first."""
        labels = self._labels_by_participant.get(self.participant_at(offset))
        return labels[max(bisect_right(labels, offset, key=itemgetter(0)) - 1, 0)] if labels else None

    def mention_of(self, label: Span) -> Mention | None:
        """Return the mention that fits a label best."""
        start, end = label
        near = (mention for mention in self.mentions_within(start - 1, end) if mention.end > start)
        return min(near, key=lambda mention: abs(mention.start - start) + abs(mention.end - end), default=None)

    def speaker_at(self, offset: int) -> int | None:
        """Return the chain of whoever says what is there: in a quotation, in a turn, or as the narrator."""
        quote, label = self.quote_at(offset), self.label_at(offset)
        if quote and (quote.speaker is not None or not label):
            return quote.speaker
        named = self.mention_of(label) if label else None
        return named.chain if named else self._first_persons.get(self.participant_at(offset))

    @cached_property
    def _labels_by_participant(self) -> dict[str | None, list[Span]]:
        labels = defaultdict[str | None, list[Span]](list)
        for span, participant in sorted(self.conversation.labels.items()):
            labels[participant].append(span)
        return labels

    @cached_property
    def _first_persons(self) -> dict[str | None, int | None]:
        """The chain that each participant calls "I"."""
        chains = defaultdict[str | None, Counter[int | None]](Counter)
        for mention in self._mentions:
            if self.language.pronouns.get(mention.text.lower()) == Pronoun.I and not self.quote_at(mention.start):
                chains[self.participant_at(mention.start)][mention.chain] += 1
        return {participant: counts.most_common(1)[0][0] for participant, counts in chains.items()}


def mark_parts_and_speakers(layout: Layout) -> None:
    """Set them on the document's mentions. A header has no speaker."""
    for mention in layout.document.mentions:
        mention.part = layout.part_at(mention.start)
        mention.speaker = None if mention.part in (Part.HEADER, Part.MENU) else layout.speaker_at(mention.start)


class Speakers:
    """The identities of a document's speakers."""

    def __init__(self, document: Document) -> None:
        self._identified = defaultdict[int | None, list[Mention]](list)
        for mention in sorted(document.mentions, key=_START):
            if mention.identity and mention.chain is not None:
                self._identified[mention.chain].append(mention)

    def of(self, mention: Mention) -> Identity | None:
        """A chain may hold two people, so the speaker is who it last stood for."""
        own = self._identified.get(mention.speaker)
        return own[max(bisect_right(own, mention.start, key=_START) - 1, 0)].identity if own else None
