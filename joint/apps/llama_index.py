"""A LlamaIndex transformation, for an ingestion pipeline."""

import pickle
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xxhash import xxh3_64_hexdigest

from joint.apps.given_chunks import FIELDS, describe_chunks, storable
from joint.document import MIN_SCORE
from joint.errors import needing

with needing("llamaindex", "the LlamaIndex transformer"):
    from llama_index.core.bridge.pydantic import PrivateAttr
    from llama_index.core.schema import BaseNode, MetadataMode, TransformComponent

if TYPE_CHECKING:
    from joint.inference.linker import Linker

_FOR_READERS = ("names", "new_names", "speakers")  # the others are kept from the embedding model and the LLM


class JointTransformer(TransformComponent):
    """Adds each node's entities and resolved text to its metadata. `separator` joins each list into a string."""

    min_score: float
    separator: str | None
    fingerprint: str  # of the model and the KB, since a pipeline caches its results by its steps' fields
    _linker: "Linker" = PrivateAttr()

    def __init__(self, linker: "Linker", *, min_score: float = MIN_SCORE, separator: str | None = None) -> None:
        fingerprint = xxh3_64_hexdigest(pickle.dumps(linker))
        super().__init__(min_score=min_score, separator=separator, fingerprint=fingerprint)  # type: ignore[call-arg]
        self._linker = linker

    def __call__(self, nodes: Sequence[BaseNode], **kwargs: Any) -> Sequence[BaseNode]:
        texts = [node.get_content(MetadataMode.NONE) for node in nodes]
        described = describe_chunks(self._linker, texts, list(map(_source, nodes)), self.min_score)
        hidden = [name for name in FIELDS if name not in _FOR_READERS]
        for node, metadata in zip(nodes, described, strict=True):
            node.metadata = node.metadata | storable(metadata, self.separator)
            node.excluded_embed_metadata_keys = [*dict.fromkeys([*node.excluded_embed_metadata_keys, *hidden])]
            node.excluded_llm_metadata_keys = [*dict.fromkeys([*node.excluded_llm_metadata_keys, *hidden])]
        return nodes


def _source(node: BaseNode) -> str:
    """Its readers make a document of each page of a PDF."""
    file = node.metadata.get("file_path") or node.metadata.get("file_name")
    return str(file) if file and "page_label" in node.metadata else node.ref_doc_id or node.node_id
