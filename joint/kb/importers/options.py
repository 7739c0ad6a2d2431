"""How to read a KB's sources."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from joint.document import Document

FIELDS = ("id", "name", "description", "aliases", "popularity", "redirects", "wikidata", "url")
FORMATS = ("csv", "xlsx", "jsonl", "parquet", "wikipedia", "wikidata", "articles")


@dataclass
class SourceOptions:
    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    url_prefix: str | None = None
    language: str = "en"
    types: frozenset[str] = frozenset()
    alias_separator: str | None = None
    on_article: Callable[[Document], object] | None = None
    is_uncounted: Callable[[str], bool] | None = None  # the articles whose links give no aliases or counts
