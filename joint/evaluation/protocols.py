"""Answer keys: which of a document's predicted links are right, under our rules or ELEVANT's."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from joint.document import Document, Mention, Span, is_scored
from joint.formats.corpora import elevant

Resolver = Callable[[str], str | None]


@dataclass
class Verdict:
    found: list[Span]
    missed: list[Span]
    false: list[Span]


class AnswerKey:
    """Exact spans, InKB: a gold entity that `resolve` does not know counts as NIL."""

    protocol = "joint"

    def __init__(self, gold: Document, resolve: Resolver = str) -> None:
        self.gold, self.resolve = gold, resolve
        self.entities = {self.normal(m.span): m.entity and resolve(m.entity) for m in gold.mentions}
        """The right answer for each reference span."""
        self._unscored = {m.span for m in gold.mentions if not is_scored(m, gold)}

    def normal(self, span: Span) -> Span:
        return span

    def links(self, predicted: Document) -> dict[Span, str]:
        return {self.normal(m.span): self.resolve(m.entity) or m.entity for m in predicted.mentions if m.entity}

    def judge(self, predicted: Document) -> Verdict:
        ours, right = (
            {span: id for span, id in links.items() if id and span not in self._unscored}
            for links in (self.links(predicted), self.entities)
        )
        return _compare(ours, right)

    def judge_spans(self, predicted: Document) -> Verdict:
        return _compare({m.span: "" for m in predicted.mentions}, dict.fromkeys(self.entities, ""))


def _compare(predicted: dict[Span, str], gold: dict[Span, str]) -> Verdict:
    return Verdict(
        found=[span for span, id in gold.items() if predicted.get(span) == id],
        missed=[span for span, id in gold.items() if predicted.get(span) != id],
        false=[span for span, id in predicted.items() if gold.get(span) != id],
    )


class ElevantKey(AnswerKey):
    """ELEVANT's rules: optional labels, alternative child labels, and spans widened to whole words."""

    protocol = "ELEVANT"

    def __init__(self, gold: Document, resolve: Resolver = str) -> None:
        super().__init__(gold)  # its ids are Wikidata's, whatever the KB
        self._by_id = {label.extra.get("id"): label for label in gold.mentions}
        self._top = [label for label in gold.mentions if label.extra.get("parent") is None]
        self.entities |= {self.normal(label.span): label.entity for label in self._top}

    def normal(self, span: Span) -> Span:
        text, (start, end) = self.gold.text, span
        while start > 0 and _is_word_character(text[start - 1]):
            start -= 1
        while end < len(text) and _is_word_character(text[end]):
            end += 1
        return start, end

    def judge(self, predicted: Document) -> Verdict:
        low, high = self.gold.extra[elevant.EVALUATION_SPAN] or (0, len(self.gold.text))
        inside = [mention for mention in predicted.mentions if low <= mention.start and mention.end <= high]
        links = self.links(replace(predicted, mentions=inside))
        labelled = {(self.normal(label.span), label.entity) for label in self.gold.mentions}
        verdict = Verdict([], [], [span for span, id in links.items() if (span, id) not in labelled])
        for label in self._top:
            if self._is_required(label):
                (verdict.found if self._is_found(label, links) else verdict.missed).append(self.normal(label.span))
            elif not _is_optional(label) and self._is_found(label, links):
                verdict.found.append(self.normal(label.span))
        return verdict

    def judge_spans(self, predicted: Document) -> Verdict:
        def blank(document: Document) -> Document:
            return replace(document, mentions=[replace(m, entity=m.entity and "*") for m in document.mentions])

        return ElevantKey(blank(self.gold)).judge(blank(predicted))

    def _children(self, label: Mention) -> list[Mention]:
        ids = label.extra.get("children") or ()
        return [self._by_id[id] for id in ids if id in self._by_id and self._by_id[id] is not label]

    def _is_required(self, label: Mention) -> bool:
        if _is_optional(label):
            return any(map(self._is_required, self._children(label)))
        return label.entity is not None

    def _is_found(self, label: Mention, links: dict[Span, str]) -> bool:
        if label.entity and links.get(self.normal(label.span)) == label.entity:
            return True
        required = [child for child in self._children(label) if self._is_required(child)]
        return bool(required) and all(self._is_found(child, links) for child in required)


def _is_word_character(character: str) -> bool:
    return character.isalnum() or character in "'\"_"


def _is_optional(label: Mention) -> bool:
    extra = label.extra
    return bool(extra.get("optional") or extra.get("desc")) or extra.get("type") in ("QUANTITY", "DATETIME")


def answer_key(gold: Document, resolve: Resolver = str) -> AnswerKey:
    return (ElevantKey if elevant.is_elevant(gold) else AnswerKey)(gold, resolve)
