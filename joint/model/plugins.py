"""The classes that a config names: built-in ones, or a user's own as in `my_module.Gated`.

A checkpoint or a KB may name one, but only the user may have it imported: looking one up imports nothing.
"""

import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from joint.errors import JointError
from joint.kb.vocabulary import Vocabulary
from joint.model.linking.fusion import FUSIONS, Fusion
from joint.model.retrieval.entity_encoder import EntityEncoder
from joint.model.retrieval.word_bag import WordBagEncoder


def fusion_class(name: str) -> type[Fusion]:
    return _find_class(name, FUSIONS, Fusion, "fusion")


def make_entity_encoder(name: str, vocabulary: Vocabulary) -> EntityEncoder:
    encoder = entity_encoder_class(name)(vocabulary)
    if not isinstance(getattr(encoder, "size", None), int):
        raise JointError(f"the entity encoder {name!r} must set `size` to the width of its vectors")
    return encoder


def entity_encoder_class(name: str) -> type[EntityEncoder]:
    return _find_class(name, {"word-bag": WordBagEncoder}, EntityEncoder, "entity encoder")


def _find_class(name: str, built_in: Mapping[str, type], base: type, what: str) -> type:
    if name in built_in:
        return built_in[name]
    module, _, attribute = name.rpartition(".")
    if not module:
        raise JointError(f"unknown {what} {name!r}; choose from {', '.join(built_in)}, or give yours as module.Class")
    if module not in sys.modules:
        raise JointError(
            f"the {what} {name!r} is not part of joint. If you trust its code, pass --import {module}; "
            "in Python, import it first"
        )
    found = vars(sys.modules[module]).get(attribute)  # `getattr` could make a lazy module import more
    if not (isinstance(found, type) and issubclass(found, base)):
        raise JointError(f"the {what} {name!r} must be a subclass of joint.{base.__name__}, and {module} has none such")
    if missing := getattr(found, "__abstractmethods__", None):
        raise JointError(f"the {what} {name!r} must define `{min(missing)}`")
    return found


def import_for_user(module: str) -> None:
    """Import a module that the user named, from the working folder too."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        import_module(module)
    except (ImportError, TypeError, ValueError) as error:
        hint = "; give the module's name, not its file's" if module.endswith(".py") else ""
        raise JointError(f"cannot import {module!r}: {error}{hint}") from None
