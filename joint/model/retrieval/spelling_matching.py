"""Candidates by spelling, and how every candidate's name is spelt beside its mention."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from joint.inputs.batch import Inputs
from joint.kb import arrays
from joint.kb.indexes.spelling import Coverage, Spellings, spell
from joint.kb.store import Names
from joint.lang.names import other_forms
from joint.model.features import Features
from joint.model.mentions.mention_encoder import Mentions
from joint.model.retrieval.masked_kb import MaskedKB
from joint.model.retrieval.wording import name_around, phrase_around
from joint.model.retrieval.written_names import WrittenName
from joint.ragged import Groups, Tensors, find, pair_key, rank_in_group, split_key
from joint.text.names import Form
from joint.text.regions import gazetteer

_BLOCK = 8192  # wordings or pairs, which bounds the memory for a long document
_WORTH_SCORING = 0.3  # likeness
_FITS = 0.75  # of each word's letters


@dataclass
class SpellingEvidence(Features):
    """Of the wording and the entity's name or alias that are most alike. None is below zero."""

    likeness: Tensor  # the harmonic mean of the next two
    wording_in_name: Tensor
    name_in_wording: Tensor
    worst_word_in_name: Tensor  # low for "Janet Brown" and "Kevin Brown", and high for a misspelling
    worst_word_in_wording: Tensor
    wording_start_in_name: Tensor
    wording_end_in_name: Tensor
    name_start_in_wording: Tensor
    name_end_in_wording: Tensor
    name_lacks_little: Tensor  # 1 / (1 + the wording's words that it lacks)
    wording_lacks_little: Tensor
    same_words: Tensor
    same_numbers: Tensor  # and there are some
    name_lacks_number: Tensor
    wording_lacks_number: Tensor
    is_spelt_as_alias: Tensor
    is_whole_wording: Tensor  # and not only the name in it
    inverse_spelling_rank: Tensor


@dataclass
class SpellingRivalry(Features):
    share_of_best_likeness: Tensor
    lead_in_likeness: Tensor  # over the mention's next best
    share_of_fits: Tensor  # 1 / the number of candidates whose name has all its words, as for a first name


@dataclass
class SpellingMatches(Tensors):
    keys: Tensor  # [matches] pair keys of (mention, row)
    evidence: SpellingEvidence

    @classmethod
    def join(cls, parts: list["SpellingMatches"]) -> "SpellingMatches":
        evidence = SpellingEvidence.unstack(torch.cat([part.evidence.stack() for part in parts]))
        return cls(torch.cat([part.keys for part in parts]), evidence)


class Wordings:
    """What each mention says: the phrase around its head and, if that is more than a name, the name too."""

    def __init__(
        self, mentions: Mentions, is_worded: Tensor, written: list[WrittenName], inputs: Inputs, is_table: bool
    ) -> None:
        self.mentions = mentions
        owners, spelt, is_whole, is_guess = [], [], [], []
        rows = torch.column_stack([is_worded, mentions.spans, mentions.heads]).tolist()
        for mention, (has_words, first, last, head) in enumerate(rows):
            phrase = phrase_around(head, first, last, inputs)
            spans = (phrase, name_around(head, *phrase, inputs)) if has_words else ()
            texts = dict.fromkeys("".join(inputs.spelt[start : end + 1]) for start, end in spans)
            texts |= dict.fromkeys(_other_wordings(written[mention]) if has_words else ())
            guesses = _other_first_names(written[mention]) if has_words and is_table else []
            for number, text in enumerate(filter(None, [*texts, *guesses])):
                owners.append(mention)
                spelt.append(text)
                is_whole.append(number == 0)
                is_guess.append(text not in texts)
        self.is_guess = np.array(is_guess, bool)  # such a wording finds candidates, and is no evidence for them
        self.mention, self.spellings, self.is_whole = np.array(owners, int), Spellings.of(spelt), np.array(is_whole)

    def search(self, depth: Tensor, kb: MaskedKB, count: int) -> SpellingMatches:
        """Find the `count` names that are spelt most alike, of which each mention keeps its `depth`."""
        depths = depth.cpu().numpy()[self.mention]
        return SpellingMatches.join(
            [self._search(block, depths, kb, count) for block in _blocks(np.flatnonzero(depths))]
        )

    def _search(self, wording: np.ndarray, depths: np.ndarray, kb: MaskedKB, count: int) -> SpellingMatches:
        names = kb.store.spelt_like(self.spellings[wording], count)
        names.rank = self._ranks_among_visible(wording[names.asker], names, kb)
        names = names[np.flatnonzero(names.rank <= depths[wording[names.asker]])]
        found = self._compare(wording[names.asker], names)
        evidence, document = found.evidence, self.mentions.document[split_key(found.keys)[0]]
        is_hidden = kb.mask.hides_aliases[document] & (evidence.is_spelt_as_alias > 0)
        is_guess = torch.from_numpy(self.is_guess[wording[names.asker]]).to(found.keys.device)
        fits, is_alike = evidence.worst_word_in_name >= _FITS, evidence.likeness >= _WORTH_SCORING
        found.evidence = evidence.map(lambda values: values * ~is_guess)
        return found[(fits | (is_alike & ~is_guess)) & ~is_hidden]

    def _ranks_among_visible(self, wording: np.ndarray, names: Names, kb: MaskedKB) -> np.ndarray:
        """A gap in the ranks would give a hidden entity away."""
        mention, row = torch.from_numpy(np.stack([self.mention[wording], names.row])).to(self.mentions.spans.device)
        is_hidden = ~kb.is_visible(self.mentions.document[mention], row).cpu().numpy()
        hidden_before = is_hidden.cumsum() - is_hidden
        first_of_search = np.arange(len(names.rank)) - (names.rank - 1)
        return names.rank - (hidden_before - hidden_before[first_of_search])

    def evidence(self, keys: Tensor, found: SpellingMatches, kb: MaskedKB) -> tuple[SpellingEvidence, SpellingRivalry]:
        """For each sorted pair key of (mention, row): by the entity's own name, or a better one that was `found`."""
        matches = SpellingMatches.join(
            [found, *(self._by_own_names(block, kb) for block in _blocks(keys.cpu().numpy()))]
        )
        place = find(matches.keys, keys)
        is_best = rank_in_group(matches.evidence.likeness, place) == 0
        by_pair = Groups(1 + place, 1 + len(keys))  # the first is for the matches that are no candidates
        best = matches.evidence.reduced(lambda values: by_pair.sum(values * is_best[:, None])[1:])
        return best, _rivalry(best, Groups(split_key(keys)[0], len(self.mentions)))

    def _by_own_names(self, keys: np.ndarray, kb: MaskedKB) -> SpellingMatches:
        mention, row = (part.astype(int) for part in arrays.split_key(keys))
        first, end = (self.mention.searchsorted(mention, side) for side in ("left", "right"))
        pair, wording = arrays.expand_ranges(first, end - first)
        pair, wording = pair[~self.is_guess[wording]], wording[~self.is_guess[wording]]
        names = kb.store.own_names(row[pair])
        return self._compare(wording[names.asker], names)

    def _compare(self, wording: np.ndarray, names: Names) -> SpellingMatches:
        said, name = Coverage.both_ways(self.spellings[wording], names.spellings)
        columns = {
            "likeness": 2 * said.letters * name.letters / (said.letters + name.letters + 1e-6),
            "wording_in_name": said.letters,
            "name_in_wording": name.letters,
            "worst_word_in_name": said.worst_word * (said.letters > 0),
            "worst_word_in_wording": name.worst_word * (name.letters > 0),
            "wording_start_in_name": said.first_word,
            "wording_end_in_name": said.last_word,
            "name_start_in_wording": name.first_word,
            "name_end_in_wording": name.last_word,
            "name_lacks_little": 1 / (1 + said.missing_words),
            "wording_lacks_little": 1 / (1 + name.missing_words),
            "same_words": (said.letters == 1) & (name.letters == 1),
            "same_numbers": (said.numbers > 0) & (said.missing_numbers + name.missing_numbers == 0),
            "name_lacks_number": said.missing_numbers > 0,
            "wording_lacks_number": name.missing_numbers > 0,
            "is_spelt_as_alias": names.is_alias,
            "is_whole_wording": self.is_whole[wording],
            "inverse_spelling_rank": (names.rank > 0) / names.rank.clip(min=1),
        }
        device = self.mentions.spans.device
        table = torch.from_numpy(np.array(list(columns.values()), np.float32)).to(device)
        mention, row = torch.from_numpy(np.stack([self.mention[wording], names.row])).to(device)
        return SpellingMatches(pair_key(mention, row), SpellingEvidence(**dict(zip(columns, table, strict=True))))


def _other_wordings(written: WrittenName) -> Iterator[str]:
    """Yield the name as a KB may have it: in its usual order, or with its region after it."""
    if not written.name or not (words := written.name.words):
        return
    if written.name.form in (Form.INVERTED, Form.ADDRESS):
        yield spell(" ".join(words))
    for region in sorted(region.name for region in written.region_after):
        yield spell(" ".join((*words, region)))
    for region in sorted(region.name for region in written.region_inside):
        if (unqualified := words[gazetteer().at(words, 0)[1] :]) and unqualified != words:
            yield spell(" ".join((*unqualified, region)))


def _other_first_names(written: WrittenName) -> list[str]:
    """Return the full name that the document has for "Bill", or else "william". A surname finds its row by itself."""
    words = written.name.words if written.name else ()
    if written.bearers:
        return [spell(" ".join(written.bearers[0].words))]
    return list(map(spell, sorted(other_forms(words[0])))) if len(words) == 1 else []


def _blocks(values: np.ndarray) -> list[np.ndarray]:
    """Split the values into blocks, of which there is at least one."""
    return np.array_split(values, len(values) // _BLOCK + 1)


def _rivalry(evidence: SpellingEvidence, by_mention: Groups) -> SpellingRivalry:
    likeness, mention = evidence.likeness, by_mention.index
    is_first = rank_in_group(likeness, mention) == 0
    runner_up = by_mention.max(likeness * ~is_first)[mention]
    fits = ((evidence.worst_word_in_name >= _FITS) & (evidence.name_lacks_number == 0)).float()
    return SpellingRivalry(
        share_of_best_likeness=likeness / (by_mention.max(likeness)[mention] + 1e-3),
        lead_in_likeness=2 * (likeness - runner_up) * is_first,
        share_of_fits=fits / by_mention.sum(fits)[mention].clamp(min=1),
    )
