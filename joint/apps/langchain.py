"""A LangChain document transformer."""

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from joint.apps.given_chunks import describe_chunks, storable
from joint.document import MIN_SCORE
from joint.errors import needing

with needing("langchain", "the LangChain transformer"):
    from langchain_core.documents import BaseDocumentTransformer, Document

if TYPE_CHECKING:
    from joint.inference.linker import Linker


class JointTransformer(BaseDocumentTransformer):
    """Adds each chunk's entities and resolved text to its metadata.

    Chunks that agree in the metadata under `source_keys` are one document's. `separator` joins each list into a string.
    """

    def __init__(
        self,
        linker: "Linker",
        *,
        min_score: float = MIN_SCORE,
        source_keys: Sequence[str] = ("source", "row", "seq_num"),
        separator: str | None = None,
    ) -> None:
        self.linker, self.min_score, self.separator = linker, min_score, separator
        self.source_keys = [source_keys] if isinstance(source_keys, str) else source_keys

    def transform_documents(self, documents: Sequence[Document], **kwargs: Any) -> list[Document]:
        texts, sources = [chunk.page_content for chunk in documents], list(self._sources(documents))
        added = (storable(own, self.separator) for own in describe_chunks(self.linker, texts, sources, self.min_score))
        return [
            chunk.model_copy(update={"metadata": chunk.metadata | own})
            for chunk, own in zip(documents, added, strict=True)
        ]

    def _sources(self, chunks: Sequence[Document]) -> Iterator[Hashable | None]:
        """With no source, a splitter's `start_index` tells where the next document begins."""
        number, previous = 0, -1
        for chunk in chunks:
            start = chunk.metadata.get("start_index")
            if source := tuple((key, str(chunk.metadata[key])) for key in self.source_keys if key in chunk.metadata):
                yield source
            elif isinstance(start, int):
                number, previous = number + (start <= previous), start
                yield number
            else:
                yield None
