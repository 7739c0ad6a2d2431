"""The upstream repositories are local ones in the same layout, with made-up text."""

import json
import subprocess

import pytest

import joint
from joint import JointError
from joint.kb.importers.sources import read_entities
from scripts.data.gather import conel, gap, litbank, upstream
from scripts.data.gather.wikipedia import entities_and_links


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Commit a corpus's files and pin that commit. A later commit spoils them all."""
    monkeypatch.setattr(upstream, "HOST", (tmp_path / "host").as_uri())

    def publish(corpus, files):
        folder = tmp_path / "host" / corpus.REPOSITORY
        git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for contents in (files, dict.fromkeys(files, "spoilt")):
            for name, content in contents.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(content, encoding="utf-8")
            for command in (["init"], ["add", "."], ["commit", "-m", "files"]):
                subprocess.run([*git, *command], check=True, capture_output=True)
        monkeypatch.setattr(corpus, "COMMIT", subprocess.check_output([*git, "rev-parse", "HEAD~"], text=True).strip())

    return publish


def test_only_the_pinned_commit_is_taken(publish, tmp_path, monkeypatch):
    publish(gap, {"gap-development.tsv": "first", "gap-validation.tsv": "second", "gap-test.tsv": "third"})
    gap.write(tmp_path)
    assert sorted(file.read_text() for file in tmp_path.glob("*.tsv")) == ["first", "second"]
    monkeypatch.setattr(gap, "COMMIT", "1" * 40)
    with pytest.raises(JointError, match=r"cannot download .*gap-coreference at 1111"):
        gap.write(tmp_path)


def test_litbank_has_chains_and_speakers_and_leaves_its_test_novels_out(publish, tmp_path):
    text = "Ida saw the mill .\n“ I know , ” she said .\n"
    rows = ["MENTION T1 0 0 0 0 Ida PER PROP", "MENTION T2 0 2 0 3 the_mill FAC NOM", "MENTION T3 1 5 1 5 she PER PRON"]
    labels = "\n".join([*rows, "COREF T1 Ida-0", "COREF T3 Ida-0", "COP T1 T3", ""]).replace(" ", "\t")
    files = {"quotations/tsv/1_a_brat.ann": "QUOTE\tQ1\t1\t0\t1\t4\t“ I know , ”\nATTRIB\tQ1\tIda-0\n"}
    for name in ("1_a", "33_b", "105_c"):
        files |= {f"coref/tsv/{name}_brat.txt": text, f"coref/tsv/{name}_brat.ann": labels}
    publish(litbank, files)
    litbank.write(tmp_path)

    [train], [dev] = (joint.read(tmp_path / f"{split}.jsonl.gz") for split in ("train", "dev"))
    assert (train.id, dev.id, len(train.sentences), dev.quotes) == ("1_a", "33_b", 2, [])
    mentions = [(mention.text, mention.chain, mention.kind) for mention in train.mentions]
    assert mentions == [("Ida", 0, "name"), ("the mill", 1, "nominal"), ("she", 0, "pronoun")]
    assert [(train.text[slice(*quote.span)], quote.speaker) for quote in train.quotes] == [("“ I know , ”", 0)]


def test_conel_has_its_links_in_the_whole_chat(publish, tmp_path):
    links = [{"mention": "tea", "entity": "Tea", "span": span} for span in ([4, 7], [4, 8])]
    turns = [{"utterance": "Any drink?"}, {"utterance": "Hot tea.", "el_annotations": links}]
    chats = json.dumps([{"dialogue_id": "7", "turns": turns}])
    publish(conel, {conel._FILES.format(split): chats for split in ("Train", "Val")})
    conel.write(tmp_path)
    [chat] = joint.read(tmp_path / "dev.jsonl.gz")
    assert [(m.start, m.text, m.entity) for m in chat.mentions] == [(15, "tea", "Tea")] and "partial" in chat.layers


def test_a_dumps_counts_leave_out_the_links_that_are_trained_on(tmp_path):
    def page(number):
        text = f"Town {number} is a town near [[Town 0|the old town {number}]]."
        return f"<page><title>Town {number}</title><ns>0</ns><id>{number}</id><revision><id>1</id><text>{text}</text>"

    pages = "".join(f"{page(number)}</revision></page>" for number in range(30))
    (dump := tmp_path / "dump.xml").write_text(f"<mediawiki><siteinfo></siteinfo>{pages}</mediawiki>")
    counted, everything = (
        {entity.id: set(entity.aliases) for entity in entities}
        for entities in (entities_and_links(dump, tmp_path), read_entities([dump]))
    )
    files = list(tmp_path.glob("*.jsonl.gz"))
    trained_on = {mention.text for file in files for passage in joint.read(file) for mention in passage.mentions}
    assert len(files) == 5 and all(list(joint.read(file)) for file in files) and len(counted) == 30
    assert trained_on == everything["Town_0"] - counted["Town_0"] and counted["Town_0"]
