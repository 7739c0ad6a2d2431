"""Scoring a network on a gold document. Validation and `joint evaluate` share it."""

from collections import defaultdict
from collections.abc import Callable

from joint.analysis.cases import Case, Run
from joint.analysis.protocols import answer_key
from joint.document import Document, Layer
from joint.kb.store import NIL, KnowledgeBase
from joint.metrics.scorecard import Scorecard
from joint.model.candidates import Candidates
from joint.model.decoding import Reading
from joint.model.network import Network
from joint.model.reading import read_document


def score_document(
    scorecard: Scorecard,
    network: Network,
    kb: KnowledgeBase,
    gold: Document,
    decode: Callable[[Reading], Document],
    gold_mentions: bool = False,
) -> Document:
    """Score the network on the gold's spans and, unless `gold_mentions`, end to end. Return its prediction."""
    key, has_links = answer_key(gold, kb.resolve), Layer.LINKS in gold.layers and network.labels.has_links
    if has_links or gold_mentions:
        reading = read_document(network, kb, gold.unlabelled())
        predicted = decode(reading)
    if has_links:
        scorecard.add_links(predicted, key, prefix="gold_mention_")
        _score_candidates(scorecard, reading, [kb.row(mention.entity) for mention in gold.mentions])
    if not gold_mentions:
        predicted = decode(read_document(network, kb, gold.unannotated()))
    scorecard.add_structure(predicted, key)
    if has_links:
        scorecard.add_links(predicted, key)
    return predicted


def study_case(
    network: Network,
    kb: KnowledgeBase,
    gold: Document,
    gold_chains: bool = False,
    nil_votes: bool = False,
    end_to_end: bool = True,
) -> Case:
    """Every strategy's links. Gold chains are over the gold's spans, so they leave no mention to find."""

    def run(reading: Reading) -> Run:
        alone = reading.independent()
        run = Run.of_links(alone, alone, "exact", nil_votes)
        run.outputs["joint"] = reading.joint()
        return run

    reading = read_document(network, kb, gold.unlabelled(), keep_chains=gold_chains)
    on_gold = run(reading)
    from_text = run(read_document(network, kb, gold.unannotated())) if end_to_end and not gold_chains else on_gold
    rows = _by_owner(reading.findings.together.candidates) if reading.findings else {}
    ids = {chain: set(kb.column("id", list(pool))) for chain, pool in rows.items()}
    pools = {mention.span: ids.get(mention.chain or 0, set()) for mention in on_gold.chains.mentions}
    return Case(answer_key(gold, kb.resolve), on_gold, from_text, pools)


def _score_candidates(scorecard: Scorecard, reading: Reading, rows: list[int]) -> None:
    if reading.findings is None or reading.given is None:
        return
    own, pooled = reading.findings.alone.candidates, reading.findings.together.candidates
    mentions = [mention for mention, row in zip(reading.given, rows, strict=True) if row != NIL]
    chains = reading.findings.chain[mentions].tolist()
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
