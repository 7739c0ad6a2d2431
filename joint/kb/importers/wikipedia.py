"""Wikipedia's XML dump. Links are counted in a scratch database, so memory does not grow with the dump."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from urllib.parse import quote
from xml.etree.ElementTree import ParseError

import mwxml
from tqdm import tqdm

from joint.document import Document, Layer, Mention
from joint.errors import JointError
from joint.files import open_bytes
from joint.formats.tables.rows import Rows
from joint.kb.importers.articles import URL_SAFE, title_id
from joint.kb.importers.options import SourceOptions
from joint.kb.importers.parallel import parallel_map
from joint.kb.importers.wikitext import Site, parse

_ALWAYS_NAMESPACES = {"image", "file", "category", "wp"}  # these work in every language
_LAYERS = frozenset({Layer.MENTIONS, Layer.PARTIAL, Layer.LINKS})
_TABLES = """
    CREATE TABLE articles (id, name, description, url);
    CREATE TABLE redirects (id PRIMARY KEY, target) WITHOUT ROWID;
    CREATE TABLE links (target, anchor, count);
"""
_TOTALS = """
    CREATE TABLE anchors AS
        SELECT coalesce(redirects.target, links.target) AS target, anchor, sum(count) AS count
        FROM links LEFT JOIN redirects ON redirects.id = links.target GROUP BY 1, 2;
    DROP TABLE links;
    CREATE INDEX anchors_by_target ON anchors (target);
    CREATE INDEX redirects_by_target ON redirects (target);
"""
_ENTITIES = """
    SELECT id, name, description, url,
        (SELECT json_group_object(anchor, count) FROM anchors WHERE target = articles.id),
        (SELECT json_group_array(redirects.id) FROM redirects WHERE target = articles.id)
    FROM articles
"""


def read(paths: list[str], options: SourceOptions) -> Rows:
    """An entity for each article. `options.on_article` gets each one's text, with its links as mentions."""
    try:
        with closing(sqlite3.connect("")) as database:  # no name: a temporary file
            database.executescript(_TABLES)
            for path in paths:
                _load(path, database, options)
            database.executescript(_TOTALS)
            for id, name, description, url, anchors, redirects in database.execute(_ENTITIES):
                aliases = json.loads(anchors)
                names = {"aliases": aliases, "popularity": sum(aliases.values()), "redirects": json.loads(redirects)}
                yield f"the article {name}", {"id": id, "name": name, "description": description, "url": url, **names}
    except sqlite3.OperationalError as error:
        raise JointError(f"cannot count the dump's links ({error}); point TMPDIR at a larger disk") from None


def _load(path: str, database: sqlite3.Connection, options: SourceOptions) -> None:
    with open_bytes(path) as stream:
        try:
            dump = mwxml.Dump.from_file(stream)
            info = dump.site_info
            namespaces = {namespace.name.lower() for namespace in info.namespaces or () if namespace.name}
            site = Site(frozenset(namespaces | _ALWAYS_NAMESPACES), capitalises=info.case != "case-sensitive")
            for article in filter(None, parallel_map(partial(parse, site=site), _pages(dump, site, database), 4)):
                id, text = title_id(article.title), article.text
                url = info.base and f"{info.base.rpartition('/')[0]}/{quote(id, safe=URL_SAFE)}"
                database.execute("INSERT INTO articles VALUES (?, ?, ?, ?)", (id, article.title, article.sentence, url))
                counted = () if options.is_uncounted and options.is_uncounted(id) else article.links
                counts = Counter((target, " ".join(text[start:end].split())) for start, end, target in counted)
                database.executemany("INSERT INTO links VALUES (?, ?, ?)", ((*k, n) for k, n in counts.items()))
                if options.on_article and article.links:
                    mentions = [Mention(start, end, entity=target) for start, end, target in article.links]
                    options.on_article(Document(text, id, mentions, layers=_LAYERS))
        except (ParseError, mwxml.errors.MalformedXML, AssertionError) as error:
            raise JointError(f"{path}: not a whole MediaWiki XML dump ({str(error)[:100]})") from None


def _pages(dump: mwxml.Dump, site: Site, database: sqlite3.Connection) -> Iterator[tuple[str, str]]:
    """The title and wikitext of each article. Redirects go straight to the database."""
    for page in tqdm(dump.pages, "Reading Wikipedia", unit=" pages", delay=1, disable=None):
        if page.namespace != 0:
            continue
        if page.redirect:
            pair = title_id(page.title), site.article_id(page.redirect)
            database.execute("INSERT OR REPLACE INTO redirects VALUES (?, ?)", pair)
        else:
            texts = [revision.text or "" for revision in page]
            yield page.title, texts[-1] if texts else ""
