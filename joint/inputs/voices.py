"""What the layout says of each word: who says it, to whom, and whether it is quoted."""

from bisect import bisect_right
from dataclasses import dataclass

import torch
from torch import Tensor

from joint.document import Span
from joint.inputs.spans import in_words
from joint.lang import Language
from joint.ragged import Tensors
from joint.text.turns import ANY_READER, Conversation


@dataclass
class Voices(Tensors):
    """Participants are numbered from 1 in each document, and 0 is nobody that we know of."""

    speaker: Tensor  # [words]
    addressee: Tensor  # [words]
    addresses_anyone: Tensor  # [words] as a mail's disclaimer does
    pronoun: Tensor  # [words] the Pronoun that it is spelt like
    sets_off_name: Tensor  # [words] punctuation or a greeting, as beside a name that is called out
    labels: Tensor  # [labels, 2] first and last word, in text order
    labelled: Tensor  # [labels] the participant that each names
    quotations: Tensor  # [quotations, 2] in text order

    @classmethod
    def of(
        cls,
        conversation: Conversation,
        quotations: list[Span],
        words: list[str],
        keys: list[str],
        offsets: list[Span],
        language: Language,
    ) -> "Voices":
        turns, labels = conversation.turns, sorted(conversation.labels.items())
        named = [
            None,
            *(key for turn in turns for key in (turn.speaker, turn.addressee)),
            *conversation.labels.values(),
        ]
        number = {key: number for number, key in enumerate(dict.fromkeys(named))}
        parties = torch.tensor([(0, 0), *((number[turn.speaker], number[turn.addressee]) for turn in turns)])
        starts = [turn.start for turn in turns]
        speaker, addressee = parties[torch.tensor([bisect_right(starts, start) for start, _ in offsets])].T

        label_spans, quotation_spans = in_words((span for span, _ in labels), offsets), in_words(quotations, offsets)
        labelled = torch.tensor([number[key] for _, key in labels], dtype=torch.long)
        is_label, is_quotation = (spans[:, 0] <= spans[:, 1] for spans in (label_spans, quotation_spans))  # has words
        pronoun = torch.tensor([int(language.pronouns.get(word.lower(), 0)) for word in words])
        sets_off = torch.tensor([not key or key in language.greetings for key in keys])
        for first, last in in_words(conversation.subjects, offsets).tolist():
            sets_off[first : last + 1] = False
        return cls(
            speaker,
            addressee,
            addressee == number.get(ANY_READER, -1),
            pronoun,
            sets_off,
            label_spans[is_label],
            labelled[is_label],
            quotation_spans[is_quotation],
        )

    @classmethod
    def join(cls, documents: list["Voices"], words_before: list[int]) -> "Voices":
        shifted = [
            vars(own) | {"labels": own.labels + words, "quotations": own.quotations + words}
            for own, words in zip(documents, words_before, strict=True)
        ]
        return cls(**{name: torch.cat([own[name] for own in shifted]) for name in shifted[0]})

    def quotation_of(self, words: Tensor) -> Tensor:
        """Return the quotation that each word is in, or -1."""
        first, last = self.quotations.T.contiguous()
        begun, ended = (
            torch.searchsorted(first, words.contiguous(), right=True),
            torch.searchsorted(last, words.contiguous()),
        )
        return torch.where(begun > ended, ended, -1)
