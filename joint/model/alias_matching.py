"""Candidates by name: the phrases around a mention's head, looked up in the alias table.

The phrase must hold the head, so "President Obama" reaches Obama and "the mayor of Paris" not Paris.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from joint.kb.aliases import Source, normalize
from joint.model.inputs import Inputs, is_capitalised
from joint.model.kb_view import KBView
from joint.model.mentions import Mentions

ALIAS_FEATURES = 19
SYNONYM, WHOLE_NAME, LEARNT = 0, 1, slice(2, None)
"""Columns: rules read the first two, and the scorer learns from the rest."""
_REACH = 7  # words on either side of the head
_PER_PHRASE = 8
_ARTICLES = frozenset({"the", "a", "an", "s", ""})  # and the possessive, and punctuation


@dataclass
class AliasMatches:
    mention: Tensor  # [matches]
    row: Tensor  # [matches]
    features: Tensor  # [matches, ALIAS_FEATURES], none below zero


def match_aliases(mentions: Mentions, inputs: Inputs, view: KBView) -> AliasMatches:
    spelling = list(map(cache(normalize), inputs.words))
    phrases, bounds = [], []
    for mention, ((first, last), head) in enumerate(zip(mentions.spans.tolist(), mentions.heads.tolist(), strict=True)):
        ends = [end for end in range(head, min(last, head + _REACH) + 1) if spelling[end]]
        for start in range(max(first, head - _REACH), head + 1):
            if spelling[start]:
                phrases += ["".join(spelling[start : end + 1]) for end in ends]
                bounds += [(mention, start, end) for end in ends]
    phrase, entries = view.lookup(phrases, _PER_PHRASE)
    owner, start, end = np.array(bounds, dtype=np.int64).reshape(-1, 3)[phrase].T
    first, last = mentions.spans.cpu().numpy()[owner].T

    shape = inputs.shape.cpu()
    capitalised = np.append(is_capitalised(shape).numpy(), False)
    in_capitals = (shape.numpy()[start] == 2) & (start == end)
    # A guessed name (a last word, initials) counts only where the text is written like one.
    allowed = (Source.NAME | Source.BASE_NAME | Source.ALIAS | Source.SYNONYM).value
    source = entries["source"] & (allowed + Source.LAST_WORD * capitalised[start] + Source.INITIALS * in_capitals)

    def counter(flags: np.ndarray | list[bool]) -> np.ndarray:
        return np.append(0, np.cumsum(flags))

    content, capitals = counter([word not in _ARTICLES for word in spelling]), counter(capitalised)
    matched, total = content[end + 1] - content[start], content[last + 1] - content[first]
    matched_capitals = capitals[end + 1] - capitals[start]
    longest = np.zeros(len(mentions), dtype=np.int64)
    np.maximum.at(longest, owner, matched)
    has_all_capitals = (matched_capitals > 0) & (matched_capitals == capitals[last + 1] - capitals[first])
    is_whole = (matched == total) | has_all_capitals
    features = [
        is_whole & (source & Source.SYNONYM.value > 0),
        is_whole & (source & Source.BASE_NAME.value > 0) & (matched_capitals > 0),
        *((source & flag.value) > 0 for flag in ~Source.SYNONYM),
        np.log1p(entries["count"]) / 2,
        entries["prior"],
        1 / (1 + entries["rivals"]),
        np.log1p(matched),
        matched / np.maximum(total, 1),
        matched == total,
        matched == longest[owner],
        matched_capitals / (end - start + 1),
        matched_capitals / np.maximum(capitals[last + 1] - capitals[first], 1),
        (start == first) | ~capitalised[start - 1],  # the name does not go on to the left,
        (end == last) | ~capitalised[end + 1],  # or to the right
        in_capitals,
    ]
    parts = owner, entries["row"].astype(np.int64), np.stack(features, 1).astype(np.float32)
    return AliasMatches(*(torch.from_numpy(part[source > 0]).to(inputs.tokens.device) for part in parts))
