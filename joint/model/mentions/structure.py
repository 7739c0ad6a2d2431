"""An option of the span head: hierarchical types, metonymy and components, decoded as a tree."""

import torch
from torch import Tensor, nn

from joint.formats.taxonomy import Taxonomy, family_of
from joint.inputs.spans import well_nested
from joint.model.features import Layout, NamedLinear, mlp
from joint.model.labels import Labels
from joint.model.mentions.mention_encoder import Mentions
from joint.ragged import IMPOSSIBLE, Groups


class StructureHead(nn.Module):
    family_of_type: Tensor  # [types]
    may_hold: Tensor  # [types, components]

    def __init__(self, size: int, labels: Labels, dropout: float) -> None:
        super().__init__()
        self.labels, self.taxonomy = labels, Taxonomy(**labels.taxonomy or {})
        families = list(dict.fromkeys(map(family_of, labels.types)))
        self.family = NamedLinear(size, dict.fromkeys(families, 1))
        self.intended = mlp(size, size, _none_or(labels.types), dropout)
        self.component = mlp(size, size, _none_or(labels.components), dropout)
        tables = {
            "family_of_type": [families.index(family_of(type)) for type in labels.types],
            "may_hold": [[self.taxonomy.allows(type, c) for c in labels.components] for type in labels.types],
        }
        for name, table in tables.items():
            self.register_buffer(name, torch.tensor(table, dtype=torch.long), persistent=False)

    def family_logits(self, vectors: Tensor) -> Tensor:
        """[mentions, types]: what a type shares with its siblings, so that a rare one learns from them."""
        return self.family(vectors).float()[:, self.family_of_type]

    def _literal(self, mentions: Mentions) -> Tensor:
        """The likeliest type of the likeliest family."""
        probabilities = mentions.types.softmax(1)
        family = Groups(self.family_of_type, self.family.out_features).sum(probabilities.T).argmax(0)
        return (probabilities * (self.family_of_type == family[:, None])).argmax(1)

    @torch.inference_mode()
    def decode_types(self, mentions: Mentions) -> list[tuple[str, str | None]]:
        """Return each mention's literal type and, in metonymy, its intended one."""
        pairs = zip(self._literal(mentions).tolist(), self.intended(mentions.vectors).argmax(1).tolist(), strict=True)
        types = self.labels.types
        return [(types[literal], None if meant in (0, literal + 1) else types[meant - 1]) for literal, meant in pairs]

    def decode_components(self, proposals: Mentions, mentions: Mentions) -> list[tuple[int, int, str]]:
        """First word, last word and type. Each lies in a mention that may hold it, and nothing crosses."""
        if not self.labels.components:
            return []
        literal = self._literal(mentions)
        parent = _innermost(proposals.spans, mentions.spans)
        proposals, parent = proposals[parent >= 0], parent[parent >= 0]
        odds, kinds = self._component_odds(proposals, literal[parent])
        certain = odds.new_full([len(mentions)], -IMPOSSIBLE)
        kept = well_nested(torch.cat([mentions.spans, proposals.spans]), torch.cat([certain, odds]))[len(mentions) :]
        spans, kinds = proposals.spans[kept], kinds[kept]
        if self.taxonomy.needs_components:  # a mention with nothing in it is its own component
            bare = torch.ones_like(literal, dtype=torch.bool)
            outer = _innermost(mentions.spans, mentions.spans, strictly=True)
            bare[torch.cat([parent[kept], outer[outer >= 0]])] = False
            spans = torch.cat([spans, mentions.spans[bare]])
            kinds = torch.cat([kinds, self._component_odds(mentions[bare], literal[bare])[1]])
        found = zip(spans.tolist(), kinds.tolist(), strict=True)
        return sorted((first, last, self.labels.components[kind]) for (first, last), kind in found)

    def _component_odds(self, spans: Mentions, parent_types: Tensor) -> tuple[Tensor, Tensor]:
        """The log-odds of being a component that the parent allows, and the likeliest such."""
        logits = self.component(spans.vectors).float()
        allowed = logits[:, 1:].masked_fill(self.may_hold[parent_types] == 0, IMPOSSIBLE)
        return allowed.logsumexp(1) - logits[:, 0], allowed.argmax(1)


def _none_or(types: list[str]) -> Layout:
    return {"none": 1} | {f"type:{type}": 1 for type in types}


def _innermost(spans: Tensor, mentions: Tensor, strictly: bool = False) -> Tensor:
    """The narrowest mention around each span, or -1."""
    width = mentions[:, 1] - mentions[:, 0]
    found = []
    for block in spans.split(1024):
        around = (mentions[:, 0] <= block[:, :1]) & (block[:, 1:] <= mentions[:, 1])
        if strictly:
            around &= width > block[:, 1:] - block[:, :1]
        narrowest = torch.where(around, width, width.max() + 1).argmin(1)
        found.append(torch.where(around.any(1), narrowest, -1))
    return torch.cat(found)
