"""Linked documents as one table, with a row a mention."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from joint.document import Document, Mention
from joint.formats import SOURCE_FILE
from joint.formats.documents.pdf import page_starts
from joint.lang import language_of
from joint.text.layout import Speakers
from joint.text.segmentation import find_sentences

COLUMNS = {
    "document": str,
    "start": int,
    "end": int,
    "text": str,
    "type": str,
    "kind": str,
    "chain": int,
    "entity": str,
    "name": str,
    "score": float,
    "sentence": str,
    "confirmed": bool,
    "source_file": str,
    "page": int,
    "identity": str,
    "identity_name": str,
    "in_kb": bool,
    "part": str,
    "speaker": str,
}


def name_of(document: Document, number: int) -> str:
    """Return a document's id, or else its number, from 1."""
    return str(number if document.id is None else document.id)


def mention_rows(
    documents: Iterable[Document], chosen: Callable[[Document], list[Mention]] = lambda document: document.mentions
) -> Iterator[tuple]:
    for number, document in enumerate(documents, 1):
        if not (mentions := chosen(document)):
            continue
        id, source = name_of(document, number), document.extra.get(SOURCE_FILE)
        sentences = document.sentences or find_sentences(document.text, language_of(document.language))
        pages, speakers = page_starts(document), Speakers(document)
        starts = [start for start, _ in sentences] or [0]
        for m in mentions:
            first, last = (max(bisect_right(starts, offset) - 1, 0) for offset in (m.start, m.end - 1))
            end = sentences[last][1] if sentences else m.end
            sentence = " ".join(document.text[min(starts[first], m.start) : max(end, m.end)].split())
            link = m.entity, m.name, m.score
            origin = source if isinstance(source, str) else None, bisect_right(pages, m.start) or None
            speaker = speakers.of(m)
            who = (m.identity.id, m.identity.name, m.identity.in_kb) if m.identity else (None, None, None)
            where = m.part and m.part.value, speaker and speaker.id
            words = m.start, m.end, m.text, m.type, m.kind, m.chain
            yield id, *words, *link, sentence, m.confirmed, *origin, *who, *where
