"""Training batches: all the work of a step that needs no weights. The loader's workers do it."""

from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

import torch
from torch.utils.data import Dataset

from joint.document import Document, Layer
from joint.inputs.batch import Inputs
from joint.kb.segment import Segment
from joint.kb.store import EntityStore, TableInMemory
from joint.model.labels import coverage_of
from joint.model.network import Network
from joint.model.retrieval.given_candidates import GivenCandidates
from joint.model.retrieval.masked_kb import KBMask
from joint.ragged import Tensors
from joint.training.augment.kb_dropout import hide
from joint.training.augment.layouts import as_transcript, in_capitals, with_closed_spaces
from joint.training.augment.rewording import Rewording
from joint.training.augment.tables import cut_table
from joint.training.augment.views import (
    in_lower_case,
    with_acronyms_linked,
    with_candidates,
    with_repeats_linked,
    with_slips,
    without_accents,
)
from joint.training.config import TrainingConfig
from joint.training.data.corpus import Corpus, needs_table
from joint.training.data.sampler import Step
from joint.training.data.targets import Reading, Targets

_LEAST_TO_CUT_FROM = 20_000  # entities
_ALIGNED_WITH_A_TABLE = 0.6  # since what the text leaves unmarked then teaches too
_BRINGS_CANDIDATES = 0.04  # of the documents whose mentions are given
_KEEPS_LABELS = 0.5  # of the raw texts that had speakers
_HASTE = {in_lower_case: 0.45, with_slips: 0.4, in_capitals: 0.15}
_LEAVES_ACCENTS_OFF = 0.5  # against those


@dataclass
class Batch(Tensors):
    ids: list[str | int | None]
    seed: int  # for the step's own noise
    inputs: Inputs
    targets: Targets
    kb: int  # which of the run's KBs it links to,
    table: EntityStore | None  # unless it has one of its own
    kb_mask: KBMask
    given_candidates: GivenCandidates | None


@dataclass
class NoWords:
    """In place of a batch. Every process has to take the step, or DDP would hang."""


class BatchBuilder:
    def __init__(self, network: Network, kbs: list[EntityStore], recipe: TrainingConfig) -> None:
        """The main KB comes first. Of the network it keeps only what has no weights, since workers get a copy."""
        self.preprocess, self.embedder, self.labels = network.preprocess, network.entity_encoder, network.labels
        self.kbs, self.recipe, self.language = kbs, recipe, network.config.language

    def __call__(self, documents: list[Document], seed: int) -> Batch | NoWords:
        random, recipe = Random(seed), self.recipe
        documents = [replace(document, language=document.language or self.language) for document in documents]
        main, *others = kbs_for(documents[0].language if documents else None, self.kbs)
        number = random.choice(others) if others and random.random() < recipe.other_kb else main
        kb = self.kbs[number]
        may_cut = len(kb) >= _LEAST_TO_CUT_FROM and all(Layer.LINKS in document.layers for document in documents)
        has_table = (
            bool(documents) and may_cut and (random.random() < recipe.tables or all(map(needs_table, documents)))
        )
        if recipe.namesakes:
            documents = [self._reworded(document, random) for document in documents]
        planned = [self._reading(document, kb, has_table, random) for document in documents]
        documents = list(map(_with_implied_links, documents, planned))
        table = None
        if has_table:
            rows, documents = cut_table(documents, kb, random)
            table = TableInMemory(Segment.in_memory(rows, self.embedder))
        row_of = (table or kb).row

        worded, readings, parts = [], [], []
        for document, reading in zip(documents, planned, strict=True):
            document = self._laid_out(document, random)
            document = replace(document, mentions=[replace(m, candidates=None) for m in document.mentions])
            if not (reading.finds_mentions or table) and random.random() < _BRINGS_CANDIDATES:
                document = with_candidates(document, kb, random)
            if part := self.preprocess(document, reading.finds_mentions, jitter=random):
                worded.append(document)
                readings.append(reading)
                parts.append(part)
        if not worded:
            return NoWords()

        inputs = Inputs.join(parts)
        targets = Targets.of(worded, readings, inputs, self.labels, row_of)
        candidates = GivenCandidates.of(worded, inputs, row_of)
        inputs.given_spans = inputs.given_spans[~targets.is_aligned[inputs.document[inputs.given_spans[:, 0]]]]
        mask = (
            KBMask.nothing(len(worded), torch.device("cpu")) if table else hide(worded, kb, recipe.kb_dropout, random)
        )
        return Batch([document.id for document in worded], seed, inputs, targets, number, table, mask, candidates)

    def _laid_out(self, document: Document, random: Random) -> Document:
        if random.random() < self.recipe.closed_spaces:
            document = with_closed_spaces(document)
        is_raw = random.random() < self.recipe.raw_text
        if document.speakers and self.labels.has_discourse and (not is_raw or random.random() < _KEEPS_LABELS):
            document = as_transcript(document)
        if random.random() < self.recipe.hasty_text:
            ways = _HASTE if document.language == "en" else _HASTE | {without_accents: _LEAVES_ACCENTS_OFF}
            [haste] = random.choices(list(ways), list(ways.values()))
            document = haste(document, random)
        return document.unsegmented() if is_raw else document

    def _reworded(self, document: Document, random: Random) -> Document:
        is_made = document.extra.get("source") == "model-made"  # its names are as they should be
        is_of_anchors = {Layer.PARTIAL, Layer.LINKS} <= document.layers and not is_made
        can_be_reworded = is_of_anchors and document.language == "en"  # only English has the introductions
        return self._rewording(document, self.recipe.namesakes, random) if can_be_reworded else document

    @cached_property
    def _rewording(self) -> Rewording:
        return Rewording.of(self.kbs[0])

    def _reading(self, document: Document, kb: EntityStore, has_own_table: bool, random: Random) -> Reading:
        links_all = has_own_table or (self.recipe.link or document.extra.get("link") or kb.link_for(document)) == "all"
        # What a narrower corpus leaves unmarked may well be a mention, so it cannot teach where mentions are.
        if coverage_of(document) == self.labels.coverage:
            is_given = Layer.LINKS in document.layers and random.random() < self.recipe.given_mentions
            return Reading(not is_given, is_aligned=False, links_all=links_all, teaches_strangers=has_own_table)
        share = max(self.recipe.aligned, _ALIGNED_WITH_A_TABLE * has_own_table)
        is_aligned = {Layer.PARTIAL, Layer.LINKS} <= document.layers and random.random() < share
        has_partial_chains = {Layer.PARTIAL, Layer.CHAINS} <= document.layers and self.labels.has_discourse
        teaches_strangers = has_own_table or self.recipe.retain
        return Reading(False, is_aligned, links_all, has_partial_chains, teaches_strangers)


def kbs_for(language: str | None, kbs: list[EntityStore]) -> list[int]:
    """Return the places of the KBs in that language or, if there is none, in that of the first."""
    languages = [kb.manifest.language for kb in kbs]
    wanted = language if language in languages else languages[0]
    return [place for place, own in enumerate(languages) if own == wanted]


def _with_implied_links(document: Document, reading: Reading) -> Document:
    if Layer.PARTIAL not in document.layers:
        return document
    document = with_acronyms_linked(document)
    return with_repeats_linked(document) if reading.is_aligned else document


class Batches(Dataset):
    """Indexed by the sampler's steps."""

    def __init__(self, corpus: Corpus, build: BatchBuilder) -> None:
        self.corpus, self.build = corpus, build

    def __getitem__(self, step: Step) -> Batch | NoWords:
        return self.build([self.corpus[index] for index in step.documents], step.seed)
