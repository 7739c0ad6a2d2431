"""A checkpoint and a KB in, linked Documents out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import index
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import overload

import torch

from joint.analysis.refinement import named_links, refine
from joint.document import Document, Layer, Mention, Span
from joint.errors import JointError
from joint.kb.build import build
from joint.kb.sources import read_entities
from joint.kb.store import KnowledgeBase
from joint.model.batching import in_batches
from joint.model.checkpoint import load_network
from joint.model.config import PRECISIONS
from joint.model.network import Network
from joint.model.reading import read_batch, read_document
from joint.paths import RELEASED_CHECKPOINT, SAMPLE_KB
from joint.strategies import decoder


class Linker:
    """Finds mentions, chains them and links each chain. Make one with `Linker.load`."""

    def __init__(self, network: Network, kb: KnowledgeBase, scratch: TemporaryDirectory | None = None) -> None:
        self._network, self._kb = network, kb
        self._scratch = scratch  # holds the sample KB for as long as the linker lives

    @classmethod
    def load(
        cls,
        checkpoint: str | Path | None = None,
        kb: str | Path | None = None,
        device: str | torch.device = "cpu",
        *,
        threshold: float | None = None,
        precision: str = "auto",
    ) -> "Linker":
        """Load a checkpoint (by default the released model) and a built KB (by default the sample).

        An entity is linked if its probability is at least `threshold` (by default the checkpoint's).
        `precision` is the encoder's: `int8`, `bf16`, `fp32`, or `auto` for the fastest that the device has.
        """
        if precision not in PRECISIONS:
            raise JointError(f"unknown precision {precision!r}; choose from {', '.join(PRECISIONS)}")
        if threshold is not None and not 0 <= threshold <= 1:
            raise JointError(f"the threshold is a probability, from 0 to 1, not {threshold}")
        checkpoint = checkpoint or RELEASED_CHECKPOINT
        device = _usable(device)
        network = load_network(checkpoint)
        if threshold is not None:
            network.config = replace(network.config, link_threshold=threshold, mention_threshold=threshold)
        scratch = None
        if kb is None:
            scratch = TemporaryDirectory(prefix="joint-", ignore_cleanup_errors=True)
            kb = Path(scratch.name)
            build(read_entities([SAMPLE_KB]), network.space, kb)
        opened = KnowledgeBase(kb)
        opened.check_fits(network.space, checkpoint)
        network.to(device).encoder.lower_precision(precision)
        return cls(network, opened, scratch)

    @overload
    def __call__(
        self,
        text: str | Document,
        *,
        mentions: Iterable[Span] | None = ...,
        strategy: str = ...,
        nil_votes: bool = ...,
    ) -> Document: ...

    @overload
    def __call__(
        self, text: list[str] | list[Document], *, strategy: str = ..., nil_votes: bool = ...
    ) -> list[Document]: ...

    def __call__(
        self,
        text: str | Document | list[str] | list[Document],
        *,
        mentions: Iterable[Span] | None = None,
        strategy: str = "joint",
        nil_votes: bool = False,
    ) -> Document | list[Document]:
        """Link a text, or each of a list of texts.

        If `mentions` gives (start, end) offsets, or a Document has mentions, exactly those are chained
        and linked. `nil_votes` lets NIL vote in the voting strategies.
        """
        if isinstance(text, list | tuple):
            if mentions is not None:
                raise JointError("`mentions` goes with one text; for several, pass Documents that have them")
            return list(self.pipe(text, strategy=strategy, nil_votes=nil_votes))
        document = _as_document(text)
        if mentions is not None:
            document = replace(document, mentions=_as_mentions(mentions), layers=frozenset({Layer.MENTIONS}))
        return decoder(strategy, nil_votes)(read_document(self._network, self._kb, document))

    def pipe(
        self,
        texts: Iterable[str | Document],
        *,
        strategy: str = "joint",
        nil_votes: bool = False,
        batch_characters: int | None = None,
    ) -> Iterator[Document]:
        """Link a stream of texts, in their order.

        It reads about `batch_characters` ahead, or up to three texts if they are long. With 0, each text is
        answered before the next is read.
        """
        if isinstance(texts, str | Document):
            raise JointError("`pipe` takes several texts; for one, call the linker itself")
        decode = decoder(strategy, nil_votes)

        def link(batch: list[Document]) -> list[Document]:
            return [decode(reading) for reading in read_batch(self._network, self._kb, batch)]

        return in_batches(link, map(_as_document, texts), batch_characters, self._network.device.type == "cpu")

    def refine(
        self, links: Document, *, strategy: str = "vote", matching: str = "exact", nil_votes: bool = False
    ) -> Document:
        """Improve another linker's links: vote within our chains, and extend them to pronouns and descriptions."""
        if not isinstance(links, Document):
            raise JointError(f"`refine` takes a Document with another linker's links, not {type(links).__name__}")
        reading = read_document(self._network, self._kb, links.unannotated(), hints=named_links(links))
        return refine(links, reading.joint(), strategy, matching, nil_votes)


def _as_document(text: str | Document) -> Document:
    if not isinstance(text, str | Document):
        raise JointError(f"expected a string or a Document, not {type(text).__name__}")
    return Document(text) if isinstance(text, str) else text


def _as_mentions(spans: Iterable[Span]) -> list[Mention]:
    try:
        return [Mention(index(start), index(end)) for start, end in spans]
    except (TypeError, ValueError):
        raise JointError("`mentions` takes pairs of whole numbers, as in [(0, 5), (11, 17)]") from None


def _usable(name: str | torch.device) -> torch.device:
    try:
        probe = torch.zeros(1, device=name)
        probe.item()
        return probe.device
    except (RuntimeError, AssertionError) as error:
        raise JointError(f"cannot use the device {name!r}: {str(error).splitlines()[0]}") from None
