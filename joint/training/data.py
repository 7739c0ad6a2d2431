"""The DataModule: corpora and the KB that their links point into."""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader

from joint.document import Document, Layer
from joint.errors import JointError
from joint.formats.corpora import expand, read_gold
from joint.kb.build import build_cached
from joint.kb.space import TokenSpace
from joint.kb.store import KnowledgeBase
from joint.paths import SAMPLE, SAMPLE_KB
from joint.training.corpus import Corpus
from joint.training.passages import passages


class Batch:
    """Documents, wrapped so that Lightning does not search them for tensors."""

    def __init__(self, documents: list[Document]) -> None:
        self.documents = documents


class JointData(LightningDataModule):
    def __init__(
        self,
        train: list[str] | str | None = None,
        dev: list[str] | str | None = None,
        kb: list[str] | str | None = None,
        batch_size: int = 1,
        passage_words: int = 4000,
    ) -> None:
        """The data. With none of `train`, `dev` and `kb`, it is the bundled sample.

        Args:
            train: Files, folders or `gum:train`.
            dev: Files, folders or `gum:dev`. The best checkpoint is chosen on these.
            kb: A built KB, or sources, which are built once and cached. Without one, links are not learnt.
            batch_size: Documents in one step.
            passage_words: A longer training document is cut, between sentences, into passages of about this size.
        """
        super().__init__()
        self.is_sample = train is None and dev is None
        if self.is_sample:
            train, dev, kb = str(SAMPLE / "train.jsonl"), str(SAMPLE / "dev.jsonl"), kb or str(SAMPLE_KB)
        if not (train and dev):
            raise JointError("training on your own data needs both --data.train and --data.dev")
        self.train_sources, self.dev_sources = _as_list(train), _as_list(dev)
        self.kb_sources = [expand(source) for source in _as_list(kb or [])]
        self.batch_size, self.passage_words = batch_size, passage_words

    def setup(self, stage: str) -> None:
        self._tables = TemporaryDirectory(prefix="joint-", ignore_cleanup_errors=True)
        train = (passage for d in self._read(self.train_sources) for passage in passages(d, self.passage_words))
        self.train = Corpus(train, Path(self._tables.name, "train.arrow"))
        self.dev = Corpus(self._read(self.dev_sources), Path(self._tables.name, "dev.arrow"))

    def _read(self, sources: list[str]) -> Iterator[Document]:
        for document in read_gold(sources):
            if Layer.LINKS in document.layers and not self.kb_sources:
                _warn_of_links()
                document.layers -= {Layer.LINKS}
            yield document

    def open_kb(self, space: TokenSpace) -> KnowledgeBase:
        folders = [source for source in self.kb_sources if source.is_dir()]
        if not folders:
            return KnowledgeBase(build_cached(self.kb_sources or [SAMPLE_KB], space))
        if len(self.kb_sources) > 1:
            raise JointError("--data.kb takes one built KB, or source files, not both")
        kb = KnowledgeBase(folders[0])
        if kb.manifest.space == space.fingerprint:
            return kb
        # No checkpoint exists yet to re-index with, and the user's KB is not ours to change.
        return KnowledgeBase(build_cached(folders, space))

    def train_dataloader(self) -> DataLoader:
        return DataLoader(self.train, self.batch_size, shuffle=True, collate_fn=Batch)  # type: ignore[arg-type]

    def val_dataloader(self) -> DataLoader:
        return DataLoader(self.dev, collate_fn=Batch)  # type: ignore[arg-type]


@cache
def _warn_of_links() -> None:
    print("No --data.kb is given, so the data's links are not learnt.", file=sys.stderr)


def _as_list(sources: list[str] | str) -> list[str]:
    return [sources] if isinstance(sources, str) else sources
