"""A Linker in other processes."""

import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

from joint import KnowledgeBase, Linker

MANUAL = Path(__file__).parents[2] / "docs" / "applications.md"
IN_SPACY = """
import spacy

nlp = spacy.blank("en")
nlp.add_pipe("joint", config={"kb": "my-kb"})
texts = ["Marie Curie left Warsaw. " * 80, "Paris"] * 2
links = lambda docs: [[(ent.text, ent.kb_id_) for ent in doc.ents] for doc in docs]
alone = links(map(nlp, texts))  # which starts the threads that a fork lacks
assert links(nlp.pipe(texts, n_process=2, batch_size=1)) == alone and alone[0][1] == ("Warsaw", "Warsaw")
"""


def test_a_pickle_loads_the_same_linker_anywhere_and_changes_with_its_kb(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    linker = Linker.load(kb=KnowledgeBase.build([{"id": "1", "name": "Warsaw"}], "kb"), threshold=1)
    before = pickle.dumps(linker)
    linker.kb.add({"id": "2", "name": "Paris"})
    assert pickle.dumps(linker) != before and len(before) < 2000
    expected = linker("Warsaw and Paris")
    monkeypatch.chdir("/")
    assert pickle.loads(pickle.dumps(linker))("Warsaw and Paris") == expected


@pytest.mark.slow
def test_the_manuals_datasets_example_and_spacy_in_two_processes(linker, tmp_path):
    (tmp_path / "my-kb").symlink_to(linker.kb.folder)
    example = re.search(r"```python\n(from datasets.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    check = 'assert list(linked["entities"]) == [["Marie_Curie", "Warsaw"], ["Paris"]], linked[:]'
    script = "\n".join([IN_SPACY if sys.platform == "linux" else "", example, check])
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True, timeout=300)


@pytest.mark.slow
def test_the_manuals_ray_example(linker, tmp_path):
    (tmp_path / "my-kb").symlink_to(linker.kb.folder)
    start = 'import ray; ray.init("local", num_cpus=3, include_dashboard=False, _node_ip_address="127.0.0.1")'
    example = re.search(r"```python\n(import ray.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    check = 'assert {r["id"]: list(r["entities"]) for r in rows} == {1: ["Marie_Curie", "Warsaw"], 2: ["Paris"]}, rows'
    command, environment = [sys.executable, "-c", f"{start}\n{example}\n{check}"], {"RAY_USAGE_STATS_ENABLED": "0"}
    subprocess.run(command, cwd=tmp_path, env=os.environ | environment, check=True, timeout=300)


def test_pipe_raises_at_a_failure_unless_asked_to_return_it(linker, monkeypatch):
    def preprocess(document, finds_mentions, own=linker.network.preprocess):
        return bytearray(2**55) if document.text == "Rome" else own(document, finds_mentions)

    monkeypatch.setattr(linker.network, "preprocess", preprocess)
    (failure,) = linker.pipe(["Rome"], return_errors=True)
    assert isinstance(failure.__cause__, MemoryError)
    for text in ("Rome", ["Rome"]):
        with pytest.raises(type(failure), match="that starts 'Rome' cannot be linked"):
            linker(text)
