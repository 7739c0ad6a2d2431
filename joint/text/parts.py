"""The messages of a mail thread, and the parts of each: header, body, signature and disclaimer."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field

import regex

from joint.document import Part, Span
from joint.lang import LANGUAGES, en
from joint.text.line_labels import LineLabel, is_stamp
from joint.text.lines import Line
from joint.text.messages import author_of_reply, authors_above_headers, is_closing, is_disclaimer, starts_message

_WORD = regex.compile(r"\p{L}{2,}")
_DOMAIN = regex.compile(r"@[\w.-]+")
_SALUTATION = regex.compile(r"(?:[\p{L}.'’&-]+ ){0,5}[\p{L}.'’-]+(?: ?[,:!]| [-–—]|$)")
_GREETINGS = {word for language in LANGUAGES for word in language.greetings}
_AROUND_NAMES = _GREETINGS | {word for language in LANGUAGES for word in (*language.openers, *language.conjunctions)}
_RECIPIENTS = ("to", "cc", "bcc")
_MOST_SIGNATURE_LINES, _WORDS_OF_A_NAME, _SMALL_WORDS_OF_PROSE = 12, 5, 5


@dataclass
class Message:
    start: int
    is_quoted: bool
    header: list[Line] = field(default_factory=list)
    body: list[Line] = field(default_factory=list)  # with its signature and disclaimer
    senders: list[Span] = field(default_factory=list)  # the stretches of its header that name them
    recipients: list[Span] = field(default_factory=list)
    subject: Span | None = None


def find_messages(lines: list[Line], labels: list[LineLabel | None]) -> list[Message]:
    """Return them in text order. The first is the text's own, and a text that is no mail has only that."""
    headers, messages = dict(_headers(lines, labels)), [Message(0, is_quoted=False)]
    by_depth, at = {0: messages[0]}, 0
    while at < len(lines):
        if message := headers.get(at):
            if at == 0 and not (lines[0].depth or starts_message(lines[0]) or lines[0].text.endswith(":")):
                message.start, message.is_quoted = 0, False
                messages.clear()
            messages.append(message)
            at += len(message.header)
            by_depth[lines[min(at, len(lines) - 1)].depth if message.is_quoted else 0] = message
            continue
        line = lines[at]
        if line.depth not in by_depth:
            messages.append(by_depth.setdefault(line.depth, Message(line.start, is_quoted=True)))
        by_depth[line.depth].body.append(line)
        at += 1
    return messages


def _headers(lines: list[Line], labels: list[LineLabel | None]) -> Iterator[tuple[int, Message]]:
    """Yield each message that has a header, as yet without its body, with the index of its first line."""
    authors, at = authors_above_headers(lines, labels), 0
    while at < len(lines):
        first, message = at, Message(lines[at].start, is_quoted=True)
        fields: list[str] = []
        while at < len(lines) and (name := _field_at(at, lines, labels, authors, fields)):
            line, label = lines[at], labels[at]
            value = line.start + (label.end if label and at not in authors and name != "wrote" else 0), line.end
            message.header.append(line)
            message.senders += [value] * (name in ("from", "x-from", "wrote"))
            message.recipients += [value] * (name.removeprefix("x-") in _RECIPIENTS)
            message.subject = value if name == "subject" else message.subject
            fields.append(name)
            at += 1
        names_people = not {"from", "to"}.isdisjoint(fields) and (len(set(fields)) > 1 or first == 0)
        if names_people or not {"break", "wrote"}.isdisjoint(fields):
            yield first, message
        at += not fields


def _field_at(
    at: int, lines: list[Line], labels: list[LineLabel | None], authors: dict[int, Span], above: list[str]
) -> str | None:
    """Return the field of a header that this line is, or None if the header with the fields `above` has ended."""
    line, label = lines[at], labels[at]
    if "wrote" in above:
        return None
    if starts_message(line):
        return None if set(above) - {"break"} else "break"
    if at + 1 < len(lines) and author_of_reply(line, lines[at + 1]):
        return None if above else "wrote"
    if name := "from" if at in authors else label and label.header:
        return None if name == "from" and name in above else name
    if not above or (line.follows_blank and not is_stamp(line.text)):
        return None
    following = labels[at + 1] if at + 1 < len(lines) else None
    precedes_field = bool(following and following.header and following.header != "from")
    if label and not label.has_stamp:
        is_added_by_program = "-" in label.name or label.name.lower() in en.OTHER_HEADERS
        return label.name.lower() if is_added_by_program or precedes_field else None
    if above[-1].removeprefix("x-") in _RECIPIENTS and (precedes_field or lines[at - 1].text.endswith((",", ";"))):
        return above[-1]
    follows_author = not authors.keys().isdisjoint(range(at - len(above), at))
    return "date" if follows_author and "to" not in above else None  # it stands between the author and "To:"


def parts_of(message: Message, text: str, turn_starts: Container[int]) -> Iterator[tuple[int, Part]]:
    """Yield where each of its lines starts, with its part. `turn_starts` are the lines that have a speaker's label."""
    yield from ((line.start, Part.HEADER) for line in message.header)
    prose, sender = Part.QUOTE if message.is_quoted else Part.BODY, _words_in(message.senders, text)
    part, since, foot = prose, 0, len(message.body) - _MOST_SIGNATURE_LINES
    for at, line in enumerate(message.body):
        if line.start in turn_starts or (part == Part.SIGNATURE and _ends_signature(line, at - since)):
            part = prose
        if _is_legal_notice(line):
            yield line.start, Part.DISCLAIMER
            # At a message's foot, all that follows is more of it. Higher up, it is a banner above the text.
            is_at_foot = at >= foot and is_disclaimer(line)
            part = Part.DISCLAIMER if at and (part == Part.SIGNATURE or is_at_foot) else part
            continue
        if part == prose and (line.text == "--" or is_closing(line) or _is_name_of(sender, line.text)):
            part, since = Part.SIGNATURE, at
        if at == 0 and part == prose and (greeted := _salutation(line.text, message, text)):
            yield from ((line.start, Part.HEADER), (line.start + greeted, part))
        else:
            yield line.start, part


def _words_in(spans: list[Span], text: str) -> set[str]:
    """Those of their names and mailboxes, and not of their domains."""
    return {word.lower() for start, end in spans for word in _WORD.findall(_DOMAIN.sub("", text[start:end]))}


def _is_legal_notice(line: Line) -> bool:
    return is_disclaimer(line) or any(language.confidentiality.search(line.text) for language in LANGUAGES)


def _ends_signature(line: Line, length: int) -> bool:
    opens_list = line.text.endswith(":") and any(map(str.islower, line.text.split()))
    return length > _MOST_SIGNATURE_LINES or ((opens_list or _is_prose(line.text)) and not _is_legal_notice(line))


def _is_prose(line: str) -> bool:
    small = sum(word.islower() and word.isalpha() for word in line.rstrip(".?!").split())
    return small >= (1 if line.endswith((".", "?", "!")) else _SMALL_WORDS_OF_PROSE)


def _is_name_of(sender: set[str], line: str) -> bool:
    words = _WORD.findall(line) if sender and line.count(" ") < _WORDS_OF_A_NAME else []
    return bool(words) and not _is_prose(line) and any(word.lower() in sender for word in words[:2])


def _salutation(line: str, message: Message, text: str) -> int:
    """Return the length of a "Dear Ida," or "Ida," that opens the line, or 0."""
    opening = _SALUTATION.match(line)
    words = _WORD.findall(opening[0]) if opening else []
    if not (opening and words and all(word[0].isupper() or word in _AROUND_NAMES for word in words)):
        return 0
    is_alone = opening.end() == len(line) and bool(message.header)
    names_recipient = words[0].lower() in _words_in(message.recipients, text)
    return opening.end() if is_alone or names_recipient or words[0].lower() in _GREETINGS else 0
