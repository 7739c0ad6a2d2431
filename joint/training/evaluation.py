"""Scoring a network on a gold document. Validation and `joint evaluate` share it."""

from collections import defaultdict
from collections.abc import Callable

from joint.document import Document, Layer
from joint.kb.store import NIL, KnowledgeBase
from joint.metrics.scorecard import Scorecard
from joint.model.candidates import Candidates
from joint.model.decoding import Reading, read_document
from joint.model.network import Network


def score_document(
    scorecard: Scorecard,
    network: Network,
    kb: KnowledgeBase,
    gold: Document,
    decode: Callable[[Reading], Document],
    gold_mentions: bool = False,
) -> Document:
    """Score the network on the gold's spans and, unless `gold_mentions`, end to end. Return its prediction."""
    reading = read_document(network, kb, gold.spans_only())
    predicted = decode(reading)
    scorecard.add_links(predicted, gold, kb.resolve, prefix="gold_mention_")
    if Layer.LINKS in gold.layers:
        _score_candidates(scorecard, reading, [kb.row(mention.entity) for mention in gold.mentions])
    if not gold_mentions:
        predicted = decode(read_document(network, kb, gold.unannotated()))
    scorecard.add_structure(predicted, gold)
    scorecard.add_links(predicted, gold, kb.resolve)
    return predicted


def _score_candidates(scorecard: Scorecard, reading: Reading, rows: list[int]) -> None:
    if reading.resolution is None or reading.given is None:
        return
    own, pooled = reading.resolution.alone.candidates, reading.resolution.together.candidates
    mentions = [mention for mention, row in zip(reading.given, rows, strict=True) if row != NIL]
    chains = reading.resolution.chain[mentions].tolist()
    sources = {
        "aliases": (own.where(own.by_alias), mentions),
        "faiss": (own.where(own.by_faiss), mentions),
        "unpooled": (own, mentions),
        "members": (pooled.where(pooled.by_alias | pooled.by_faiss), chains),
        "pooled": (pooled, chains),
    }
    for source, (candidates, owners) in sources.items():
        by_owner = _by_owner(candidates)
        scorecard.update(f"candidates_{source}", [by_owner[o] for o in owners], [r for r in rows if r != NIL])


def _by_owner(candidates: Candidates) -> dict[int, set[int]]:
    rows = defaultdict(set)
    for owner, row in zip(candidates.owner.tolist(), candidates.row.tolist(), strict=True):
        rows[owner].add(row)
    return rows
