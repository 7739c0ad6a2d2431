"""Typed access to the fields of a JSON object, with errors that name the field."""

from collections.abc import Collection
from typing import Any

from joint.document import Span
from joint.errors import JointError

_TYPE_NAMES = {str: "a string", int: "a whole number", float: "a number", list: "a list", dict: "an object"}


class Fields:
    def __init__(self, record: Any, what: str, known: Collection[str]) -> None:
        if not isinstance(record, dict):
            raise JointError(f"{what} must be an object, not {record!r:.40}")
        self.what = what
        self.values: dict[str, Any] = {}
        self.extra: dict[str, Any] = {}
        for key, value in record.items():
            name = str(key).strip().lower()
            if name in known and (key == name or name not in record):  # "Text" stands in for "text"
                self.values[name] = value
            else:
                self.extra[key] = value

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def optional(self, name: str, *types: type) -> Any:
        value = self.values.get(name)
        if type(value) is float and value.is_integer() and int in types:  # pandas writes 3 as 3.0
            return value if float in types else int(value)
        if value is not None and type(value) not in types:
            raise JointError(f"`{name}` of {self.what} must be {_TYPE_NAMES[types[0]]}, not {value!r:.40}")
        return value

    def required(self, name: str, *types: type) -> Any:
        value = self.optional(name, *types)
        if value is None and name in self:
            raise JointError(f"{self.what} needs `{name}`, which is empty or null")
        if value is None:
            found = ", ".join(str(key) for key in (*self.values, *self.extra) if key != name) or "nothing"
            raise JointError(f"{self.what} needs `{name}`; found {found}")
        return value

    def span(self, name: str) -> Span | None:
        value = self.optional(name, list)
        return None if value is None else _as_span(name, value)

    def spans(self, name: str) -> list[Span] | None:
        values = self.optional(name, list)
        return None if values is None else [_as_span(name, value) for value in values]

    def strings(self, name: str) -> list[str]:
        values = self.optional(name, list) or []
        if not all(isinstance(value, str) for value in values):
            raise JointError(f"`{name}` of {self.what} must be a list of strings")
        return values


def _as_span(name: str, value: Any) -> Span:
    if not (isinstance(value, list) and len(value) == 2 and all(type(offset) is int for offset in value)):
        raise JointError(f"`{name}` needs [start, end] offsets, not {value!r:.40}")
    return value[0], value[1]
