"""numpy's dtypes, scalars and arrays, built from checked parts and never by `__setstate__`."""

import math
import re
from typing import Any

import numpy as np

from xai_desktop.files.models.soundness.indices import require

_PLAIN = re.compile(r"[biufcSU]\d{1,7}|O[48]?|[Mm]8")
_UNIT = re.compile(rb"[YMWDhms]|[munpfa]s|generic")


def dtype_of(code: Any, state: Any) -> np.dtype[Any] | None:
    """None for a kind that no model needs, such as records that hold objects."""
    _, order, block, names, fields, size, *rest = state
    require(isinstance(code, str) and order in ("<", ">", "|", "="), "an array has no type")
    if block is not None:  # a field of several numbers
        kind, shape = block
        fits = isinstance(kind, np.dtype) and kind.kind in "biuf" and count_of(shape) < 100
        return np.dtype(block) if fits else None
    if names is not None:
        parts = [fields[name][:2] for name in names]
        if not all(isinstance(kind, np.dtype) and _is_number(kind) for kind, _ in parts):
            return None
        formats, offsets = zip(*parts, strict=True)
        layout: Any = {"names": names, "formats": formats, "offsets": offsets, "itemsize": size}
        return np.dtype(layout)
    if not _PLAIN.fullmatch(code):
        return None
    if code[0] in "Mm":
        unit = rest[2][1][0]
        require(_UNIT.fullmatch(unit), "an array has no type")
        code += "" if unit == b"generic" else f"[{int(rest[2][1][1])}{unit.decode()}]"
    return np.dtype(object if code[0] == "O" else order + code)


def count_of(shape: Any) -> int:
    sound = isinstance(shape, tuple) and len(shape) <= 32
    sound = sound and all(isinstance(n, int | np.integer) and 0 <= n < 2**31 for n in shape)
    require(sound, "an array has an impossible shape")
    return math.prod(map(int, shape))


def array_of(content: Any, dtype: np.dtype[Any], shape: Any, fortran: bool) -> Any:
    """From a list of objects, or from the bytes of any other type. It has the machine's order."""
    count = count_of(shape)
    if dtype.hasobject:
        require(isinstance(content, list) and len(content) == count, "an array is cut short")
        array = np.fromiter(content, dtype=object, count=count).reshape(shape)
        return np.asfortranarray(array) if fortran else array
    require(isinstance(content, bytes | bytearray), "an array holds no numbers")
    require(len(content) == count * dtype.itemsize, "an array is cut short")
    require((dtype.itemsize or not count) and not dtype.shape, "an array has no type")
    flat = np.frombuffer(content, dtype) if count else np.empty(0, dtype)
    if dtype.kind == "U" and count:
        codes = np.frombuffer(content, dtype.str[0] + "u4")
        require(codes.max() <= 0x10FFFF, "an array holds no text")
    return flat.astype(dtype.newbyteorder("=")).reshape(shape, order="F" if fortran else "C")


def scalar_of(dtype: np.dtype[Any], content: Any) -> Any:
    if dtype.kind in "SU" and not content:
        return dtype.type()
    return array_of(content, dtype, (), False)[()]


def _is_number(dtype: np.dtype[Any]) -> bool:
    return dtype.base.kind in "biuf"
