"""Chunks that LangChain and LlamaIndex have cut, with those libraries themselves."""

import re
from pathlib import Path
from random import Random

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_text_splitters import RecursiveCharacterTextSplitter
from llama_index.core import Document
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.node_parser import TokenTextSplitter
from llama_index.core.schema import MetadataMode

from joint.apps import langchain, llama_index
from joint.rewrite.stitching import stitched

MANUAL = Path(__file__).parents[2] / "docs" / "applications.md"
TEXTS = [
    "Marie Curie was born in Warsaw.\n\nShe studied physics for many years.",
    "Albert Einstein was born in Germany.\n\nHe played the violin very well.",
]
RESOLVED = ["Marie Curie studied physics for many years.", "Albert Einstein played the violin very well."]


@pytest.mark.parametrize("has_sources", [True, False])
def test_langchain(linker, has_sources):
    splitter = RecursiveCharacterTextSplitter(chunk_size=40, chunk_overlap=0, add_start_index=not has_sources)
    chunks = splitter.create_documents(TEXTS, [{"source": "a"}, {"source": "b"}] if has_sources else None)
    linked = langchain.JointTransformer(linker).transform_documents(chunks)
    assert [chunk.metadata["resolved"] for chunk in linked[1::2]] == RESOLVED
    assert [chunk.page_content for chunk in linked] == [chunk.page_content for chunk in chunks]
    assert "entities" not in chunks[0].metadata

    store = InMemoryVectorStore.from_documents(linked, DeterministicFakeEmbedding(size=8))
    found = store.similarity_search("who", filter=lambda chunk: "Marie_Curie" in chunk.metadata["entities"])
    assert sorted(chunk.page_content for chunk in found) == TEXTS[0].split("\n\n")


def test_langchains_chunks_with_no_source_are_not_mixed(linker):
    chunks = RecursiveCharacterTextSplitter(chunk_size=40, chunk_overlap=0).create_documents(TEXTS)
    with pytest.warns(UserWarning, match="each is linked alone"):
        linked = langchain.JointTransformer(linker, min_score=0, separator="|").transform_documents(chunks)
    assert [chunk.metadata["entities"] for chunk in linked[:2]] == ["Marie_Curie|Warsaw", ""]


def test_llama_index(linker):
    splitter = TokenTextSplitter(chunk_size=10, chunk_overlap=0, separator="\n\n", tokenizer=str.split)
    pipeline = IngestionPipeline(transformations=[splitter, llama_index.JointTransformer(linker)])
    nodes = pipeline.run(documents=[Document(text=text) for text in TEXTS])
    assert [node.metadata["resolved"] for node in nodes[1::2]] == RESOLVED
    embedded = nodes[1].get_content(MetadataMode.EMBED)
    assert "Marie Curie" in embedded and "scores" not in embedded


def test_the_manuals_examples(linker, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my-kb").symlink_to(linker.kb.folder)
    section, names = MANUAL.read_text("utf-8").partition("## LangChain")[2].partition("\n## ")[0], {}
    exec("".join(re.findall(r"```python\n(.*?)```", section, re.DOTALL)), names)
    assert names["chunks"][1].metadata["resolved"] == "Marie Curie never returned."
    assert names["nodes"][0].metadata["entities"][0] == "Marie_Curie"


@pytest.mark.parametrize("seed", range(10))
def test_overlapping_chunks_give_the_text_back(seed):
    random = Random(seed)
    text = " ".join(f"word{number}" + "." * (random.random() < 0.1) for number in range(300))
    chunks = RecursiveCharacterTextSplitter(chunk_size=90, chunk_overlap=random.randrange(60)).split_text(text)
    whole, spans = stitched(chunks)
    assert whole == text and [whole[start:end] for start, end in spans] == chunks
