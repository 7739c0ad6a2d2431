"""Running the network over a batch of documents."""

import warnings
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

import torch
from torch import Tensor

from joint.document import Document, Layer, Mention, chain_numbers
from joint.inference.decoding import Prediction
from joint.inference.failures import reporting_failure
from joint.inference.unbatch import by_document
from joint.inputs.batch import Inputs
from joint.inputs.spans import in_text_order, span_key
from joint.kb.store import NIL, EntityStore
from joint.model.coref.reviewed_mentions import UNCHECKED, ReviewedMentions
from joint.model.mentions.mention_encoder import Mentions
from joint.model.network import Given, Network
from joint.model.retrieval.candidates import TopLinks
from joint.model.retrieval.given_candidates import GivenCandidates
from joint.ragged import Groups, find
from joint.review.checked import checked_chains, is_only_added
from joint.votes.alignment import align

_TRUST_IN_HINTS = 0.9


def predict(
    network: Network,
    kb: EntityStore,
    document: Document,
    keep_chains: bool = False,
    hints: Sequence[Mention] = (),
    link: str | None = None,
) -> Prediction:
    """Run the network on one document. See `Pass.finish`."""
    with reporting_failure(document):
        [prediction] = Pass(network, [document]).finish(kb, keep_chains, hints, link)
    return prediction


class Pass:
    """One run of the network, begun. A document with a layer of mentions keeps them; in any other it finds its own."""

    @torch.inference_mode()
    def __init__(self, network: Network, batch: list[Document]) -> None:
        self.network, self.batch = network, batch
        self.prepared = [network.preprocess(document, Layer.MENTIONS not in document.layers) for document in batch]
        if worded := list(filter(None, self.prepared)):
            self.inputs = Inputs.join(worded).to(network.device)
            self.encoded = network.encoder.begin(self.inputs)

    @torch.inference_mode()
    def finish(
        self, kb: EntityStore, keep_chains: bool = False, hints: Sequence[Mention] = (), link: str | None = None
    ) -> list[Prediction]:
        """`link` is `names` or `all`. By default it is `all` for a user's own mentions, and else the KB's default.

        Two options are for a batch of one: `keep_chains` keeps its chains too, and `hints` are another linker's
        links, which then guide the chains in place of the network's.
        """
        network, batch = self.network, self.batch
        for document in batch:
            _warn_of_useless_candidates(document, kb)
        predictions = [Prediction(network, kb, document) for document in batch]
        worded = [(prediction, own) for prediction, own in zip(predictions, self.prepared, strict=True) if own]
        if not worded:
            return predictions

        inputs = self.inputs
        sources = [prediction.source for prediction, _ in worded]
        given = Given(
            words=self._take_encoded,
            candidates=GivenCandidates.of(sources, inputs, kb.row),
            reviewed=_reviewed_mentions(sources, inputs, kb),
            chains=_chains_of(batch[0], inputs) if keep_chains and batch[0].mentions else None,
            links=partial(_hinted_links, hints, inputs) if hints else None,
        )
        links_all = torch.full_like(inputs.finds_mentions, (link or kb.link) == "all")
        if link is None:
            is_reviewed = links_all.new_tensor([Layer.REVIEWED in source.layers for source in sources])
            links_all |= ~(inputs.finds_mentions | is_reviewed)
        output = network(inputs, kb, links_all, given)

        word_bounds = list(accumulate((len(own) for _, own in worded), initial=0))
        parts = by_document(output, inputs, word_bounds, links_all)
        for (prediction, own), part in zip(worded, parts, strict=True):
            prediction.inputs, prediction.output = own, part
            if part and Layer.MENTIONS in prediction.source.layers:
                prediction.given = _places(own.given_spans.to(network.device), part.mentions.spans).tolist()

        detection, structure = output.detection, network.detector.structure
        if structure and len(detection.mentions):
            shortlisted = detection.read[detection.is_shortlisted]
            for first, last, type in structure.decode_components(shortlisted, detection.mentions):
                prediction, _ = worded[int(inputs.document[first])]
                prediction.components.append(Mention(inputs.offsets[first][0], inputs.offsets[last][1], type=type))
        return predictions

    def _take_encoded(self) -> Tensor:
        finish = self.encoded
        del self.encoded  # it holds every token's vectors
        return finish()


def _warn_of_useless_candidates(document: Document, kb: EntityStore) -> None:
    """Once for each document."""
    for mention in document.mentions:
        if "candidates" in mention.extra:
            fault = "are not a list of ids, so they only pass through"
        elif mention.candidates and not any(map(kb.resolve, mention.candidates)):
            fault = "hold no id of the KB's, so it is NIL"
        else:
            continue
        place = "" if document.id is None else f"document {document.id}: "
        warnings.warn(f"{place}the `candidates` of {mention.text!r} {fault}", stacklevel=1)
        return


def _reviewed_mentions(documents: list[Document], inputs: Inputs, kb: EntityStore) -> ReviewedMentions | None:
    checked, first = [], 0
    for document in documents:
        chains = checked_chains(document) if Layer.REVIEWED in document.layers else ()
        for at, (mention, chain) in enumerate(zip(document.mentions, chains, strict=False), first):
            if chain is not None and not is_only_added(mention):
                checked.append((at, first + chain, kb.row(mention.entity) if mention.confirmed else UNCHECKED))
        first += len(document.mentions)
    if not checked:
        return None
    given, numbers, rows = inputs.given_spans.new_tensor(checked).T
    return ReviewedMentions(inputs.given_spans[given], numbers, rows)


def _places(spans: Tensor, in_order: Tensor) -> Tensor:
    return find(span_key(spans), span_key(in_order))


def _hinted_links(hints: Sequence[Mention], inputs: Inputs, mentions: Mentions) -> TopLinks:
    offsets, ours = inputs.offsets, []
    for index, ((first, last), head) in enumerate(zip(mentions.spans.tolist(), mentions.heads.tolist(), strict=True)):
        ours.append(Mention(offsets[first][0], offsets[last][1], chain=index, head=offsets[head]))
    stands_for = align((hint.span for hint in hints), ours, "head")
    numbers = {hint.entity: number for number, hint in enumerate(hints)}
    linked = {stands_for[hint.span].chain: numbers[hint.entity] for hint in hints if hint.span in stands_for}
    entities = mentions.heads.new_tensor([linked.get(index, NIL) for index in range(len(ours))])
    return TopLinks(entities, _TRUST_IN_HINTS * (entities != NIL))


def _chains_of(document: Document, inputs: Inputs) -> Groups:
    spans = in_text_order(inputs.given_spans)
    chain = spans.new_zeros(len(spans))
    chain[_places(inputs.given_spans, spans)] = chain.new_tensor(chain_numbers(document))
    return Groups.by_key(chain)[1]  # a span given twice may have emptied a chain
