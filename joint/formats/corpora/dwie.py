"""The JSON of DWIE and AIDA+: each mention belongs to a concept, which is a chain and may have a link."""

from typing import Any

from joint.document import Document, Layer, Mention
from joint.errors import JointError
from joint.formats.fields import Fields

_LAYERS = frozenset({Layer.MENTIONS, Layer.NAMES_ONLY, Layer.SINGLETONS, Layer.CHAINS, Layer.LINKS})
_NO_TEXT = (
    "this file has no text (`content`). DWIE withholds it: run `python src/dwie_download.py` in a clone of "
    "github.com/klimzaporojets/DWIE, and use data/annos_with_content. AIDA+'s is Reuters', licensed by NIST"
)


def has_layout(record: dict[str, Any]) -> bool:
    return "concepts" in record and "mentions" in record and "text" not in map(str.lower, record)


def from_record(record: dict[str, Any]) -> Document:
    fields = Fields(record, "a document", ("id", "content", "mentions", "concepts", "tags"))
    if not fields.optional("content", str):
        raise JointError(_NO_TEXT)
    links = {}
    for item in fields.required("concepts", list):
        concept = Fields(item, "a concept", ("concept", "link"))
        link = concept.optional("link", str)
        links[concept.required("concept", int)] = None if link in ("", "NILL") else link
    mentions = []
    for item in fields.required("mentions", list):
        mention = Fields(item, "a mention", ("begin", "end", "concept"))
        start, end, chain = (mention.required(name, int) for name in ("begin", "end", "concept"))
        if chain not in links:
            raise JointError(f"mention {[start, end]} is of concept {chain}, which `concepts` lacks")
        mentions.append(Mention(start, end, chain=chain, entity=links[chain]))
    text, id = fields.required("content", str), fields.optional("id", str, int)
    return Document(text, id, mentions, layers=_LAYERS, extra={"tags": fields.strings("tags")})
