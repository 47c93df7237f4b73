"""Eight floats as one value, for loops that are too short for the compiler to vectorise.

They take +, −, × and ÷. The compiler divides them among the registers that a processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from xai_desktop.engine.arrays import Floats

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):
    pass


_TYPE = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_inlined: Callable[[Any], Any] = intrinsic  # kernels call these without their first argument


def aligned_zeros(rows: int) -> Floats:
    """rows × `LANES`, each row in one cache line: a row that straddles two is slow to store."""
    room = np.zeros((rows + 1) * LANES)
    start = -room.ctypes.data // room.itemsize % LANES
    return room[start : start + rows * LANES].reshape(rows, LANES)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    start = builder.gep(data, [builder.mul(values[1], values[1].type(LANES))])
    return builder.bitcast(start, _VECTOR.as_pointer())


@_inlined
def load(typing: Any, array: Any, row: Any) -> Any:
    """A row of a contiguous array of float64 that has `LANES` columns."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _TYPE(array, types.intp), write


@_inlined
def store(typing: Any, array: Any, row: Any, lanes: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, types.intp, _TYPE), write


@_inlined
def same(typing: Any, number: Any) -> Any:
    """The number in every lane."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = _VECTOR(None)
        for lane in range(LANES):
            lanes = builder.insert_element(lanes, values[0], ir.IntType(32)(lane))
        return lanes

    return _TYPE(types.float64), write


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @lower_builtin(operation, _Lanes, _Lanes)
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values, flags=("contract",))

    @type_callable(operation)
    def result(context: Any) -> Any:
        return lambda left, right: _TYPE if left == right == _TYPE else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
