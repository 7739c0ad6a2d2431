"""The parts of the one loss. Each is a sum over a batch, and skips what a document does not annotate."""

from torch import Tensor
from torch.nn import functional as F

from joint.document import Layer
from joint.inputs.batch import Inputs
from joint.inputs.spans import span_key, span_words
from joint.kb.store import EntityStore
from joint.model.mentions.detector import Detection
from joint.model.mentions.mention_encoder import Mentions
from joint.model.mentions.structure import StructureHead
from joint.model.network import Given, Network, Noise
from joint.model.retrieval.masked_kb import MaskedKB
from joint.ragged import is_among
from joint.training.config import TrainingConfig
from joint.training.data.batches import Batch
from joint.training.data.targets import NONE, Targets
from joint.training.losses.chains import Referents, attribution_loss, chain_loss, coreference_loss, surely_apart
from joint.training.losses.links import link_losses


def compute_losses(network: Network, batch: Batch, store: EntityStore, recipe: TrainingConfig) -> dict[str, Tensor]:
    inputs, targets = batch.inputs, batch.targets
    noise = Noise(batch.kb_mask, recipe.word_dropout, recipe.chain_noise) if network.training else Noise(batch.kb_mask)
    output = network(inputs, store, targets.links_all, Given(candidates=batch.given_candidates), noise)
    detection, linking, structure = output.detection, output.linking, network.detector.structure

    losses = {"label": _label_loss(detection, targets)}
    if targets.teaches_mentions.any():
        losses["span"] = _span_loss(detection, inputs, targets, has_components=structure is not None)
        losses["mention"] = _mention_loss(detection.read, targets)
    if structure and Layer.STRUCTURE in targets.layers:
        losses["structure"] = _structure_loss(structure, detection.read, targets)
    if linking and targets.layers & {Layer.CHAINS, Layer.LINKS}:
        coreference, referents = linking.coreference, Referents.of(detection.mentions, targets)
        is_apart = surely_apart(coreference.antecedents.index, detection.mentions, inputs, targets)
        losses["coreference"] = recipe.coreference_weight * coreference_loss(
            coreference.antecedents, referents, is_apart
        )
        losses["chain"] = recipe.coreference_weight * chain_loss(
            coreference.joins, referents, detection.mentions, inputs, targets
        )
        if network.attributor:
            attribution = coreference.attribution
            losses["attribution"] = recipe.coreference_weight * attribution_loss(attribution, referents, targets)
    if linking and Layer.LINKS in targets.layers:
        kb = MaskedKB(store, network.entity_encoder, batch.kb_mask)
        parts = link_losses(linking, detection.mentions, inputs, targets, kb, network.retriever.log_sharpness.exp())
        losses |= {name: recipe.link_weight * loss for name, loss in parts.items()}
    return losses


def _span_loss(detection: Detection, inputs: Inputs, targets: Targets, has_components: bool) -> Tensor:
    """The proposer should propose the gold spans."""
    proposals, keys = detection.proposals, span_key(detection.proposals.spans)
    is_gold = is_among(keys, targets.mention_keys)
    if has_components:
        is_gold |= is_among(keys, targets.component_keys)
    return _binary(proposals.scores, is_gold, counts=targets.teaches_mentions[inputs.document[proposals.spans[:, 0]]])


def _mention_loss(read: Mentions, targets: Targets) -> Tensor:
    """The mention encoder should tell the mentions among the spans that it read."""
    return _binary(read.scores, targets.of_spans(read.spans).is_mention, counts=targets.teaches_mentions[read.document])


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


def _binary(logits: Tensor, truth: Tensor, counts: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, truth.float(), counts.float(), reduction="sum")


def _classification(logits: Tensor, labels: Tensor) -> Tensor:
    if not logits.numel():
        return logits.sum()
    return F.cross_entropy(logits.float(), labels, ignore_index=NONE, reduction="sum")
