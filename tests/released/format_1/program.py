"""A program written against commit 9be46c3. Run it in an empty folder, with this folder's path as its argument."""

import contextlib
import io
import json
import shutil
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

import httpx
import spacy

from joint import Candidate, Chain, Document, JointError, Linker, Mention
from joint.training.module import JointModule

FROZEN = Path(sys.argv[1])
TEXT = "Marie Curie was born in Warsaw. She won the Nobel Prize twice."
TINY = f"--checkpoint {FROZEN.name}/model.ckpt --kb {FROZEN.name}/kb"
STRATEGIES = ["joint", "independent", "vote", "vote-length", "vote-position", "vote-confidence"]
(COMMAND,) = entry_points(group="console_scripts", name="joint")


def joint(line, status=0):
    """What a command prints."""
    stream = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    sys.argv = ["joint", *line.split()]
    with contextlib.redirect_stdout(stream):
        try:
            found = COMMAND.load()()
        except SystemExit as stop:
            found = stop.code
    assert found == status, line
    return stream.buffer.getvalue().decode()


def links(document):
    return {mention.text: mention.entity for mention in document.mentions}


def documents():
    named = {"name": "Marie Curie", "url": "https://example.org/curie", "wikidata": "Q7186"}
    candidate = Candidate("Q7186", 0.9, [0], **named)
    assert candidate == Candidate(entity="Q7186", score=0.9, found_by=[0], **named)
    curie = Mention(0, 11, "Marie Curie", "person", 0, "Q7186", 0.9, "name", (0, 5), None, candidate, {}, **named)
    she = Mention(start=32, end=35, text="She", type="person", chain=0, entity="Q7186", score=0.9, kind="pronoun")
    assert Mention(0, 5, head=(0, 5), intended="org", alone=None, extra={"a": 1}).span == (0, 5)
    chain = Chain(0, "Q7186", 0.9, "A physicist.", [0], [candidate], **named)
    assert chain.options() == [chain, candidate]
    assert Chain(id=1, entity=None, score=0.5, description=None, found_by=[], candidates=[]).name is None

    document = Document(TEXT, "a", [curie, she], [chain], frozenset(), [(0, 5)], [(0, 31)], ["Ann"], {"b": 2}, [])
    assert document == Document(**vars(document)) and "mentions" in document.layers
    assert document.clusters() == [[curie, she]]
    assert "Marie Curie won" in document.resolved_text() and "<iframe" in document._repr_html_()
    assert not document.unannotated().mentions and document.unsegmented().words is None
    assert links(document.unlabelled()) == {"Marie Curie": None, "She": None}
    try:
        Document("Short", mentions=[Mention(0, 99)])
    except JointError as error:
        assert isinstance(error, ValueError)
    else:
        raise AssertionError("a mention outside the text was accepted")


def linking():
    linker = Linker.load()
    document = linker(TEXT)
    assert links(document)["She"] == links(document)["Marie Curie"] == "Marie_Curie"
    first = document.mentions[0]
    assert (first.span, first.type, first.kind, first.name) == ((0, 11), "person", "name", "Marie Curie")
    assert document.chains[first.chain].entity == first.alone.entity == "Marie_Curie" and 0 < first.score <= 1
    assert links(linker(text=TEXT, mentions=[(24, 30)])) == {"Warsaw": "Warsaw"}
    for strategy in STRATEGIES:
        assert links(linker(Document(TEXT), strategy=strategy, nil_votes=True))["Warsaw"] == "Warsaw"
    assert [d.text for d in linker([TEXT, ""])] == [TEXT, ""]
    stream = linker.pipe(texts=iter([TEXT, Document(TEXT)]), strategy="vote", nil_votes=False, batch_characters=0)
    assert [links(d)["Warsaw"] for d in stream] == ["Warsaw", "Warsaw"]
    theirs = Document(TEXT, mentions=[Mention(0, 11, entity="theirs")])
    assert links(linker.refine(links=theirs, strategy="vote", matching="head", nil_votes=False))["She"] == "theirs"

    model, kb = FROZEN / "model.ckpt", FROZEN / "kb"
    assert links(Linker.load(str(model), str(kb), "cpu")(TEXT))["Warsaw"] == "Q270"
    strict = Linker.load(checkpoint=model, kb=kb, device="cpu", threshold=1, precision="fp32")
    assert links(strict(TEXT))["Warsaw"] is None


def in_spacy():
    nlp = spacy.blank("en")
    nlp.add_pipe("joint", config={"checkpoint": None, "kb": None, "device": "cpu", "strategy": "joint"})
    doc = nlp(TEXT)
    assert [span.text for span in doc.spans["joint_chain_1"]] == ["Marie Curie", "She"]
    assert ("Warsaw", "place", "Warsaw") in [(s.text, s.label_, s.kb_id_) for s in doc.spans["joint_mentions"]]
    assert (doc.ents[0].text, doc.ents[0].kb_id_) == ("Marie Curie", "Marie_Curie")


def flags():
    for command, options in json.loads((FROZEN / "flags.json").read_text()).items():
        words = set(joint(f"{command} --help").translate(dict.fromkeys(b"[]{},", " ")).split())
        for flag, choices in options.items():
            assert {flag, *choices} <= words, (command, flag)


def knowledge_bases():
    model = f"--checkpoint {FROZEN.name}/model.ckpt"
    Path("firms.csv").write_text("code,name\n1,Harbour Bakery\n")
    joint(f"kb build firms.csv --from csv --column id=code --url-prefix https://example.org/ -o mine {model}")
    joint(f"kb add mine {FROZEN.name}/update.jsonl")
    joint("kb remove mine Q90")
    joint(f"kb reindex mine {model}")
    found = json.loads(joint("kb search mine bakery --limit 1 --json"))
    assert (found["id"], found["name"], found["url"]) == ("1", "Harbour Bakery", "https://example.org/1")
    info = json.loads(joint("kb info mine --json"))
    assert (info["entities"], info["index"], info["with_a_wikidata_id"]) == (2, "exact", 1)
    assert {"encoder_fingerprint", "format_version", "bytes", "added_or_updated_since_the_build"} <= info.keys()


def commands():
    gold, structured = f"{FROZEN.name}/linked.jsonl", f"{FROZEN.name}/structured.jsonl"
    joint(f"predict {gold} {TINY} --mentions given --strategy joint --precision fp32 --threshold 0.35 -o out.jsonl")
    assert json.loads(joint(f"evaluate {gold} --predictions out.jsonl --json"))["mention_f1"] == 1
    scores = json.loads(joint(f"evaluate {gold} {TINY} --gold-mentions --raw-text --json"))
    assert scores["documents"] == 2 and scores["protocol"] == "joint" and scores["gold_mention_link_f1"] > 0.8
    joint(f"analyze {gold} {TINY} --train {gold} -o study")
    assert {"report.md", "report.json", "changes.md", "tables"} <= {path.name for path in Path("study").iterdir()}
    assert len(joint(f"refine {gold} --chains {gold} --strategy vote-length").splitlines()) == 2
    for format in ("conllu", "conll2012", "nif", "inline", "hipe", "html"):
        assert "Warsaw" in joint(f"convert {gold} --to {format}")
    assert json.loads(joint(f"ser {structured} {structured} --cost T=0.25 --beta 2 --json"))["cost"] == 0
    assert json.loads(joint(f"agree {structured} {structured} --json"))["f"] == 1
    Path("heard.txt").write_text("le ministre du budget de la suisse")
    assert len(json.loads(joint(f"project {structured} heard.txt --tolerance 0.5"))["mentions"]) == 3

    Path("mixed.jsonl").write_text('{"text": "Warsaw"}\nnot JSON\n')
    joint(f"predict mixed.jsonl {TINY}", status=3)
    joint("predict missing.txt", status=1)
    joint("predict", status=2)


def training():
    gold = f"{FROZEN.name}/linked.jsonl"
    config = {
        "seed_everything": 1,
        "model": {"window": 32, "dropout": 0.1, "antecedents": 8, "retrieved": 4, "pool_size": 16, "pooling": False}
        | {"fusion": "mean", "link_threshold": 0.3, "mention_threshold": 0.4, "taxonomy": None}
        | {"encoder": "tiny-bert", "size": 32},
        "training": {"start_from": f"{FROZEN.name}/model.ckpt", "encoder_lr": 1e-5, "head_lr": 1e-4, "linker_lr": 1e-4}
        | {"warmup": 0.1, "weight_decay": 0.0, "coreference_weight": 0.5, "link_weight": 2.0, "word_dropout": 0.0}
        | {"chain_noise": 0.0, "kb_dropout": 0.0, "raw_text": 0.0, "strategy": "vote"},
        "data": {"train": [gold], "dev": gold, "kb": f"{FROZEN.name}/kb", "batch_size": 2, "passage_words": 100},
        "trainer": {"max_epochs": 1, "precision": 32, "logger": False},
    }
    Path("config.yaml").write_text(json.dumps(config))
    joint("train --config config.yaml --run_dir run")
    joint("train --resume run --trainer.max_epochs 2")
    assert {"config.yaml", "best.ckpt", "last.ckpt", "model.ckpt"} <= {path.name for path in Path("run").iterdir()}
    assert links(Linker.load("run/model.ckpt", FROZEN / "kb")(TEXT))["Warsaw"] == "Q270"
    for path in ("run/best.ckpt", FROZEN / "model.ckpt"):
        module = JointModule.load_from_checkpoint(path, weights_only=True)
        assert module.hparams["model"]["size"] == 32 and list(module.parameters())
    for name in ("finetune", "gum", "gum-modernbert", "hipe-fr"):
        assert "encoder_lr" in joint(f"train --config configs/{name}.yaml --print_config")


def serving():
    command = [sys.executable, "-m", "joint", "serve", *TINY.split(), "--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, contextlib.ExitStack() as stack:
        stack.callback(server.terminate)
        address = next(line.split()[-1] for line in server.stderr if line.startswith("Serving on"))
        client = stack.enter_context(httpx.Client(base_url=address, timeout=120, trust_env=False))
        assert "<html" in client.get("/").text and "/link" in client.get("/openapi.json").json()["paths"]
        health = client.get("/health").json()
        assert (health["status"], health["entities"]) == ("ok", 6) and "characters" in health["limits"]
        asked = {"text": TEXT, "id": 7, "mentions": [{"start": 24, "end": 30}], "strategy": "vote"}
        answer = client.post("/link", json=asked).json()
        assert (answer["id"], answer["mentions"][0]["entity"]) == (7, "Q270")
        assert len(client.post("/link", json={"texts": [TEXT, TEXT]}).json()) == 2
        assert client.post("/link", json={}).status_code == 422
        turtle = joint(f"convert {FROZEN.name}/linked.jsonl --to nif")
        assert "Q270" in client.post("/nif?names_only=true&strategy=joint", content=turtle).text


if __name__ == "__main__":
    FROZEN = Path(shutil.copytree(FROZEN, FROZEN.name))
    for part in (documents, linking, in_spacy, flags, knowledge_bases, commands, training, serving):
        part()
