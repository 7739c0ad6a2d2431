"""Write the names that a KB in another language has for the default KB's entities."""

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
from scripts.running import run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path, help="files of entities")
    parser.add_argument("--titles", required=True, help="a table with tabs: English titles, and then the sources' ids")
    parser.add_argument("-o", "--output", required=True, type=Path, help="joint/wikipedia/CODE.jsonl.xz")
    options = parser.parse_args()
    with open_bytes(options.titles) as stream:
        rows = csv.reader(stream.read().decode().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    titles, default = {own: english for english, own in rows}, KnowledgeBase.open("wikipedia")

    records = {}
    for entity in map(with_fewer_aliases, read_entities(options.sources)):
        if entity.id in titles and (english := default.get(titles[entity.id])):
            record = {"id": english.id, "name": entity.name, "aliases": entity.to_dict().get("aliases") or {}}
            if english.id == titles[entity.id] or english.id not in records:  # a redirect may be to a wider subject
                records[english.id] = record
    lines = (json.dumps(records[id], ensure_ascii=False, separators=(",", ":")) + "\n" for id in sorted(records))
    with replacing(options.output) as scratch:
        scratch.write_bytes(lzma.compress("".join(lines).encode(), preset=9 | lzma.PRESET_EXTREME))


if __name__ == "__main__":
    run(main)
