"""Training batches: all the work of a step that needs no weights. The loader's workers do it."""

from dataclasses import dataclass
from random import Random

import torch
from torch.utils.data import Dataset

from joint.document import Document
from joint.kb.store import NIL, EntityStore
from joint.model.inputs import Inputs
from joint.model.labels import Labels, coverage_of
from joint.model.masked_kb import KBMask
from joint.model.ops import Tensors, pair_key
from joint.model.preprocessing import Preprocessor
from joint.training.config import TrainingConfig
from joint.training.corpus import Corpus
from joint.training.sampler import Step
from joint.training.targets import Targets


@dataclass
class Batch(Tensors):
    ids: list[str | int | None]
    seed: int  # for the step's own noise
    inputs: Inputs
    targets: Targets
    kb_mask: KBMask


@dataclass
class NoWords:
    """In place of a batch. Every process has to take the step, or DDP would hang."""


@dataclass
class BatchBuilder:
    preprocess: Preprocessor
    labels: Labels
    kb: EntityStore
    recipe: TrainingConfig

    def __call__(self, documents: list[Document], seed: int) -> Batch | NoWords:
        random = Random(seed)
        worded, parts = [], []
        for document in documents:
            read = document.unsegmented() if random.random() < self.recipe.raw_text else document
            # What a narrower corpus leaves unmarked may well be a mention, so it cannot teach where mentions are.
            marks_all_mentions = coverage_of(document) == self.labels.coverage
            if part := self.preprocess(read, finds_mentions=marks_all_mentions, jitter=random):
                worded.append(document)
                parts.append(part)
        if not worded:
            return NoWords()
        inputs = Inputs.join(parts)
        targets = Targets.of(worded, inputs, self.labels, self.kb)
        return Batch([document.id for document in worded], seed, inputs, targets, self._kb_mask(worded, random))

    def _kb_mask(self, documents: list[Document], random: Random) -> KBMask:
        def hide() -> bool:
            return random.random() < self.recipe.kb_dropout

        hidden = []
        for number, document in enumerate(documents):
            rows = sorted({self.kb.row(mention.entity) for mention in document.mentions} - {NIL})
            hidden += [(number, row) for row in rows if hide()]
        counts, aliases, descriptions = (torch.tensor([hide() for _ in documents]) for _ in range(3))
        document_and_row = torch.tensor(hidden, dtype=torch.long).view(-1, 2).T
        return KBMask(counts | aliases, aliases, descriptions, pair_key(*document_and_row))


class Batches(Dataset):
    """Indexed by the sampler's steps."""

    def __init__(self, corpus: Corpus, build: BatchBuilder) -> None:
        self.corpus, self.build = corpus, build

    def __getitem__(self, step: Step) -> Batch | NoWords:
        return self.build([self.corpus[index] for index in step.documents], step.seed)
