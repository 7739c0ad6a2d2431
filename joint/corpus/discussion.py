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
    """Tells what a collection says for the first time. Documents must come in one order, and only once."""

    def __init__(self) -> None:
        self._documents = set[int]()
        self._is_only_quoted: dict[int, bool] = {}

    def is_copy(self, document: Document) -> bool:
        """A mail may lie in several folders, and a file may be attached to several mails."""
        message_id = document.extra.get(MESSAGE_ID)
        if not (isinstance(message_id, str) or ATTACHED_TO in document.extra):
            return False
        key, count = hash((str(message_id), document.text)), len(self._documents)
        self._documents.add(key)
        return len(self._documents) == count

    def is_new(self, words: Hashable, is_quoted: bool) -> bool:
        """Words count once for each message that says them itself, or once in all if they are only ever quoted."""
        key = hash(words)
        before = self._is_only_quoted.get(key)
        self._is_only_quoted[key] = is_quoted and before is not False
        return before is None or not (is_quoted or before)

    def said_anew(self, layout: Layout) -> Iterator[Mention]:
        """Yield the mentions in bodies and quoted replies that have an identity and repeat nothing, in text order."""
        is_mail = len(layout.messages) > 1 or bool(layout.messages[0].header)
        said = set[tuple[str, int]]()  # a name is a mention both with its title and without
        for mention in layout.mentions_within(0, len(layout.document.text)):
            if mention.identity and mention.part in _PROSE and (key := (mention.identity.id, mention.end)) not in said:
                said.add(key)
                is_quoted = mention.part == Part.QUOTE
                if not is_mail or self.is_new(_words_around(mention, layout), is_quoted):
                    yield mention


def is_spoken_of(mention: Mention, language: Language) -> bool:
    """ "I" and "you" are those who speak and who are spoken to."""
    return language.pronouns.get(mention.text.lower()) not in (Pronoun.I, Pronoun.YOU)


def _words_around(mention: Mention, layout: Layout) -> tuple:
    """They are the same however a reply wraps and marks them."""
    text, (start, end) = layout.document.text, layout.part_around(mention.start)
    head = (mention.head or mention.span)[0]
    before = _WORD.findall(text, max(start, head - _REACH), head)[-_AROUND:]
    after = _WORD.findall(text, head, min(end, head + _REACH))[: _AROUND + 1]
    return *before, None, *after


def words_of_message(body: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(body, 0, 4 * _REACH)[: 3 * _AROUND])
