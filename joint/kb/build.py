"""Building a KB from its sources, or again from its own entity table."""

import hashlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from joint.errors import JointError
from joint.kb.bundled import BUNDLED, DEFAULT, language_of_source
from joint.kb.embedding import Embedder
from joint.kb.entities import Entity
from joint.kb.folder import FORMAT_VERSION, MANIFEST, Manifest, new_data, publish, read_manifest
from joint.kb.importers.sources import read_entities
from joint.kb.segment import read_features, write_aliases, write_entities
from joint.kb.store import EntityStore
from joint.paths import WIKIPEDIA_KB, cached


def build(
    entities: Iterable[Entity],
    embedder: Embedder,
    folder: Path,
    progress: bool = False,
    link: str | None = None,
    language: str = "en",
) -> int:
    """Write a KB to `folder`, replacing the one there, and return its number of entities."""
    with new_data(folder) as data:
        shown = tqdm(entities, "Indexing", unit=" entities", delay=1, disable=None if progress else True)
        count = _write_segment(shown, embedder, data)
        embedder.vocabulary.save(data)
        publish(folder, Manifest(embedder.fingerprint, embedder.name, embedder.size, data.name, None, link, language))
    return count


def _write_segment(entities: Iterable[Entity], embedder: Embedder, data: Path) -> int:
    keys, entries, units = write_entities(entities, embedder, data)
    facts = read_features(data, embedder.size)["facts"]
    if not len(facts):
        raise JointError("the sources hold no entities")
    write_aliases(keys, entries, facts[entries["row"]], units, data)
    return len(facts)


def reindex(folder: Path, embedder: Embedder, progress: bool = False) -> int:
    """Rebuild a KB, and fold its patch in, from the entities that it keeps."""
    return _build_from(folder, embedder, folder, progress)


def _build_from(source: Path, embedder: Embedder, folder: Path, progress: bool) -> int:
    manifest = read_manifest(source)
    return build(_entities_of(source), embedder, folder, progress, manifest.link, manifest.language)


def _entities_of(folder: Path) -> Iterator[Entity]:
    yield from EntityStore(folder)  # opened only once the build holds the lock, so that no update is lost


def build_cached(sources: Sequence[Path], embedder: Embedder, notice: str = "") -> Path:
    """The folder of a KB made from source files or a built KB, reused while they and the embedder stay the same."""
    is_built = sources[0].is_dir()
    digest = hashlib.sha256(f"{FORMAT_VERSION} {embedder.fingerprint}".encode())
    language = language_of_source(sources[0])
    translated = [] if language == "en" else [WIKIPEDIA_KB]
    for source in [sources[0] / MANIFEST] if is_built else [*sources, *translated]:
        with source.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())

    def write(folder: Path) -> None:
        if not set(sources) <= set(BUNDLED.values()):
            folder.chmod(0o700)  # it is a copy of what may be private
        if notice:
            print(f"{notice}, once, in {folder}.", file=sys.stderr)
        if is_built:
            _build_from(sources[0], embedder, folder, progress=True)
        else:
            build(read_entities(sources), embedder, folder, progress=True, language=language)

    return cached(f"kb/{digest.hexdigest()[:16]}", MANIFEST, write)


def build_bundled(name: str, embedder: Embedder) -> Path:
    """The folder of one of BUNDLED, which is built on first use."""
    notice = "Building the default KB of 150,000 Wikipedia entities" if name.startswith(DEFAULT) else ""
    return build_cached([BUNDLED[name]], embedder, notice)
