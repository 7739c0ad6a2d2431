"""Building a KB from its sources, or again from its own entity table."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from filelock import FileLock
from tqdm import tqdm

from joint.errors import JointError
from joint.kb.embedding import Embedder
from joint.kb.entities import Entity
from joint.kb.folder import FORMAT_VERSION, MANIFEST, Manifest, new_data, publish, read_manifest
from joint.kb.segment import read_features, write_aliases, write_entities
from joint.kb.sources import read_entities
from joint.kb.store import EntityStore
from joint.paths import cache_folder


def build(entities: Iterable[Entity], embedder: Embedder, folder: Path, progress: bool = False) -> int:
    """Write a KB to `folder`, replacing the one there, and return its number of entities."""
    with new_data(folder) as data:
        shown = tqdm(entities, "Indexing", unit=" entities", delay=1, disable=None if progress else True)
        keys, entries = write_entities(shown, embedder, data)
        facts = read_features(data, embedder.size)["facts"]
        if not len(facts):
            raise JointError("the sources hold no entities")
        write_aliases(keys, entries, facts[entries["row"]], data)
        embedder.vocabulary.save(data)
        publish(folder, Manifest(embedder.fingerprint, embedder.name, embedder.size, data.name))
    return len(facts)


def reindex(folder: Path, embedder: Embedder, progress: bool = False) -> int:
    """Rebuild a KB, and fold its patch in, from the entities that it keeps."""
    read_manifest(folder)
    return build(_entities_of(folder), embedder, folder, progress)


def _entities_of(folder: Path) -> Iterator[Entity]:
    yield from EntityStore(folder)  # opened only once the build holds the lock, so that no update is lost


def build_cached(sources: Sequence[Path], embedder: Embedder) -> Path:
    """The folder of a KB made from source files or a built KB, reused while they and the embedder stay the same."""
    is_built = sources[0].is_dir()
    digest = hashlib.sha256(f"{FORMAT_VERSION} {embedder.fingerprint}".encode())
    for source in [sources[0] / MANIFEST] if is_built else sources:
        with source.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    folder = cache_folder() / "kb" / digest.hexdigest()[:16]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):  # several training processes may ask at once
        if not (folder / MANIFEST).exists():
            build(_entities_of(sources[0]) if is_built else read_entities(sources), embedder, folder, progress=True)
    return folder
