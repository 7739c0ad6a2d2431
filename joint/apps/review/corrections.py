"""What the page may ask for, and how each request changes the file and the KB."""

from typing import Literal

from pydantic import BaseModel, Field

from joint.apps.review.linked_file import Change, LinkedFile
from joint.chains.editing import Editor
from joint.chains.unknown import new_id
from joint.document import Candidate, Mention, link_of
from joint.errors import JointError
from joint.formats.jsonl import json_line
from joint.inference.knowledge_base import KnowledgeBase
from joint.kb.bundled import is_bundled


class Target(BaseModel):
    document: int
    version: str
    mentions: list[int] = []


class NewEntity(BaseModel):
    name: str
    id: str = ""
    description: str = ""


class Correction(BaseModel):
    action: Literal["link", "create", "unconfirm", "move", "split", "add", "remove"]
    label: str = Field(max_length=300)
    targets: list[Target] = Field(min_length=1)
    entity: str | None = None  # to link to
    new: NewEntity | None = None
    beside: int = -1  # a mention of the chain to move to
    span: tuple[int, int] = (0, 0)  # to add


class Review:
    def __init__(self, file: LinkedFile, kb_name: str) -> None:
        self.file, self.kb_name = file, kb_name

    @property
    def kb(self) -> KnowledgeBase:
        """Opened anew, since `joint kb add` may run meanwhile."""
        return KnowledgeBase.open(self.kb_name)

    def unknown_entities(self) -> set[str]:
        """Those of the file that the KB lacks."""
        linked = {mention.entity for number in range(len(self.file)) for mention in self.file.document(number).mentions}
        kb = self.kb
        return {id for id in linked if id and id not in kb}

    def apply(self, correction: Correction) -> Change:
        versions = {target.document: target.version for target in correction.targets}
        self.file.check(versions)
        editors = {number: Editor(self.file.document(number)) for number in versions}
        chosen = [(editors[target.document], target.mentions) for target in correction.targets]
        selections = [(editor, [editor.mention(number) for number in dict.fromkeys(own)]) for editor, own in chosen]
        if correction.action != "add" and not all(mentions for _, mentions in selections):
            raise JointError("choose at least one mention")
        created = self._create(correction.new or NewEntity(name="")) if correction.action == "create" else None
        for editor, mentions in selections:
            match correction.action:
                case "link" | "create":
                    self._link(editor, mentions, created or correction.entity)
                case "unconfirm":
                    editor.unconfirm(mentions[0])
                case "move":
                    editor.move(mentions, editor.mention(correction.beside))
                case "split":
                    editor.split(mentions)
                case "add":
                    editor.add(correction.span)
                case "remove":
                    editor.remove(mentions)
        self.file.save({number: editor.finish() for number, editor in editors.items()}, correction.label, created)
        return self.file.changes[-1]

    def undo(self, id: str) -> Change:
        change = self.file.undo(id)
        if change.created and change.created in (kb := self.kb):
            written = json_line(change.created).strip()
            if not any(written in line for line in self.file.lines):
                kb.remove(change.created)
        return change

    def _link(self, editor: Editor, mentions: list[Mention], id: str | None) -> None:
        entity = self.kb.get(id) if id else None
        for mention in mentions:
            if entity:
                editor.confirm(mention, entity.as_link(), entity.description)
            else:
                editor.confirm(mention, _as_stored(id, mention, editor) if id else None)

    def _create(self, new: NewEntity) -> str:
        if is_bundled(self.kb_name):
            raise JointError(f"a bundled KB cannot be changed; make your own: joint kb build {self.kb_name} -o my-kb")
        kb, id = self.kb, new.id.strip() or new_id(new.name)
        if not new.name.strip():
            raise JointError("an entity needs a name")
        if existing := kb.get(id):
            raise JointError(f"the id {id!r} is that of {existing.name}; link to that, or give another id")
        kb.add(new.model_dump() | {"id": id})
        return id


def _as_stored(id: str, mention: Mention, editor: Editor) -> Candidate:
    """The file may have been linked to another KB."""
    for link in (mention, *editor.chain_of(mention).options()):
        if link.entity == id:
            return Candidate(**link_of(link))
    raise JointError(f"the KB has no entity {id!r}")
