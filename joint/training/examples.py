"""The table of example predictions that goes to wandb."""

from typing import Any

from joint.document import Document

COLUMNS = ["document", "chain", "entity", "probability", "gold entities"]


def example_rows(predicted: Document, gold: Document) -> list[list[Any]]:
    """One row for each predicted chain that is linked or should be."""
    gold_entity = {mention.span: mention.entity for mention in gold.mentions}
    rows = []
    for cluster in predicted.clusters():
        expected = sorted({entity for mention in cluster if (entity := gold_entity.get(mention.span))})
        if cluster[0].entity or expected:
            chain = " | ".join(mention.text for mention in cluster)
            rows.append([str(gold.id), chain, cluster[0].entity or "NIL", cluster[0].score, " | ".join(expected)])
    return rows
