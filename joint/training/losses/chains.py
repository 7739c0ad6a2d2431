"""The losses of chains and of quotations. Each corpus teaches only what its annotation supports."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.document import KINDS
from joint.inputs.batch import Inputs
from joint.inputs.spans import span_words
from joint.model.coref.antecedents import Antecedents, with_none
from joint.model.coref.attribution import Attribution
from joint.model.coref.clustering import Joins
from joint.model.coref.memory import NO_ITEM
from joint.model.mentions.mention_encoder import Mentions
from joint.ragged import IMPOSSIBLE, Groups, is_among, pair_key
from joint.training.data.targets import NO_SPEECH, NONE, Targets

_COARSE_WEIGHT = 0.3
_MEMBERS_JUDGED, _FADING = 6, 0.75  # of a chain, and the weight of each against the next
_WORTH_JOINING = 0.45
_NAME = KINDS.index("name")


@dataclass
class Referents:
    number: Tensor  # [mentions] equal for those that corefer; NONE for a false mention
    is_known: Tensor  # [mentions]

    @classmethod
    def of(cls, mentions: Mentions, targets: Targets) -> "Referents":
        """With links alone, mentions of one entity corefer, those of two do not, and of the rest we know nothing.

        A corpus that marks only some mentions, as LitBank does, may also leave "a doctor" apart in "she is a doctor".
        """
        gold, document = targets.of_mentions(mentions), mentions.document
        _, chains = Groups.by_key(gold.chain)
        is_lone_description = (gold.kind == KINDS.index("nominal")) & (chains.sizes()[chains.index] == 1)
        by_chain = ~targets.is_partial[document] | (gold.is_mention & ~is_lone_description)
        by_chain &= gold.is_doubtful < 1
        by_link = targets.has_links[document] & (gold.referent != NONE)
        has_chains = targets.has_chains[document]
        return cls(torch.where(has_chains, gold.chain, gold.referent), torch.where(has_chains, by_chain, by_link))


def surely_apart(antecedents: Tensor, mentions: Mentions, inputs: Inputs, targets: Targets) -> Tensor:
    """[mentions, k] pairs that do not corefer, whether or not a partial corpus marks them.

    Without these, nothing in a novel would keep its things from joining its people.
    """
    type = mentions.types.argmax(1) if mentions.types.shape[1] else torch.zeros_like(mentions.heads)
    is_apart = (type[:, None] != type[antecedents]) | _other_names(antecedents, mentions, inputs, targets)
    return is_apart & targets.has_chains[mentions.document, None]


def _other_names(antecedents: Tensor, mentions: Mentions, inputs: Inputs, targets: Targets) -> Tensor:
    """Names that share no word with a mention's named gold chain. If "she" is Ida, she is not an unmarked Una."""
    gold, word_id = targets.of_mentions(mentions), Groups(inputs.token_word, len(inputs)).max(inputs.tokens)
    has_name = is_among(gold.chain, gold.chain.masked_fill(gold.kind != _NAME, NONE - 1).sort().values)

    owner, word = span_words(mentions.spans)
    chain_words = pair_key(gold.chain[owner], word_id[word]).sort().values
    pair, word = span_words(mentions.spans[antecedents.flatten()])
    is_shared = is_among(pair_key(gold.chain[pair // antecedents.shape[1]], word_id[word]), chain_words)
    shares_none = Groups(pair, antecedents.numel()).sum(is_shared.long()).view_as(antecedents) == 0
    return has_name[:, None] & (mentions.kinds.argmax(1) == _NAME)[antecedents] & shares_none


def coreference_loss(antecedents: Antecedents, referents: Referents, is_apart: Tensor) -> Tensor:
    """The marginal likelihood of all right antecedents: by the coarse scores and by the fine ones."""
    number, is_known = referents.number, referents.is_known
    is_possible = antecedents.scores > IMPOSSIBLE
    is_unknown = is_possible & ~(is_known[:, None] & is_known[antecedents.index]) & ~is_apart
    is_antecedent = is_possible & (number[antecedents.index] == number[:, None]) & (number[:, None] != NONE)
    has_none = ~is_antecedent.any(1, keepdim=True)
    # An unknown pair is left out. Were it ever right, the model would learn to chain such a corpus's every mention.
    is_right, is_rival = torch.cat([has_none, is_antecedent], 1), F.pad(~is_unknown | is_antecedent, (1, 0), value=True)

    fine, coarse = (
        _marginal_loss(with_none(scores), is_right, is_rival) for scores in (antecedents.scores, antecedents.coarse)
    )
    return (fine + _COARSE_WEIGHT * coarse).sum()


def chain_loss(joins: Joins, referents: Referents, mentions: Mentions, inputs: Inputs, targets: Targets) -> Tensor:
    """Each item should choose the best of the chains that the decoder had made so far, mistakes and all.

    A chain with a name is whoever that names, and is better than one without, which is what its latest items are.
    """
    choices, speakers = joins.choices, targets.quote_speakers[joins.speech.quotation]
    # The padding is for NO_ITEM.
    number = F.pad(torch.cat([referents.number, speakers]), (0, 1), value=NONE)
    is_known = F.pad(torch.cat([referents.is_known, speakers >= 0]), (0, 1))
    previous, own = F.pad(choices.previous, (0, 1), value=NO_ITEM), number[:-1, None]

    def corefers(other: Tensor) -> Tensor:
        return (number[other] == own) & (own != NONE) & is_known[other]

    member, agreeing, known = choices.latest, torch.zeros_like(choices.scores), torch.zeros_like(choices.scores)
    for age in range(_MEMBERS_JUDGED):
        agreeing, known = agreeing + _FADING**age * corefers(member), known + _FADING**age * is_known[member]
        member = previous[member]
    share = agreeing / known.clamp(min=1e-3)
    worth = torch.where(is_known[choices.first_name], corefers(choices.first_name) + 0.4 * share, share)
    best = worth.amax(1, keepdim=True)
    is_right = torch.cat([best < _WORTH_JOINING, worth[:, 1:] >= (0.75 * best).clamp(min=_WORTH_JOINING)], 1)

    is_apart = surely_apart(choices.antecedent[: len(mentions)].clamp(min=0), mentions, inputs, targets)
    is_judged = ((known > 0) & is_known[:-1, None]) | F.pad(is_apart, (0, 0, 0, len(speakers)))
    is_rival = F.pad(is_judged[:, 1:], (1, 0), value=True) | is_right
    return _marginal_loss(choices.scores, is_right, is_rival).sum()


def attribution_loss(attribution: Attribution, referents: Referents, targets: Targets) -> Tensor:
    """Any mention of the speaker's chain is right."""
    speaker = targets.quote_speakers[:, None]
    is_possible = attribution.scores[:, -attribution.index.shape[1] :] > IMPOSSIBLE / 2
    is_known = referents.is_known[attribution.index]
    is_speaker = is_possible & is_known & (referents.number[attribution.index] == speaker) & (speaker >= 0)
    is_unnamed = (speaker != NO_SPEECH) & ~is_speaker.any(1, keepdim=True)
    is_right = torch.cat([speaker == NO_SPEECH, is_unnamed, is_speaker], 1)
    is_rival = F.pad(is_known | ~is_speaker.any(1, keepdim=True), (2, 0), value=True)
    return (_marginal_loss(attribution.scores, is_right, is_rival) * (speaker[:, 0] != NONE)).sum()


def _marginal_loss(scores: Tensor, is_right: Tensor, is_rival: Tensor) -> Tensor:
    """[rows] zero where no option is right. The rivals include the right ones."""
    of_all, of_the_right = (scores.masked_fill(~kept, IMPOSSIBLE).logsumexp(1) for kept in (is_rival, is_right))
    return (of_all - of_the_right) * is_right.any(1)
