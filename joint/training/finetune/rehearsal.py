"""While the linker learns a user's KB, it has to go on answering as it did on others.

Each step also reads a few of the sample's texts, against the default KB or a table cut from it. Their labels are not
used: the lesson is the starting model's own probabilities, so it pulls only as far as the weights have drifted.
"""

from collections.abc import Iterator
from random import Random

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.formats.corpora.sources import read_gold
from joint.inputs.spans import span_key
from joint.kb.build import build_bundled
from joint.kb.bundled import DEFAULT
from joint.kb.store import EntityStore
from joint.model.network import Network, Noise
from joint.model.outputs import Output
from joint.model.retrieval.candidates import Links
from joint.paths import SAMPLE
from joint.ragged import find, pair_key, where_true
from joint.training.config import TrainingConfig
from joint.training.data.batches import Batch, BatchBuilder

_TEXTS = 3  # in a step
_VIEWS = TrainingConfig(tables=0.4, given_mentions=0.3, hasty_text=0.1)


class Rehearsal:
    def __init__(self, start: Network) -> None:
        self.start, self.kb = start, EntityStore(build_bundled(DEFAULT, start.entity_encoder))
        self.documents = list(read_gold([str(SAMPLE / "train.jsonl"), str(SAMPLE / "dev.jsonl")]))
        self.build = BatchBuilder(start, [self.kb], _VIEWS)

    def loss(self, network: Network, seed: int) -> Tensor:
        batch = self.build(Random(seed).sample(self.documents, _TEXTS), seed)
        assert isinstance(batch, Batch)
        batch = batch.to(network.device)
        arguments, noise = (batch.inputs, batch.table or self.kb, batch.targets.links_all), Noise(batch.kb_mask)
        with torch.no_grad():
            before = self.start(*arguments, noise=noise)
        now = network(*arguments, noise=noise)
        drifts = (_drift(*old, *new) for old, new in zip(_decisions(before), _decisions(now), strict=False))
        return sum(drifts, torch.zeros([], device=network.device))


def _decisions(output: Output) -> Iterator[tuple[Links, Tensor]]:
    """Those for mentions and for chains, with a key for each cluster that holds in both networks."""
    if linking := output.linking:
        yield linking.every_span.links, span_key(linking.every_span.mentions.spans)
        spans = output.detection.mentions.spans
        first_mentions = linking.coreference.chains.min(torch.arange(len(spans), device=spans.device))
        yield linking.chain_links, span_key(spans[first_mentions])


def _drift(old: Links, old_keys: Tensor, new: Links, new_keys: Tensor) -> Tensor:
    """The KL divergence of the new answers from the old, over the options that both have."""
    in_order, order = new_keys.sort()
    cluster = F.pad(order, (0, 1), value=-1)[find(old_keys, in_order)]  # the padding is for -1
    pair = find(pair_key(cluster[old.candidates.cluster], old.candidates.row), new.candidates.keys)
    clusters, pairs = where_true(cluster >= 0), where_true(pair >= 0)

    was = torch.cat([old.nil[clusters], old.scores[pairs]])
    now = torch.cat([new.nil[cluster[clusters]], new.scores[pair[pairs]]])
    which = F.kl_div(now, was, reduction="sum", log_target=True)
    was, now = (_both_outcomes(worth) for worth in (old.worth[pairs], new.worth[pair[pairs]]))
    worth = F.kl_div(now, was, reduction="none", log_target=True).sum(1)
    return which + (old.scores[pairs].exp() * worth).sum()


def _both_outcomes(logits: Tensor) -> Tensor:
    return F.logsigmoid(torch.stack([logits, -logits], 1))
