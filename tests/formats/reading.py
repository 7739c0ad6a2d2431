from pathlib import Path

import joint


def one(name, content=None):
    """Return the only document of a file, which is first written if there is `content`."""
    if content is not None:
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    [document] = joint.read(name)
    assert document.id == document.extra["source_file"] == name
    return document
