import re
import shlex
import subprocess
from pathlib import Path

import pandas as pd

import joint as library
from joint.apps.review.corrections import Correction, Review, Target
from joint.apps.review.linked_file import LinkedFile
from tests.marked import marked

DOCS = Path(__file__).parents[2] / "docs"
TUTORIAL = (DOCS / "tutorial.md").read_text("utf-8")


def blocks(language, page=TUTORIAL):
    return "".join(re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL))


def run(script, joint):
    """The `joint` commands run in this process, which saves starting each."""
    outputs = []
    for piece in re.split(r"(?m)^(joint .*)\n", script):
        if piece.startswith("joint "):
            status, output, message = joint(*shlex.split(piece, comments=True)[1:])
            assert status == 0, message
            outputs.append(output)
        else:
            subprocess.run(["bash", "-ec", piece], check=True)
    return outputs


def link_big_bird():
    """What the page asks for in the tutorial's first two steps of review."""
    review = Review(LinkedFile(Path("linked.jsonl")), "company-kb")
    targets = [
        Target(document=number, version=review.file.version(number), mentions=[place])
        for number in range(len(review.file))
        for place, mention in enumerate(review.file.document(number).mentions)
        if mention.text == "Big Bird"
    ]
    review.apply(Correction(action="link", label="", targets=targets, entity=review.kb.search("Skylark")[0].id))


def test_the_tutorial_does_what_it_says(joint, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    before, after = re.split(r"joint review .*\n", blocks("sh"))
    run(before, joint)
    assert pd.read_csv("unknown.csv")["name"].tolist() == ["Priya Raman", "Big Bird", "Aberdeen"]
    link_big_bird()
    counts, *_ = run(re.sub(r"joint train .*\n", "", after), joint)  # fine-tuning has tests of its own
    assert '"new:priya-raman","Priya Raman",5,4,3' in counts
    exec(blocks("python"), {})
    assert capsys.readouterr().out.split() == blocks("text").split()
    again = library.to_frame(library.read("again.jsonl"))
    assert again[again.text == "Big Bird"].entity.tolist() == ["P-1", "P-1"]


def test_the_graphml_example_finds_the_people(joint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    library.write(marked("[Ida Berg|a] met [Omar Haddad|b] in [Oslo|c:place]."), "linked.jsonl")
    page, names = (DOCS / "identities.md").read_text("utf-8").partition("GraphML is")[2], {}
    run(blocks("sh", page), joint)
    exec(blocks("python", page), names)
    assert names["most_connected"] == [("new:ida-berg", 1), ("new:omar-haddad", 1)]


def test_the_api_references_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", (DOCS / "api.md").read_text("utf-8"), re.DOTALL)[1], names)
    assert names["docs"][0].mentions[0].entity == "Q7186" and names["scores"]["link_f1"] == 1
