"""The released model's predictions on the sample. After a new release: `python -m tests.released.golden`."""

import json
from pathlib import Path

from joint import Document, Linker
from joint.paths import SAMPLE

GOLDEN = Path(__file__).with_name("golden.jsonl")


def predictions(linker):
    """A row a mention, from raw text and then on the gold spans."""
    rows = []
    for record in map(json.loads, (SAMPLE / "dev.jsonl").read_text("utf-8").splitlines()):
        document = Document(record["text"], record["id"])
        for spans in (None, [(mention["start"], mention["end"]) for mention in record["mentions"]]):
            for m in linker(document, mentions=spans).mentions:
                decision = [document.id, m.start, m.text, m.type, m.kind, m.chain, m.entity, m.alone and m.alone.entity]
                rows.append([*decision, m.score, m.alone.score if m.alone else 0])
    return rows


if __name__ == "__main__":
    lines = [json.dumps(row) + "\n" for row in predictions(Linker.load(kb="sample", precision="fp32"))]
    GOLDEN.write_text("".join(lines))
