"""Mention detection, coreference and entity linking in one model.

The names exported here are the public interface, as far as docs/api.md describes them. Submodules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from joint import environment as _environment
from joint import gc_pause as _gc_pause
from joint.api import entities, evaluate, graph, identify, read, to_frame, to_networkx, write
from joint.document import Candidate, Chain, Document, Identity, Mention, Quote
from joint.errors import JointError

if TYPE_CHECKING:
    from joint.inference.knowledge_base import KnowledgeBase
    from joint.inference.linker import Linker
    from joint.kb.entities import Entity
    from joint.model.linking.fusion import Fusion
    from joint.model.retrieval.entity_encoder import EntityEncoder

__version__ = "0.2.0"
__all__ = [
    "Candidate",
    "Chain",
    "Document",
    "Entity",
    "EntityEncoder",
    "Fusion",
    "Identity",
    "JointError",
    "KnowledgeBase",
    "Linker",
    "Mention",
    "Quote",
    "entities",
    "evaluate",
    "graph",
    "identify",
    "read",
    "to_frame",
    "to_networkx",
    "write",
]

_environment.prepare()

# Importing torch takes seconds, which `joint --help` and the file formats should not pay.
_ON_DEMAND = {
    "Entity": "joint.kb.entities",
    "EntityEncoder": "joint.model.retrieval.entity_encoder",
    "Fusion": "joint.model.linking.fusion",
    "KnowledgeBase": "joint.inference.knowledge_base",
    "Linker": "joint.inference.linker",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'joint' has no attribute {name!r}")
    with _gc_pause.gc_paused():
        return getattr(import_module(_ON_DEMAND[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
