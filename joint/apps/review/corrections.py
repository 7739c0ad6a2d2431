"""What the page may ask for, and how each request changes the file and the KB."""

from itertools import count
from typing import Literal

from pydantic import BaseModel, Field

from joint.apps.review.linked_file import Change, LinkedFile
from joint.corpus.collection import new_id
from joint.document import Candidate, Document, Mention, link_of
from joint.errors import JointError
from joint.formats.jsonl import json_line
from joint.inference.knowledge_base import KnowledgeBase
from joint.kb.bundled import is_bundled
from joint.kb.entities import Entity
from joint.kb.indexes.aliases import normalize
from joint.review.editing import Editor
from joint.review.redirects import with_current_ids


class Target(BaseModel):
    document: int
    version: str
    mentions: list[int] = []


class NewEntity(BaseModel):
    name: str
    id: str = ""
    description: str = ""
    is_namesake: bool = False  # the person knows that the KB has its name already


class Correction(BaseModel):
    action: Literal["link", "create", "unconfirm", "move", "merge", "split", "add", "remove"]
    targets: list[Target] = Field(min_length=1)
    entity: str | None = None  # to link to
    new: NewEntity | None = None
    beside: int = -1  # a mention of the chain to move to
    keep: Literal["own", "other"] | None = None  # whose link a merger keeps
    span: tuple[int, int] = (0, 0)  # to add


class NameTaken(JointError):
    """The KB has an entity of the name that a new one would have."""


class Review:
    def __init__(self, file: LinkedFile, kb_name: str) -> None:
        self.file, self.kb_name = file, kb_name
        self._kb = KnowledgeBase.open(kb_name)

    @property
    def kb(self) -> KnowledgeBase:
        """Return the KB, opened anew if `joint kb add` has run meanwhile."""
        if self._kb.store.is_outdated():
            self._kb = KnowledgeBase.open(self.kb_name)
        return self._kb

    def document(self, number: int) -> Document:
        """Return one of the file's, with the ids that the KB has now."""
        return with_current_ids(self.file.document(number), self.kb.get)

    def unknown_entities(self) -> set[str]:
        """Return the ids that the file links to and the KB lacks."""
        linked = {mention.entity for number in range(len(self.file)) for mention in self.file.document(number).mentions}
        kb = self.kb
        return {id for id in linked if id and id not in kb}

    def apply(self, correction: Correction) -> Change:
        versions = {target.document: target.version for target in correction.targets}
        self.file.check(versions)
        editors = {number: Editor(self.document(number)) for number in versions}
        chosen = [(editors[target.document], target.mentions) for target in correction.targets]
        selections = [(editor, [editor.mention(number) for number in dict.fromkeys(own)]) for editor, own in chosen]
        if correction.action != "add" and not all(mentions for _, mentions in selections):
            raise JointError("choose at least one mention")
        created = self._create(correction.new or NewEntity(name="")) if correction.action == "create" else None
        for editor, mentions in selections:
            match correction.action:
                case "link" | "create":
                    self._link(editor, mentions, created.id if created else correction.entity)
                case "unconfirm":
                    editor.unconfirm(mentions[0])
                case "move":
                    editor.move(mentions, editor.mention(correction.beside))
                case "merge":
                    own, other = mentions[0], editor.mention(correction.beside)
                    editor.merge(own, other, keep={"own": own, "other": other, None: None}[correction.keep])
                case "split":
                    editor.split(mentions)
                case "add":
                    editor.add(correction.span)
                case "remove":
                    editor.remove(mentions)
        return self.file.save({number: editor.finish() for number, editor in editors.items()}, created)

    def undo(self, id: str) -> Change:
        """An entity that the change created goes too, unless something else links to it."""
        change = self.file.change_to_reverse(id, is_undone=False)
        self.file.reverse(change)
        if change.created and change.created.id in self.kb:
            written = json_line(change.created.id).strip()
            if not any(written in line for line in self.file.lines):
                self.kb.remove(change.created.id)
        return change

    def redo(self, id: str) -> Change:
        change = self.file.change_to_reverse(id, is_undone=True)
        if change.created and change.created.id not in self.kb:
            self.kb.add(change.created)
        self.file.reverse(change)
        return change

    def _link(self, editor: Editor, mentions: list[Mention], id: str | None) -> None:
        entity = self.kb.get(id) if id else None
        for mention in mentions:
            if entity:
                editor.confirm(mention, entity.as_link(), entity.description)
            else:
                editor.confirm(mention, _as_stored(id, mention, editor) if id else None)

    def _create(self, new: NewEntity) -> Entity:
        if is_bundled(self.kb_name):
            raise JointError(f"a bundled KB cannot be changed; make your own: joint kb build {self.kb_name} -o my-kb")
        kb, name = self.kb, new.name.strip()
        if not name:
            raise JointError("an entity needs a name")
        if new.id.strip() and (existing := kb.get(new.id.strip())):
            raise JointError(f"the id {new.id.strip()!r} is that of {existing.name}; link to that, or give another id")
        namesakes = (e for e in kb.search(name) if normalize(name) in map(normalize, (e.name, *e.aliases)))
        if not new.is_namesake and (namesake := next(namesakes, None)):
            raise NameTaken(f"the KB has that name already, for {namesake.name} ({namesake.id})")
        made_ids = (new_id(name) + f"-{number}" * (number > 1) for number in count(1))
        entity = Entity(new.id.strip() or next(id for id in made_ids if id not in kb), name, new.description.strip())
        kb.add(entity)
        return entity


def _as_stored(id: str, mention: Mention, editor: Editor) -> Candidate:
    """The file may have been linked to another KB."""
    for link in (mention, *editor.chain_of(mention).options()):
        if link.entity == id:
            return Candidate(**link_of(link))
    raise JointError(f"the KB has no entity {id!r}")
