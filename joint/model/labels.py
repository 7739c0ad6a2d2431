"""What a network has been taught to mark. It comes from the training data, and stays in the checkpoint."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from joint.document import Document, Layer

_COVERAGES = ("partial", "names", "chained", "all")  # from the narrowest to the widest


@dataclass
class Labels:
    types: list[str] = field(default_factory=list)
    components: list[str] = field(default_factory=list)
    coverage: str = "partial"
    """Which mentions it finds: those of the corpus that marks the most."""
    has_chains: bool = False
    has_links: bool = False
    taxonomy: dict[str, Any] | None = None
    has_discourse: bool = False
    """It has learnt whole chains, with their speakers and with groups such as "A and B"."""
    has_quotes: bool = False
    has_heads: bool = False
    languages: list[str] = field(default_factory=list)
    """Those that its documents have stated. It also knows its config's."""

    @classmethod
    def of(cls, document: Document) -> "Labels":
        return cls(
            types=sorted({type for m in document.mentions for type in (m.type, m.intended) if type}),
            components=sorted({component.type for component in document.components if component.type}),
            coverage=coverage_of(document),
            has_chains=bool(document.layers & {Layer.CHAINS, Layer.LINKS}),
            has_links=Layer.LINKS in document.layers,
            has_discourse=Layer.CHAINS in document.layers and coverage_of(document) in ("chained", "all"),
            has_quotes=bool(document.quotes),
            has_heads=any(mention.head for mention in document.mentions),
            languages=[document.language] if document.language else [],
        )

    def __or__(self, other: "Labels") -> "Labels":
        """New labels come last, so that the old ones keep their weights."""
        return Labels(
            types=list(dict.fromkeys([*self.types, *other.types])),
            components=list(dict.fromkeys([*self.components, *other.components])),
            coverage=max(self.coverage, other.coverage, key=_COVERAGES.index),
            has_chains=self.has_chains or other.has_chains,
            has_links=self.has_links or other.has_links,
            taxonomy=other.taxonomy or self.taxonomy,
            has_discourse=self.has_discourse or other.has_discourse,
            has_quotes=self.has_quotes or other.has_quotes,
            has_heads=self.has_heads or other.has_heads,
            languages=list(dict.fromkeys([*self.languages, *other.languages])),
        )

    def is_person(self, types: Tensor) -> Tensor:
        """Tell for each row of the types' logits whether it is a person's. Not every corpus has that type."""
        if "person" not in self.types:
            return types.new_zeros(len(types), dtype=torch.bool)
        return types.argmax(1) == self.types.index("person")

    def layers(self) -> frozenset[Layer]:
        """Return the layers that the network's predictions annotate."""
        learnt = {
            Layer.NAMES_ONLY: self.coverage == "names",
            Layer.CHAINS: self.has_chains,
            Layer.LINKS: self.has_links,
            Layer.TYPES: self.types,
            Layer.STRUCTURE: self.taxonomy,
            Layer.QUOTES: self.has_quotes,
        }
        return frozenset({Layer.MENTIONS, Layer.SINGLETONS, *(layer for layer in learnt if learnt[layer])})


def coverage_of(document: Document) -> str:
    if Layer.PARTIAL in document.layers:
        return "partial"
    if Layer.NAMES_ONLY in document.layers:
        return "names"
    return "chained" if Layer.CHAINS in document.layers and Layer.SINGLETONS not in document.layers else "all"
