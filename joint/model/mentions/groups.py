"""Groups: mentions such as "France and Germany", which stand for several things and so link to none of them."""

from collections import defaultdict

import torch
from torch import Tensor

from joint.inputs.batch import Inputs
from joint.inputs.spans import Nesting
from joint.lang import Language
from joint.model.mentions.mention_encoder import Mentions
from joint.model.retrieval.candidates import Candidates
from joint.ragged import Groups, is_among, pair_key, where_true

Words = tuple[int, int]  # the first and the last

_MOST_MEMBERS = 8
_SPELLS_IT_ALL = 0.8


def find_groups(
    mentions: list[list[int]], words: list[str], sentence: list[int], language: Language
) -> dict[Words, list[Words]]:
    """The members of each. A comma may also end a phrase before the list, so every tail of a list is a group."""
    ending_at, starting_at = defaultdict[int, list[Words]](list), defaultdict[int, list[Words]](list)
    for first, last in mentions:  # they come in text order, so both lists have the longest first
        ending_at[last].append((first, last))
        starting_at[first].append((first, last))
    nesting = Nesting(mentions)

    def fits(first: int, last: int) -> bool:
        return first >= 0 and sentence[first] == sentence[last] and nesting.admits(first, last)

    def list_ending_in(final: Words, end_of_others: int) -> list[Words]:
        members = [final]
        while len(members) < _MOST_MEMBERS:
            earlier = [span for span in ending_at.get(end_of_others, ()) if fits(span[0], final[1])]
            members = earlier[:1] + members
            if not earlier or words[members[0][0] - 1] != ",":
                break
            end_of_others = members[0][0] - 2
        return members

    groups: dict[Words, list[Words]] = {}
    for start in (start for start in starting_at if start > 1 and words[start - 1] in language.conjunctions):
        has_comma = words[start - 2] == ","
        lists = (list_ending_in(final, start - (3 if has_comma else 2)) for final in starting_at[start])
        members = next((members for members in lists if len(members) > 1), [])
        for size in range(3 if has_comma else 2, len(members) + 1):  # "A, and B" joins clauses
            first, last = members[-size][0], members[-1][1]
            if words[first - 1].lower() in language.before_conjuncts and fits(first - 1, last):
                first -= 1
            groups[first, last] = members[-size:]
            nesting.add(first, last)
    return groups


def whole_names(mentions: Mentions, is_linked: Tensor, inputs: Inputs) -> tuple[Tensor, Tensor]:
    """Return masks of the groups that are one thing's name after all, and of the mentions inside those.

    Such a name is linked as a whole, or somewhere takes a singular verb, as in "Bain and Lowe has moved".
    """
    first, last = mentions.spans.T
    is_found = inputs.finds_mentions[mentions.document]
    groups = where_true(mentions.is_group & is_found & inputs.is_capitalised[first] & inputs.is_capitalised[last])
    columns = first, last, mentions.document, is_linked, inputs.starts_sentence[first]
    wordings, are_one = [], set()
    for start, end, document, has_link, opens_sentence in torch.column_stack(columns)[groups].tolist():
        wordings.append((document, *inputs.keys[start : end + 1]))
        is_singular = opens_sentence and not inputs.language.singular_verbs.isdisjoint(inputs.keys[end + 1 : end + 2])
        if has_link or is_singular:
            are_one.add(wordings[-1])
    names = groups[groups.new_tensor([wording in are_one for wording in wordings], dtype=torch.bool)]
    is_name = torch.zeros_like(mentions.is_group).index_fill(0, names, True)
    end_of_name = last.masked_fill(~is_name, -1).cummax(0).values  # a mention comes after those around it
    return is_name, (last <= end_of_name) & ~is_name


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
