"""Candidates that come with a given mention. It links to one of them or to none, and so does its chain."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from joint.document import Document
from joint.inputs.batch import Inputs
from joint.inputs.spans import span_key
from joint.kb.store import NIL
from joint.model.mentions.mention_encoder import Mentions
from joint.ragged import Groups, Tensors, find, is_among, pair_key, split_key


@dataclass
class GivenCandidates(Tensors):
    spans: Tensor  # [candidates, 2] of their mentions
    rows: Tensor  # [candidates] NIL stands for a list with nothing of the KB's in it

    @classmethod
    def of(cls, documents: list[Document], inputs: Inputs, row_of: Callable[[str], int]) -> "GivenCandidates | None":
        mentions = [mention for document in documents for mention in document.mentions]
        lists = {at: mention.candidates for at, mention in enumerate(mentions) if mention.candidates is not None}
        pairs = [(at, row) for at, ids in lists.items() for row in set(map(row_of, ids)) or {NIL}]
        if not pairs:
            return None
        given, rows = inputs.given_spans.new_tensor(pairs).T
        return cls(inputs.given_spans[given], rows)

    def for_mentions(self, mentions: Mentions) -> "Allowed":
        mention = find(span_key(self.spans), span_key(mentions.spans))
        is_limited = Groups(mention, len(mentions)).sizes() > 0
        return Allowed(is_limited, pair_key(mention, self.rows)[self.rows != NIL].unique())


@dataclass
class Allowed:
    is_limited: Tensor  # [clusters]
    keys: Tensor  # sorted pair keys of (cluster, row)

    @classmethod
    def anything(cls, mentions: Mentions) -> "Allowed":
        return cls(torch.zeros_like(mentions.is_only_listed), mentions.heads[:0])

    def admits(self, keys: Tensor) -> Tensor:
        return ~self.is_limited[split_key(keys)[0]] | is_among(keys, self.keys)

    def for_chains(self, chains: Groups) -> tuple[Groups, "Allowed"]:
        """What all the mentions of a chain allow. One that would leave it nothing goes to another chain."""
        own = defaultdict[int, set[int]](set)
        for mention, row in torch.stack(split_key(self.keys), 1).tolist():
            own[mention].add(row)
        parts, allowed, parted = defaultdict[int, list[int]](list), list[set[int] | None](), []
        for mention, (chain, is_limited) in enumerate(torch.stack([chains.index, self.is_limited], 1).tolist()):
            rows = own[mention] if is_limited else None
            part = next((part for part in parts[chain] if _agree(allowed[part], rows)), len(allowed))
            if part == len(allowed):
                parts[chain].append(part)
                allowed.append(None)
            if rows is not None:
                allowed[part] = rows & (allowed[part] or rows)
            parted.append(part)
        pairs = self.keys.new_tensor([(chain, row) for chain, rows in enumerate(allowed) for row in sorted(rows or ())])
        is_limited = self.is_limited.new_tensor([rows is not None for rows in allowed])
        return Groups(self.keys.new_tensor(parted), len(allowed)), Allowed(is_limited, pair_key(*pairs.view(-1, 2).T))


def _agree(ours: set[int] | None, theirs: set[int] | None) -> bool:
    return ours is None or theirs is None or ours == theirs or bool(ours & theirs)
