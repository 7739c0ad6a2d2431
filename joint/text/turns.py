"""Who speaks to whom, by a text's layout: speakers' labels, e-mail headers and quoted replies."""

from dataclasses import dataclass, field

import regex

from joint.document import Span
from joint.text.line_labels import Label, find_label
from joint.text.lines import Line

_SENDER = r"""["']?(?P<name>[^\s<>"(\[;][^<>"(\[;\n]{0,80}?)["']?\s*(?:[<(\[][^\n]*|;|$)"""
_PERSON = regex.compile(rf"\s*<?{_SENDER}|\s*<(?P<name>\S{{3,80}})>")
_SEVERAL = regex.compile(r"[;>]\W*\w|\w[ @]\S+, \S+[ @]\w|,.*,| and ")  # but not "Curie, Marie"
_WROTE = regex.compile(
    r"(?:On\s[^\n]{0,80}(?:\d|[AP]M|[ap]m|,)\s)?(?P<name>\p{Lu}[\w.'’-]{0,30}(?:\s\p{Lu}[\w.'’-]{0,30}){0,3}|\S{1,60}@\S{1,60})"
    r"(?:\s<[^<>]{0,100}>)?\s(?:wrote|writes):"
)
_LONGEST_ATTRIBUTION = 300


@dataclass
class Turn:
    """It lasts until the next. A participant's key is the same wherever the text names them alike."""

    start: int
    speaker: str | None
    addressee: str | None = None


@dataclass
class Conversation:
    turns: list[Turn] = field(default_factory=list)
    labels: dict[Span, str] = field(default_factory=dict)  # where a participant is named

    def name(self, span: Span, name: str) -> str:
        """Record a label, and give its key."""
        self.labels[span] = " ".join(name.casefold().split())
        return self.labels[span]


def find_turns(lines: list[Line]) -> Conversation:
    conversation = Conversation()
    labels = [find_label(line.text) for line in lines]
    speakers = {label.name for label in labels if label and label.may_be_speaker}
    messages: dict[int, Turn] = {}  # the latest at each depth of quoting
    spoken: list[Turn] = []
    for at, (line, label) in enumerate(zip(lines, labels, strict=True)):
        message = messages.get(line.depth) or _unattributed(line, messages)
        if label and label.header:
            message = _after_header(message, line, label, conversation)
        messages[line.depth] = message
        turn = Turn(line.start, message.speaker, message.addressee)

        if wrote := len(line.text) < _LONGEST_ATTRIBUTION and _WROTE.fullmatch(line.text):
            author = conversation.name(_within(line, wrote.span("name")), wrote["name"])
            messages[lines[min(at + 1, len(lines) - 1)].depth] = Turn(line.start, author, message.speaker)
        elif label and label.may_be_speaker and (label.has_stamp or len(speakers) > 1 or not message.speaker):
            turn = Turn(line.start, conversation.name(_within(line, label.span), label.name))
            spoken.append(turn)
        elif spoken and conversation.turns[-1] is spoken[-1] and not (message.speaker and _leaves_chat(line, label)):
            continue
        conversation.turns.append(turn)
    address_in_turn(spoken)
    return conversation


def address_in_turn(turns: list[Turn]) -> None:
    """Each speaker answers the one before; the first talks to the second."""
    speakers = [turn.speaker for turn in turns if turn.speaker]
    latest, other = next((speaker for speaker in speakers if speaker != speakers[0]), None), None
    for turn in turns:
        if turn.speaker:
            if turn.speaker != latest:
                latest, other = turn.speaker, latest
            turn.addressee = other


def _leaves_chat(line: Line, label: Label | None) -> bool:
    """Where a chat is pasted into a message."""
    return line.follows_blank or bool(label and label.header)


def _unattributed(line: Line, messages: dict[int, Turn]) -> Turn:
    """A quoted reply with no name above it is by whoever is being answered."""
    if not line.depth:
        return Turn(line.start, None)
    answer = messages.get(line.depth - 1, Turn(0, None))
    return Turn(line.start, answer.addressee or f"> {line.depth}", answer.speaker)


def _after_header(message: Turn, line: Line, label: Label, conversation: Conversation) -> Turn:
    header = label.header
    person = _PERSON.match(line.text, label.end) if header in ("from", "to") else None
    if not person or (header == "to" and _SEVERAL.search(line.text, label.end, label.end + _LONGEST_ATTRIBUTION)):
        return message
    key = conversation.name(_within(line, person.span("name")), person["name"])
    if header == "to":
        return Turn(line.start, message.speaker, key)
    return Turn(line.start, key, None if message.speaker else message.addressee)


def _within(line: Line, span: Span) -> Span:
    return line.start + span[0], line.start + span[1]
