"""The types that TOML formats are declared with, and their faults in plain words."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, is_dataclass, replace
from functools import cache, reduce
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

from pydantic import (
    Field,
    GetCoreSchemaHandler,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import CoreSchema, ErrorDetails, PydanticCustomError, core_schema
from typing_extensions import is_typeddict

from xai_desktop.errors import XaiError
from xai_desktop.files.keys import suggest
from xai_desktop.messages import Message, Phrase

T = TypeVar("T")


@dataclass(frozen=True)
class Kind:
    """What a value must be, in words. Its name chooses the editor's control."""

    name: str
    wanted: Message
    choices: tuple[str, ...] = ()

    def __get_pydantic_core_schema__(self, source: Any, of: GetCoreSchemaHandler) -> CoreSchema:
        schema = core_schema.literal_schema([*self.choices]) if self.choices else of(source)
        context: dict[str, Any] = {"wanted": self.wanted}
        return core_schema.custom_error_schema(
            schema, "kind", custom_error_message=self.name, custom_error_context=context
        )


@dataclass(frozen=True)
class Must:
    """A demand on a value of the right kind. On a table, `key` is the one to blame."""

    test: Callable[[Any], object]
    demand: Message
    key: str = ""

    def __get_pydantic_core_schema__(self, source: Any, of: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._check, of(source))

    def _check(self, value: T) -> T:
        if not self.test(value):
            raise PydanticCustomError("must", "", {"demand": self.demand, "key": self.key})
        return value


@dataclass(frozen=True)
class Key:
    """How an editor shows a key. `keys_of` adds what follows from its type."""

    title: Message | str
    hint: Message | str = ""
    kind: str = ""  # empty for tables of keys
    choices: tuple[str, ...] = ()


def one_of(*choices: str) -> Kind:
    return Kind("text", Phrase("{choices:quoted,6,or}", choices=choices), choices)


_IN_QUOTES = Phrase("text in quotes")
# A whole number stays one, so that a file is written back as it was typed.
_Number = Annotated[StrictInt | StrictFloat, Field(gt=-1e30, lt=1e30)]
_Value = StrictStr | StrictBool | _Number
Text = Annotated[StrictStr, Kind("text", _IN_QUOTES)]
Lines = Annotated[StrictStr, Kind("lines", _IN_QUOTES)]
ColumnName = Annotated[StrictStr, Kind("column", _IN_QUOTES)]
Figure = Annotated[_Number, Kind("number", Phrase("a number without quotes"))]
Whole = Annotated[
    StrictInt, Field(ge=0, lt=2**63), Kind("whole", Phrase("a whole number, 0 or more"))
]
Flag = Annotated[StrictBool, Kind("flag", Phrase("true or false"))]
Value = Annotated[_Value, Kind("value", Phrase("a number or text"))]
Values = Annotated[tuple[_Value, ...], Kind("values", Phrase("a list in [brackets]"))]
Names = Annotated[tuple[StrictStr, ...], Kind("columns", Phrase("a list of names"))]
Words = Annotated[Mapping[str, StrictStr], Kind("words", Phrase("a table of texts"))]
Figures = Annotated[
    Mapping[str, _Number],
    Kind("numbers", Phrase("a table of numbers, such as { Yes = 1, No = 0 }")),
]
Wholes = Annotated[Mapping[str, StrictInt], Kind("wholes", Phrase("a table of whole numbers"))]

_UNKNOWN = ("extra_forbidden", "unexpected_keyword_argument")
_CONTAINERS = {
    "dict_type": Phrase("tables, each under a [heading.name]"),
    "tuple_type": Phrase("tables, each under a [[heading]]"),
    "list_type": Phrase("a list in [brackets]"),
}


def from_table(cls: type[T], table: Mapping[str, Any], what: Message) -> T:
    """`what` names the format, as "policy" does."""
    try:
        return _adapter(cls).validate_python(table, extra="forbid")
    except ValidationError as error:
        # A misspelt key is also a missing one, and its own fault says more.
        fault = min(error.errors(), key=lambda each: each["type"] not in _UNKNOWN)
        raise _in_words(fault, cls, what) from error


def to_table(instance: object) -> dict[str, Any]:
    """What `from_table` reads, without the keys that are at their defaults."""
    return _adapter(type(instance)).dump_python(instance, exclude_defaults=True, warnings=False)


def keys_of(cls: type) -> dict[str, Key]:
    keys = {}
    for name, hint in get_type_hints(cls, include_extras=True).items():
        marks = {type(mark): mark for mark in _marks(hint)}
        key, kind = marks.get(Key, Key("")), marks.get(Kind)
        keys[name] = replace(key, kind=kind.name, choices=kind.choices) if kind else key
    return keys


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def _marks(hint: Any) -> Iterator[Any]:
    if get_origin(hint) in (Annotated, Union, UnionType):
        for inner in get_args(hint):
            yield from _marks(inner)
    yield hint


def _in_words(fault: ErrorDetails, cls: type, what: Message) -> XaiError:
    place, context = fault["loc"], fault.get("ctx", {})
    steps = [step + 1 if isinstance(step, int) else step for step in place]
    path = ".".join(map(str, [*steps, context["key"]] if context.get("key") else steps))
    if fault["type"] in _UNKNOWN:
        advice = suggest(str(place[-1]), get_type_hints(reduce(_inside, place[:-1], cls)))
        return XaiError(
            "The {what} has an unknown key “{path}”. {advice}", what=what, path=path, advice=advice
        )
    if fault["type"] == "missing":
        return XaiError("The {what} lacks “{path}”. Add it.", what=what, path=path)
    if fault["type"] == "must":
        return XaiError(
            "In the {what}, “{path}” must {demand}.", what=what, path=path, demand=context["demand"]
        )
    if _is_table(reduce(_inside, place, cls)):
        return XaiError(
            "In the {what}, “{path}” must be a table of keys, under a [heading].",
            what=what,
            path=path,
        )
    return XaiError(
        "In the {what}, “{path}” must be {wanted}, not “{typed}”.",
        what=what,
        path=path,
        wanted=context.get("wanted") or _CONTAINERS[fault["type"]],
        typed=str(fault["input"])[:60],
    )


def _is_table(hint: Any) -> bool:
    return is_dataclass(hint) or is_typeddict(hint)


def _inside(hint: Any, step: str | int) -> Any:
    """The type of a table's key, or of a collection's items."""
    if _is_table(hint):
        return get_type_hints(hint)[str(step)]
    return get_args(hint)[0 if isinstance(step, int) else 1]
