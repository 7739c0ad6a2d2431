"""Web pages, as the text that a browser shows."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from joint.document import Document
from joint.errors import JointError, located
from joint.files import MAX_MARKUP, display_name, read_bytes
from joint.formats.documents.charsets import decode_page, warn_of_bad_bytes
from joint.formats.documents.page_outline import PageOutline
from joint.formats.documents.plain_layout import PlainLayout

_BREAKS = {
    **dict.fromkeys("div li dt dd tr option caption figcaption legend summary".split(), 1),  # noqa: SIM905
    **dict.fromkeys("p h1 h2 h3 h4 h5 h6 hr ul ol dl pre table blockquote address figure form".split(), 2),  # noqa: SIM905
    **dict.fromkeys("main article section aside header footer nav details fieldset center".split(), 2),  # noqa: SIM905
}
"""The line breaks around each element."""
_BOXES = frozenset({"button", "label", "input", "select", "textarea", "img"})  # each stands apart within its line
_UNSEEN = frozenset({"script", "style", "title", "desc", "noscript", "iframe", "xml", "datalist", "rt", "rp"})
_HIDING_STYLE = re.compile(r"(?i)(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))")
_BLOCK_STYLE = re.compile(r"(?i)display\s*:\s*(?:block|flex|grid|list-item)")
_SPACE = re.compile(r"[ \t\r\n\f\xa0]+")
_NESTING_TAG = re.compile(r"(?i)<(/?)(?!(?:br|hr|img|input|meta|link|p|li|d[dt]|t[dhr]|option)\b)[a-z][^<>]*(?<!/)>")
_DEEPEST = 10_000  # HTML5's algorithm takes time with the square of the depth


def read(path: str | Path) -> Iterator[Document]:
    name, markup = display_name(path), decode_page(read_bytes(path, MAX_MARKUP))
    with located(name):
        layout, outline = _laid_out(markup)
        text = layout.text
        if not text and "<script" in markup.lower():
            raise JointError("holds no text but what its scripts make; print it to PDF from a browser")
        warn_of_bad_bytes(text, name)
        yield Document(text, id=str(path), extra=outline.fields())


def text_of(markup: str) -> str:
    layout, _ = _laid_out(markup)
    return layout.text


def _laid_out(markup: str) -> tuple[PlainLayout, PageOutline]:
    _check_depth(markup)
    body = LexborHTMLParser(markup, scripting=True).body
    layout, preformatted = PlainLayout(), 0
    outline = PageOutline(layout)
    for node, is_start in _walk(body) if body else ():
        if node.is_text_node:
            _write(node.text_content or "", layout, keeps_lines=preformatted > 0)
        else:
            preformatted += (node.tag == "pre") * (1 if is_start else -1)
            (_start if is_start else _end)(node, layout)
            (outline.start if is_start else outline.end)(node)
    return layout, outline


def _check_depth(markup: str) -> None:
    steps = (-1 if tag[1] else 1 for tag in _NESTING_TAG.finditer(markup))
    depths = accumulate(steps, lambda depth, step: max(depth + step, 0))
    if any(depth > _DEEPEST for depth in depths):
        raise JointError(f"has over {_DEEPEST:,} tags open at once; print it to PDF from a browser")


def _walk(body: LexborNode) -> Iterator[tuple[LexborNode, bool]]:
    """Yield each text that is shown, and each element at its start and its end.

    The body itself counts as shown, since many pages hide it until their scripts have run.
    """
    pending = [(body, True)]
    while pending:
        node, is_start = pending.pop()
        yield node, is_start
        if is_start and node.is_element_node:
            shown = [(child, True) for child in node.iter(include_text=True) if _is_shown(child)]
            pending += [(node, False), *reversed(shown)]


def _is_shown(node: LexborNode) -> bool:
    if not node.is_element_node:
        return node.is_text_node
    attributes = node.attributes
    is_hidden = attributes.get("hidden", "until-found") != "until-found"
    is_closed = node.tag == "dialog" and "open" not in attributes
    return not (node.tag in _UNSEEN or is_hidden or is_closed or _HIDING_STYLE.search(attributes.get("style") or ""))


def _start(element: LexborNode, layout: PlainLayout) -> None:
    _set_apart(element, layout)
    match element.tag:
        case "br":
            layout.break_line()
        case "li":
            layout.add_bullet()
        case "tr":
            layout.start_row()
        case "td" | "th":
            layout.start_cell()
        case "blockquote":
            layout.quote_depth += 1
        case "sup" if element.first_child:
            layout.start_superscript(element.first_child.text(deep=element.first_child.tag != "sup"))
        case "a" if element.prev and element.prev.tag == "a":
            if element.prev.attributes.get("href") != element.attributes.get("href"):  # as in a menu
                layout.add_space()


def _end(element: LexborNode, layout: PlainLayout) -> None:
    _set_apart(element, layout)
    if element.tag == "tr":
        layout.end_row(breaks=1)
    layout.quote_depth -= element.tag == "blockquote"


def _set_apart(element: LexborNode, layout: PlainLayout) -> None:
    is_styled_as_block = bool(_BLOCK_STYLE.search(element.attributes.get("style") or ""))
    layout.end_block(_BREAKS.get(element.tag or "", is_styled_as_block))
    if element.tag in _BOXES:
        layout.add_space()


def _write(text: str, layout: PlainLayout, keeps_lines: bool) -> None:
    for number, line in enumerate(text.split("\n") if keeps_lines else [text]):
        if number:
            layout.break_line()
        for place, word in enumerate(_SPACE.split(line)):
            if place:
                layout.add_space()
            if word:
                layout.write(word)
