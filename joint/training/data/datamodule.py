"""The DataModule: corpora and the KB that their links point into."""

import math
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, NotRequired, TypedDict

from pytorch_lightning import LightningDataModule
from pytorch_lightning.utilities import rank_zero_only, suggested_max_num_workers
from torch.utils.data import DataLoader

from joint.document import Document, Layer
from joint.errors import JointError
from joint.formats.corpora.sources import expand, read_gold
from joint.kb.build import build_bundled, build_cached
from joint.kb.bundled import BUNDLED, is_bundled
from joint.kb.store import EntityStore
from joint.model.retrieval.entity_encoder import EntityEncoder
from joint.paths import SAMPLE, SAMPLE_KB
from joint.review.checked import has_gold, only_checked
from joint.training.data.batches import Batches
from joint.training.data.corpus import Corpus
from joint.training.data.held_out import HeldOut
from joint.training.data.passages import passages
from joint.training.data.sampler import StepSampler, default_budget
from joint.training.finetune.retention import Retention

_GPU_WORKERS = 4


class Source(TypedDict):
    source: str
    repeat: NotRequired[float]
    language: NotRequired[str]
    may_be_empty: NotRequired[bool]  # as a file that a recipe has filtered may be


class DevBatch:
    """Documents, wrapped so that Lightning does not search them for tensors."""

    def __init__(self, documents: list[Document]) -> None:
        self.documents = documents


class JointData(LightningDataModule):
    def __init__(
        self,
        train: list[str | Source] | str | None = None,
        dev: list[str] | str | None = None,
        kb: list[str] | str | None = None,
        batch_size: int | None = None,
        passage_words: int = 4000,
        batch_tokens: int | None = None,
        workers: int | None = None,
        other_kbs: list[str] | None = None,
    ) -> None:
        """The data. With none of `train`, `dev` and `kb`, it is the bundled sample.

        Args:
            train: Files, folders or `gum:train`. In a list, `{source: FILE, repeat: 3}` counts three times an epoch,
                and with `repeat: 0.1` every tenth document is taken. `language: en` states that of a corpus
                that is not in `model.language`.
            dev: Files, folders or `gum:dev`. The best checkpoint is chosen on these. By default a fifth of `train`.
            kb: A built KB, or sources, which are built once and cached. Without one, links are not learnt.
            batch_size: The most documents in one step of one process.
            passage_words: A longer training document is cut, between sentences, into passages of about this size.
            batch_tokens: The most subword tokens in it. With neither limit it is 4096, or less for a small corpus.
            workers: Processes that prepare batches: by default 1 on a CPU, and up to 4 for a GPU. 0 uses none.
            other_kbs: KBs with the same ids, for a share of the steps: built ones, source files or `wikipedia`.
                Those that are built for another language are for the documents in that language alone.
        """
        super().__init__()
        self.is_sample = train is None and dev is None
        if self.is_sample:
            train, dev, kb = str(SAMPLE / "train.jsonl"), str(SAMPLE / "dev.jsonl"), kb or str(SAMPLE_KB)
        if not train:
            raise JointError("training on your own data needs --data.train")
        corpora = [Source(source=own) if isinstance(own, str) else own for own in _as_list(train)]
        self.repeats = _repeats(corpora)
        self.languages = {corpus["source"]: corpus["language"] for corpus in corpora if "language" in corpus}
        self.train_sources, self.dev_sources = list(self.repeats), _as_list(dev or [])
        self.kb_sources = [_kb_source(source) for source in _as_list(kb or [])]
        self.other_kbs = [[_kb_source(source)] for source in other_kbs or ()]
        least = {"batch_size": 1, "batch_tokens": 1, "passage_words": 1, "workers": 0}
        for name, value in zip(least, (batch_size, batch_tokens, passage_words, workers), strict=True):
            if value is not None and value < least[name]:
                raise JointError(f"--data.{name} must be at least {least[name]}, not {value}")
        self.batch_size, self.batch_tokens = batch_size, batch_tokens
        self.passage_words, self.workers = passage_words, workers
        self._epoch = self._steps_done = self._steps_per_epoch = 0

    @property
    def scored_sources(self) -> list[str]:
        return self.dev_sources or self.train_sources

    def setup(self, stage: str) -> None:
        self._tables = TemporaryDirectory(prefix="joint-", ignore_cleanup_errors=True)
        train = self._training_passages()
        if self.dev_sources:
            self.train = self._corpus(train)
            self.dev = self._corpus(filter(has_gold, self._read(self.dev_sources)))
        else:
            held_out = HeldOut()
            self.train = self._corpus(held_out.take_from(train))
            self.dev = self._corpus(held_out.documents)
        for name, corpus, sources in (("train", self.train, self.train_sources), ("dev", self.dev, self.dev_sources)):
            if sources and not len(corpus):
                raise JointError(f"nothing in --data.{name} has been checked; confirm some links with `joint review`")
        if not len(self.dev):
            raise JointError("one document is too few to both learn from and score on; add some, or give --data.dev")
        if not self.dev_sources:
            tell(f"Training on {len(self.train):,} documents, and scoring on {len(self.dev):,} that are held out.")

    def _training_passages(self) -> Iterator[Document]:
        for source, repeat in self.repeats.items():
            for number, document in enumerate(self._read([source])):
                if times := math.ceil((number + 1) * repeat) - math.ceil(number * repeat):
                    document = replace(document, language=self.languages.get(source, document.language))
                    yield from list(filter(has_gold, passages(document, self.passage_words))) * times

    def retain(self, retention: Retention) -> None:
        self.train = self._corpus(map(retention.for_training, self.train))
        self.dev = self._corpus(map(retention.for_scoring, self.dev))

    def _corpus(self, documents: Iterable[Document]) -> Corpus:
        return Corpus(documents, Path(mkdtemp(dir=self._tables.name), "corpus.arrow"))

    def _read(self, sources: list[str]) -> Iterator[Document]:
        for document in map(only_checked, read_gold(sources)):
            if Layer.LINKS in document.layers and not self.kb_sources:
                _warn_of_links()
                document.layers -= {Layer.LINKS}
            yield document

    def open_kbs(self, encoder: EntityEncoder) -> list[EntityStore]:
        """The main one first."""
        return [_open_kb(sources, encoder) for sources in (self.kb_sources or [SAMPLE_KB], *self.other_kbs)]

    def train_dataloader(self) -> DataLoader:
        assert self.trainer
        trainer, build = self.trainer, self.trainer.lightning_module.batch_builder()  # type: ignore[operator]
        lengths = [length for texts in self.train.texts() for length in build.preprocess.count_tokens(texts)]
        tokens = self.batch_tokens
        if tokens is None and self.batch_size is None:
            tokens = default_budget(lengths, trainer.world_size)
        seed = int(os.environ.get("PL_GLOBAL_SEED", 0))
        sampler = StepSampler(
            lengths, tokens, self.batch_size, trainer.world_size, trainer.global_rank, seed, self.train.groups
        )
        sampler.resume(self._epoch, self._steps_done)
        if self._steps_done and len(sampler) != self._steps_per_epoch:
            print(
                "The batches have changed, so this epoch will repeat some documents and miss others.", file=sys.stderr
            )
        self._steps_per_epoch = len(sampler)

        workers = self.workers
        if workers is None:
            is_on_cpu = trainer.strategy.root_device.type == "cpu"
            workers = 1 if is_on_cpu else min(suggested_max_num_workers(trainer.num_devices), _GPU_WORKERS)
        batches = Batches(self.train, build)
        return DataLoader(batches, None, sampler=sampler, num_workers=workers, persistent_workers=workers > 0)

    def resume(self, fit_loop: dict[str, Any]) -> None:
        """Go on from where a checkpoint's loop was. Lightning starts the loader before it restores that itself."""
        epochs, steps = fit_loop["epoch_progress"], fit_loop["epoch_loop.batch_progress"]
        is_within_epoch = epochs["total"]["started"] > epochs["total"]["processed"]
        self._epoch = epochs["current"]["processed"]
        self._steps_done = steps["current"]["processed"] if is_within_epoch else 0

    def state_dict(self) -> dict[str, int]:
        return {"steps_per_epoch": self._steps_per_epoch}

    def load_state_dict(self, state_dict: dict[str, int]) -> None:
        self._steps_per_epoch = state_dict["steps_per_epoch"]

    def val_dataloader(self) -> DataLoader:
        return DataLoader(self.dev, collate_fn=DevBatch)  # type: ignore[arg-type]


def _repeats(corpora: list[Source]) -> dict[str, float]:
    repeats = defaultdict[str, float](float)
    for entry in corpora:
        source, repeat = entry["source"], entry.get("repeat", 1)
        if entry.get("may_be_empty") and not expand(source).stat().st_size:
            continue
        if repeat <= 0:
            raise JointError(f"the repeat of {source} must be over 0, not {repeat}")
        repeats[source] += repeat
    return repeats


def _kb_source(source: str) -> Path:
    return Path(source) if is_bundled(source) else expand(source)


def _open_kb(sources: list[Path], encoder: EntityEncoder) -> EntityStore:
    if len(sources) == 1 and is_bundled(sources[0]):
        return EntityStore(build_bundled(str(sources[0]), encoder))
    sources = [BUNDLED[str(source)] if is_bundled(source) else source for source in sources]
    folders = [source for source in sources if source.is_dir()]
    if not folders:
        return EntityStore(build_cached(sources, encoder))
    if len(sources) > 1:
        raise JointError("--data.kb takes one built KB, or source files, not both")
    kb = EntityStore(folders[0])
    if kb.manifest.space == encoder.fingerprint:
        return kb
    # No checkpoint exists yet to re-index with, and the user's KB is not ours to change.
    return EntityStore(build_cached(folders, encoder))


@rank_zero_only
def tell(message: str) -> None:
    print(message, file=sys.stderr)


@cache
def _warn_of_links() -> None:
    print("No --data.kb is given, so the data's links are not learnt.", file=sys.stderr)


def _as_list(sources: list[Any] | str) -> list[Any]:
    return [sources] if isinstance(sources, str) else sources
