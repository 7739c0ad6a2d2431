"""A web page's headings and menus, noted while it is laid out."""

import re
from bisect import bisect_right
from operator import itemgetter
from typing import Any

from selectolax.lexbor import LexborNode

from joint.document import Span
from joint.formats.documents.plain_layout import PlainLayout
from joint.text.outline import Heading, as_fields

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_ROLES_OF_MENUS = frozenset({"navigation", "menu", "menubar"})
_MENU_NAME = re.compile(r"(?i)(?:nav(?:bar|box|igation)?|menu|breadcrumb|sidebar|header|footer|\btoc)s?(?![a-z])")
_BLOCKS = frozenset({"div", "ul", "ol", "menu", "header", "footer", "aside", "section", "table"})
_MOSTLY_LINKS = 0.6  # the share of its words


class PageOutline:
    """A menu is marked as one or, if it is only named like one, has mostly links. A restaurant's has not."""

    def __init__(self, layout: PlainLayout) -> None:
        self._layout = layout
        self._open: list[tuple[int, int]] = []  # each element's first mark, and the linked words before it
        self._linked = 0
        self._headings: dict[tuple[int, int], int] = {}
        self._menus: list[tuple[int, int]] = []

    def start(self, element: LexborNode) -> None:
        self._open.append((self._layout.mark(), self._linked))

    def end(self, element: LexborNode) -> None:
        (first, linked_before), stop = self._open.pop(), self._layout.mark()
        if first == stop:
            return
        if element.tag == "a":
            self._linked = linked_before + stop - first
        elif element.tag in _LEVELS:
            self._headings[first, stop] = _LEVELS[element.tag]
        elif self._is_menu(element, first, linked_share=(self._linked - linked_before) / (stop - first)):
            while self._menus and self._menus[-1][0] >= first:
                self._menus.pop()
            self._menus.append((first, stop))

    def _is_menu(self, element: LexborNode, first: int, linked_share: float) -> bool:
        attributes = element.attributes
        if element.tag == "nav" or attributes.get("role") in _ROLES_OF_MENUS:
            return True
        last_heading, _ = next(reversed(self._headings), (-1, -1))
        has_title = element.tag == "header" and last_heading >= first  # an article's is often a link
        names = f"{element.tag} {attributes.get('id')} {attributes.get('class')}"
        is_named = element.tag in _BLOCKS and bool(_MENU_NAME.search(names))
        return is_named and linked_share >= _MOSTLY_LINKS and not has_title

    def fields(self) -> dict[str, Any]:
        spans = self._layout.spans(list(self._headings))
        headings = [Heading(*span, level) for span, level in zip(spans, self._headings.values(), strict=True)]
        menus = self._layout.spans(self._menus)
        return as_fields(sorted(heading for heading in headings if not _is_within(heading.start, menus)), menus)


def _is_within(offset: int, spans: list[Span]) -> bool:
    before = bisect_right(spans, offset, key=itemgetter(0))
    return bool(before) and offset < spans[before - 1][1]
