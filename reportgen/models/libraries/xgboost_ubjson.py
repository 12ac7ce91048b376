"""XGBoost's dialect of Universal Binary JSON.

Its arrays are read in place. Through text JSON, reading a model takes longer than explaining 300 applicants.
"""

import struct
from typing import Any

import numpy as np

_NUMBERS = {ord(mark): np.dtype(f">{code}") for mark, code in zip("iUIlLdD", "bBhiqfd", strict=True)}
_CONSTANTS = {ord("Z"): None, ord("T"): True, ord("F"): False}
_OBJECT, _OBJECT_END, _STRING, _ARRAY, _TYPED = b"{}S[$"
# Every length is written as L and eight bytes.
_length = struct.Struct(">xq").unpack_from


def parse_ubjson(data: bytes) -> Any:
    return _value(data, 0)[0]


def _value(data: bytes, at: int) -> tuple[Any, int]:
    """The value that starts here, and where it ends."""
    mark, at = data[at], at + 1
    if mark == _ARRAY and data[at] == _TYPED:
        dtype, (count,) = _NUMBERS[data[at + 1]], _length(data, at + 3)
        return np.frombuffer(data, dtype, count, at + 12), at + 12 + count * dtype.itemsize
    if mark == _STRING:
        end = at + 9 + _length(data, at)[0]
        return data[at + 9 : end].decode(errors="replace"), end
    if mark == _OBJECT:
        fields = {}
        while data[at] != _OBJECT_END:
            end = at + 9 + _length(data, at)[0]
            name = data[at + 9 : end].decode()
            fields[name], at = _value(data, end)
        return fields, at + 1
    if mark == _ARRAY:
        items, at = [None] * _length(data, at + 1)[0], at + 10
        for index in range(len(items)):
            items[index], at = _value(data, at)
        return items, at
    if mark in _CONSTANTS:
        return _CONSTANTS[mark], at
    return np.frombuffer(data, _NUMBERS[mark], 1, at).item(), at + _NUMBERS[mark].itemsize
