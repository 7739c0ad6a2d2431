"""The native format: JSON Lines, one document a line. See docs/formats.md."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from types import NoneType
from typing import Any, TypeGuard

from joint.document import (
    KINDS,
    Candidate,
    Chain,
    Document,
    Identity,
    Layer,
    Mention,
    Part,
    Quote,
    Span,
    is_language_code,
)
from joint.errors import JointError, OnError, located, stop
from joint.files import read_json_lines
from joint.formats.corpora import dwie, jsonlines
from joint.formats.fields import Fields
from joint.formats.tables.rows import aside, check_columns, displaced, fold, renamed

_NAMED = ("name", "url", "wikidata")
_ANNOTATION = ("mentions", "chains", "components", "layers")
FIELDS = ("id", "text", *_ANNOTATION, "words", "sentences", "speakers")
_MENTION = ("start", "end", "text", "type", "chain", "entity", "score", "kind", "head", "intended", *_NAMED, "alone")
_CHAIN = ("id", "entity", "score", *_NAMED, "description", "found_by", "candidates")
_QUOTE: dict[str, list[type]] = {
    "start": [int],
    "end": [int],
    "speaker": [int, NoneType],
    "score": [float, int, NoneType],
}
_IDENTITY: dict[str, list[type]] = {"id": [str], "name": [str], "in_kb": [bool], "score": [float, int, NoneType]}
_MARKS = ("confirmed", "placed")
_REJECTED = "rejected_spans"
_ALWAYS_WRITTEN = frozenset({"id", "type", "chain", "entity", "score", "candidates"})


def read(
    path: str | Path, on_error: OnError = stop, columns: Mapping[str, str] | None = None, needs_mentions: bool = True
) -> Iterator[Document]:
    """`columns` gives the user's field for `text` or `id`."""
    parse = from_record if needs_mentions else _with_any_annotation
    for place, record in read_json_lines(path, on_error):
        with located(place, on_error):
            yield parse(_mapped(record, columns) if columns else record)


def _mapped(record: dict[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    check_columns(list(record), columns.values())
    return renamed(record, columns) | {aside(key, record): value for key, value in displaced(record, columns).items()}


def _with_any_annotation(record: dict[str, Any]) -> Document:
    """Fields that are named like our annotation but are not, such as a list of handles, pass through renamed."""
    try:
        return from_record(record)
    except JointError:
        mentions = Fields(record, "a document", FIELDS).values.get("mentions")
        if _is_list_of(mentions, dict) and any(mention.get(mark) is True for mention in mentions for mark in _MARKS):
            raise  # a person's corrections must not be passed over
    names = [aside(key, record) if fold(key) in _ANNOTATION else key for key in record]
    return from_record(dict(zip(names, record.values(), strict=True)))


def from_record(record: dict[str, Any]) -> Document:
    """A Document from a record in the layout of JSON Lines."""
    fields = Fields(record, "a document", FIELDS)
    if dwie.has_layout(record):
        return dwie.from_record(record)
    if jsonlines.has_layout(record):
        return jsonlines.from_record(record)
    mentions = [Fields(item, "a mention", _MENTION) for item in fields.optional("mentions", list) or ()]
    chains = [_chain(Fields(item, "a chain", _CHAIN)) for item in fields.optional("chains", list) or ()]
    by_id = {chain.id: chain for chain in chains}
    speakers = fields.optional("speakers", list)
    if not all(speaker is None or isinstance(speaker, str) for speaker in speakers or ()):
        raise JointError("`speakers` must hold strings or null")
    text, layers = fields.required("text", str), _layers(fields, mentions, chains)
    return Document(
        text=text,
        id=fields.optional("id", str, int),
        mentions=[_with_later_fields(_mention(mention, by_id), by_id) for mention in mentions],
        chains=chains,
        layers=layers,
        words=fields.spans("words"),
        sentences=fields.spans("sentences"),
        speakers=speakers,
        quotes=_quotes(fields.extra, text, Layer.QUOTES in layers),
        rejected_spans=_rejected(fields.extra, Layer.REVIEWED in layers),
        language=_language(fields.extra, is_ours="layers" in fields),
        extra=fields.extra,
        components=[
            _mention(Fields(item, "a component", ("start", "end", "text", "type")), {})
            for item in fields.optional("components", list) or ()
        ],
    )


def _mention(fields: Fields, chains: dict[int, Chain]) -> Mention:
    kind, chain = fields.optional("kind", str), fields.optional("chain", int)
    if kind not in (*KINDS, None):
        raise JointError(f"`kind` must be one of {', '.join(KINDS)}, not {kind!r}")
    return Mention(
        start=fields.required("start", int),
        end=fields.required("end", int),
        text=fields.optional("text", str) or "",
        type=fields.optional("type", str),
        chain=chain,
        entity=chains[chain].entity if "entity" not in fields and chain in chains else _entity(fields),
        score=fields.optional("score", float, int),
        kind=kind,
        head=fields.span("head"),
        intended=fields.optional("intended", str),
        alone=_candidate(fields.values["alone"]) if fields.optional("alone", dict) else None,
        **_named(fields),
        extra=fields.extra,
    )


def _named(fields: Fields) -> dict[str, Any]:
    return {name: fields.optional(name, str) for name in _NAMED}


def _attributes(fields: Fields) -> dict[str, Any] | None:
    value = fields.extra.get("attributes")
    return value if isinstance(value, dict) else None


def _with_later_fields(mention: Mention, chains: dict[int, Chain]) -> Mention:
    """An older file may have fields of the user's own with these names. Those that cannot be ours stay theirs."""
    extra = mention.extra
    anchor, attributes = extra.get("anchor"), extra.get("attributes")
    if _is_list_of(anchor, int) and len(anchor) == 2 and mention.start <= anchor[0] < anchor[1] <= mention.end:
        mention.anchor = tuple(extra.pop("anchor"))
    if _is_list_of(extra.get("candidates"), str, int):
        mention.candidates = extra.pop("candidates")
    if type(extra.get("chain_score")) in (float, int) and 0 <= extra["chain_score"] <= 1:
        mention.chain_score = extra.pop("chain_score")
    for mark in _MARKS:
        if extra.get(mark) is True:
            setattr(mention, mark, extra.pop(mark))
    if mention.placed and extra.get("added") is True:
        mention.added = extra.pop("added")
    if mention.confirmed and isinstance(extra.get("redirected_from"), str):
        mention.redirected_from = extra.pop("redirected_from")
    if extra.get("part") in tuple(Part) and type(extra.get("speaker")) in (int, NoneType):
        mention.part, mention.speaker = Part(extra.pop("part")), extra.pop("speaker", None)
    if isinstance(identity := extra.get("identity"), dict) and _has_fields(identity, _IDENTITY, "id", "name", "in_kb"):
        mention.identity = Identity(**extra.pop("identity"))
    links = (mention.alone, None if mention.chain is None else chains.get(mention.chain))
    if attributes is not None and any(link and link.attributes == attributes for link in links):
        mention.attributes = extra.pop("attributes")
    return mention


def _quotes(extra: dict[str, Any], text: str, is_stated: bool) -> list[Quote]:
    """Taken out of `extra`, unless they are something of the user's own."""

    def is_ours(quote: dict[str, Any]) -> bool:
        return _has_fields(quote, _QUOTE, "start", "end", "speaker") and 0 <= quote["start"] < quote["end"] <= len(text)

    quotes = extra.get("quotes")
    if _is_list_of(quotes, dict) and (quotes or is_stated) and all(map(is_ours, quotes)):
        return [Quote(**quote) for quote in extra.pop("quotes")]
    return []


def _has_fields(record: dict[str, Any], types: dict[str, list[type]], *required: str) -> bool:
    return {*required} <= record.keys() <= types.keys() and all(type(record[name]) in types[name] for name in record)


def _language(extra: dict[str, Any], is_ours: bool) -> str | None:
    """A user's own field of that name stays theirs. If it holds a code, it gives the language too."""
    if not is_language_code(extra.get("language")):
        return None
    return extra.pop("language") if is_ours else extra["language"]


def _rejected(extra: dict[str, Any], is_reviewed: bool) -> list[Span]:
    spans = extra.get(_REJECTED)
    if is_reviewed and _is_list_of(spans, list) and all(_is_list_of(span, int) and len(span) == 2 for span in spans):
        return [(start, end) for start, end in extra.pop(_REJECTED)]
    return []


def _is_list_of(value: Any, *types: type) -> TypeGuard[list]:
    return isinstance(value, list) and all(type(item) in types for item in value)


def _entity(fields: Fields) -> str | None:
    entity = fields.optional("entity", str, int)
    return None if entity in (None, "") else str(entity)


def _chain(fields: Fields) -> Chain:
    label, members = fields.extra.get("label"), fields.extra.get("members")
    return Chain(
        id=fields.required("id", int),
        entity=_entity(fields),
        score=fields.optional("score", float, int),
        description=fields.optional("description", str),
        found_by=fields.optional("found_by", list) or [],
        candidates=list(map(_candidate, fields.optional("candidates", list) or ())),
        label=label if isinstance(label, str) else None,
        members=members if _is_list_of(members, int) else [],
        attributes=_attributes(fields),
        **_named(fields),
    )


def _candidate(record: Any) -> Candidate:
    fields = Fields(record, "a candidate", _CHAIN)
    entity, score = fields.required("entity", str), fields.required("score", float, int)
    found_by = fields.optional("found_by", list) or []
    return Candidate(entity, score, found_by, attributes=_attributes(fields), **_named(fields))


def _layers(fields: Fields, mentions: list[Fields], chains: list[Chain]) -> frozenset[Layer]:
    """The layers that the record states, or else those that its fields show."""
    if fields.optional("layers", list) is not None:
        names = fields.strings("layers")
        if unknown := set(names) - set(Layer):
            raise JointError(f"unknown layer {min(unknown)!r}; the layers are {', '.join(Layer)}")
        return frozenset(map(Layer, names))
    if fields.optional("mentions", list) is None:
        return frozenset()
    shown = {
        Layer.CHAINS: any(mention.optional("chain", int) is not None for mention in mentions),
        Layer.LINKS: any("entity" in mention for mention in mentions) or any(c.entity for c in chains),
        Layer.TYPES: any(mention.optional("type", str) for mention in mentions),
        Layer.STRUCTURE: "components" in fields or any("intended" in mention for mention in mentions),
    }
    # With no mention at all, the document says that there is nothing to chain or link either.
    present = (layer for layer, seen in shown.items() if seen or (not mentions and layer != Layer.STRUCTURE))
    return frozenset({Layer.MENTIONS, Layer.SINGLETONS, *present})


def to_record(document: Document) -> dict[str, Any]:
    """The document as a record in the layout of JSON Lines."""
    spans = {"words": document.words, "sentences": document.sentences}
    components = [{name: getattr(c, name) for name in _MENTION[:4]} | c.extra for c in document.components]
    layers = document.layers - {Layer.QUOTES} if "quotes" in document.extra else document.layers  # the user's own win
    writes_language = document.language and is_language_code(document.extra.get("language", document.language))
    return {
        "id": document.id,
        "text": document.text,
        **document.extra,
        **({"language": document.language} if writes_language else {}),
        "mentions": [_written(mention) | mention.extra | _marks(mention) for mention in document.mentions],
        "chains": [_written(chain) for chain in document.chains],
        **({"components": components} if components else {}),
        **({"quotes": list(map(_written_quote, document.quotes))} if Layer.QUOTES in layers else {}),
        **({_REJECTED: list(map(list, document.rejected_spans))} if document.rejected_spans else {}),
        "layers": sorted(map(str, layers)),
        **{
            name: [[int(start), int(end)] for start, end in values]
            for name, values in spans.items()
            if values is not None
        },
        **({} if document.speakers is None else {"speakers": list(document.speakers)}),
    }


def _marks(mention: Mention) -> dict[str, bool]:
    return {mark: True for mark in (*_MARKS, "added") if getattr(mention, mark)}


def _written_quote(quote: Quote) -> dict[str, Any]:
    return {name: value for name, value in vars(quote).items() if value is not None or name == "speaker"}


def _written(item: Mention | Chain | Candidate) -> dict[str, Any]:
    values = {name: vars(item).get(name) for name in (_MENTION if isinstance(item, Mention) else _CHAIN)}
    later: dict[str, Any] = {"attributes": item.attributes}
    if isinstance(item, Chain):
        values["candidates"] = list(map(_written, item.candidates))
        later |= {"label": item.label, "members": item.members or None}
    elif isinstance(item, Mention):
        values["alone"] = item.alone and _written(item.alone)
        values["head"] = item.head and list(item.head)
        later |= {"anchor": item.anchor and list(item.anchor), "candidates": item.candidates}
        later |= {"chain_score": item.chain_score, "redirected_from": item.redirected_from}
        if item.extra.keys().isdisjoint(("part", "speaker")):  # the user's own must not be read back as ours
            later |= {"part": item.part and item.part.value, "speaker": item.speaker}
        later["identity"] = item.identity and asdict(item.identity)
    always = _ALWAYS_WRITTEN & vars(item).keys()
    written = {name: value for name, value in values.items() if name in always or value not in (None, [])}
    return written | {name: value for name, value in later.items() if value is not None}


def write(documents: Iterable[Document]) -> Iterator[str]:
    return map(dumps, documents)


def dumps(document: Document) -> str:
    return json_line(to_record(document))


def json_line(record: object) -> str:
    """Readable JSON, with escapes only for lone surrogates and what some readers take for a line end."""
    line = json.dumps(record, ensure_ascii=False, default=str).encode("utf-8", "backslashreplace").decode()
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"
