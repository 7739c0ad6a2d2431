"""Mention detection: propose every span, read the likeliest closely, and keep those that nest."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from joint.inputs.batch import Inputs
from joint.inputs.spans import Nesting, in_text_order, span_key, well_nested
from joint.model.labels import Labels
from joint.model.mentions.appositions import headed_by_names
from joint.model.mentions.groups import Words, find_groups
from joint.model.mentions.listed_names import Listed
from joint.model.mentions.mention_encoder import MentionEncoder, Mentions
from joint.model.mentions.proposer import Proposals, SpanProposer
from joint.model.mentions.structure import StructureHead
from joint.ragged import IMPOSSIBLE, is_among, look_up, pair_key, rank_in_group

_LISTED = 20.0  # a logit: such a span is as sure as its link
_FLOOR, _TRAINING_FLOOR = -2.0, -4.0  # logits; training wants more false spans to learn from


@dataclass
class Detection:
    proposals: Proposals  # in training every span, if any document needs them
    read: Mentions  # the shortlisted and the given spans, with the mention encoder's own scores
    is_shortlisted: Tensor  # [read]
    head_attention: Tensor  # for each of their `span_words`, the log-probability that it is the head
    mentions: Mentions  # the given, the found and the listed ones
    groups: dict[Words, list[Words]]  # the members of each mention such as "A and B"


class MentionDetector(nn.Module):
    def __init__(self, word_size: int, size: int, labels: Labels, dropout: float) -> None:
        super().__init__()
        # Structured entities come from OCR and speech, whose sentence ends are unreliable.
        self.proposer = SpanProposer(word_size, size, dropout, overrun=int(labels.taxonomy is not None))
        self.mention_encoder = MentionEncoder(word_size, size, labels.types, dropout)
        self.labels = labels
        self.knows_heads = labels.has_heads and labels.has_discourse
        self.structure = StructureHead(size, labels, dropout) if labels.taxonomy else None

    @property
    def _floor(self) -> float:
        return _TRAINING_FLOOR if self.training else _FLOOR

    def forward(self, words: Tensor, inputs: Inputs, listed: Listed, adds_tentative: bool) -> Detection:
        """`listed` are the spans that the KB proposes. The tentative mentions are groups and speakers' labels.

        In training the gold spans are given, and the later heads meet the model's false mentions beside them.
        """
        if self.structure or inputs.finds_mentions.any():
            proposals = self.proposer(words, inputs, self._floor)
        else:
            proposals = Proposals(inputs.given_spans[:0], words.new_empty(0))
        shortlist = self._shortlist(proposals, inputs)

        given = [inputs.given_spans, inputs.given_components] if self.structure else [inputs.given_spans]
        spans = in_text_order(torch.cat([shortlist.spans, listed.spans, *given]))
        read, head_attention = self.mention_encoder(words, spans, inputs)
        if self.structure:
            read.types = read.types + self.structure.family_logits(read.vectors)
        if self.knows_heads and not self.training:
            read = headed_by_names(read, self.labels.is_person(read.types), inputs)

        keys = span_key(read.spans)
        proposed = look_up(keys, span_key(shortlist.spans), shortlist.scores, IMPOSSIBLE)
        is_shortlisted = proposed > IMPOSSIBLE
        if self.structure:  # the proposer is just as sure of a component, so it may only speak against a span
            proposed = proposed.minimum(read.scores)
        # In training no gold span may be ruled out for having missed the shortlist, or false ones could cross it.
        scores = (read.scores if self.training else (read.scores + proposed) / 2).detach()
        is_found = well_nested(read.spans, scores.masked_fill(~inputs.finds_mentions[read.document], IMPOSSIBLE))
        if self.knows_heads and not self.training:
            is_found = _best_for_each_head(is_found, read, scores, inputs)
        is_mention = is_found | is_among(keys, span_key(inputs.given_spans).sort().values)
        is_only_listed = listed.unspoken(read, is_mention)
        scores = scores.masked_fill(is_only_listed, _LISTED)
        mentions = replace(read, scores=scores, is_only_listed=is_only_listed)[is_mention | is_only_listed]
        if not adds_tentative:
            return Detection(proposals, read, is_shortlisted, head_attention, mentions, {})
        found = mentions.spans[~mentions.is_only_listed].tolist()
        groups = find_groups(found, inputs.words, inputs.sentence.tolist(), inputs.language)
        mentions = self._with_groups_and_labels(mentions, found, list(groups), words, inputs)
        return Detection(proposals, read, is_shortlisted, head_attention, mentions, groups)

    def _with_groups_and_labels(
        self, mentions: Mentions, found: list[list[int]], group_spans: list[Words], words: Tensor, inputs: Inputs
    ) -> Mentions:
        """Corpora mark "A and B" only if it is referred to again, which its own words cannot tell."""
        groups, labels = mentions.spans.new_tensor(group_spans).view(-1, 2), inputs.voices.labels.tolist()
        nesting = Nesting(found if labels else ())
        labels = [span for span in labels if nesting.admits(*span)]
        searched_for = groups[inputs.finds_mentions[inputs.document[groups[:, 0]]]]
        spans = in_text_order(torch.cat([searched_for, groups.new_tensor(labels).view(-1, 2)]))

        keys, own_keys = span_key(spans), span_key(mentions.spans)
        mentions.is_tentative = mentions.is_only_listed & is_among(own_keys, keys)
        mentions.is_only_listed = mentions.is_only_listed & ~mentions.is_tentative
        added, _ = self.mention_encoder(words, spans[~is_among(keys, own_keys)], inputs)
        added.is_tentative = torch.ones_like(added.is_tentative)
        added.scores = torch.full_like(added.scores, _LISTED)
        mentions = Mentions.stacked([mentions, added])
        mentions = mentions[span_key(mentions.spans).argsort()]
        return replace(mentions, is_group=is_among(span_key(mentions.spans), span_key(groups).sort().values))

    def _shortlist(self, proposals: Proposals, inputs: Inputs) -> Proposals:
        """The spans that are worth a closer look, in text order: at most one a word."""
        likely = proposals[proposals.scores > self._floor]
        document = inputs.document[likely.spans[:, 0]]
        is_kept = rank_in_group(likely.scores, document) < inputs.lengths[document]
        if not self.structure:  # which needs components even where the mentions are given
            is_kept &= inputs.finds_mentions[document]
        kept = likely[is_kept]
        return kept[span_key(kept.spans).argsort()]


def _best_for_each_head(is_found: Tensor, read: Mentions, scores: Tensor, inputs: Inputs) -> Tensor:
    """Two spans with one head are two guesses at one mention. But a group has the head of its first member."""
    coordinators = read.heads.new_tensor([word in inputs.language.coordinators for word in inputs.words]).cumsum(0)
    rivals = pair_key(read.heads, coordinators[read.spans[:, 1]] - coordinators[read.heads])
    return is_found & (rank_in_group(scores.masked_fill(~is_found, IMPOSSIBLE), rivals) == 0)
