"""The zip archive that a Word or Excel file is."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from joint.errors import JointError, blaming
from joint.files import MAX_BYTES, MAX_MARKUP, display_name, read_bytes
from joint.formats.unreadable import refuse_by_start

_MEDIA = re.compile("/(?:media|embeddings|fonts)/")


@contextmanager
def open_package(path: str | Path, program: str) -> Iterator[ZipFile]:
    """`zipfile` never gives more of a part than its stated size, so the sizes can be checked before any is unpacked."""
    content, name = read_bytes(path), display_name(path)
    if not content.startswith(b"PK"):
        refuse_by_start(content, path)
    with blaming(f"{name}: not a readable {program} file"), ZipFile(BytesIO(content)) as package:
        sizes = {part.filename: part.file_size for part in package.infolist()}
        if (
            sum(sizes.values()) > MAX_BYTES
            or sum(sizes[part] for part in sizes if not _MEDIA.search(part)) > MAX_MARKUP
        ):
            raise JointError(f"{name}: expands to over {MAX_MARKUP:,} bytes; split it, or save it as text or CSV")
        yield package
