"""Rev's NLP transcripts, as in Earnings-21. The types of `wer_tags` are in the `.wer_tag.json` beside the file."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

from joint.document import Document, Layer, Mention
from joint.errors import JointError
from joint.files import open_text, parse_json, read_lines
from joint.formats.corpora.ctm import TIMES, seconds
from joint.formats.corpora.grid import WordJoiner

_LAYERS = frozenset({Layer.MENTIONS, Layer.NAMES_ONLY, Layer.SINGLETONS, Layer.TYPES})


def read(path: str | Path) -> Iterator[Document]:
    joiner, times, tagged = WordJoiner(), list[list[float] | None](), dict[str, Mention]()
    lines = [(place, [cell.strip() for cell in line.split("|")]) for place, line in read_lines(path) if line.strip()]
    lines = list(dropwhile(lambda line: "token" not in map(str.lower, line[1]), lines))  # a title
    header = [cell.lower() for cell in lines[0][1]] if lines else []
    if "token" not in header:
        raise JointError(f"{path}:1: expected a header such as token|speaker|ts|endTs|punctuation")
    for place, cells in lines[1:]:
        row = dict(zip(header, cells, strict=False))
        if len(cells) != len(header) or not row["token"]:
            raise JointError(f"{place}: expected a token and {len(header) - 1} more columns, between |")
        start, end = joiner.add(row["token"])
        times.append(
            [seconds(row[key], place) for key in ("ts", "endts")] if row.get("ts") and "endts" in row else None
        )
        for tag in re.findall(r"\w+", row.get("wer_tags", "")):
            tagged.setdefault(tag, Mention(start, end)).end = end
        if row.get("punctuation"):
            joiner.add(row["punctuation"], is_spaced=False)
            times.append(times[-1] and [times[-1][1]] * 2)

    id = Path(path).name.partition(".")[0]
    if tagged:
        _add_types(tagged, Path(path).with_name(f"{id}.wer_tag.json"))
    layers, extra = _LAYERS if "wer_tags" in header else frozenset(), {TIMES: times} if all(times) else {}
    yield Document(joiner.text, id, list(tagged.values()), layers=layers, words=joiner.words, extra=extra)


def _add_types(tagged: dict[str, Mention], path: Path) -> None:
    with open_text(path) as stream:
        types = parse_json(stream.read(), str(path))
    for tag, mention in tagged.items():
        try:
            mention.type = str(types[tag]["entity_type"])
        except (KeyError, TypeError):
            raise JointError(f"{path}: has no entity_type for the tag {tag}") from None
