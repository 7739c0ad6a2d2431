"""The table of example predictions that goes to wandb, and the data that is public enough for it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from joint.document import Document
from joint.files import real_path
from joint.kb.bundled import is_bundled
from joint.paths import SAMPLE

COLUMNS = ["document", "chain", "entity", "probability", "gold entities"]
_PUBLIC_FOLDERS = ("conel", "gap", "gum", "hipe", "kb", "litbank", "ncbi-disease", "wikipedia-links")  # in JOINT_DATA


def are_public(sources: Iterable[str | Path]) -> bool:
    """Tell whether all are corpora or KBs that the project names. Anything else may be private."""
    data = os.environ.get("JOINT_DATA")
    folders = [real_path(SAMPLE), *(real_path(Path(data, name)) for name in _PUBLIC_FOLDERS if data)]

    def is_public(source: str) -> bool:
        path = real_path(Path(os.path.expandvars(source)).expanduser())
        return source.startswith("gum:") or is_bundled(source) or any(map(path.is_relative_to, folders))

    return all(is_public(str(source)) for source in sources)


def example_rows(predicted: Document, gold: Document, shows_kb: bool) -> list[list[Any]]:
    """One row for each predicted chain that is linked or should be. Without `shows_kb`, only the gold's ids appear."""
    gold_entity = {mention.span: mention.entity for mention in gold.mentions}
    rows = []
    for cluster in predicted.clusters():
        expected = sorted({entity for mention in cluster if (entity := gold_entity.get(mention.span))})
        if (entity := cluster[0].entity) or expected:
            chain = " | ".join(mention.text for mention in cluster)
            shown = (entity or "NIL") if shows_kb or entity in (None, *expected) else "another entity"
            rows.append([str(gold.id), chain, shown, cluster[0].score, " | ".join(expected)])
    return rows
