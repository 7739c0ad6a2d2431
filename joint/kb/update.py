"""Changing a built KB. Only its patch is rewritten, so the cost follows the changes, not the KB's size."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from joint.errors import JointError
from joint.formats.tables.rows import fold
from joint.kb.embedding import Embedder
from joint.kb.entities import Entity
from joint.kb.folder import new_data, publish, read_manifest
from joint.kb.indexes.aliases import AliasCollector
from joint.kb.segment import read_features, write_aliases, write_entities
from joint.kb.store import EntityStore


def update(
    folder: Path, embedder: Embedder, added: Iterable[Entity] = (), removed: Collection[str] = ()
) -> tuple[int, int]:
    """Add or update some entities, and remove others. Return the KB's size before and after."""
    read_manifest(folder)
    with new_data(folder) as data:
        kb = EntityStore(folder)
        if kb.manifest.space != embedder.fingerprint:
            raise JointError(f"{folder}: was indexed with another entity encoder, or another version of it")
        for id in removed:
            if (own := kb.resolve(id)) != id:
                raise JointError(f"{folder}: has no entity {id!r}" + (f"; that redirects to {own!r}" if own else ""))
        new = {entity.id: _filled_in(entity, kb) for entity in added}
        outdated = {*new, *removed}
        hidden = kb.removed | {row for id in outdated if kb.resolve(id) == id and (row := kb.row(id)) < len(kb.base)}
        entities = [*(entity for entity in kb.patch or () if entity.id not in outdated), *new.values()]
        size = len(kb.base) - len(hidden) + len(entities)
        if not size:
            raise JointError(f"{folder}: a knowledge base needs at least one entity")
        _write_patch(kb, embedder, entities, sorted(hidden), data)
        publish(folder, replace(kb.manifest, patch=data.name))
    return len(kb), size


def _filled_in(entity: Entity, kb: EntityStore) -> Entity:
    """What an update leaves empty stays as it was."""
    if kb.resolve(entity.id) != entity.id:
        return entity
    given = {
        name: value for name, value in vars(entity).items() if value or (name == "alias_counts" and entity.aliases)
    }
    former = kb.entity(kb.row(entity.id))
    spelling = {fold(column): column for column in former.attributes}
    updated = {spelling.get(fold(column), column): value for column, value in entity.attributes.items()}
    return replace(replace(former, **given), attributes=former.attributes | updated)


def _write_patch(kb: EntityStore, embedder: Embedder, entities: list[Entity], hidden: list[int], data: Path) -> None:
    """Each name that a change touches gets all its entries again, so priors are those of a fresh build."""
    keys, entries, _ = write_entities(entities, embedder, data)
    facts = read_features(data, embedder.size)["facts"][entries["row"]]
    entries["row"] += len(kb.base)

    former = AliasCollector()
    for row in hidden:
        former.add(row, kb.entity(row))
    touched = np.union1d(keys, former.unranked()[0])
    key, others = kb.base.aliases.lookup(touched)
    stays = ~np.isin(others["row"], hidden)
    kept = touched[key[stays]], others[stays], kb.feature("facts", others["row"][stays])
    keys, entries, facts = (np.concatenate(parts) for parts in zip(kept, (keys, entries, facts), strict=True))
    write_aliases(keys, entries, facts, kb.base.units, data)
    np.save(data / "patched_keys.npy", touched)
    np.save(data / "removed.npy", np.array(hidden, dtype=np.int64))
