"""The linking losses. "Which entity is it?" and "is it worth a link?" are taught apart.

A corpus that links only names, such as GUM, leaves "the dog" NIL. That says nothing against the entity Dog.
"""

from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.document import KINDS
from joint.inputs.batch import Inputs
from joint.inputs.spans import span_key
from joint.kb.store import NIL
from joint.model.mentions.mention_encoder import Mentions
from joint.model.outputs import LinkedMentions, Linking
from joint.model.retrieval.candidates import Links
from joint.model.retrieval.descriptions import Fits
from joint.model.retrieval.masked_kb import MaskedKB
from joint.ragged import IMPOSSIBLE, Groups, count_between, find, is_among, pair_key, split_key, where_true
from joint.training.data.targets import NONE, Targets

_RETRIEVAL_WEIGHT, _CAPITALS_WEIGHT, _UNMARKED_WEIGHT = 0.2, 0.3, 0.5
_LISTED_WEIGHT, _UNLINKED_WEIGHT = 0.2, 0.3
_NAME, _NOMINAL = KINDS.index("name"), KINDS.index("nominal")


@dataclass
class Lessons:
    """What each mention has to teach."""

    document: Tensor
    row: Tensor
    weight: Tensor  # 0 if its link is unknown
    is_settled_later: Tensor
    is_nominal: Tensor
    is_singleton: Tensor  # as an anchor is
    in_concept_chain: Tensor  # its gold chain has a common noun, and neither a name nor a link
    is_unmarked: Tensor  # no gold mention, where that tells that it is none of the other rows
    is_stray: Tensor  # only the KB proposed it, and a corpus that marks all mentions has none there
    is_only_listed: Tensor
    has_capital: Tensor  # 1 or 0 where letter case tells a name from a concept; else NONE

    @classmethod
    def of(cls, mentions: Mentions, inputs: Inputs, targets: Targets) -> "Lessons":
        gold, document = targets.of_mentions(mentions), mentions.document
        has_links = targets.has_links[document]
        kind = torch.where(gold.kind == NONE, mentions.kinds.argmax(1), gold.kind)
        _, chains = Groups.by_key(gold.chain)
        has_name, has_nominal = (chains.sum((kind == wanted).long())[chains.index] > 0 for wanted in (_NAME, _NOMINAL))
        size = chains.sizes()[chains.index].float()
        capitals = count_between(inputs.is_capitalised, *mentions.spans.T)
        is_telling = count_between(inputs.has_telling_capital, *mentions.spans.T) > 0
        # A corpus does not say who its speakers are, so an unlinked label is no lesson in NIL.
        is_label = is_among(span_key(mentions.spans), span_key(inputs.voices.labels))
        is_lesson = has_links & gold.is_mention & (gold.is_scored > 0) & ~(is_label & (gold.referent == NONE))
        return cls(
            document=document,
            row=gold.row,
            # A false mention is left out: most are a true name with a wrong boundary, and no lesson in NIL.
            weight=is_lesson * size**-0.25,  # a long chain is not fifty lessons
            is_settled_later=gold.is_settled_later > 0,
            is_singleton=size == 1,
            is_nominal=kind == _NOMINAL,
            in_concept_chain=has_nominal & ~has_name & (gold.row == NIL),
            is_unmarked=has_links & ~gold.is_mention & targets.teaches_strangers[document],
            is_stray=has_links & ~gold.is_mention & mentions.is_only_listed & targets.teaches_mentions[document],
            is_only_listed=mentions.is_only_listed,
            has_capital=torch.where(
                is_telling, 1, torch.where((capitals == 0) & inputs.text_has_capitals[document], 0, NONE)
            ),
        )


def link_losses(
    linking: Linking, mentions: Mentions, inputs: Inputs, targets: Targets, kb: MaskedKB, sharpness: Tensor
) -> dict[str, Tensor]:
    spans = linking.every_span
    lessons = Lessons.of(spans.mentions, inputs, targets)
    description = _description_loss(spans.fits, lessons, targets)
    lessons.weight = lessons.weight * ~lessons.is_settled_later
    themselves = torch.arange(len(spans.mentions), device=sharpness.device)
    by_itself = _link_loss(spans.links, themselves, lessons, lessons.is_nominal, targets)
    retrieval = _retrieval_loss(spans, lessons, kb, sharpness)

    lessons, chain = Lessons.of(mentions, inputs, targets), linking.coreference.chains.index
    by_chain = _link_loss(linking.chain_links, chain, lessons, lessons.in_concept_chain, targets)
    return {
        "mention_link": by_itself,
        "chain_link": by_chain,
        "retrieval": _RETRIEVAL_WEIGHT * retrieval,
        "description": description,
    }


def _description_loss(fits: Fits, lessons: Lessons, targets: Targets) -> Tensor:
    """A description should fit its own entity among the candidates of a name before it, or else none of them."""
    pairs, by_pair = fits.by_pair()
    scores, none = fits.log_probabilities()
    is_right = fits.row == lessons.row[fits.description]
    right = torch.where(by_pair.sum(is_right.long()) > 0, by_pair.sum(scores * is_right), none)
    is_known = ((lessons.row != NIL) | lessons.is_settled_later) & targets.has_links[lessons.document]
    return -(right * torch.where(is_known, 1, _UNLINKED_WEIGHT * lessons.weight)[pairs.description]).sum()


def _link_loss(links: Links, cluster: Tensor, lessons: Lessons, may_be_concept: Tensor, targets: Targets) -> Tensor:
    """Each mention wants its cluster to choose its entity, or NIL if that is no candidate."""
    pair = find(pair_key(cluster, lessons.row), links.candidates.keys)
    is_linked = pair >= 0
    score, worth = (F.pad(values, (0, 1))[pair] for values in (links.scores, links.worth))  # the padding is for -1
    links_all = targets.links_all[lessons.document]

    tells_which = links_all | is_linked | ~may_be_concept
    which = -torch.where(is_linked, score, links.nil[cluster]) * tells_which

    as_it_stands = replace(links, scores=links.scores.detach(), nil=links.nil.detach())
    unwanted = -as_it_stands.wanted(torch.zeros_like(links.nil, dtype=torch.bool)).nil[cluster]
    by_corpus = torch.where(is_linked, -F.logsigmoid(worth), unwanted) * ~links_all
    by_capitals = _capitals_loss(worth, lessons) * (links_all & is_linked & ~targets.has_chains[lessons.document])

    marked = (lessons.weight * (which + by_corpus + _CAPITALS_WEIGHT * by_capitals)).sum()
    strays = (unwanted * (lessons.is_stray & ~links_all)).sum()
    return marked + strays + _UNMARKED_WEIGHT * _unmarked_loss(links, cluster, lessons, targets)


def _capitals_loss(worth: Tensor, lessons: Lessons) -> Tensor:
    """[mentions] where a corpus links concepts too, only letter case tells which links are names."""
    losses = F.binary_cross_entropy_with_logits(worth, (lessons.has_capital == 1).float(), reduction="none")
    return losses * (lessons.has_capital != NONE) * torch.where(lessons.is_only_listed, _LISTED_WEIGHT, 1)


def _unmarked_loss(links: Links, cluster: Tensor, lessons: Lessons, targets: Targets) -> Tensor:
    """An unmarked span may name one of its document's entities again, or nothing, but no other row."""
    candidates = links.candidates
    document = Groups(cluster, len(links.nil)).max(lessons.document)[candidates.cluster]
    is_gold = is_among(pair_key(document, candidates.row), targets.entity_keys)
    right = Groups(candidates.cluster, len(links.nil)).sum(links.scores.exp() * is_gold) + links.nil.exp()
    return -((right + 1e-9).log()[cluster] * lessons.is_unmarked).sum()


def _retrieval_loss(spans: LinkedMentions, lessons: Lessons, kb: MaskedKB, sharpness: Tensor) -> Tensor:
    """The gold entity against hard negatives: all that the document's linked mentions retrieved."""
    retrieved, linked = spans.links.candidates, where_true((lessons.weight > 0) & (lessons.row != NIL))
    of_linked = where_true(is_among(retrieved.cluster, linked))
    gold_keys = pair_key(lessons.document[linked], lessons.row[linked])
    retrieved_keys = pair_key(lessons.document[retrieved.cluster[of_linked]], retrieved.row[of_linked])
    options = torch.cat([gold_keys, retrieved_keys]).unique()
    document, option_row = split_key(options)

    logits = sharpness * (spans.singletons.queries[linked] @ kb.entities(document, option_row).vectors.T).float()
    logits = logits.masked_fill(lessons.document[linked, None] != document, IMPOSSIBLE)
    losses = F.cross_entropy(logits, find(gold_keys, options), reduction="none")
    # The words of a pronoun or a description say nothing of a named entity, and would only teach the query to guess.
    is_name = spans.mentions.kinds.detach().softmax(1)[linked, _NAME]
    says_it = torch.where(lessons.is_singleton[linked], 1, 0.1 + 0.9 * is_name)
    return (lessons.weight[linked] * says_it * losses).sum()
