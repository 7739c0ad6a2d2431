"""Which mentions discuss someone. Being on a Cc line does not, and what is quoted ten times counts once."""

from collections.abc import Hashable, Iterator

import regex

from joint.document import Document, Mention, Part
from joint.formats.documents.mail import ATTACHED_TO, MESSAGE_ID
from joint.lang import Language
from joint.lang.pronouns import Pronoun
from joint.text.layout import Layout

_WORD = regex.compile(r"\w+")
_PROSE = Part.BODY, Part.QUOTE
_AROUND = 5  # the words on either side by which a mention is known again
_REACH = 120  # the characters that hold them


class Repeats:
    """Tells what a collection says for the first time. Each document must come only once."""

    def __init__(self, originals: set[int]) -> None:
        """`originals` are those that `originals_in` finds in all the documents."""
        self._originals, self._documents, self._quoted = originals, set[int](), set[int]()
        self._messages, self._messages_only_quoted = set[int](), set[int]()

    def is_copy(self, document: Document) -> bool:
        """A mail may lie in several folders, and a file may be attached to several mails."""
        message_id = document.extra.get(MESSAGE_ID)
        if not (isinstance(message_id, str) or ATTACHED_TO in document.extra):
            return False
        key = hash((str(message_id), document.text))
        is_seen = key in self._documents
        self._documents.add(key)
        return is_seen

    def is_new_message(self, message: Hashable, is_quoted: bool) -> bool:
        """It counts each time that it is sent. A quotation that came first has already counted for one of those."""
        key = hash(message)
        is_counted = key in (self._messages if is_quoted else self._messages_only_quoted)
        if not is_quoted:
            self._messages_only_quoted.discard(key)
        elif not is_counted:
            self._messages_only_quoted.add(key)
        self._messages.add(key)
        return not is_counted

    def said_anew(self, layout: Layout) -> Iterator[Mention]:
        """Yield the mentions with an identity in bodies, and those in quoted replies that repeat nothing."""
        said = set[tuple[str, int]]()  # a name is a mention both with its title and without
        for mention in layout.mentions_within(0, len(layout.document.text)):
            if mention.identity and mention.part in _PROSE and (key := (mention.identity.id, mention.end)) not in said:
                said.add(key)
                if mention.part == Part.BODY or self._is_new_quotation(_words_around(mention, layout)):
                    yield mention

    def _is_new_quotation(self, words: int) -> bool:
        is_new = words not in self._originals and words not in self._quoted
        self._quoted.add(words)
        return is_new


def originals_in(layout: Layout) -> Iterator[int]:
    """Yield a key for each mention in a mail's own body, by which a quotation of it is known."""
    if len(layout.messages) > 1 or layout.messages[0].header:
        in_body = (mention for mention in layout.document.mentions if layout.part_at(mention.start) == Part.BODY)
        yield from (_words_around(mention, layout) for mention in in_body)


def is_spoken_of(mention: Mention, language: Language) -> bool:
    """ "I" and "you" are those who speak and who are spoken to."""
    return language.pronouns.get(mention.text.lower()) not in (Pronoun.I, Pronoun.YOU)


def _words_around(mention: Mention, layout: Layout) -> int:
    """Return a hash of those in its sentence. They are the same however a reply wraps, marks and trims them."""
    (part_start, part_end), (start, end) = layout.part_around(mention.start), layout.sentence_around(mention)
    text, head = layout.document.text, (mention.head or mention.span)[0]
    before = _WORD.findall(text, max(part_start, start, head - _REACH), head)[-_AROUND:]
    after = _WORD.findall(text, head, min(part_end, end, head + _REACH))[: _AROUND + 1]
    return hash((*before, "", *after))


def words_of_message(body: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(body, 0, 4 * _REACH)[: 3 * _AROUND])
