"""One document's part in the study: each strategy's links, and the subsets that each span is in."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from joint.document import Document, Span
from joint.evaluation.protocols import AnswerKey, Verdict
from joint.votes.alignment import align, kind_of, with_chains
from joint.votes.voting import VOTES, vote

ORACLE, CEILING = "oracle", "pooled ceiling"


@dataclass
class Run:
    """A system's output on one document."""

    chains: Document
    outputs: dict[str, Document]  # by strategy
    matching: str = "exact"

    @classmethod
    def of_links(cls, links: Document, chains: Document, matching: str, nil_votes: bool) -> "Run":
        alone = with_chains(links, chains, matching)
        return cls(chains, {"independent": alone} | {name: vote(alone, name, nil_votes) for name in VOTES}, matching)

    def chained(self, spans: Collection[Span], matching: str | None = None) -> set[Span]:
        """The spans that stand for a mention in a chain of two or more."""
        sizes = Counter[int | None](mention.chain for mention in self.chains.mentions if mention.chain is not None)
        aligned = align(spans, self.chains.mentions, matching or self.matching)
        return {span for span, mention in aligned.items() if sizes[mention.chain] > 1}


@dataclass
class Case:
    key: AnswerKey
    on_gold: Run
    """For F1ᵉ. Our model is given the gold spans; another linker's output is only read on them."""
    end_to_end: Run
    pools: dict[Span, set[str]] | None = None
    _judged: dict[tuple[str, str], list[Counter[frozenset[str]]]] = field(default_factory=dict)
    _subsets: dict[bool, dict[Span, frozenset[str]]] = field(default_factory=dict)

    def prepare(self, seen: Collection[str] | None, nil_votes: bool) -> None:
        """Add the oracles, and sort spans into subsets. `seen` are the entities linked in training."""
        for is_on_gold, run in ((True, self.on_gold), (False, self.end_to_end)):
            run.outputs[ORACLE] = oracle(run.outputs["independent"], self.key, nil_votes)
            self._subsets[is_on_gold] = self._sort(run, seen)
        if self.pools is not None:
            self.on_gold.outputs[CEILING] = ceiling(self.on_gold.outputs["independent"], self.key, self.pools)

    def counts(self, score: str, strategy: str, subsets: Collection[str]) -> list[int]:
        """True positives, false positives and false negatives of `m`, `e` or `m+e`, within all `subsets`."""
        if (score, strategy) not in self._judged:
            verdict, of_span = self.verdict(score, strategy), self._subsets[score == "e"]
            self._judged[score, strategy] = [
                Counter(of_span[span] for span in spans) for spans in (verdict.found, verdict.false, verdict.missed)
            ]
        wanted = {*subsets, "R"} if score == "e" else set(subsets)
        return [sum(n for member, n in tally.items() if wanted <= member) for tally in self._judged[score, strategy]]

    def verdict(self, score: str, strategy: str) -> Verdict:
        output = (self.on_gold if score == "e" else self.end_to_end).outputs[strategy]
        return self.key.judge_spans(output) if score == "m" else self.key.judge(output)

    def _sort(self, run: Run, seen: Collection[str] | None) -> dict[Span, frozenset[str]]:
        key, alone = self.key, run.outputs["independent"]
        mentions = {key.normal(m.span): m for m in (*alone.mentions, *key.gold.mentions)}  # the gold's last
        subsets: dict[Span, set[str]] = {span: {kind_of(mention)} for span, mention in mentions.items()}

        def add(name: str, spans: Collection[Span]) -> None:
            for span in map(key.normal, spans):
                subsets.get(span, set()).add(name)

        add("R", key.entities)
        add("L", [mention.span for mention in self.end_to_end.outputs["independent"].mentions])
        add("C", run.chained([m.span for m in (*alone.mentions, *key.gold.mentions)]))
        for cluster in key.gold.clusters():
            for position, mention in enumerate(cluster if len(cluster) > 1 else ()):
                add("C(ref)", [mention.span])
                add(f"Q{min(4, 5 * position // (len(cluster) - 1)) + 1}", [mention.span])
        if seen is not None:
            for span, entity in key.entities.items():
                if entity:
                    subsets[span].add("seen" if entity in seen else "unseen")
        return {span: frozenset(names) for span, names in subsets.items()}


def oracle(alone: Document, key: AnswerKey, nil_votes: bool) -> Document:
    """A mention gets its gold entity if any mention of its chain predicted it."""
    mentions = []
    for cluster in alone.clusters():
        predicted = {m.entity and key.resolve(m.entity) for m in cluster if m.entity or nil_votes}
        for mention in cluster:
            gold = key.entities.get(key.normal(mention.span), mention.entity)
            mentions.append(replace(mention, entity=gold) if gold in predicted else mention)
    return replace(alone, mentions=mentions)


def ceiling(alone: Document, key: AnswerKey, pools: dict[Span, set[str]]) -> Document:
    """A mention gets its gold entity if that is in its chain's pool, and else NIL."""
    answers = [key.entities.get(key.normal(mention.span)) for mention in alone.mentions]
    mentions = [
        replace(mention, entity=gold if gold in pools[mention.span] else None)
        for mention, gold in zip(alone.mentions, answers, strict=True)
    ]
    return replace(alone, mentions=mentions)
