"""Reading a pickle or joblib file as data: plain values, arrays and inert records.

This follows the pickle's opcodes itself. Nothing that the file names is imported or called.
"""

import io
import lzma
import pickletools
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from xai_desktop.files.access import unreadable
from xai_desktop.files.models.errors import Unsound
from xai_desktop.files.models.failures import damaged
from xai_desktop.files.models.formats import decompressed
from xai_desktop.files.models.records.arrays import array_of, count_of, dtype_of, scalar_of
from xai_desktop.files.models.records.record import Name, OutsideMatrix, Record, too_large
from xai_desktop.files.models.soundness.indices import require
from xai_desktop.messages import Phrase

MOST_BYTES = 2**31  # of the unpacked file, and again of all that is made from it
MOST_STEPS = 10_000_000  # opcodes, and members that are copied or hashed
DEEPEST = 50
# A part that is absent, or of the wrong type or size.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)

_LITERALS = {
    *("INT", "BININT", "BININT1", "BININT2", "LONG", "LONG1", "LONG4", "FLOAT", "BINFLOAT"),
    *("BINBYTES", "SHORT_BINBYTES", "BINBYTES8", "BYTEARRAY8"),
    *("UNICODE", "BINUNICODE", "SHORT_BINUNICODE", "BINUNICODE8"),
}
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_EMPTY = {"EMPTY_LIST": list, "EMPTY_DICT": dict, "EMPTY_SET": set}
_RENAMED = {
    "__builtin__": "builtins",
    "copy_reg": "copyreg",
    "numpy._core.multiarray": "numpy.core.multiarray",
    "numpy._core.numeric": "numpy.core.numeric",
    "sklearn.externals.joblib.numpy_pickle": "joblib.numpy_pickle",
}


def read_records(path: Path) -> Any:
    """What the file holds, or a tuple if several things were dumped into it in turn."""
    try:
        path.open("rb").close()
    except OSError as error:
        raise unreadable(path, error) from error
    try:
        content = _unpacked(path)
        reader = _PickleReader(content)
        held = [reader.load()]
        while content[0] == 0x80 and content.startswith(content[:2], reader.stream.tell()):
            held.append(reader.load())
    except (*MALFORMED, OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = (
            error.message
            if isinstance(error, Unsound)
            else Phrase("a part of it is missing or wrong")
        )
        raise damaged(path.name, cause) from error
    return held[0] if len(held) == 1 else tuple(held)


def _unpacked(path: Path) -> bytes:
    content = io.BytesIO()
    with decompressed(path) as stream:
        while chunk := stream.read(1 << 24):
            content.write(chunk)
            if content.tell() > MOST_BYTES:
                raise too_large()
    return content.getvalue()


class _PickleReader:
    def __init__(self, content: bytes) -> None:
        self.stream = io.BytesIO(content)
        self._steps = self._bytes = 0
        self._depths: dict[int, tuple[Any, int]] = {}  # of arrays of arrays, by id

    def load(self, nested: bool = False) -> Any:
        stack: list[Any] = []
        marked: list[list[Any]] = []
        memo: dict[int, Any] = {}
        slots: dict[Record, int] = {}  # where a record is kept, as it may yet become an array
        for opcode, argument, _ in pickletools.genops(self.stream):
            code, arg = opcode.name, argument
            self._spend(steps=1)
            if code in _LITERALS:
                stack.append(arg)
            elif code in ("MEMOIZE", "BINPUT", "LONG_BINPUT", "PUT"):
                slot = len(memo) if arg is None else arg
                memo[slot] = stack[-1]
                if type(stack[-1]) is Record:
                    slots[stack[-1]] = slot
            elif code in ("BINGET", "LONG_BINGET", "GET"):
                stack.append(memo[arg])  # type: ignore[index]
            elif code == "MARK":
                marked.append(stack)
                stack = []
            elif pickletools.markobject in opcode.stack_before or (code == "POP" and not stack):
                members, stack = stack, marked.pop()
                self._gather(code, arg, stack, members)
            elif code == "BUILD":
                state, record = stack.pop(), stack.pop()
                stack.append(self._built(record, state, nested))
                if record in slots:
                    memo[slots.pop(record)] = stack[-1]
            else:
                self._step(code, arg, stack)
        return stack.pop()

    def _step(self, code: str, arg: Any, stack: list[Any]) -> None:
        if code in _CONSTANTS:
            stack.append(_CONSTANTS[code])
        elif code in _EMPTY:
            stack.append(_EMPTY[code]())
        elif code.startswith("TUPLE"):
            stack.append(tuple(_popped(stack, int(code[-1]))))
        elif code in ("REDUCE", "NEWOBJ", "NEWOBJ_EX"):
            stack.append(self._called(*_popped(stack, 3 if code == "NEWOBJ_EX" else 2)))
        elif code in ("APPEND", "SETITEM"):
            self._gather(code + "S", None, stack, _popped(stack, 1 if code == "APPEND" else 2))
        elif code in ("GLOBAL", "STACK_GLOBAL"):
            stack.append(_named(*(arg.split(" ", 1) if arg else _popped(stack, 2))))
        elif code == "POP":
            stack.pop()
        elif code == "DUP":
            stack.append(stack[-1])
        elif code.endswith("STRING"):
            raise OutsideMatrix("was saved by Python 2")
        elif code not in ("PROTO", "FRAME", "STOP", "READONLY_BUFFER"):
            raise OutsideMatrix("refers to objects that are kept outside it")

    def _gather(self, code: str, arg: Any, stack: list[Any], members: list[Any]) -> None:
        if code in ("TUPLE", "LIST"):
            stack.append(tuple(members) if code == "TUPLE" else members)
        elif code == "APPENDS":
            list.extend(stack[-1].items if type(stack[-1]) is Record else stack[-1], members)
        elif code in ("DICT", "SETITEMS"):
            if code == "DICT":
                stack.append({})
            pairs = zip(self._hashable(members[::2]), members[1::2], strict=True)
            dict.update(stack[-1].entries if type(stack[-1]) is Record else stack[-1], pairs)
        elif code == "ADDITEMS":
            target: Any = stack[-1].items if type(stack[-1]) is Record else stack[-1]
            (list.extend if type(target) is list else set.update)(target, self._hashable(members))
        elif code == "FROZENSET":
            stack.append(frozenset(self._hashable(members)))
        elif code == "INST":
            stack.append(self._called(_named(*arg.split(" ", 1)), tuple(members)))
        elif code == "OBJ":
            stack.append(self._called(members[0], tuple(members[1:])))

    def _hashable(self, keys: Any, depth: int = 0) -> Any:
        """Hashing walks through tuples with no limit of its own."""
        require(depth < DEEPEST, "it is nested too deeply")
        self._spend(steps=len(keys))
        for key in keys:
            if isinstance(key, tuple | frozenset):
                self._hashable(key, depth + 1)
            elif isinstance(key, int) and key.bit_length() > 64:  # these can be made to collide
                raise OutsideMatrix("has a key of more than 64 bits")
        return keys

    def _called(self, callee: Any, args: Any, kwargs: Any = None) -> Any:
        """The plain value that such a call stands for, or else its record."""
        require(type(args) is tuple and isinstance(kwargs, dict | None), "a call has no arguments")
        if type(callee) is Record:
            return Record("operator", "call", (callee, args))
        require(type(callee) is Name, "it calls something that is no function")
        match (callee.module, callee.name, *args[:6]):
            case ("numpy.core.multiarray", "scalar", np.dtype() as dtype, bytes() as content):
                self._spend(size=len(content))
                return scalar_of(dtype, content)
            case ("numpy.core.numeric", "_frombuffer", content, np.dtype() as dtype, shape, *order):
                array = self._array(content, dtype, shape, order[0] == "F")
                return array.transpose(order[1]) if order[0] == "K" else array
            case ("copyreg", "_reconstructor", Name() as made, _, content):
                record = Record(made.module, made.name)
                if type(content) is dict:
                    record.entries = content
                elif type(content) is list:
                    record.items = content
                elif content is not None:
                    record.args = (content,)
                return record
            case ("_codecs", "encode", str() as text, "latin1"):
                self._spend(size=len(text))
                return text.encode("latin-1")
            case ("builtins", "bytes" | "bytearray"):
                return b""
            case ("builtins", "bytearray", bytes() as content):
                return content
            case ("builtins", "set" | "frozenset" as kind, list() as members):
                return (set if kind == "set" else frozenset)(self._hashable(members))
            case ("builtins", "slice", start, stop, step):
                if all(isinstance(end, int | np.integer | str | None) for end in args):
                    return slice(start, stop, step)
            case ("collections", "OrderedDict") | ("collections", "defaultdict", *_):
                return {}
        return Record(callee.module, callee.name, args, kwargs or {})

    def _built(self, record: Any, state: Any, nested: bool) -> Any:
        if type(record) is not Record:
            raise OutsideMatrix("gives attributes to a plain value")
        record.state = state
        match (record.module, record.name):
            case ("numpy", "dtype"):
                self._spend(steps=len(state[3] or ()))
                dtype = dtype_of(record.args[0], state)
                return record if dtype is None else dtype
            case ("numpy.core.multiarray", "_reconstruct") if len(state) == 5:
                _, shape, dtype, fortran, content = state
                if isinstance(dtype, np.dtype) and record.args[0].module == "numpy":
                    return self._array(content, dtype, shape, fortran is True)
            case ("joblib.numpy_pickle", "NumpyArrayWrapper"):
                require(not nested, "an array lies within an array")
                return self._inline(state)
        return record

    def _inline(self, wrapper: dict[str, Any]) -> Any:
        """joblib writes an array's bytes after its wrapper, and objects as a nested pickle."""
        dtype, shape = wrapper["dtype"], wrapper["shape"]
        if type(dtype) is Record:
            raise OutsideMatrix("uses an unusual type of array")
        require(isinstance(dtype, np.dtype), "an array has no type")
        if dtype.hasobject:
            return self.load(nested=True)
        if wrapper.get("numpy_array_alignment_bytes") is not None:
            self.stream.read(self.stream.read(1)[0])
        content = self.stream.read(count_of(shape) * dtype.itemsize)
        return self._array(content, dtype, shape, wrapper["order"] == "F")

    def _array(self, content: Any, dtype: np.dtype[Any], shape: Any, fortran: bool) -> Any:
        self._spend(size=len(content), steps=len(content) if dtype.hasobject else 0)
        array = array_of(content, dtype, shape, fortran)
        if dtype.hasobject:  # numpy frees arrays of arrays by recursion
            depth = 1 + max((self._depths.get(id(each), (0, 0))[1] for each in content), default=0)
            require(depth < DEEPEST, "it is nested too deeply")
            self._depths[id(array)] = array, depth
        return array

    def _spend(self, steps: int = 0, size: int = 0) -> None:
        self._steps += steps
        self._bytes += size
        if self._steps > MOST_STEPS or self._bytes > MOST_BYTES:
            raise too_large()


def _named(module: Any, name: Any) -> Name:
    require(type(module) is str and type(name) is str, "a class has no name")
    require(len(module) + len(name) < 1000, "a class has no name")
    return Name(_RENAMED.get(module, module), name)


def _popped(stack: list[Any], count: int) -> list[Any]:
    return [stack.pop() for _ in range(count)][::-1]
