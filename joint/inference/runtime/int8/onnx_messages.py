"""The few messages of onnx.proto that a graph needs. Importing the onnx package would add a second to every start."""

import struct
from collections.abc import Iterable, Mapping

import torch
from torch import Tensor

_IR_VERSION = 9
_DATA_TYPES = {torch.float32: 1, torch.uint8: 2, torch.int8: 3, torch.int64: 7}
_FLOAT_ATTRIBUTE, _INT_ATTRIBUTE = 1, 2
_VARINT, _SIZED, _FOUR_BYTES = 0, 2, 5  # protobuf's wire types

Field = tuple[int, int | float | str | bytes]
"""A field's number, and its value."""


def model(graph: bytes, opsets: Mapping[str, int]) -> bytes:
    imports = [_message((1, domain), (2, version)) for domain, version in opsets.items()]
    return _message((1, _IR_VERSION), (7, graph), *_each(8, imports))


def graph(nodes: list[bytes], constants: list[bytes], input: str, output: str) -> bytes:
    any_floats = _message((1, _message((1, _DATA_TYPES[torch.float32]))))
    takes, gives = (_message((1, name), (2, any_floats)) for name in (input, output))
    return _message(*_each(1, nodes), (2, "joint"), *_each(5, constants), (11, takes), (12, gives))


def node(operator: str, domain: str, inputs: list[str], outputs: list[str], attributes: Mapping[str, float]) -> bytes:
    settings = [_attribute(name, value) for name, value in attributes.items()]
    return _message(*_each(1, inputs), *_each(2, outputs), (4, operator), *_each(5, settings), (7, domain))


def tensor(name: str, values: Tensor) -> bytes:
    content = values.detach().contiguous().numpy().tobytes()
    return _message(*_each(1, values.shape), (2, _DATA_TYPES[values.dtype]), (8, name), (9, content))


def _attribute(name: str, value: float) -> bytes:
    if isinstance(value, int):
        return _message((1, name), (3, value), (20, _INT_ATTRIBUTE))
    return _message((1, name), (2, value), (20, _FLOAT_ATTRIBUTE))


def _each(number: int, values: Iterable[int | str | bytes]) -> list[Field]:
    return [(number, value) for value in values]


def _message(*fields: Field) -> bytes:
    parts: list[bytes] = []
    for number, value in fields:
        if isinstance(value, int):
            parts += _varint(number << 3 | _VARINT), _varint(value)
        elif isinstance(value, float):
            parts += _varint(number << 3 | _FOUR_BYTES), struct.pack("<f", value)
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += _varint(number << 3 | _SIZED), _varint(len(content)), content
    return b"".join(parts)


def _varint(number: int) -> bytes:
    """Seven bits a byte, the lowest first. The eighth says that more follow."""
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
