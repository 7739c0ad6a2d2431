"""An article's wikitext as running text with its links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Tag, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from joint.kb.importers.articles import first_sentence, is_disambiguation, title_id

_DISAMBIGUATION = re.compile(
    r"__DISAMBIG__|\{\{\s*(?:dab|disamb\w*|(?!italic)[\w -]+ disambiguation|geodis|hndis|numberdis"
    r"|homonymie|begriffsklärung|desambiguaci[oó]n|disambigua)\s*[|}]",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_NOT_PROSE = frozenset(
    """ref references table gallery imagemap math chem ce timeline score source syntaxhighlight mapframe maplink graph
    hiero inputbox categorytree templatedata templatestyles indicator includeonly""".split()  # noqa: SIM905
)
_MEDIA_FILE = re.compile(
    r"(?i).+:.+\.(?:jpe?g|png|gif|svg|tiff?|webp|xcf|og[agv]|webm|mp3|wav|flac|mid|pdf|djvu|stl)\s*"
)
_STYLE = re.compile(r"'{2,}|__[A-Z]+__")
# An apostrophe before bold, or after a one-letter word and before italics, is text.
_APOSTROPHE_AND_STYLE = re.compile(r"(?<!')'{4}(?!')|(?<=(?<![\w'])\w)'{3}(?=\w)")
_SOFT_BREAK = re.compile(r"(?<=[^\n])\n(?=[^\n])")
_OTHER_WIKI = re.compile(r"[a-z]{1,3}(?:-[a-z]+)*|simple|wikt|wiki[a-z]+|commons|meta|doi")
_TRAIL = re.compile(r"[a-z]+")  # [[bus]]es shows as one link


@dataclass(frozen=True)
class Site:
    namespaces: frozenset[str]  # in lower case
    capitalises: bool

    def article_id(self, target: str) -> str | None:
        """The id that a link's target stands for; None if it is no whole article."""
        title = " ".join(target.replace("_", " ").split()).removeprefix(":")
        prefix, colon, _ = title.partition(":")
        if not title or "#" in title or self.is_outside_articles(title) or (colon and _OTHER_WIKI.fullmatch(prefix)):
            return None
        return title_id(title[0].upper() + title[1:] if self.capitalises else title)

    def is_outside_articles(self, target: str) -> bool:
        """A dump does not list the other names of its namespaces, such as "Bild", so files are told by their ends."""
        prefix, colon, _ = target.partition(":")
        return bool(colon and (prefix.strip().lower() in self.namespaces or _MEDIA_FILE.fullmatch(target[:300])))


@dataclass
class Article:
    title: str
    text: str
    links: list[tuple[int, int, str]]
    sentence: str


def parse(page: tuple[str, str], site: Site) -> Article | None:
    """Parse an article. Return None for a disambiguation page."""
    title, wikitext = page
    if _DISAMBIGUATION.search(_COMMENT.sub("", wikitext)):
        return None
    text, links = "", list[tuple[int, int, str]]()
    # Unbalanced quote marks are common, and would derail the parser.
    for piece, target in _pieces(mwparserfromhell.parse(wikitext, skip_style_tags=True), site):
        piece = _STYLE.sub("", _APOSTROPHE_AND_STYLE.sub("'", piece))
        piece = re.sub(r"\s*\n\s*", "\n\n", _SOFT_BREAK.sub(" ", piece))
        if not text or text.endswith("\n"):
            piece = piece.lstrip()
        if target and piece.strip():
            start = len(text) + len(piece) - len(piece.lstrip())
            links.append((start, start + len(piece.strip()), target))
        elif links and links[-1][1] == len(text) and (trail := _TRAIL.match(piece)):
            links[-1] = links[-1][0], len(text) + trail.end(), links[-1][2]
        text += piece
    sentence = first_sentence(text, title)
    return None if is_disambiguation(title, sentence) else Article(title, text.rstrip(), links, sentence)


def _pieces(code: Wikicode, site: Site) -> Iterator[tuple[str, str | None]]:
    """What a reader sees, with the target of each link. Templates and headings are left out."""
    for node in code.nodes:
        if isinstance(node, Text):
            yield node.value, None
        elif isinstance(node, HTMLEntity):
            yield node.normalize().encode(errors="replace").decode(), None
        elif isinstance(node, Wikilink):
            target = node.title.strip_code()
            prefix, colon, _ = target.partition(":")
            is_translation = colon and _OTHER_WIKI.fullmatch(prefix) and not node.text
            if not (is_translation or site.is_outside_articles(target)):
                yield "".join(piece for piece, _ in _pieces(node.text or node.title, site)), site.article_id(target)
        elif isinstance(node, ExternalLink) and node.title:
            yield from _pieces(node.title, site)
        elif isinstance(node, Tag) and str(node.tag).lower() not in _NOT_PROSE:
            yield from _pieces(node.contents, site) if node.contents else [(" ", None)]
