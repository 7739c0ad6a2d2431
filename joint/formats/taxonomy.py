"""A taxonomy: the types, and the components that each may hold."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from joint.document import Mention
from joint.errors import JointError
from joint.files import open_text

BUNDLED = ("quaero", "hipe")
_FOLDER = Path(__file__).with_name("taxonomies")


@dataclass
class Taxonomy:
    name: str
    types: list[str]
    components: dict[str, list[str]]
    needs_components: bool = False

    def __post_init__(self) -> None:
        lists = [self.types, *self.components.values()] if isinstance(self.components, dict) else [None]
        if not all(isinstance(tags, list) and all(isinstance(tag, str) for tag in tags) for tags in lists):
            raise TypeError("`types` must be a list of tags, and `components` a table of such lists")

    def is_component(self, tag: str) -> bool:
        return any(tag in tags for tags in self.components.values())

    def allows(self, type: str, component: str) -> bool:
        return any(
            component in tags and (under == "*" or f"{type}.".startswith(f"{under}."))
            for under, tags in self.components.items()
        )


def types_of(mention: Mention) -> list[str]:
    """The outer one first."""
    return [type for type in (mention.intended, mention.type) if type] or ["mention"]


def family_of(type: str) -> str:
    return type.partition(".")[0]


@cache
def load_taxonomy(name: str) -> Taxonomy:
    """A bundled one, or a TOML file in their layout."""
    with open_text(_FOLDER / f"{name}.toml" if name in BUNDLED else name) as stream:
        try:
            return Taxonomy(**tomllib.loads(stream.read()))
        except (tomllib.TOMLDecodeError, TypeError) as error:
            raise JointError(f"{name}: not a taxonomy ({error})") from None
