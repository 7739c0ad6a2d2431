"""Scoring a network on gold documents. Validation and `joint evaluate` share it."""

from collections.abc import Callable
from typing import Any

from tqdm import tqdm

from joint.document import Document, Layer, is_scored
from joint.evaluation.protocols import answer_key
from joint.evaluation.report import Report
from joint.evaluation.scorecard import Scorecard
from joint.inference.decoding import Prediction
from joint.inference.linker import Linker
from joint.inference.predictor import predict
from joint.inference.strategies import decoder
from joint.kb.store import NIL, EntityStore
from joint.model.network import Network
from joint.review.checked import as_gold


def score_linker(
    linker: Linker, gold: list[Document], strategy: str, nil_votes: bool, gold_mentions: bool, link: str | None = None
) -> dict[str, Any]:
    decode, report = (
        decoder(strategy, nil_votes),
        Report(linker.store if linker.network.labels.has_links else None, link),
    )
    for document in tqdm(as_gold(gold), "Scoring", unit=" documents", delay=1, disable=None):
        document = linker.with_language(document)
        network, kb = linker._model_for(document.language)
        score_document(report.system, network, kb, document, decode, gold_mentions, link)
        key = answer_key(document, kb.resolve)
        report.add_dictionary(key, is_given_spans=True, prefix="gold_mention_")
        report.add_dictionary(key, is_given_spans=gold_mentions)
        report.close_document(key)
    return report.compute()


def score_document(
    scorecard: Scorecard,
    network: Network,
    kb: EntityStore,
    gold: Document,
    decode: Callable[[Prediction], Document],
    gold_mentions: bool = False,
    link: str | None = None,
) -> Document:
    """Score the network on the gold's spans and, unless `gold_mentions`, end to end. Return its prediction."""
    link = link or kb.link_for(gold)
    key, has_links = answer_key(gold, kb.resolve), Layer.LINKS in gold.layers and network.labels.has_links
    if has_links or gold_mentions:
        on_gold_spans = predict(network, kb, gold.unlabelled(), link=link)
        predicted = decode(on_gold_spans)
    if has_links:
        scorecard.add_links(predicted, key, prefix="gold_mention_")
        _score_candidates(
            scorecard, on_gold_spans, [kb.row(m.entity) if is_scored(m, gold) else NIL for m in gold.mentions]
        )
    if not gold_mentions:
        predicted = decode(predict(network, kb, gold.unannotated(), link=link))
    scorecard.add_structure(predicted, key)
    if has_links:
        scorecard.add_links(predicted, key)
    return predicted


def _score_candidates(scorecard: Scorecard, prediction: Prediction, rows: list[int]) -> None:
    output = prediction.output
    if output is None or output.mention_links is None or output.chain_links is None or prediction.given is None:
        return
    own, pooled = output.mention_links.candidates, output.chain_links.candidates
    mentions = [mention for mention, row in zip(prediction.given, rows, strict=True) if row != NIL]
    chains = [output.chain[mention] for mention in mentions]
    sources = {
        "aliases": (own[own.by_alias], mentions),
        "faiss": (own[own.by_search], mentions),
        "unpooled": (own, mentions),
        "members": (pooled[pooled.by_alias | pooled.by_search], chains),
        "pooled": (pooled, chains),
    }
    for source, (candidates, clusters) in sources.items():
        found = candidates.rows_by_cluster()
        scorecard.update(f"candidates_{source}", [found[c] for c in clusters], [row for row in rows if row != NIL])
