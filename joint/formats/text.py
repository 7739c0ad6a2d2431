"""Plain text: one file, one document."""

from collections.abc import Iterator
from pathlib import Path

from joint.document import Document
from joint.errors import JointError
from joint.files import display_name, open_text


def read(path: str | Path) -> Iterator[Document]:
    with open_text(path) as stream:
        text = stream.read()
    if "\0" in text:
        raise JointError(f"{display_name(path)}: not UTF-8 text (it holds NUL bytes); save it as UTF-8")
    yield Document(text, id=str(path))
