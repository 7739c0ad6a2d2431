"""The head of a close apposition, such as "club president Ida Berg".

In GUM, the head of such a phrase is sometimes the job and sometimes the name, and the mention encoder learns both.
Candidates are looked up by the words around the head, so the job would link the phrase to an office.
"""

from dataclasses import replace

import torch
from torch import Tensor

from joint.inputs.batch import Inputs
from joint.lang.names import is_first_name
from joint.model.mentions.mention_encoder import Mentions


def headed_by_names(mentions: Mentions, is_person: Tensor, inputs: Inputs) -> Mentions:
    """Move each person's head from their job to the name that follows it, and make that mention a name."""
    if inputs.language.names_modify_nouns_before_them:
        return mentions
    name_end = {
        word: end
        for start, end in inputs.name_spans.tolist()
        for word in range(start, end + 1)
        if inputs.words[word][0].isupper()  # unlike the parts of an e-mail address
    }
    rows = torch.column_stack([mentions.heads, mentions.spans[:, 1], is_person]).tolist()
    moves = [
        bool(person) and head + 1 in name_end and _is_apposition(head, name_end[head + 1], last, inputs)
        for head, last, person in rows
    ]
    is_moved = is_person.new_tensor(moves)
    as_names = mentions.kinds.sort(descending=True).values  # "name" is the first kind, so it gets the highest logit
    kinds = torch.where(is_moved[:, None], as_names, mentions.kinds)
    return replace(mentions, heads=mentions.heads + is_moved, kinds=kinds)


def _is_apposition(head: int, name_end: int, last: int, inputs: Inputs) -> bool:
    """Whether a mention stands for the person named after its head. "Envoys Ida Berg and Olav Holm" does not."""
    is_group = not inputs.language.coordinators.isdisjoint(inputs.words[head : last + 1])
    return not is_group and _is_job(head, inputs) and _ends_phrase(name_end, last, inputs)


def _is_job(word: int, inputs: Inputs) -> bool:
    """Any word in lower case counts. One with a capital may be a part of the name, so it must be a known job.

    A known first name must follow it too, since "Director Global Sales" names nobody.
    """
    if inputs.words[word].islower():
        return inputs.words[word].isalpha()
    return inputs.keys[word] in inputs.language.jobs and is_first_name(inputs.keys[word + 1])


def _ends_phrase(name_end: int, last: int, inputs: Inputs) -> bool:
    """Whether the name ends the core of the phrase. In "the man Ida Berg married", it opens a clause instead."""
    if name_end >= last:
        return name_end == last
    following = inputs.words[name_end + 1]
    is_closing_possessive = name_end + 1 == last and not inputs.is_content[last]
    return is_closing_possessive or following in (",", "(") or following in inputs.language.after_head
