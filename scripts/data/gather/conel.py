"""ConEL-2's chats (Joko and Hasibi, 2022), with a line for each turn."""

import json
from pathlib import Path
from typing import Any

import joint
from joint import Document, Mention
from joint.document import Layer
from scripts.data.gather.upstream import checked_out

REPOSITORY, COMMIT = "informagi/conversational-entity-linking-2022", "2445af6faffbcc8235165e605d262c9fa929b293"
_FILES = "dataset/Conversational_Entity_Linking_Annotations/ConEL22_EL_{}.json"
_LAYERS = frozenset({Layer.MENTIONS, Layer.PARTIAL, Layer.LINKS})


def write(folder: Path) -> None:
    with checked_out(REPOSITORY, COMMIT) as upstream:
        for split, theirs in (("train", "Train"), ("dev", "Val")):
            dialogues = json.loads((upstream / _FILES.format(theirs)).read_bytes())
            joint.write(map(_as_document, dialogues), folder / f"{split}.jsonl.gz")


def _as_document(dialogue: dict[str, Any]) -> Document:
    """A link whose span does not hold its words is left out."""
    text, mentions = "", []
    for turn in dialogue["turns"]:
        for link in turn.get("el_annotations", ()):
            start, end = link["span"]
            if turn["utterance"][start:end] == link["mention"]:
                mentions.append(Mention(len(text) + start, len(text) + end, entity=link["entity"]))
        text += turn["utterance"] + "\n"
    return Document(text, dialogue["dialogue_id"], mentions, layers=_LAYERS)
