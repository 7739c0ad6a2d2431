"""Who speaks to whom, by a text's layout: speakers' labels, e-mail headers and quoted replies."""

from collections import Counter
from dataclasses import dataclass, field

import regex

from joint.document import Span
from joint.lang import en
from joint.text.line_labels import LineLabel, find_label
from joint.text.lines import Line

_PERSON = regex.compile(
    r"""\s*<?["']?(?P<name>[^\s<>"(\[;][^<>"(\[;\n]{0,80}?)["']?\s*(?:[<(\[][^\n]*|;|$)|\s*<(?P<name>\S{3,80})>"""
)
_SEVERAL = regex.compile(rf"[;>]\W*\w|\w[ @]\S+, \S+[ @]\w|,.*,| {en.AND} ")  # but not "Curie, Marie"
_ON = rf"{en.BEFORE_DATE_OF_REPLY.strip()}\s"
_WROTE = regex.compile(
    rf"""(?P<date>{_ON}.{{0,80}}\d(?:\s?(?i:[ap]m))?+,?\s|{_ON}.{{1,40}},\s)?
        "?(?P<name>[^\s<>"][^<>"]{{0,80}}?)"?
        (?:\s\([^()]*\))? (?P<address>\s<[^<>]{{0,100}}>)? \s+(?:{en.WROTE_PATTERN}):""",
    regex.VERBOSE | regex.DOTALL,
)
_LONGEST_HEADER = 300
_UNNAMED_WRITER = "> 0"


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

    def name(self, line: Line, span: Span) -> str:
        """Record a label in the line, and give its key."""
        surname, _, given = line.text[slice(*span)].casefold().partition(", ")
        key = self.labels[line.start + span[0], line.start + span[1]] = " ".join(f"{given} {surname}".split())
        return key


def find_turns(lines: list[Line]) -> Conversation:
    """A line belongs to the chat that is going on, or else to the latest message at its depth of quoting."""
    conversation, following = Conversation(), [*lines[1:], *lines[-1:]]
    labels = [find_label(line.text, after.text) for line, after in zip(lines, following, strict=True)]
    regulars, openers = _chat_speakers(labels)
    messages: dict[int, Turn] = {}
    chat: list[Turn] = []
    answered: list[str] = []  # by a writer whom no header names
    is_in_chat = outlasts_paragraph = False
    for at, (line, after, label) in enumerate(zip(lines, following, labels, strict=True)):
        message = messages.get(line.depth) or _unattributed(line, messages)
        is_header = bool(label and label.header)
        if label and is_header:
            message = _after_header(message, line, label, conversation)
        messages[line.depth] = message

        if author := _author_of_reply(line, after):
            quoted = conversation.name(line, author)
            messages[after.depth] = Turn(line.start, quoted, message.speaker)
            if not message.speaker:
                answered.append(quoted)
        elif label and at in openers and (label.name in regulars or not message.speaker):
            chat.append(Turn(line.start, conversation.name(line, label.span)))
            conversation.turns.append(chat[-1])
            is_in_chat, outlasts_paragraph = True, label.name in regulars and not message.speaker
            continue
        is_in_chat &= not (author or is_header) and (outlasts_paragraph or not line.follows_blank)
        if not is_in_chat:
            conversation.turns.append(Turn(line.start, message.speaker, message.addressee))
    address_in_turn(chat)
    for turn in conversation.turns if answered else ():
        if not turn.speaker:
            turn.speaker, turn.addressee = _UNNAMED_WRITER, turn.addressee or answered[0]
    return conversation


def address_in_turn(turns: list[Turn]) -> None:
    """Set the addressees: each speaker answers the one before, and the first talks to the second."""
    speakers = [turn.speaker for turn in turns if turn.speaker]
    latest, other = next((speaker for speaker in speakers if speaker != speakers[0]), None), None
    for turn in turns:
        if turn.speaker:
            if turn.speaker != latest:
                latest, other = turn.speaker, latest
            turn.addressee = other


def _chat_speakers(labels: list[LineLabel | None]) -> tuple[set[str], set[int]]:
    """The regulars, who come back or have a time, and the lines that open a turn.

    Prose and forms have colons too. So a lone label must open the text, and one with only a name after it needs
    a speaker beside it.
    """
    possible = {at: label for at, label in enumerate(labels) if label and label.may_be_speaker}
    counts = Counter(label.name for label in possible.values())
    talking = {at: label for at, label in possible.items() if not label.heads_name}
    regulars = {label.name for label in talking.values() if label.has_stamp or counts[label.name] > 1}
    openers = {at for at, label in possible.items() if label.name in regulars or {at - 1, at + 1} & talking.keys()}
    is_chat = len(talking) > 1 or bool(openers) or 0 in talking
    return regulars, openers | talking.keys() if is_chat else set()


def _author_of_reply(line: Line, following: Line) -> Span | None:
    """As in "On Monday at 9:41, Ida Berg wrote:". Prose may say "Orwell wrote:" too."""
    match = len(line.text) < _LONGEST_HEADER and line.text.endswith(":") and _WROTE.fullmatch(line.text)
    is_of_mail = match and (following.depth > line.depth or match["address"] or ":" in (match["date"] or ""))
    return match.span("name") if match and is_of_mail else None


def _unattributed(line: Line, messages: dict[int, Turn]) -> Turn:
    """A quoted reply with no name above it is by whoever is being answered."""
    if not line.depth:
        return Turn(line.start, None)
    answer = messages.get(line.depth - 1, Turn(0, None))
    return Turn(line.start, answer.addressee or f"> {line.depth}", answer.speaker)


def _after_header(message: Turn, line: Line, label: LineLabel, conversation: Conversation) -> Turn:
    person = _PERSON.match(line.text, label.end) if label.header in ("from", "to") else None
    if not person or (label.header == "to" and _SEVERAL.search(line.text, label.end, label.end + _LONGEST_HEADER)):
        return message
    key = conversation.name(line, person.span("name"))
    if label.header == "to":
        return Turn(line.start, message.speaker, key)
    return Turn(line.start, key, None if message.speaker else message.addressee)
