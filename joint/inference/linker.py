"""A checkpoint and a KB in, linked Documents out."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from numbers import Real
from operator import attrgetter, index
from pathlib import Path
from typing import Any, overload

import torch

from joint.checkpoints.checkpoint import load_network
from joint.document import LINKS, Document, Layer, Mention, Span, is_language_code
from joint.errors import JointError, check_choice, check_type
from joint.files import AnyPath
from joint.formats.tables.rows import is_data_frame
from joint.gc_pause import gc_paused
from joint.inference.batching import Batch, Begin, Outcome, in_batches
from joint.inference.failures import LinkingFailure, reporting_failure
from joint.inference.knowledge_base import KnowledgeBase, as_knowledge_base
from joint.inference.languages import Networks, bundled_by_language
from joint.inference.predictor import Pass, predict
from joint.inference.runtime.precision import lower_precision
from joint.inference.runtime.threads import start_on_cores
from joint.inference.selection import checked_types, with_types
from joint.inference.strategies import decoder
from joint.kb.bundled import DEFAULT
from joint.kb.store import EntityStore
from joint.model.config import PRECISIONS
from joint.model.network import Network
from joint.paths import checkpoint_path, portable_name
from joint.review.checked import with_found
from joint.review.redirects import with_current_ids
from joint.votes.refinement import named_links, refine
from joint.votes.voting import VOTES


class Linker:
    """Finds mentions, chains them and links each chain. Make one with `Linker.load`."""

    def __init__(self, network: Network, kb: KnowledgeBase, checkpoint: Path) -> None:
        self.network, self.kb, self._checkpoint = network, kb, checkpoint.absolute()
        self._networks = Networks(network, {}, load_network)
        self._language: str | None = None
        self._settings: dict[str, Any] | None = None
        kb.store.check_fits(network.entity_encoder, checkpoint)

    @classmethod
    @gc_paused()
    def load(
        cls,
        checkpoint: AnyPath | None = None,
        kb: AnyPath | KnowledgeBase | None = None,
        device: str | torch.device = "cpu",
        *,
        threshold: float | None = None,
        precision: str = "auto",
        language: str | None = None,
    ) -> "Linker":
        """Load a checkpoint (by default the released model) and a KB, its folder or a bundled one's name.

        The checkpoint `accurate` is a larger, slower model, whose encoder is downloaded on first use.
        The default KB is `wikipedia`, which is built on first use; `sample` has 300 entities.
        An entity is linked if its probability is at least `threshold` (by default the checkpoint's).
        `precision` is the encoder's: `int8`, `bf16`, `fp32`, or `auto` for the fastest that the device has.

        With no checkpoint, each document goes to the bundled model of its language. `language`, a code such as `fr`,
        is that of every document. Without it, a document's own `language` counts, or else it is told from the text.
        """
        check_choice(precision, PRECISIONS, "precision")
        if threshold is not None and not _is_probability(threshold):
            raise JointError(f"the threshold is a probability, a number from 0 to 1, not {threshold!r}")
        if language is not None and not is_language_code(language):
            raise JointError(f"a language is a code in lower case, such as en or fr, not {language!r}")
        settings = {"device": str(device), "threshold": threshold, "precision": precision, "language": language}
        prepared = partial(_prepared, device=_usable(device), threshold=threshold, precision=precision)
        others = {} if checkpoint else bundled_by_language()
        path = others.pop(language) if language and language in others else checkpoint_path(checkpoint)
        network = load_network(path)
        # The first text needs the word vectors, and another core can make them while the rest loads.
        wait_for_vectors = start_on_cores(attrgetter("vectors"), [network.entity_encoder.vocabulary])
        prepared(network)
        if kb is None:
            kb = DEFAULT if network.labels.has_links else "sample"  # which is quicker to build
        linker = cls(network, as_knowledge_base(kb, network.entity_encoder), path)
        linker._networks = Networks(network, others, lambda other: prepared(load_network(other)))
        linker._language = language
        linker._settings = settings | {"checkpoint": portable_name(path) if checkpoint else None}
        wait_for_vectors()
        return linker

    def __reduce__(self) -> tuple[Callable[..., "Linker"], tuple]:
        """A pickle says what to load, so it is small, and the processes of one machine share the KB's pages."""
        if self._settings is None:
            raise TypeError("only a Linker from `Linker.load` can be pickled")
        own_classes = type(self.network.fusion), type(self.network.entity_encoder)  # so that their modules are imported
        contents = self._checkpoint.stat().st_mtime_ns, self.kb.store.manifest  # for those who cache by a pickle's hash
        return _loaded, (type(self), self._settings | {"kb": self.kb._portable_name()}, own_classes, contents)

    @property
    def store(self) -> EntityStore:
        """The KB as it is now, since `kb` may have been changed, or even re-indexed."""
        store = self.kb.store
        store.check_fits(self.network.entity_encoder, self._checkpoint)
        return store

    @property
    def languages(self) -> list[str]:
        """The codes of the languages that it knows."""
        return self._networks.languages

    def with_language(self, document: Document) -> Document:
        """Return the document with the `language` that it would be linked in. Warn if no model knows that."""
        return self._networks.with_language(document, self._language)

    def _model_for(self, language: str | None) -> tuple[Network, EntityStore]:
        network = self._networks.for_language(language)
        store = self.kb._store_for(language, network.entity_encoder) if language in network.languages else self.kb.store
        store.check_fits(network.entity_encoder, self._checkpoint)
        return network, store

    @overload
    def __call__(
        self,
        text: str | Document,
        *,
        mentions: Iterable[Span] | None = ...,
        strategy: str = ...,
        nil_votes: bool = ...,
        link: str | None = ...,
        types: Collection[str] | None = ...,
    ) -> Document: ...

    @overload
    def __call__(
        self,
        text: list[str] | list[Document],
        *,
        strategy: str = ...,
        nil_votes: bool = ...,
        link: str | None = ...,
        types: Collection[str] | None = ...,
    ) -> list[Document]: ...

    def __call__(
        self,
        text: str | Document | list[str] | list[Document],
        *,
        mentions: Iterable[Span] | None = None,
        strategy: str = "joint",
        nil_votes: bool = False,
        link: str | None = None,
        types: Collection[str] | None = None,
    ) -> Document | list[Document]:
        """Link a text, or each of a list of texts.

        If `mentions` gives (start, end) offsets, or a Document has mentions, exactly those are chained
        and linked. `nil_votes` lets NIL vote in the voting strategies.

        `link` is `names` for named things and their chains, or `all` for concepts too. By default it is the KB's
        choice, and `all` for given mentions. `types` keeps only the chains of those types: by the entity's
        `type` column or, where there is none, by the model's.
        """
        if isinstance(text, list | tuple):
            if mentions is not None:
                raise JointError("`mentions` goes with one text; for several, pass Documents that have them")
            return list(self.pipe(text, strategy=strategy, nil_votes=nil_votes, link=link, types=types))
        document = self.with_language(_as_document(text))
        if mentions is not None:
            document = replace(document, mentions=_as_mentions(mentions), layers=frozenset({Layer.MENTIONS}))
        begin = self._linking(strategy, nil_votes, link, types)
        with reporting_failure(document):
            finish = begin([document])
            [linked] = finish()
        return linked

    def pipe(
        self,
        texts: Iterable[str | Document],
        *,
        strategy: str = "joint",
        nil_votes: bool = False,
        batch_characters: int | None = None,
        link: str | None = None,
        types: Collection[str] | None = None,
        return_errors: bool = False,
    ) -> Iterator[Any]:
        """Link a stream of texts, in their order.

        It reads about `batch_characters` ahead, or up to three texts if they are long. With 0, each text is
        answered before the next is read. With `return_errors`, a text that cannot be linked, as when memory
        runs out, gives a JointError in its place, and the stream goes on.
        """
        if isinstance(texts, str | Document):
            raise JointError("`pipe` takes several texts; for one, call the linker itself")
        # A dictionary or a table would give its keys, and bytes their values.
        if isinstance(texts, Mapping | bytes) or is_data_frame(texts) or not _is_iterable(texts):
            raise JointError(f"`pipe` takes a list or a stream of texts or Documents, not {type(texts).__name__}")
        if batch_characters is not None:
            check_type(batch_characters, Real, "`batch_characters`", "a number")
        begin = self._linking(strategy, nil_votes, link, types)
        documents = map(self.with_language, map(_as_document, texts))
        outcomes = in_batches(begin, documents, batch_characters, self.network.device.type == "cpu")
        return outcomes if return_errors else _up_to_a_failure(outcomes)

    def _linking(self, strategy: str, nil_votes: bool, link: str | None, types: Collection[str] | None) -> Begin:
        if link is not None:
            check_choice(link, LINKS, "link")
        decode = decoder(strategy, nil_votes)
        wanted = None if types is None else checked_types(types, [*self.store.types, *self.network.labels.types])

        def begin(batch: Batch) -> Callable[[], Batch]:
            by_language = defaultdict[str | None, Batch](list)
            for document in batch:
                by_language[document.language].append(self._completed(document, link))
            passes = {code: Pass(self._model_for(code)[0], own) for code, own in by_language.items()}
            return partial(finish, passes, [document.language for document in batch])

        def finish(passes: dict[str | None, Pass], order: list[str | None]) -> Batch:
            predictions = {code: iter(own.finish(self._model_for(code)[1], link=link)) for code, own in passes.items()}
            linked = (decode(next(predictions[code])) for code in order)
            return [document if wanted is None else with_types(document, wanted) for document in linked]

        return begin

    def _completed(self, document: Document, link: str | None) -> Document:
        """A review follows the KB's redirects. If it holds only its checked mentions, the model gives the others."""
        if Layer.REVIEWED not in document.layers:
            return document
        document = with_current_ids(document, self.kb.get)
        if Layer.PARTIAL not in document.layers:
            return document
        prediction = predict(*self._model_for(document.language), document.unannotated(), link=link)
        return with_found(document, prediction.joint())

    def refine(
        self, links: Document, *, strategy: str = "vote", matching: str = "exact", nil_votes: bool = False
    ) -> Document:
        """Improve another linker's links: vote within our chains, and extend them to pronouns and descriptions."""
        if not isinstance(links, Document):
            raise JointError(f"`refine` takes a Document with another linker's links, not {type(links).__name__}")
        check_choice(strategy, VOTES, "strategy")
        text = self.with_language(links.unannotated())
        prediction = predict(*self._model_for(text.language), text, hints=named_links(links))
        return refine(links, prediction.joint(), strategy, matching, nil_votes)


def _prepared(network: Network, device: torch.device, threshold: float | None, precision: str) -> Network:
    if threshold is not None:
        network.config = replace(network.config, link_threshold=threshold, mention_threshold=threshold, link_lead=1)
    lower_precision(network.to(device), precision)
    return network


def _loaded(cls: type[Linker], settings: dict[str, Any], *_: object) -> Linker:
    return cls.load(**settings)


def _up_to_a_failure(outcomes: Iterator[Outcome]) -> Iterator[Document]:
    for outcome in outcomes:
        if isinstance(outcome, LinkingFailure):
            raise outcome
        yield outcome


def _is_probability(value: Any) -> bool:
    try:
        return bool(0 <= value <= 1)
    except (TypeError, ValueError):
        return False


def _is_iterable(value: object) -> bool:
    return isinstance(value, Iterable) or hasattr(value, "__getitem__")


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
    except (RuntimeError, AssertionError, TypeError) as error:
        raise JointError(f"cannot use the device {name!r}: {str(error).splitlines()[0]}") from None
