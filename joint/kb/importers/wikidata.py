"""Wikidata's JSON dump: an array with one item a line."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from tqdm import tqdm

from joint.errors import JointError
from joint.files import parse_json, read_lines
from joint.formats.tables.rows import Rows
from joint.kb.importers.parallel import parallel_map

_INSTANCE_OF = "P31"
# Wikimedia's own pages: disambiguation, that of people's names, set index, category, template, module, list, project.
_NOT_THINGS = frozenset(
    {"Q4167410", "Q22808320", "Q15623926", "Q4167836", "Q11266439", "Q15184295", "Q13406463", "Q14204246"}
)
# The Wikipedias whose codes are not those of their languages
_WIKIPEDIAS = {
    "nb": "no",
    "be-tarask": "be_x_old",
    "gsw": "als",
    "lzh": "zh_classical",
    "nan": "zh_min_nan",
    "rup": "roa_rup",
    "sgs": "bat_smg",
    "vro": "fiu_vro",
    "yue": "zh_yue",
}
_ALL_LANGUAGES = "mul"


def has_layout(first_lines: list[str]) -> bool:
    return any('"labels"' in line and '"type"' in line and '"name"' not in line[:200] for line in first_lines)


def read(path: str, language: str, types: frozenset[str]) -> Rows:
    """The items with a label in `language` and, if there are `types`, directly an instance of one."""
    lines = tqdm(_item_lines(path), "Reading Wikidata", unit=" items", delay=1, disable=None)
    for place, record in parallel_map(partial(_parse, language=language, types=types), lines, chunk=50):
        if record:
            yield place, record


def _item_lines(path: str) -> Iterator[tuple[str, str]]:
    for place, line in read_lines(path):
        if item := line.strip(" \t[],"):
            yield place, item


def _parse(line: tuple[str, str], language: str, types: frozenset[str]) -> tuple[str, dict[str, Any] | None]:
    place, text = line
    try:
        return place, _record(parse_json(text, place), language, types)
    except (KeyError, TypeError, AttributeError) as error:
        raise JointError(f"{place}: not a Wikidata entity ({error!r})") from None


def _record(item: dict[str, Any], language: str, types: frozenset[str]) -> dict[str, Any] | None:
    # An empty mapping is written as [].
    labels, descriptions, aliases, claims, sitelinks = (
        item.get(key) or {} for key in ("labels", "descriptions", "aliases", "claims", "sitelinks")
    )
    codes = dict.fromkeys([language, language.partition("-")[0], _ALL_LANGUAGES])  # few items have a label in pt-br
    label = _first_of(labels, codes)
    classes = {
        value.get("id") or f"Q{value['numeric-id']}"
        for claim in claims.get(_INSTANCE_OF, ())
        if claim.get("rank") != "deprecated" and (value := claim["mainsnak"].get("datavalue", {}).get("value"))
    }
    if item["type"] != "item" or not label or (not classes & types if types else classes & _NOT_THINGS):
        return None
    article = _first_of(sitelinks, [f"{_WIKIPEDIAS.get(code, code).replace('-', '_')}wiki" for code in codes])
    return {
        "id": item["id"],
        "name": label["value"],
        "description": _first_of(descriptions, codes).get("value"),
        "aliases": {alias["value"]: 0 for code in codes for alias in aliases.get(code, ())},
        "popularity": len(sitelinks),
        "redirects": [article["title"].replace(" ", "_")] if article else [],  # so corpora's titles resolve
        "wikidata": item["id"],
        "url": f"https://www.wikidata.org/wiki/{item['id']}",
    }


def _first_of(values: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return next((values[key] for key in keys if key in values), {})
