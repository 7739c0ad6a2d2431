"""A program written against the docs of commit de9cf54. Run it in an empty folder, and pass it this one."""

import sys
from pathlib import Path

import joint

FROZEN = Path(sys.argv[1])
TEXT = "Marie Curie left Warsaw. She never returned."


def links(document):
    return {mention.text: mention.entity for mention in document.mentions}


def knowledge_bases():
    records = [{"code": "Q7186", "name": "Marie Curie", "aliases": ["Madame Curie"]}]
    kb = joint.KnowledgeBase.build(records, "my-kb", checkpoint=None, documents=None, columns={"id": "code"})
    assert kb.add([joint.Entity("Q270", "Warsaw", "A city.", 2, ["Warszawa"], [1], ["Varsovie"], "Q270", None)]) == (
        1,
        0,
    )
    assert kb.get("Varsovie").to_dict()["aliases"] == {"Warszawa": 1} and "Q7186" in kb
    assert kb.search("Madame Curie", limit=1)[0].id == "Q7186" and kb.info()["entities"] == len(list(kb)) == 2
    kb.reindex(checkpoint=None)
    assert links(joint.Linker.load(kb=joint.KnowledgeBase.open(kb.folder))(TEXT))["She"] == "Q7186"
    assert kb.remove("Q270") == 1


def changing_the_default_kb():
    linker = joint.Linker.load()
    linker.kb.remove(["Warsaw"])
    assert links(linker(TEXT))["Warsaw"] != "Warsaw" and "Warsaw" in joint.Linker.load().kb


def files_and_scores():
    linker = joint.Linker.load(FROZEN / "model.ckpt", FROZEN / "kb")
    documents = linker([TEXT])
    assert links(documents[0])["Warsaw"] == "Q270"
    joint.write(documents, "linked.jsonl", format="jsonl")
    gold = list(joint.read("linked.jsonl", format=None, columns=None))
    assert joint.Document.from_dict(documents[0].to_dict()) == documents[0] == gold[0]
    assert joint.evaluate(gold, documents, kb=linker.kb)["link_f1"] == 1
    assert joint.evaluate(gold, linker, strategy="joint", nil_votes=False, gold_mentions=True)["mention_f1"] == 1


if __name__ == "__main__":
    for part in (knowledge_bases, changing_the_default_kb, files_and_scores):
        part()
