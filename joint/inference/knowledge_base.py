"""The public KnowledgeBase: a built KB, with the entity encoder that it takes to build, change and search one."""

import os
import shutil
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from joint.checkpoints.checkpoint import load_network
from joint.corpus.collection import NEW
from joint.document import LINKS
from joint.errors import JointError, check_choice, check_type
from joint.files import AnyPath, as_path
from joint.formats import jsonl
from joint.formats.tables.rows import is_data_frame
from joint.kb.build import build, build_bundled, reindex
from joint.kb.bundled import BUNDLED, DEFAULT, is_bundled
from joint.kb.entities import Entity
from joint.kb.importers.options import FIELDS, FORMATS, SourceOptions
from joint.kb.importers.sources import entities_from, read_entities
from joint.kb.merging import merged
from joint.kb.search import search, summarize
from joint.kb.store import NIL, EntityStore
from joint.kb.update import update
from joint.model.plugins import make_entity_encoder
from joint.model.retrieval.entity_encoder import EntityEncoder
from joint.output import open_output
from joint.paths import checkpoint_path

Source = AnyPath | Iterable[AnyPath] | Iterable[Mapping[str, Any] | Entity] | Mapping[str, Any] | Entity
"""Files, records or a pandas DataFrame."""


class KnowledgeBase:
    """Entities to link to, in a folder. Get one with `build` or `open`."""

    def __init__(self, folder: AnyPath) -> None:
        self.store = EntityStore(as_path(folder, "a knowledge base"))
        self._bundled_name: str | None = None
        self._full_path = self.folder.absolute()
        self._translations: dict[str, EntityStore] = {}

    @classmethod
    def open(cls, folder: AnyPath) -> "KnowledgeBase":
        """A folder, or the name of a bundled KB: `wikipedia` or `sample`."""
        return as_knowledge_base(folder)

    @classmethod
    def build(
        cls,
        source: Source,
        folder: AnyPath,
        *,
        checkpoint: AnyPath | None = None,
        documents: AnyPath | None = None,
        link: str | None = None,
        **options: Any,
    ) -> "KnowledgeBase":
        """Build a KB for a checkpoint (by default the released model), replacing any that is in `folder`.

        `documents` is a file for the articles of a Wikipedia dump. `link` is the KB's default for what is worth a
        link: `names` for Wikipedia and Wikidata, and `all` for a table. `options` say how to read the source:
        `format`, `columns`, `alias_separator`, `url_prefix`, `language` and `types`.
        """
        if link is not None:
            check_choice(link, LINKS, "link")
        folder, chosen = as_path(folder, "the KB's folder"), _checked(options)
        with ExitStack() as stack:
            if documents is not None:
                stream = stack.enter_context(open_output(as_path(documents, "`documents`")))
                chosen.on_article = lambda document: stream.write(jsonl.dumps(document))
            entities, encoder = _entities(source, chosen), _encoder_of(checkpoint)
            build(entities, encoder, folder, progress=True, link=link, language=chosen.language)
        return cls(folder)

    @property
    def folder(self) -> Path:
        return self.store.folder

    def __repr__(self) -> str:
        return f"<KnowledgeBase {str(self.folder)!r} with {len(self):,} entities>"

    def __len__(self) -> int:
        return len(self.store)

    def __iter__(self) -> Iterator[Entity]:
        return iter(self.store)

    def __contains__(self, id: str | int) -> bool:
        return self.get(id) is not None

    def get(self, id: str | int) -> Entity | None:
        """The entity with that id or redirect."""
        row = self.store.row(_as_id(id))
        return None if row == NIL else self.store.entity(row)

    def search(self, query: str, limit: int = 10) -> list[Entity]:
        """Find by id, then by name or alias, then by the starts of a name's words, then by likeness."""
        check_type(query, str, "the query", "a string")
        if not isinstance(limit, Integral) or limit < 1:
            raise JointError(f"the limit must be a whole number above 0, not {limit!r}")
        return search(self.store, self._encoder, query, int(limit))

    def add(self, source: Source, **options: Any) -> tuple[int, int]:
        """Add entities, or update those with the same ids. Return how many were added, and how many updated."""
        entities = list(_entities(source, _checked(options)))
        for entity in entities:
            self._refuse_namesake(entity)
        before, after = update(self._own_folder(), self._encoder, added=entities)
        self.store = EntityStore(self.folder)
        return after - before, len(entities) - (after - before)

    def _refuse_namesake(self, entity: Entity) -> None:
        """A later table of unknown names may give another person the id of one who was added from an earlier."""
        is_listed_as_unknown = entity.id.startswith(NEW) and "mentions" in entity.attributes
        known = self.get(entity.id) if is_listed_as_unknown else None
        if known and entity.name not in (known.name, *known.aliases):
            advice = "give the row another id or, to update that entity, leave out the column `mentions`"
            raise JointError(f"{self.folder}: {entity.id} is {known.name!r} already, and not {entity.name!r}; {advice}")

    def remove(self, ids: str | int | Iterable[str | int]) -> int:
        """Return how many were removed. If the KB lacks one of them, none is."""
        before, after = update(self._own_folder(), self._encoder, removed=_as_ids(ids))
        self.store = EntityStore(self.folder)
        return before - after

    def merge(self, kept: str | int, others: str | int | Iterable[str | int]) -> Entity:
        """Make one entity of several, and return it. The `others`' names become aliases, and their ids redirects."""
        entities: dict[str, Entity] = {}
        for id in (kept, *_as_ids(others)):
            if not (entity := self.get(id)):
                raise JointError(f"{self.folder}: has no entity {str(id)!r}")
            entities[entity.id] = entity
        first, *rest = entities.values()
        if not rest:
            raise JointError(f"{self.folder}: those ids are all {first.id!r} already; a merger needs two entities")
        whole = merged(first, rest)
        update(self._own_folder(), self._encoder, added=[whole], removed=[entity.id for entity in rest])
        self.store = EntityStore(self.folder)
        return whole

    def reindex(self, checkpoint: AnyPath | None = None) -> None:
        """Rebuild it from its own entities, for a checkpoint (by default the released model)."""
        encoder = _encoder_of(checkpoint)
        reindex(self._own_folder(), encoder, progress=True)
        self.store, self._encoder = EntityStore(self.folder), encoder

    def info(self) -> dict[str, int | str]:
        return summarize(self.store)

    def _store_for(self, language: str | None, encoder: EntityEncoder) -> EntityStore:
        """The default KB has other names in another language, which would mislead in English. Any other is as it is."""
        name = f"{DEFAULT}-{language}"
        if self._bundled_name != DEFAULT or name not in BUNDLED:
            return self.store
        if name not in self._translations:
            self._translations[name] = EntityStore(build_bundled(name, encoder))
        return self._translations[name]

    def _portable_name(self) -> str:
        """What opens it in another process."""
        return self._bundled_name or str(self._full_path)

    def _own_folder(self) -> Path:
        """A bundled KB is shared through the cache. Changes go to a copy, which lasts as long as this object."""
        if self._bundled_name:
            scratch = TemporaryDirectory(prefix="joint-", ignore_cleanup_errors=True)
            weakref.finalize(self, scratch.cleanup)
            self._full_path = shutil.copytree(self.folder, Path(scratch.name, "kb"))
            self.store, self._bundled_name = EntityStore(self._full_path), None
        return self.folder

    @cached_property
    def _encoder(self) -> EntityEncoder:
        encoder = make_entity_encoder(self.store.manifest.encoder, self.store.vocabulary)
        if encoder.fingerprint != self.store.manifest.space:
            raise JointError(f"{self.folder}: was built with another version of {encoder.name}; re-index it")
        return encoder


def as_knowledge_base(kb: AnyPath | KnowledgeBase, encoder: EntityEncoder | None = None) -> KnowledgeBase:
    """A bundled KB is built for `encoder`, by default the released model's."""
    if isinstance(kb, KnowledgeBase):
        return kb
    place = as_path(kb, "a knowledge base")
    if not is_bundled(place):
        return KnowledgeBase(place)
    bundled = KnowledgeBase(build_bundled(str(place), encoder or _encoder_of(None)))
    bundled._bundled_name = str(place)
    return bundled


def _encoder_of(checkpoint: AnyPath | None) -> EntityEncoder:
    return load_network(checkpoint_path(checkpoint)).entity_encoder


def _as_id(id: object) -> str:
    check_type(id, str | Integral, "an entity's id", "a string")
    return str(id)


def _as_ids(ids: object) -> list[str]:
    return list(map(_as_id, ids if isinstance(ids, Iterable) and not isinstance(ids, str | bytes) else [ids]))


def _checked(options: dict[str, Any]) -> SourceOptions:
    types: dict[str, Any] = dict.fromkeys(["format", "url_prefix", "language", "alias_separator"], str)
    types |= {"columns": Mapping, "types": list | tuple | set}
    described = {"columns": "a dictionary from field to column", "types": "a list of Wikidata ids"}
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        check_choice(name, types, "option")
        check_type(value, types[name], f"`{name}`", described.get(name, "a string"))
    chosen = SourceOptions(**given)
    if chosen.format:
        check_choice(chosen.format, FORMATS, "format")
    for field in chosen.columns:
        check_choice(field, FIELDS, "field")
    columns = {field: str(column) for field, column in chosen.columns.items()}
    items = frozenset(str(item).upper() for item in chosen.types)
    return replace(chosen, columns=columns, language=chosen.language.lower(), types=items)


def _entities(source: Any, options: SourceOptions) -> Iterator[Entity]:
    if is_data_frame(source):
        return entities_from(source, options)
    if isinstance(source, str | os.PathLike | Mapping | Entity):
        source = [source]
    check_type(source, Iterable, "the source", "files, records or a DataFrame")
    rest = iter(source)
    first = list(islice(rest, 1))
    if first and isinstance(first[0], str | os.PathLike):
        files = [*first, *rest]
        for file in files:
            as_path(file, "each source file")
        return read_entities(files, options)
    return entities_from(chain(first, rest), options)
