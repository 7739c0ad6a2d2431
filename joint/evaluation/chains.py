"""What a reader would check in chains: GAP's pronouns, a mention's place, a replaced pronoun, a quote's speaker."""

from collections import Counter
from collections.abc import Iterator

from joint.document import THIRD_PERSON, Document, Layer, Mention, chain_numbers
from joint.lang import ENGLISH, language_of
from joint.lang.pronouns import Pronoun
from joint.rewrite.resolving import Replacement
from joint.votes.alignment import head_of


def count_gap(predicted: Document, gold: Document) -> tuple[int, int, int]:
    """Names found, wrongly chosen and missed. One is chosen if the pronoun's chain has a mention headed in it."""
    pronoun, *names = gold.mentions
    chain = next((mention.chain for mention in predicted.mentions if mention.span == pronoun.span), None)
    heads = [head_of(mention)[0] for mention in predicted.mentions if chain is not None and mention.chain == chain]
    answers = Counter(
        (any(name.start <= head < name.end for head in heads), name.chain == pronoun.chain) for name in names
    )
    return answers[True, True], answers[True, False], answers[False, True]


class GoldChains:
    """The gold chain of a predicted mention: that of its span, or else of the least one with its head."""

    def __init__(self, gold: Document) -> None:
        numbered = list(zip(gold.mentions, chain_numbers(gold), strict=True))
        self.by_span = {mention.span: number for mention, number in numbered}
        self.numbered = sorted(numbered, key=lambda pair: pair[0].end - pair[0].start)
        self.sizes = Counter(self.by_span.values())
        self.by_id = {mention.chain: number for mention, number in numbered}

    def of(self, mention: Mention) -> int | None:
        if mention.span in self.by_span:
            return self.by_span[mention.span]
        head = head_of(mention)[0]
        around = ((other, number) for other, number in self.numbered if other.start <= head < other.end)
        other, number = next(around, (None, None))
        return number if other and mention.start <= head_of(other)[0] < mention.end else None


def placements(predicted: Document, gold: Document) -> Iterator[tuple[Mention, bool]]:
    """Whether each mention corefers with most of the others in its chain or, if it stands alone, with nothing."""
    chains = GoldChains(gold)
    for cluster in predicted.clusters():
        numbers = list(map(chains.of, cluster))
        counts = Counter(number for number in numbers if number is not None)
        for mention, number in zip(cluster, numbers, strict=True):
            if len(cluster) == 1:
                yield mention, number is None or chains.sizes[number] == 1
            else:
                yield mention, number is not None and 2 * (counts[number] - 1) >= len(cluster) - 1


def count_replacements(made: list[Replacement], gold: Document) -> tuple[int, int, int]:
    """Right ones, wrong ones, and the gold's third-person pronouns that were left.

    Where only some mentions are marked, a replacement that touches none of them cannot be judged.
    """
    chains, language = GoldChains(gold), language_of(gold.language)
    third_person = Pronoun(sum(ENGLISH.pronouns[word] for word in THIRD_PERSON))
    pairs = [(chains.by_span.get(replacement.pronoun.span), chains.of(replacement.source)) for replacement in made]
    judged = [pair for pair in pairs if pair != (None, None) or Layer.PARTIAL not in gold.layers]
    right = sum(pronoun is not None and pronoun == source for pronoun, source in judged)
    pronouns = {mention.span for mention in gold.mentions if language.stands_for(mention.text.lower()) & third_person}
    return right, len(judged) - right, len(pronouns - {replacement.pronoun.span for replacement in made})


def count_speakers(predicted: Document, gold: Document) -> tuple[int, int, int]:
    """Quotes with the right speaker, with a wrong one, and gold quotes without the right one.

    A predicted chain stands for the gold chain that has most of its mentions.
    """
    chains, stands_for = GoldChains(gold), {}
    for cluster in predicted.clusters():
        counts = Counter(number for mention in cluster if (number := chains.of(mention)) is not None)
        stands_for[cluster[0].chain] = max(counts, key=counts.__getitem__, default=None)
    answers = {quote.start: chains.by_id.get(quote.speaker, -1) for quote in gold.quotes}
    attributed = [quote for quote in predicted.quotes if quote.speaker is not None]
    right = sum(answers.get(quote.start, -1) == stands_for[quote.speaker] for quote in attributed)
    return right, len(attributed) - right, len(answers) - right
