"""Our own model's part in the study."""

from joint.document import Document
from joint.evaluation.protocols import answer_key
from joint.inference.decoding import Prediction
from joint.inference.linker import Linker
from joint.inference.predictor import predict
from joint.study.cases import Case, Run


def study_case(
    linker: Linker, gold: Document, gold_chains: bool = False, nil_votes: bool = False, end_to_end: bool = True
) -> Case:
    """Every strategy's links. Gold chains are over the gold's spans, so they leave no mention to find."""
    gold = linker.with_language(gold)
    network, kb = linker._model_for(gold.language)
    link = kb.link_for(gold)

    def run(prediction: Prediction) -> Run:
        independent = prediction.independent()
        run = Run.of_links(independent, independent, "exact", nil_votes)
        run.outputs["joint"] = prediction.joint()
        return run

    prediction = predict(network, kb, gold.unlabelled(), keep_chains=gold_chains, link=link)
    on_gold = run(prediction)
    from_text = run(predict(network, kb, gold.unannotated(), link=link)) if end_to_end and not gold_chains else on_gold
    links = prediction.output.chain_links if prediction.output else None
    rows = links.candidates.rows_by_cluster() if links else {}
    ids = {chain: set(kb.column("id", list(pool))) for chain, pool in rows.items()}
    pools = {mention.span: ids.get(mention.chain or 0, set()) for mention in on_gold.chains.mentions}
    return Case(answer_key(gold, kb.resolve), on_gold, from_text, pools)
