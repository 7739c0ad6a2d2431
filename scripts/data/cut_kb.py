"""Cut the best-known entities from a KB, with keywords for descriptions. This makes the KB that ships."""

import argparse
import json
import lzma
from pathlib import Path
from typing import Any

import joint
from joint.atomic import replacing
from joint.kb.cutting import best_known
from joint.kb.entities import Entity
from joint.kb.importers.sources import read_entities
from scripts.running import run


def compact(entity: Entity) -> str:
    record: dict[str, Any] = {name: value for name, value in entity.to_dict().items() if value}
    return json.dumps(record, ensure_ascii=False, separators=(",", ":"), default=str) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path, help="a built KB, or files of entities")
    parser.add_argument("-o", "--output", required=True, type=Path, help="a .jsonl.xz file")
    parser.add_argument("--entities", type=int, default=150_000)
    options = parser.parse_args()
    is_built = options.sources[0].is_dir()
    entities = joint.KnowledgeBase.open(options.sources[0]) if is_built else read_entities(options.sources)
    lines = "".join(map(compact, best_known(entities, options.entities)))
    with replacing(options.output) as scratch:
        scratch.write_bytes(lzma.compress(lines.encode(), preset=9 | lzma.PRESET_EXTREME))


if __name__ == "__main__":
    run(main)
