"""Building a KB from its sources, or again from its own entity table."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from filelock import FileLock
from tqdm import tqdm

from joint.errors import JointError
from joint.kb.aliases import AliasTableBuilder, base_name, hash_key
from joint.kb.entities import SCHEMA, Entity, read_entities, read_table, to_batch
from joint.kb.folder import FORMAT_VERSION, MANIFEST, new_data, read_manifest
from joint.kb.index import write_index
from joint.kb.space import DESCRIPTION_TOKENS, NAME_TOKENS, TokenSpace
from joint.paths import cache_folder

_BATCH = 10_000


def build(entities: Iterable[Entity], space: TokenSpace, folder: Path, progress: bool = False) -> int:
    """Write a KB to `folder`, replacing the one there, and return its number of entities."""
    aliases = AliasTableBuilder()
    arrays: dict[str, list[np.ndarray]] = {"tokens": [], "vectors": [], "facts": []}
    ids: list[np.ndarray] = []  # hash, is a redirect, row
    count = 0
    with new_data(folder, space.fingerprint) as data:
        with pa.ipc.new_stream(str(data / "entities.arrow"), SCHEMA) as table:
            shown = tqdm(entities, "Reading", unit=" entities", disable=None if progress else True)
            for batch in _batches(shown):
                table.write_batch(to_batch(batch))
                for name, array in _describe(batch, space).items():
                    arrays[name].append(array)
                batch_ids = []
                for row, entity in enumerate(batch, count):
                    aliases.add(row, entity)
                    batch_ids += [(hash_key(id), id != entity.id, row) for id in (entity.id, *entity.redirects)]
                ids.append(np.array(batch_ids, dtype=np.uint64))
                count += len(batch)
        if not count:
            raise JointError("the sources hold no entities")

        hashes, is_redirect, rows = np.concatenate(ids).T
        order = np.lexsort((is_redirect, hashes))  # an entity's own id wins over another's redirect
        np.save(data / "ids.npy", np.stack([hashes[order], rows[order]]))
        for name, array in zip(("alias_keys", "alias_entries"), aliases.finish(), strict=True):
            np.save(data / f"{name}.npy", array)
        for name in list(arrays):
            np.save(data / f"{name}.npy", np.concatenate(arrays.pop(name)))
        write_index(np.load(data / "vectors.npy", mmap_mode="r"), data / "index.faiss")
    return count


def _batches(entities: Iterable[Entity]) -> Iterator[list[Entity]]:
    stream = iter(entities)
    while batch := list(islice(stream, _BATCH)):
        yield batch


def _describe(entities: list[Entity], space: TokenSpace) -> dict[str, np.ndarray]:
    """What the model reads of each entity."""
    bases = [base_name(entity.name) for entity in entities]
    # A qualifier, as in "Mercury (planet)", is rarely part of a mention: it describes.
    about = [f"{e.name.removeprefix(b)} {e.description}".strip() for e, b in zip(entities, bases, strict=True)]
    names, descriptions = space.tokenize(bases, NAME_TOKENS), space.tokenize(about, DESCRIPTION_TOKENS)
    facts = [
        (
            np.log1p(entity.popularity),
            np.log1p(len(entity.aliases)),
            base != entity.name,
            sum(word[0].isupper() for word in base.split()) / len(base.split()),
            np.log(len(base.split())),
        )
        for entity, base in zip(entities, bases, strict=True)
    ]
    return {
        "tokens": np.hstack([names, descriptions]),
        "vectors": space.embed(names, descriptions),
        "facts": np.array(facts, dtype=np.float16),
    }


def reindex(folder: Path, space: TokenSpace, progress: bool = False) -> int:
    """Rebuild a KB in another space, from the entity table that it keeps."""
    return build(read_table(folder / read_manifest(folder).data / "entities.arrow"), space, folder, progress)


def build_cached(sources: Sequence[Path], space: TokenSpace) -> Path:
    """The folder of a KB built from `sources`, which is reused while they and the space stay the same."""
    digest = hashlib.sha256(f"{FORMAT_VERSION} {space.fingerprint}".encode())
    for source in sources:
        with source.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    folder = cache_folder() / "kb" / digest.hexdigest()[:16]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):  # several training processes may ask at once
        if not (folder / MANIFEST).exists():
            entities = read_table(sources[0]) if sources[0].suffix == ".arrow" else read_entities(sources)
            build(entities, space, folder, progress=True)
    return folder
