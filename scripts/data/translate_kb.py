"""Write the names that a KB in another language has for the default KB's entities, and a glossary of its keywords."""

import argparse
import csv
import json
import lzma
from pathlib import Path

from joint import KnowledgeBase
from joint.atomic import replacing
from joint.files import open_bytes
from joint.kb.cutting import with_fewer_aliases
from joint.kb.importers.sources import read_entities
from joint.lang import language_of
from joint.text.regions import gazetteer
from scripts.running import run

KEYWORDS = Path(__file__).with_name("keywords")  # model-written, a file for each language
_UNDECODED = "@@@"  # where a source lost a character of a title


def pairs(table: str | Path) -> list[tuple[str, str]]:
    with open_bytes(table) as stream:
        rows = csv.reader(stream.read().decode().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    return [(english, own) for english, own in rows]


def glossary(code: str) -> dict[str, str]:
    """Return the translations of English keywords: nouns for sorts of entity, and regions with their adjectives."""
    nouns, regions = KEYWORDS / f"{code}.tsv", language_of(code).regions
    words = dict(pairs(nouns)) if nouns.exists() else {}
    for region in gazetteer().regions:
        forms = regions.get(region.name, [])
        name = [form for form in forms if not form.islower()]
        adjective = sorted((form for form in forms if form.islower()), key=len)[:1]
        for english in (region.name, *region.adjectives) if forms else ():
            words[english.lower()] = " ".join([*name, *adjective])
    return {english: own for english, own in sorted(words.items()) if " " not in english}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path, help="files of entities")
    parser.add_argument("--titles", required=True, help="a table with tabs: English titles, and then the sources' ids")
    parser.add_argument("-o", "--output", required=True, type=Path, help="joint/wikipedia/CODE.jsonl.xz")
    options = parser.parse_args()
    titles, default = {own: english for english, own in pairs(options.titles)}, KnowledgeBase.open("wikipedia")

    records = {}
    for entity in map(with_fewer_aliases, read_entities(options.sources)):
        if entity.id in titles and _UNDECODED not in entity.name and (english := default.get(titles[entity.id])):
            record = {"id": english.id, "name": entity.name, "aliases": entity.to_dict().get("aliases") or {}}
            if english.id == titles[entity.id] or english.id not in records:  # a redirect may be to a wider subject
                records[english.id] = record
    rows = [glossary(options.output.name.partition(".")[0]), *(records[id] for id in sorted(records))]
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
    with replacing(options.output) as scratch:
        scratch.write_bytes(lzma.compress("".join(lines).encode(), preset=9 | lzma.PRESET_EXTREME))


if __name__ == "__main__":
    run(main)
