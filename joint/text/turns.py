"""Who speaks to whom, by a text's layout: speakers' labels, e-mail headers and quoted replies."""

from collections import Counter
from dataclasses import dataclass, field, replace

import regex

from joint.document import Span
from joint.lang import LANGUAGES, en, in_any_language
from joint.text.line_labels import LineLabel, find_labels
from joint.text.lines import Line
from joint.text.messages import author_of_reply, authors_above_headers, is_disclaimer, signature, starts_message

_PERSON = regex.compile(
    r"""\s*<?["']?(?P<name>[^\s<>"(\[;][^<>"(\[;\n]{0,80}?)["']?\s*(?:[<(\[/][^\n]*|;|$)|\s*<(?P<name>\S{3,80})>"""
)
_AND = f"(?:{in_any_language('and_word')})"
_SEVERAL = regex.compile(rf"[;>]\W*\w|\w[ @]\S+, \S+[ @]\w|,.*,| {_AND} ")  # but not "Curie, Marie"
_CONJUNCTIONS = {word for language in LANGUAGES for word in language.conjunctions}
_NAME_IN_ADDRESS = regex.compile(r"(?P<name>\p{L}{2,}(?:\.\p{L})?\.\p{L}{2,})(?P<domain>@[\w.-]*)")
_LONGEST_HEADER, _WORDS_OF_A_BODY = 300, 4
_UNNAMED_WRITER, ANY_READER = "> 0", "> any"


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
    subjects: list[Span] = field(default_factory=list)  # lines in which nobody is spoken to
    aliases: dict[str, str] = field(default_factory=dict)  # keys that stand for another
    details: dict[tuple[str, str], str] = field(default_factory=dict)  # the first of each sort that came with a name

    def name(self, line: Line, span: Span, same_as: str | None = None) -> str:
        """Record a label in the line, and give its key. It may be known to be another name of a participant."""
        own = self._key(line.text[slice(*span)])
        if same_as and " " in own:
            self.aliases.setdefault(own, same_as)
        key = self.labels[line.start + span[0], line.start + span[1]] = same_as or self.aliases.get(own, own)
        return key

    def _key(self, label: str) -> str:
        """It is the same for "Berg, Ida M.", "Ida Berg" and "ida.berg@…", but another for a later "Ida K. Berg"."""
        name, details = _name_and_details(label)
        differing = [
            detail
            for sort, detail in details.items()
            if detail and self.details.setdefault((name, sort), detail) != detail
        ]
        return " ".join([name, *differing])


def _name_and_details(label: str) -> tuple[str, dict[str, str]]:
    """Split off what only some labels of one person have: middle initials, and the domain of an address."""
    label, domain = label.casefold(), ""
    if address := _NAME_IN_ADDRESS.match(label):
        label, domain = address["name"].replace(".", " "), address["domain"]
    surname, _, given = label.partition(", ")
    words = f"{given} {surname}".split()
    initials = [word for word in words[1:-1] if len(word.strip(".")) == 1]
    name = [*words[:1], *(word for word in words[1:-1] if word not in initials), *words[1:][-1:]]
    return " ".join(name), {"initials": "".join(initials).replace(".", ""), "domain": domain}


@dataclass
class _Message:
    """The lines of one message share it, so that a signature at its end tells who wrote them all."""

    speaker: str | None
    addressee: str | None = None
    has_body: bool = False
    signature: tuple[Line, Span] | None = None  # the last, since one that is pasted in may come before it


def find_turns(lines: list[Line], labels: list[LineLabel | None] | None = None) -> Conversation:
    """A line belongs to the chat that is going on, or else to the latest message at its depth of quoting."""
    conversation, following = Conversation(), [*lines[1:], *lines[-1:]]
    labels = labels or find_labels(lines)
    authors = authors_above_headers(lines, labels)
    regulars, openers = _chat_speakers([None if at in authors else label for at, label in enumerate(labels)])
    messages: dict[int, _Message] = {}
    chat: list[Turn] = []
    written: list[tuple[Line, _Message]] = []
    answered: list[str] = []  # by a writer whom no header names
    is_in_chat = outlasts_paragraph = False
    for at, (line, after, label) in enumerate(zip(lines, following, labels, strict=True)):
        message = messages.get(line.depth) or _unattributed(line, messages)
        is_header = bool(label and label.header) or at in authors or starts_message(line)
        if at in authors:
            message = _Message(conversation.name(line, authors[at]))
        elif starts_message(line):
            message = _Message(_unnamed(line))
        elif label:
            message = _after_label(message, line, label, conversation)
        messages[line.depth] = message
        if label and label.header == "subject":
            conversation.subjects.append((line.start, line.end))

        if author := author_of_reply(line, after):
            quoted = conversation.name(line, author)
            messages[after.depth] = _Message(quoted, message.speaker)
            if not message.speaker:
                answered.append(quoted)
        elif label and at in openers and (label.name in regulars or not message.speaker):
            chat.append(Turn(line.start, conversation.name(line, label.span)))
            is_in_chat, outlasts_paragraph = True, label.name in regulars and not message.speaker
            continue
        is_in_chat &= not (author or is_header) and (outlasts_paragraph or not line.follows_blank)
        if not is_in_chat:
            written.append((line, message))
            message.has_body |= not (label or is_header) and line.text.count(" ") >= _WORDS_OF_A_BODY
            if signed := signature(line, lines[at - 1] if at else None):
                message.signature = line, signed
    address_in_turn(chat)
    for line, message in written:
        if message.signature and message.signature[0] is line:
            message.speaker = conversation.name(*message.signature, message.speaker)
    for _, message in written if answered else ():
        other = _UNNAMED_WRITER if message.speaker == answered[0] else answered[0]
        message.speaker, message.addressee = message.speaker or _UNNAMED_WRITER, message.addressee or other
    turns = [
        Turn(line.start, own.speaker, ANY_READER if is_disclaimer(line) else own.addressee) for line, own in written
    ]
    conversation.turns = sorted([*chat, *turns], key=lambda turn: turn.start)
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


def _unattributed(line: Line, messages: dict[int, _Message]) -> _Message:
    """A quoted reply with no name above it is by whoever is being answered."""
    if not line.depth:
        return _Message(None)
    answer = messages.get(line.depth - 1, _Message(None))
    return _Message(answer.addressee or f"> {line.depth}", answer.speaker)


def _unnamed(line: Line) -> str:
    """Return a key for an author who has not been named, and is not the one before."""
    return f"{_UNNAMED_WRITER} {line.start}"


def _after_label(message: _Message, line: Line, label: LineLabel, conversation: Conversation) -> _Message:
    repeated = en.NAME_HEADERS.get(label.name.lower())
    header = label.header or repeated
    if label.header == "to" and message.has_body and message.speaker:
        message = _Message(_unnamed(line))
    person = _PERSON.match(line.text, label.end) if header in ("from", "to") else None
    if not person or (header == "to" and _SEVERAL.search(line.text, label.end, label.end + _LONGEST_HEADER)):
        return message
    span = person.span("name")
    if label.header == "from" and not _CONJUNCTIONS.isdisjoint(person["name"].split()):
        return _Message(_unnamed(line))  # a couple shares the address, and only a signature tells which of them writes
    if repeated:
        if key := message.speaker if header == "from" else message.addressee:
            conversation.name(line, span, key)
        return message
    if header == "to":
        return replace(message, addressee=conversation.name(line, span))
    has_own_addressee = not message.speaker or (message.speaker.startswith(_UNNAMED_WRITER) and not message.has_body)
    return _Message(conversation.name(line, span), message.addressee if has_own_addressee else None)
