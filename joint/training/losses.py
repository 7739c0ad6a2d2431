"""The parts of the one loss. Each is a sum over a batch, and skips what a document does not annotate."""

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.document import KINDS, Layer
from joint.kb.store import NIL, EntityStore
from joint.model.antecedents import Antecedents, with_none
from joint.model.candidates import Links
from joint.model.detector import Detection
from joint.model.inputs import Inputs
from joint.model.masked_kb import MaskedKB
from joint.model.mentions import Mentions
from joint.model.network import Linking, Network
from joint.model.ops import IMPOSSIBLE, Groups, find, is_among, pair_key, split_key, where_true
from joint.model.spans import span_key, span_words
from joint.model.structure import StructureHead
from joint.training.batches import Batch
from joint.training.config import TrainingConfig
from joint.training.targets import NONE, MentionTargets, Targets

_COARSE_WEIGHT, _RETRIEVAL_WEIGHT = 0.3, 0.2


def compute_losses(network: Network, batch: Batch, store: EntityStore, recipe: TrainingConfig) -> dict[str, Tensor]:
    inputs, targets = batch.inputs, batch.targets
    noise = {"word_dropout": recipe.word_dropout, "chain_noise": recipe.chain_noise} if network.training else {}
    output = network(inputs, store, kb_mask=batch.kb_mask, **noise)
    detection, linking, structure = output.detection, output.linking, network.detector.structure

    losses = {"label": _label_loss(detection, targets)}
    if inputs.finds_mentions.any():
        losses["span"] = _span_loss(detection, inputs, targets, has_components=structure is not None)
        losses["mention"] = _mention_loss(detection.read, inputs, targets)
    if structure and Layer.STRUCTURE in targets.layers:
        losses["structure"] = _structure_loss(structure, detection.read, targets)
    if linking and targets.layers & {Layer.CHAINS, Layer.LINKS}:
        coreference = _coreference_loss(linking.antecedents, detection.mentions, targets)
        losses["coreference"] = recipe.coreference_weight * coreference
    if linking and Layer.LINKS in targets.layers:
        kb = MaskedKB(store, network.entity_encoder, batch.kb_mask)
        link_losses = _link_losses(linking, detection.mentions, targets, kb, network.retriever.log_sharpness.exp())
        losses |= {name: recipe.link_weight * loss for name, loss in link_losses.items()}
    return losses


def _span_loss(detection: Detection, inputs: Inputs, targets: Targets, has_components: bool) -> Tensor:
    """The proposer should propose the gold spans."""
    proposals, keys = detection.proposals, span_key(detection.proposals.spans)
    is_gold = is_among(keys, targets.mention_keys)
    if has_components:
        is_gold |= is_among(keys, targets.component_keys)
    return _binary(proposals.scores, is_gold, counts=inputs.finds_mentions[inputs.document[proposals.spans[:, 0]]])


def _mention_loss(read: Mentions, inputs: Inputs, targets: Targets) -> Tensor:
    """The mention encoder should tell the mentions among the spans that it read."""
    return _binary(read.scores, targets.of_spans(read.spans).is_mention, counts=inputs.finds_mentions[read.document])


def _label_loss(detection: Detection, targets: Targets) -> Tensor:
    """Head words, kinds and types."""
    read, gold = detection.read, targets.of_spans(detection.read.spans)
    span, word = span_words(read.spans)
    heads = -(detection.head_attention * (word == gold.head[span])).sum()
    return (heads + _classification(read.kinds, gold.kind) + _classification(read.types, gold.type)) / 2


def _structure_loss(head: StructureHead, read: Mentions, targets: Targets) -> Tensor:
    """Each span's component type, and each mention's intended type."""
    is_unlabelled = ~targets.has_structure[read.document]
    components = targets.components_of(read.spans).masked_fill(is_unlabelled, NONE)
    intended = targets.of_spans(read.spans).intended.masked_fill(is_unlabelled, NONE)
    component_loss = _classification(head.component(read.vectors), components)
    return component_loss + _classification(head.intended(read.vectors), intended)


def _coreference_loss(antecedents: Antecedents, mentions: Mentions, targets: Targets) -> Tensor:
    """The marginal likelihood of all right antecedents. The coarse scores must find them unaided, too."""
    gold, has_chains = targets.of_spans(mentions.spans), targets.has_chains[mentions.document]
    # With links alone, mentions of one entity corefer, and of the rest we know nothing.
    referent = torch.where(has_chains, gold.chain, gold.row)
    is_known = has_chains | (targets.has_links[mentions.document] & (gold.row != NIL))

    corefers = (referent[antecedents.index] == referent[:, None]) & (referent[:, None] != NONE)
    is_antecedent = corefers & (antecedents.scores > IMPOSSIBLE)
    has_none = ~is_antecedent.any(1, keepdim=True)
    is_right = torch.cat([has_none, is_antecedent], 1)

    def loss(scores: Tensor) -> Tensor:
        log_probabilities = with_none(scores).log_softmax(1)
        of_the_right_ones = log_probabilities.masked_fill(~is_right, IMPOSSIBLE).logsumexp(1)
        return -(of_the_right_ones * is_known).sum()

    return loss(antecedents.scores) + _COARSE_WEIGHT * loss(antecedents.coarse)


def _link_losses(
    linking: Linking, mentions: Mentions, targets: Targets, kb: MaskedKB, sharpness: Tensor
) -> dict[str, Tensor]:
    everyone = targets.of_spans(mentions.spans)
    # A false mention is left out: most are a true name with a wrong boundary, and no lesson in NIL.
    taught = where_true(everyone.is_mention & targets.has_links[mentions.document])
    gold = everyone[taught]
    weights = _chain_sizes(gold) ** -0.25  # one long chain is one lesson, not fifty
    by_itself = _link_loss(linking.mention_links, taught, gold.row)
    by_chain = _link_loss(linking.chain_links, linking.chains.index[taught], gold.row)

    linked = where_true(gold.row != NIL)
    retrieval = _retrieval_loss(linking, mentions, taught[linked], gold.row[linked], kb, sharpness)
    return {
        "mention_link": (weights * by_itself).sum(),
        "chain_link": (weights * by_chain).sum(),
        "retrieval": _RETRIEVAL_WEIGHT * (weights[linked] * retrieval).sum(),
    }


def _chain_sizes(gold: MentionTargets) -> Tensor:
    _, chains = Groups.by_key(gold.chain)
    return chains.sizes()[chains.index].float()


def _link_loss(links: Links, cluster: Tensor, row: Tensor) -> Tensor:
    """[mentions] Each wants its cluster to choose its entity, or NIL if that is no candidate."""
    pair = find(pair_key(cluster, row), links.candidates.keys)
    of_the_entity = F.pad(links.scores, (0, 1))[pair]  # the padding is for -1, even with no candidate at all
    return -torch.where(pair >= 0, of_the_entity, links.nil[cluster])


def _retrieval_loss(
    linking: Linking, mentions: Mentions, linked: Tensor, row: Tensor, kb: MaskedKB, sharpness: Tensor
) -> Tensor:
    """[linked] The gold entity against hard negatives: all that the document's linked mentions retrieved."""
    retrieved = linking.mention_links.candidates
    of_linked = where_true(is_among(retrieved.cluster, linked))
    gold_keys = pair_key(mentions.document[linked], row)
    retrieved_keys = pair_key(mentions.document[retrieved.cluster[of_linked]], retrieved.row[of_linked])
    options = torch.cat([gold_keys, retrieved_keys]).unique()
    document, option_row = split_key(options)

    logits = sharpness * (linking.queries[linked] @ kb.entities(document, option_row).vectors.T).float()
    logits = logits.masked_fill(mentions.document[linked, None] != document, IMPOSSIBLE)
    losses = F.cross_entropy(logits, find(gold_keys, options), reduction="none")
    # A pronoun's words say nothing of its entity, and would only teach the query to guess.
    is_name = mentions.kinds.detach().softmax(1)[linked, KINDS.index("name")]
    return losses * (0.1 + 0.9 * is_name)


def _binary(logits: Tensor, truth: Tensor, counts: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, truth.float(), counts.float(), reduction="sum")


def _classification(logits: Tensor, labels: Tensor) -> Tensor:
    if not logits.numel():
        return logits.sum()
    return F.cross_entropy(logits.float(), labels, ignore_index=NONE, reduction="sum")
