"""A program written against the docs of commit de9cf54. Run it in an empty folder, and pass it this one."""

import sys
from pathlib import Path

import joint

FROZEN = Path(sys.argv[1])
TEXT = "Marie Curie left Warsaw. She never returned."


def what_is_linked():
    records = [{"id": "1", "name": "Marie Curie", "type": "staff", "room": "12"}, {"id": "2", "name": "Warsaw"}]
    linker = joint.Linker.load(kb=joint.KnowledgeBase.build(records, "my-kb", link="names"))
    document = linker(TEXT, link="all", types=["staff"])
    assert [(mention.text, mention.anchor) for mention in document.mentions] == [
        ("Marie Curie", (0, 11)),
        ("She", None),
    ]
    assert document.chains[0].attributes == linker.kb.get("1").attributes == {"type": "staff", "room": "12"}
    assert document.resolved_text() == "Marie Curie left Warsaw. Marie Curie never returned."

    given = joint.Document(TEXT, mentions=[joint.Mention(17, 23, candidates=["2"])])
    assert [mention.entity for document in linker.pipe([given], link="names") for mention in document.mentions] == ["2"]
    assert joint.evaluate([document], [document], kb=linker.kb, link="all")["link_f1"] == 1


def stored_files():
    stored = list(joint.read(FROZEN / "linked.jsonl"))
    assert stored[0].extra["quotes"] == ["Nothing is to be feared."]
    linked = joint.Linker.load(FROZEN / "model.ckpt", FROZEN / "kb")(stored[0])
    assert linked.to_dict()["quotes"] == stored[0].extra["quotes"]


if __name__ == "__main__":
    for part in (what_is_linked, stored_files):
        part()
