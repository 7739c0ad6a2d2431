"""Web pages, as the text that a browser shows."""

import re
from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path

from joint.document import Document, check_length
from joint.errors import JointError, blaming, located, needing
from joint.files import MAX_MARKUP, display_name, read_bytes

_BREAKS = {
    **dict.fromkeys("br div li dt dd tr option caption figcaption legend summary".split(), 1),  # noqa: SIM905
    **dict.fromkeys("p h1 h2 h3 h4 h5 h6 hr ul ol dl pre table blockquote address figure form".split(), 2),  # noqa: SIM905
    **dict.fromkeys("main article section aside header footer nav details fieldset center".split(), 2),  # noqa: SIM905
}
"""The line breaks around each element."""
_UNSEEN = frozenset({"script", "style", "template", "title", "noscript", "iframe", "xml"})
_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())  # noqa: SIM905
_MAY_STAY_OPEN = frozenset("body dd dt head html li option p tbody td tfoot th thead tr".split())  # noqa: SIM905
_NOT_DISPLAYED = re.compile(r"(?i)display\s*:\s*none")
_SPACE = re.compile(r"[ \t\r\n\f\xa0]+")
_DEEPEST_QUOTE = 20


def read(path: str | Path) -> Iterator[Document]:
    name = display_name(path)
    with needing("documents", f"{name}: reading HTML"):
        from bs4 import UnicodeDammit
    markup = UnicodeDammit(read_bytes(path, MAX_MARKUP), user_encodings=["utf-8"], is_html=True).unicode_markup or ""
    with located(name):
        text = text_of(markup)
        if not text and "<script" in markup.lower():
            raise JointError("holds no text but what its scripts make; print it to PDF from a browser")
        yield Document(text, id=str(path))


def text_of(markup: str) -> str:
    """Blocks go on lines of their own. Lists, tables and quotations are marked as in plain-text mail."""
    page = _Page()
    with blaming("not readable HTML"):
        page.feed(markup)
        page.close()
    return "".join(page.pieces)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.length = 0
        self.open = Counter[str]()
        self.hidden_by: tuple[str, int] | None = None  # a tag, and how many of its kind were open before it
        self.breaks, self.gap = 0, ""  # what is owed before the next words

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        is_hidden = "hidden" in attributes or _NOT_DISPLAYED.search(attributes.get("style") or "")
        self._close_implicitly(tag)
        if not self.hidden_by and (tag in _UNSEEN or (is_hidden and tag not in (*_VOID, "html", "body"))):
            self.hidden_by = tag, self.open[tag]
        self.open[tag] += 1
        if self.hidden_by:
            return
        self.breaks = min(self.breaks + 1, 2) if tag == "br" else max(self.breaks, _BREAKS.get(tag, 0))
        self.gap = {"li": "- ", "td": " | ", "th": " | "}.get(tag, self.gap)

    def handle_endtag(self, tag: str) -> None:
        self._close_implicitly(tag)
        self.open[tag] = max(self.open[tag] - 1, 0)
        if not self.hidden_by:
            self.breaks = max(self.breaks, _BREAKS.get(tag, 0))
        elif self.hidden_by == (tag, self.open[tag]):
            self.hidden_by = None

    def _close_implicitly(self, tag: str) -> None:
        """Where the end tag is optional, the next block ends the hiding. To read too much beats losing text."""
        if (
            self.hidden_by
            and self.hidden_by[0] in _MAY_STAY_OPEN
            and tag != "br"
            and tag in (*_BREAKS, *_MAY_STAY_OPEN)
        ):
            self.hidden_by = None

    def handle_data(self, data: str) -> None:
        if self.hidden_by:
            return
        for number, line in enumerate(data.split("\n") if self.open["pre"] else [data]):
            self.breaks = min(self.breaks + bool(number), 2)
            for place, words in enumerate(_SPACE.split(line)):
                self.gap = self.gap or " " * bool(place)
                if words:
                    self._write(words)

    def _write(self, words: str) -> None:
        if self.breaks or not self.pieces:
            margin = "> " * min(self.open["blockquote"], _DEEPEST_QUOTE)
            self.gap = "\n" * self.breaks * bool(self.pieces) + margin + "- " * (self.gap == "- ")
        self.pieces.append(self.gap + words)
        self.breaks, self.gap, self.length = 0, "", self.length + len(self.pieces[-1])
        check_length(self.length)
