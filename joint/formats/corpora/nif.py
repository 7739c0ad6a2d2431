"""NIF in Turtle, which GERBIL and ELEVANT speak. A context is a document, and a phrase a mention."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from urllib.parse import quote, unquote

from rdflib import RDF, XSD, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from joint.document import Document, Layer, Mention, Span
from joint.errors import JointError, located
from joint.files import display_name, natural_key, open_text

NIF = Namespace("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#")
ITS = Namespace("http://www.w3.org/2005/11/its/rdf#")
_NIL = "http://aksw.org/notInWiki/"
_DOCUMENT, _ENTITY, _TYPE = "urn:joint:document:", "urn:joint:entity:", "urn:joint:type:"
_WIKI = re.compile(r"https?://(?:[\w.-]*dbpedia\.org/resource|[\w.-]*wiki(?:pedia|data)\.org/(?:wiki|entity))/")
_WIKIDATA = "http://www.wikidata.org/entity/"  # the thing, and not its page
_WIKIDATA_PAGE = re.compile(r"https?://(?:\w+\.)?wikidata\.org/(?:wiki|entity)/(?:Property:)?([QP]\d+)/?")
_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|\\^`]')
_LAYERS = frozenset({Layer.MENTIONS, Layer.NAMES_ONLY, Layer.SINGLETONS, Layer.LINKS})


def read(path: str | Path) -> Iterator[Document]:
    with open_text(path) as stream:
        turtle = stream.read()
    with located(display_name(path)):
        yield from documents_of(parse(turtle)).values()


def parse(turtle: str) -> Graph:
    try:
        return Graph().parse(data=turtle, format="turtle", publicID="http://example.org/")
    except Exception as error:  # the parser fails in many ways on text that is cut off
        raise JointError(f"not valid Turtle ({' '.join(str(error).split())[:200]})") from None


def documents_of(graph: Graph) -> dict[Node, Document]:
    """By context, in the natural order of their IRIs: a graph has no order of its own."""
    contexts = sorted(set(graph.subjects(NIF.isString)), key=natural_key)
    if not contexts:
        raise JointError("holds no NIF context (nothing has nif:isString)")
    if orphaned := set(graph.objects(None, NIF.referenceContext)) - set(contexts):
        raise JointError(f"phrases refer to {min(map(str, orphaned))}, which has no nif:isString")
    is_annotated = (None, ITS.taIdentRef, None) in graph
    documents = {}
    for context in contexts:
        with located(str(context)):
            mentions = [_mention(graph, phrase) for phrase in _phrases(graph, context)]
            mentions.sort(key=lambda mention: (mention.start, -mention.end, mention.entity or ""))
            iri = re.sub(r"#(?:char=|offset_)[\d,_]*$", "", str(context))
            id = unquote(iri.removeprefix(_DOCUMENT).partition("/")[0]) if iri.startswith(_DOCUMENT) else iri
            text = str(graph.value(context, NIF.isString))
            documents[context] = Document(text, id, mentions, layers=_LAYERS if is_annotated else frozenset())
    return documents


def _phrases(graph: Graph, context: Node) -> list[Node]:
    """What is marked in a context, less the sentences and words that have no link."""
    structure = {NIF.Context, NIF.Sentence, NIF.Word, NIF.Paragraph}
    return [
        node
        for node in graph.subjects(NIF.referenceContext, context)
        if node != context and ((node, ITS.taIdentRef, None) in graph or structure.isdisjoint(graph[node : RDF.type]))
    ]


def _mention(graph: Graph, phrase: Node) -> Mention:
    def value(predicate: URIRef) -> str:
        return min(map(str, graph.objects(phrase, predicate)), default="")

    try:
        mention = Mention(int(value(NIF.beginIndex)), int(value(NIF.endIndex)), value(NIF.anchorOf))
        mention.score = float(value(ITS.taConfidence)) if value(ITS.taConfidence) else None
    except ValueError:
        raise JointError(f"{phrase} needs numbers for nif:beginIndex, nif:endIndex and any confidence") from None
    mention.type = unquote(value(ITS.taClassRef).removeprefix(_TYPE)) or None
    iri = value(ITS.taIdentRef)
    if iri and "/notInWiki/" not in iri:
        mention.entity = value(ITS.taIdent) or (unquote(_WIKI.sub("", iri)) if _WIKI.match(iri) else iri)
        mention.url = None if iri.startswith(_ENTITY) else iri
    return mention


def write(documents: Iterable[Document]) -> Iterator[str]:
    uses = Counter[str]()
    for number, document in enumerate(documents, 1):
        id = str(number if document.id is None else document.id)
        uses[id] += 1
        iri = id if _is_iri(id) and "#" not in id else _DOCUMENT + quote(id, safe="")
        if uses[id] > 1:  # NIF would merge two documents with one IRI
            iri = f"{_DOCUMENT}{quote(id, safe='')}/{uses[id]}"
        graph = Graph()
        context = _add_string(graph, _iri(f"{iri}#char=0,{len(document.text)}"), (0, len(document.text)), NIF.Context)
        graph.add((context, NIF.isString, Literal(document.text)))
        replace_mentions(graph, context, document.mentions, Layer.LINKS in document.layers)
        yield serialize(graph)


def names_proper(mentions: list[Mention], text: str) -> list[Mention]:
    """NIF's benchmarks mark the name proper, and not its noun phrase. Of two mentions at one place, the surer stays."""
    surest: dict[tuple[int, int], Mention] = {}
    for mention in mentions:
        start, end = span = mention.anchor if mention.anchor and mention.kind == "name" else mention.span
        if span not in surest or _sureness(mention) > _sureness(surest[span]):
            surest[span] = replace(mention, start=start, end=end, text=text[start:end])
    return list(surest.values())


def _sureness(mention: Mention) -> tuple[bool, float]:
    return mention.entity is not None, mention.score or 0


def replace_mentions(graph: Graph, context: Node, mentions: Iterable[Mention], has_links: bool = True) -> None:
    for old in _phrases(graph, context):
        graph.remove((old, None, None))
    document, unused = str(context).partition("#")[0], dict[Span, Iterator[URIRef]]()
    for mention in mentions:
        names = unused.setdefault(mention.span, _names_for(f"{document}#char={mention.start},{mention.end}"))
        free_name = next(name for name in names if (name, None, None) not in graph)
        phrase = _add_string(graph, free_name, mention.span, NIF.Phrase)
        graph.add((phrase, NIF.anchorOf, Literal(mention.text)))
        graph.add((phrase, NIF.referenceContext, context))
        if has_links or mention.entity:
            graph.add((phrase, ITS.taIdentRef, _iri(_entity_iri(mention))))
        if mention.entity:
            graph.add((phrase, ITS.taIdent, Literal(mention.entity)))
        if mention.score is not None:
            graph.add((phrase, ITS.taConfidence, Literal(float(mention.score))))
        if mention.type:
            kind = mention.type if _is_iri(mention.type) else _TYPE + quote(mention.type, safe="")
            graph.add((phrase, ITS.taClassRef, URIRef(kind)))


def _names_for(iri: str) -> Iterator[URIRef]:
    """A span may be marked several times, or be the whole text."""
    yield _iri(iri)
    yield _iri(f"{iri};phrase")
    yield from (_iri(f"{iri};phrase{number}") for number in count(2))


def _add_string(graph: Graph, node: URIRef, span: Span, kind: URIRef) -> URIRef:
    start, end = span
    for sort in (kind, NIF.RFC5147String, NIF.String):
        graph.add((node, RDF.type, sort))
    graph.add((node, NIF.beginIndex, Literal(start, datatype=XSD.nonNegativeInteger)))
    graph.add((node, NIF.endIndex, Literal(end, datatype=XSD.nonNegativeInteger)))
    return node


def _entity_iri(mention: Mention) -> str:
    if not mention.entity:
        return _NIL + quote(mention.text, safe="", errors="replace")
    if page := _WIKIDATA_PAGE.fullmatch(mention.url or mention.entity):
        return _WIKIDATA + page[1]
    if mention.url and _is_iri(_iri(mention.url)) and mention.entity != mention.wikidata:
        return mention.url
    if mention.wikidata or re.fullmatch(r"Q\d+", mention.entity):
        return _WIKIDATA + (mention.wikidata or mention.entity)
    return mention.entity if _is_iri(mention.entity) else _ENTITY + quote(mention.entity, safe="")


def _is_iri(value: str) -> bool:
    return bool(re.match(r"https?://|urn:", value)) and not _NOT_IN_IRI.search(value)


def _iri(value: str) -> URIRef:
    return URIRef(_NOT_IN_IRI.sub(lambda match: quote(match[0]), value))


def check_iris(graph: Graph) -> None:
    """rdflib reads some that it refuses to write."""
    terms = {term.datatype if isinstance(term, Literal) else term for triple in graph for term in triple}
    if bad := [term for term in terms if isinstance(term, URIRef) and _NOT_IN_IRI.search(term)]:
        raise JointError(f"{str(min(bad))!r:.200} is no valid IRI; percent-escape its spaces and brackets")


def serialize(graph: Graph) -> str:
    graph.bind("nif", NIF)
    graph.bind("itsrdf", ITS)
    return graph.serialize(format="turtle")
