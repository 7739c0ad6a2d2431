"""Fill a folder with the corpora and the KB that the recipes train on. What JOINT_DATA has is not fetched again."""

import argparse
import gzip
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from joint import JointError
from joint.atomic import replacing
from joint.kb.build import build
from joint.kb.importers.sources import read_entities
from joint.kb.vocabulary import Vocabulary
from joint.model.config import ModelConfig
from joint.model.encoder.pretrained import load_pretrained, word_embeddings
from joint.model.plugins import make_entity_encoder
from scripts.data.gather import conel, gap, litbank
from scripts.data.gather.folders import filling
from scripts.data.gather.wikipedia import entities_and_links
from scripts.running import run

CORPORA: dict[str, Callable[[Path], None]] = {"conel": conel.write, "gap": gap.write, "litbank": litbank.write}
OPTIONAL = ("long-texts.jsonl.gz", "report-cases/later-clues.jsonl")  # made links do without them


def reference(name: str) -> Path | None:
    """Return the copy in JOINT_DATA, if there is one."""
    folder = os.environ.get("JOINT_DATA")
    return Path(folder, name) if folder and Path(folder, name).exists() else None


def copy(name: str, folder: Path) -> None:
    source = reference(name)
    assert source
    for file in source.iterdir():
        shutil.copyfile(file, folder / file.name)


def gather(folder: Path, dump: Path | None) -> None:
    if not (dump or (reference("kb") and reference("wikipedia-links"))):
        raise JointError("the KB and the links come from Wikipedia; name its pages-articles dump with --dump FILE")
    for name, download in CORPORA.items():
        if not (folder / name).exists():
            with filling(folder / name) as own:
                copy(name, own) if reference(name) else download(own)
    for name in OPTIONAL:
        empty, source = gzip.compress(b"") if name.endswith(".gz") else b"", reference(name)
        with replacing(folder / name) as scratch:
            scratch.write_bytes(source.read_bytes() if source else empty)

    transformer, tokenizer = load_pretrained(ModelConfig.encoder)
    embedder = make_entity_encoder(ModelConfig.entity_encoder, Vocabulary(tokenizer, word_embeddings(transformer)))
    with filling(folder / "kb") as kb, filling(folder / "wikipedia-links") as links:  # the KB appears last
        if dump:
            entities = entities_and_links(dump, links)
        else:
            copy("wikipedia-links", links)
            entities = read_entities(sorted(Path(os.environ["JOINT_DATA"], "kb").glob("*.jsonl*")))
        build(entities, embedder, kb, progress=True, link="names")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.data.gather", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dump", type=Path, help="Wikipedia's XML dump, in place of JOINT_DATA's KB and links")
    options = parser.parse_args()
    gather(options.folder, options.dump)


if __name__ == "__main__":
    run(main)
