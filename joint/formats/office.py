"""The zip archive that a Word, Excel or PowerPoint file is."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from joint.errors import JointError, blaming, located
from joint.files import MAX_BYTES, MAX_MARKUP, display_name, read_bytes
from joint.formats.documents.unreadable import refuse_by_start

_MEDIA = re.compile("/(?:media|embeddings|fonts)/")


@contextmanager
def open_package(path: str | Path, program: str) -> Iterator[ZipFile]:
    content, name = read_bytes(path), display_name(path)
    if not content.startswith(b"PK"):
        refuse_by_start(content, path)
    with blaming(f"{name}: not a readable {program} file"), ZipFile(BytesIO(content)) as package:
        with located(name):
            check_sizes(package)
        yield package


def check_sizes(package: ZipFile) -> None:
    """`zipfile` never gives more of a part than its stated size, so the sizes can be checked before any is unpacked."""
    sizes = {part.filename: part.file_size for part in package.infolist()}
    markup = sum(size for part, size in sizes.items() if not _MEDIA.search(part))
    if sum(sizes.values()) > MAX_BYTES or markup > MAX_MARKUP:
        raise JointError(f"expands to over {MAX_MARKUP:,} bytes; split it, or save it as text or CSV")
