"""A partial corpus marks "Obama", where a model finds "former President Obama, who spoke"."""

from dataclasses import replace

from joint.document import Document, Layer, Mention, Span


def at_anchors(predicted: Document, gold: Document) -> Document:
    """Move to its anchor each linked mention that a partial gold marks only there.

    A gold span gets one link: that of a mention with this very span, or else the likeliest.
    """
    if Layer.PARTIAL not in gold.layers:
        return predicted
    marked = {m.span for m in gold.mentions}
    unanswered = marked - {m.span for m in predicted.mentions if m.entity}
    moved: dict[Span, Mention] = {}
    for mention in sorted(predicted.mentions, key=lambda m: -(m.score or 0)):
        if mention.entity and mention.span not in marked and mention.anchor and mention.anchor in unanswered:
            start, end = mention.anchor
            moved.setdefault(mention.anchor, replace(mention, start=start, end=end, text=""))
    others = [m for m in predicted.mentions if m.span not in moved and (m.span in marked or m.anchor not in moved)]
    return replace(predicted, mentions=[*others, *moved.values()])
