"""A checkpoint and a KB in, linked Documents out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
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
from joint.model.checkpoint import load_network
from joint.model.decoding import Reading, read_document
from joint.model.network import Network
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
    ) -> "Linker":
        """Load a checkpoint (by default the released model) and a built KB (by default the sample).

        An entity is linked if its probability is at least `threshold` (by default the checkpoint's).
        """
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
        return cls(network.to(device), opened, scratch)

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
            given = [Mention(start, end) for start, end in mentions]
            document = replace(document, mentions=given, layers=frozenset({Layer.MENTIONS}))
        return decoder(strategy, nil_votes)(self._read(document))

    def pipe(
        self, texts: Iterable[str | Document], *, strategy: str = "joint", nil_votes: bool = False
    ) -> Iterator[Document]:
        """Link texts one after another, as they come."""
        if isinstance(texts, str):
            raise JointError("`pipe` takes several texts; for one, call the linker itself")
        decode = decoder(strategy, nil_votes)
        return (decode(self._read(_as_document(text))) for text in texts)

    def refine(
        self, links: Document, *, strategy: str = "vote", matching: str = "exact", nil_votes: bool = False
    ) -> Document:
        """Improve another linker's links: vote within our chains, and extend them to pronouns and descriptions."""
        reading = read_document(self._network, self._kb, links.unannotated(), hints=named_links(links))
        return refine(links, reading.joint(), strategy, matching, nil_votes)

    def _read(self, document: Document) -> Reading:
        return read_document(self._network, self._kb, document)


def _as_document(text: str | Document) -> Document:
    if not isinstance(text, str | Document):
        raise JointError(f"expected a string or a Document, not {type(text).__name__}")
    return Document(text) if isinstance(text, str) else text


def _usable(name: str | torch.device) -> torch.device:
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise JointError(f"cannot use the device {name!r}: {str(error).splitlines()[0]}") from None
