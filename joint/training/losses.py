"""The parts of the one loss. Each is a sum over mentions, and skips what the document does not annotate."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.document import KINDS, Document, Layer
from joint.kb.store import NIL
from joint.model.antecedents import Antecedents
from joint.model.inputs import Inputs
from joint.model.kb_view import KBView
from joint.model.labels import coverage_of
from joint.model.mentions import Mentions, span_key, span_words, well_nested
from joint.model.network import Network, Resolution
from joint.model.ops import IMPOSSIBLE, find, pair_key
from joint.model.scorer import Links
from joint.model.structure import StructureHead
from joint.training.config import TrainingConfig

_NONE = -1


@dataclass
class Targets:
    """The gold labels of some spans; _NONE where a span is no mention or lacks the label."""

    chain: Tensor
    row: Tensor
    type: Tensor
    kind: Tensor
    head: Tensor

    @classmethod
    def of(cls, spans: Tensor, document: Document, inputs: Inputs, types: list[str], view: KBView) -> "Targets":
        chain = {id(m): number for number, cluster in enumerate(document.clusters()) for m in cluster}
        usual_kind = "name" if Layer.NAMES_ONLY in document.layers else None
        labels = [
            (
                chain[id(m)],
                view.kb.row(m.entity),
                types.index(m.type) if m.type in types else _NONE,
                KINDS.index(kind) if (kind := m.kind or usual_kind) else _NONE,
                inputs.word_at(m.head[0]) if m.head else _NONE,
            )
            for m in document.mentions
        ]
        keys, order = span_key(inputs.spans).sort()
        table = F.pad(spans.new_tensor(labels).view(-1, 5)[order], (0, 0, 0, 1), value=_NONE)
        return cls(*table[find(span_key(spans), keys)].T)

    def __getitem__(self, index: Tensor) -> "Targets":
        return Targets(*(values[index] for values in vars(self).values()))


def compute_losses(
    network: Network, document: Document, inputs: Inputs, view: KBView, config: TrainingConfig
) -> dict[str, Tensor]:
    words = network.encode(inputs, config.word_dropout if network.training else 0)
    mentions, targets, losses = _mention_losses(network, words, document, inputs, view)
    if len(mentions) and document.layers & {Layer.CHAINS, Layer.LINKS}:
        noise = config.chain_noise if network.training else 0
        resolution = network.resolve(words, mentions, inputs, view, temperature=noise)
        if Layer.CHAINS in document.layers:
            coreference = _coreference_loss(resolution.antecedents, targets.chain)
        else:  # mentions of one entity corefer; of the rest we know nothing
            coreference = _coreference_loss(resolution.antecedents, targets.row)[targets.row != NIL]
        losses["coreference"] = config.coreference_weight * coreference.sum()
        if Layer.LINKS in document.layers:
            link_losses = _link_losses(network, resolution, targets, view)
            losses |= {name: config.link_weight * loss for name, loss in link_losses.items()}
    return losses


def _mention_losses(
    network: Network, words: Tensor, document: Document, inputs: Inputs, view: KBView
) -> tuple[Mentions, Targets, dict[str, Tensor]]:
    """The span head's losses, and the mentions that go on to the later heads."""
    # What a narrower corpus leaves unmarked may well be a mention, so it cannot teach where mentions are.
    is_complete = coverage_of(document) == network.labels.coverage
    losses = {}
    read = torch.cat([inputs.spans, inputs.components]) if network.structure else inputs.spans
    if is_complete:
        spans, scores = network.proposer(words, inputs)
        losses["span"] = _binary(scores, torch.isin(span_key(spans), span_key(read)))
        read = torch.cat([network.shortlist(spans, scores, inputs), read])
    mentions, attention = network.read_spans(words, read, inputs)
    targets = Targets.of(mentions.spans, document, inputs, network.labels.types, view)
    losses["label"] = _label_loss(mentions, attention, targets)
    if network.structure and Layer.STRUCTURE in document.layers:
        losses["structure"] = _structure_loss(network.structure, mentions, document, inputs)
    chosen = targets.chain != _NONE
    if is_complete:
        losses["mention"] = _binary(mentions.scores, chosen)
        # The later heads also see the false mentions that they will meet when predicting.
        chosen = chosen | well_nested(mentions.spans, mentions.scores.detach())
    return mentions[chosen], targets[chosen], losses


def _binary(logits: Tensor, truth: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, truth.float(), reduction="sum")


def _label_loss(mentions: Mentions, head_attention: Tensor, targets: Targets) -> Tensor:
    span, word = span_words(mentions.spans)
    loss = -head_attention[word == targets.head[span]].sum()
    for logits, labels in ((mentions.kinds, targets.kind), (mentions.types, targets.type)):
        if logits.numel():
            loss = loss + F.cross_entropy(logits, labels, ignore_index=_NONE, reduction="sum")
    return loss / 2


def _structure_loss(head: StructureHead, mentions: Mentions, document: Document, inputs: Inputs) -> Tensor:
    """Each span's component type, and each mention's intended type. Class 0 is "none" in both."""

    def classes(spans: Tensor, labels: list[str | None], names: list[str], elsewhere: int) -> Tensor:
        wanted = torch.full_like(mentions.heads, elsewhere)
        numbers = [names.index(label) + 1 if label in names else 0 for label in labels]
        wanted[find(span_key(spans), span_key(mentions.spans))] = wanted.new_tensor(numbers)
        return wanted

    components = classes(inputs.components, [c.type for c in document.components], head.labels.components, 0)
    intended = classes(inputs.spans, [m.intended for m in document.mentions], head.labels.types, _NONE)
    loss = F.cross_entropy(head.component(mentions.vectors).float(), components, reduction="sum")
    return loss + F.cross_entropy(
        head.intended(mentions.vectors).float(), intended, ignore_index=_NONE, reduction="sum"
    )


def _coreference_loss(antecedents: Antecedents, chain: Tensor) -> Tensor:
    """[mentions] The marginal likelihood of all right antecedents. The coarse scores must find them unaided, too."""
    right = (chain[antecedents.index] == chain[:, None]) & (chain[:, None] != _NONE)
    right &= antecedents.scores > IMPOSSIBLE
    right = torch.cat([~right.any(1, keepdim=True), right], 1)

    def loss(scores: Tensor) -> Tensor:
        return -F.pad(scores, (1, 0)).log_softmax(1).masked_fill(~right, IMPOSSIBLE).logsumexp(1)

    return loss(antecedents.scores) + 0.3 * loss(antecedents.coarse)


def _link_losses(network: Network, resolution: Resolution, targets: Targets, view: KBView) -> dict[str, Tensor]:
    # A false mention is left out: most are a true name with a wrong boundary, and no lesson in NIL.
    mention = (targets.chain != _NONE).nonzero()[:, 0]
    rows, chain, gold_chain = targets.row[mention], resolution.chain[mention], targets.chain[mention]
    # One long chain is one lesson, not fifty.
    weights = gold_chain.bincount()[gold_chain].float() ** -0.25
    linked = rows != NIL
    retrieval = _retrieval_loss(network, resolution, mention[linked], rows[linked], view)
    return {
        "mention_link": (weights * _link_loss(resolution.alone, mention, rows)).sum(),
        "chain_link": (weights * _link_loss(resolution.together, chain, rows)).sum(),
        "retrieval": 0.2 * (weights[linked] * retrieval).sum(),
    }


def _link_loss(links: Links, owner: Tensor, rows: Tensor) -> Tensor:
    """Each mention wants its owner to choose its entity, or NIL if that is no candidate."""
    pair = find(pair_key(owner, rows), links.candidates.keys)
    return -torch.cat([links.scores, links.nil])[torch.where(pair >= 0, pair, len(links.scores) + owner)]


def _retrieval_loss(network: Network, resolution: Resolution, mention: Tensor, rows: Tensor, view: KBView) -> Tensor:
    """The gold entity against hard negatives: all that the document's linked mentions retrieved."""
    own = resolution.alone.candidates
    options, position = torch.cat([rows, own.row[torch.isin(own.owner, mention)]]).unique(return_inverse=True)
    logits = (resolution.queries[mention] @ view.entities(options).vectors.T).float()
    losses = F.cross_entropy(
        logits * network.query_encoder.log_sharpness.exp(), position[: len(rows)], reduction="none"
    )
    # A pronoun's words say nothing of its entity, and would only teach the query to guess.
    is_name = resolution.mentions.kinds.detach().softmax(1)[mention, KINDS.index("name")]
    return losses * (0.1 + 0.9 * is_name)
