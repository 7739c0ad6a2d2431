"""ELEVANT's JSON Lines: gold `labels`, or a linker's `entity_mentions`.

What the data model has no place for (`evaluation_span`, a label's `children`) stays in `extra`.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from joint.document import Document, Layer, Mention
from joint.errors import JointError, located
from joint.files import read_json_lines
from joint.formats import jsonl
from joint.formats.fields import Fields

LABELS, PREDICTIONS, EVALUATION_SPAN = "labels", "entity_mentions", "evaluation_span"
_NO_ENTITY = ("<NIL>", "<NO_MAPPING>", "QUANTITY", "DATETIME", "")
_AS_READ = "_id"  # keeps `<NO_MAPPING>` apart from `<NIL>` for the writer
_LAYERS = frozenset({Layer.MENTIONS, Layer.SINGLETONS, Layer.LINKS})


def read_either(path: str | Path, layer: str) -> Iterator[Document]:
    """Read JSON Lines in ELEVANT's layout or in ours. `layer` is LABELS or PREDICTIONS."""
    for place, record in read_json_lines(path):
        name = f" (document {record['id']})" if "id" in record else ""
        with located(place + name):
            is_ours = any(key.strip().lower() == "mentions" for key in record)
            document = jsonl.from_record(record) if is_ours else from_record(record, layer)
        yield document


def from_record(record: dict[str, Any], layer: str) -> Document:
    fields = Fields(record, "a document", ("id", "text", layer, EVALUATION_SPAN))
    if layer == LABELS and layer not in fields and EVALUATION_SPAN not in fields:
        raise JointError("no annotated mentions: it needs `mentions`, or ELEVANT's `labels`")
    if layer == PREDICTIONS and layer not in fields and LABELS in record and EVALUATION_SPAN not in fields:
        raise JointError("this holds gold `labels`, and no `entity_mentions`")
    entity_field = "entity_id" if layer == LABELS else "id"
    mentions = [_mention(item, entity_field) for item in fields.optional(layer, list) or ()]
    if layer == LABELS:
        _chain_by_entity(mentions)
    # Its presence, even as None, marks the document as ELEVANT's.
    extra = fields.extra | {EVALUATION_SPAN: fields.span(EVALUATION_SPAN)}
    return Document(fields.required("text", str), fields.optional("id", str, int), mentions, [], _LAYERS, extra=extra)


def is_elevant(document: Document) -> bool:
    return EVALUATION_SPAN in document.extra


def _mention(item: Any, entity_field: str) -> Mention:
    fields = Fields(item, "a mention", ("span", entity_field, "score"))
    fields.required("span", list)
    start, end = fields.span("span") or (0, 0)
    id = fields.optional(entity_field, str)
    is_linked = id is not None and id not in _NO_ENTITY
    extra = fields.extra if is_linked else fields.extra | {_AS_READ: id}
    return Mention(
        start, end, entity=id if is_linked else None, score=fields.optional("score", float, int), extra=extra
    )


def _chain_by_entity(labels: list[Mention]) -> None:
    """The format has no chains. A gold chain is the top-level labels of one entity."""
    chains: dict[str, int] = {}
    for label in labels:
        if label.entity and label.extra.get("parent") is None:
            label.chain = chains.setdefault(label.entity, len(chains))


def dumps(document: Document) -> str:
    """A line of predictions. Mentions that no linker reported, and that have no link, are left out."""
    mentions = [
        {"span": mention.span, "id": mention.entity or mention.extra[_AS_READ] or "<NIL>"}
        | ({} if mention.score is None else {"score": mention.score})
        | {key: value for key, value in mention.extra.items() if key != _AS_READ}
        for mention in document.mentions
        if mention.entity or _AS_READ in mention.extra
    ]
    extra = {key: value for key, value in document.extra.items() if key != EVALUATION_SPAN or value is not None}
    return jsonl.json_line({"id": document.id, "text": document.text, **extra, PREDICTIONS: mentions})
