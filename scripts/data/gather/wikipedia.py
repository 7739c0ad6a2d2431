"""A KB and linked passages from one dump.

The links of the passages' articles are left out of the KB's counts. Otherwise a prior would hold the very label that
it is trained on, and the model would learn that the right entity always goes by the mention's words.
"""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

from joint import Document
from joint.formats import jsonl
from joint.kb.entities import Entity
from joint.kb.importers.options import SourceOptions
from joint.kb.importers.sources import read_entities
from joint.training.data.passages import passages

_DUMP_BYTES_IN_PASSAGES = 50_000_000  # of a compressed dump, which hold about ten million words
_AT_MOST_ONE_IN = 3
# Each file's passages have about so many words. A dump has no news items, so short passages stand in for them.
_WORDS = {"train-1": 240, "train-2": 240, "dev": 240, "news-train": 30, "news-dev": 30}
_IN_TURN = [*_WORDS, *(["train-1", "train-2"] * 30 + ["news-train"] * 2 + ["dev"]) * 4]


def entities_and_links(dump: Path, folder: Path) -> Iterator[Entity]:
    """Yield the entities. Meanwhile some articles are written to `folder`, each to one file."""
    one_in, turns = max(dump.stat().st_size // _DUMP_BYTES_IN_PASSAGES, _AT_MOST_ONE_IN), cycle(_IN_TURN)

    def is_held_out(id: str) -> bool:
        return zlib.crc32(id.encode()) % one_in == 0

    with ExitStack() as stack:
        files = {name: stack.enter_context(gzip.open(folder / f"{name}.jsonl.gz", "wb")) for name in _WORDS}

        def write(article: Document) -> None:
            if is_held_out(str(article.id)):
                name = next(turns)
                linked = (passage for passage in passages(article, _WORDS[name]) if passage.mentions)
                files[name].writelines(jsonl.dumps(passage).encode() for passage in linked)

        yield from read_entities([dump], SourceOptions("wikipedia", on_article=write, is_uncounted=is_held_out))
