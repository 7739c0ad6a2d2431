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
from joint.model.mentions import Mentions, in_text_order, span_key, span_words, well_nested
from joint.model.network import Network, Resolution
from joint.model.ops import IMPOSSIBLE, find, pair_key
from joint.model.scorer import Links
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
        labels = [
            (
                chain[id(m)],
                view.kb.row(m.entity),
                types.index(m.type) if m.type in types else _NONE,
                KINDS.index(m.kind) if m.kind else _NONE,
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
    spans, scores = network.proposer(words, inputs)
    shortlist = in_text_order(torch.cat([network.shortlist(spans, scores, inputs), inputs.spans]))
    mentions, attention = network.mention_encoder(words, shortlist)
    targets = Targets.of(shortlist, document, inputs, network.types, view)
    is_gold = targets.chain != _NONE
    losses = {
        "span": _binary(scores, torch.isin(span_key(spans), span_key(inputs.spans))),
        "mention": _binary(mentions.scores, is_gold),
        "label": _label_loss(mentions, attention, targets),
    }
    # The later heads also see the false mentions that they will meet when predicting.
    chosen = is_gold | well_nested(shortlist, mentions.scores.detach())
    if chosen.any():
        noise = config.chain_noise if network.training else 0
        resolution = network.resolve(words, mentions[chosen], inputs, view, temperature=noise)
        targets = targets[chosen]
        if Layer.CHAINS in document.layers:
            losses["coreference"] = _coreference_loss(resolution.antecedents, targets.chain)
        if Layer.LINKS in document.layers:
            link_losses = _link_losses(network, resolution, targets, view)
            losses |= {name: config.link_weight * loss for name, loss in link_losses.items()}
    return losses


def _binary(logits: Tensor, truth: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, truth.float(), reduction="sum")


def _label_loss(mentions: Mentions, head_attention: Tensor, targets: Targets) -> Tensor:
    span, word = span_words(mentions.spans)
    loss = -head_attention[word == targets.head[span]].sum()
    for logits, labels in ((mentions.kinds, targets.kind), (mentions.types, targets.type)):
        if logits.numel():
            loss = loss + F.cross_entropy(logits, labels, ignore_index=_NONE, reduction="sum")
    return loss / 2


def _coreference_loss(antecedents: Antecedents, chain: Tensor) -> Tensor:
    """The marginal likelihood of all right antecedents. The coarse scores must find them unaided, too."""
    right = (chain[antecedents.index] == chain[:, None]) & (chain[:, None] != _NONE)
    right &= antecedents.scores > IMPOSSIBLE
    right = torch.cat([~right.any(1, keepdim=True), right], 1)

    def loss(scores: Tensor) -> Tensor:
        return -F.pad(scores, (1, 0)).log_softmax(1).masked_fill(~right, IMPOSSIBLE).logsumexp(1).sum()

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
