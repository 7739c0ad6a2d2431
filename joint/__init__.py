"""Mention detection, coreference and entity linking in one model.

The names exported here are the public interface. Submodules are internal unless the docs name them.
"""

from typing import TYPE_CHECKING, Any

from joint.document import Candidate, Chain, Document, Mention
from joint.errors import JointError

if TYPE_CHECKING:
    from joint.linker import Linker

__all__ = ["Candidate", "Chain", "Document", "JointError", "Linker", "Mention"]


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, which `joint --help` and the file formats should not pay.
    if name == "Linker":
        from joint.linker import Linker

        return Linker
    raise AttributeError(f"module 'joint' has no attribute {name!r}")
