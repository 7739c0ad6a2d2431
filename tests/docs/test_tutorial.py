import json
import os
import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
TUTORIAL = (DOCS / "tutorial.md").read_text("utf-8")


def blocks(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL))


def test_the_tutorial_does_what_it_says(tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["bash", "-ec", blocks("sh")], cwd=tmp_path, env=environment, check=True)
    links = {m["text"]: m["entity"] for m in json.loads((tmp_path / "linked.jsonl").read_text())["mentions"]}
    assert [links[text] for text in ("Ingrid Halvorsen", "She", "Halvorsen")] == ["007"] * 3
    assert links["Aberdeen"] is links["Priya Raman"] is None
    printed = subprocess.check_output([sys.executable, "-c", blocks("python")], cwd=tmp_path, text=True)
    assert printed.strip() == blocks("text").strip()


def test_the_api_references_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", (DOCS / "api.md").read_text("utf-8"), re.DOTALL)[1], names)
    assert names["docs"][0].mentions[0].entity == "Q7186" and names["scores"]["link_f1"] == 1
