"""Groups: mentions such as "France and Germany", which stand for several things and so link to none of them."""

from collections import defaultdict

import torch
from torch import Tensor

from joint.model.candidates import Candidates
from joint.model.mentions import Mentions
from joint.model.ops import Groups, is_among, pair_key, where_true
from joint.model.spans import Nesting

Words = tuple[int, int]  # the first and the last

_AND = frozenset({"and", "And", "AND", "&"})
_MOST_MEMBERS = 8
_SPELLS_IT_ALL = 0.8


def find_groups(mentions: list[list[int]], words: list[str]) -> dict[tuple[int, ...], list[Words]]:
    """The members of each. A comma may also end a phrase before the list, so every tail of a list is a group."""
    ending_at, starting_at = defaultdict[int, list[Words]](list), defaultdict[int, list[Words]](list)
    for first, last in mentions:  # they come in text order, so both lists have the longest first
        ending_at[last].append((first, last))
        starting_at[first].append((first, last))
    nesting = Nesting(mentions)

    def member_before(word: int, last: int) -> Words | None:
        return next((span for span in ending_at.get(word - 1, ()) if nesting.admits(span[0], last)), None)

    groups: dict[tuple[int, ...], list[Words]] = {}
    for word in (start - 1 for start in starting_at if start > 1 and words[start - 1] in _AND):
        end_of_list = word - (words[word - 1] == ",")
        pairs = ((member_before(end_of_list, right[1]), right) for right in starting_at[word + 1])
        left, right = next((pair for pair in pairs if pair[0]), (None, (0, 0)))
        members = [right]
        while left and len(members) < _MOST_MEMBERS:
            members = [left, *members]
            before = words[left[0] - 1].lower() if left[0] else ""
            first = left[0] - (before == "both" and nesting.admits(left[0] - 1, right[1]))
            if end_of_list == word or len(members) > 2:  # "A, and B" joins clauses
                groups[first, right[1]] = members
                nesting.add(first, right[1])
            left = member_before(left[0] - 1, right[1]) if before == "," else None
    return groups


def may_name_group(candidates: Candidates, mentions: Mentions) -> Tensor:
    """[pairs] a group's only candidates are those with its whole name, as Trinidad and Tobago has."""
    has_it_all = (candidates.alias.covers_mention > 0) | (candidates.spelling.wording_in_name >= _SPELLS_IT_ALL)
    return has_it_all | ~mentions.is_group[candidates.cluster]


def fit_their_groups(pooled: Candidates, own: Candidates, mentions: Mentions, chains: Groups) -> Tensor:
    """[pairs] a chain with a group in it has only that group's candidates."""
    of_group = where_true(mentions.is_group[own.cluster])
    allowed = pair_key(chains.index[own.cluster[of_group]], own.row[of_group]).unique()
    has_group = chains.sum(mentions.is_group.to(torch.long)) > 0
    return is_among(pooled.keys, allowed) | ~has_group[pooled.cluster]
