"""The head of a close apposition, such as "club president Ida Berg".

GUM's parses give it to the job in some and to the name in others, and so does the mention encoder.
A candidate must hold the head, so only the name leads to the person.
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
    is_moved = is_person.new_tensor(
        [
            bool(person) and head + 1 in name_end and _is_apposition(head, name_end[head + 1], last, inputs)
            for head, last, person in rows
        ]
    )
    as_names = mentions.kinds.sort(descending=True).values  # "name" is the first of the kinds
    kinds = torch.where(is_moved[:, None], as_names, mentions.kinds)
    return replace(mentions, heads=mentions.heads + is_moved, kinds=kinds)


def _is_apposition(head: int, name_end: int, last: int, inputs: Inputs) -> bool:
    """Whether a mention means the name after its head, as "envoys Ida Berg and Olav Holm" does not."""
    is_group = not inputs.language.coordinators.isdisjoint(inputs.words[head : last + 1])
    return not is_group and _is_job(head, inputs) and _ends_phrase(name_end, last, inputs)


def _is_job(word: int, inputs: Inputs) -> bool:
    """A word with a capital is mostly a first name, and "Director Global Sales" has no person's name."""
    if inputs.words[word].islower():
        return inputs.words[word].isalpha()
    return inputs.keys[word] in inputs.language.jobs and is_first_name(inputs.keys[word + 1])


def _ends_phrase(name_end: int, last: int, inputs: Inputs) -> bool:
    """In "the man Ida Berg married", the name opens a clause."""
    if name_end >= last:
        return name_end == last
    following = inputs.words[name_end + 1]
    is_closing_possessive = name_end + 1 == last and not inputs.is_content[last]
    return is_closing_possessive or following in (",", "(") or following in inputs.language.after_head
