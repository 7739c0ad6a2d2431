"""An object pronoun is not its own verb's subject, as in "Colin reminds him".

Training does not teach this, since in a corpus such a pronoun always has a better antecedent at hand.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.inputs.batch import Inputs
from joint.model.mentions.mention_encoder import Mentions
from joint.ragged import Groups

NO_SUBJECT = -1


def own_subjects(mentions: Mentions, inputs: Inputs) -> Tensor:
    """[mentions] for an object pronoun, the outermost mention that ends just before its verb; else NO_SUBJECT."""
    words, language, (first, last) = inputs.words, inputs.language, mentions.spans.T
    is_object = [
        word in language.object_pronouns and bool(language.transitive_verb.fullmatch(before))
        for before, word in zip(["", *words], words, strict=False)
    ]
    is_possessive = Groups(first, len(inputs)).sizes()[first] > 1  # as in "her head"
    places = torch.arange(len(mentions), device=first.device)
    ending_at = Groups(last, len(inputs)).max(len(mentions) - places)  # 0 for none
    before_verb = F.pad(ending_at, (2, 0))[first]
    is_bound = first.new_tensor(is_object, dtype=torch.bool)[first] & (first == last) & ~is_possessive
    is_bound &= (before_verb > 0) & (inputs.sentence[first] == F.pad(inputs.sentence, (2, 0))[first])
    return torch.where(is_bound, len(mentions) - before_verb, NO_SUBJECT)
