"""Results by the names of their methods. Each is stored as its method's dataclass declares."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.constraints import Json
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Notice, Part, Result
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.files.saved.schema import read, write

_Parts = tuple[Part, ...]
# Labels are stored as they were shown, and "1.234" is not the same number in every language.
_NOTATION = "other-notation"
_ENGLISH = "1,234.5"


def _notation_notice(example: str) -> Notice:
    return Notice(
        _NOTATION,
        "This was saved in a language that writes numbers as in {example}, and its labels still "
        "do.",
        example=example,
    )


def _restated(result: Result, assumed: str, unsaid: str) -> Result:
    """One that names no notation has the `assumed` one. It will name any but the `unsaid` one."""
    others = tuple(each for each in result.notices if each.code != _NOTATION)
    named = (each.values.get("example") for each in result.notices if each.code == _NOTATION)
    example = str(next(named, None) or assumed)
    return replace(
        result, notices=others if example == unsaid else (*others, _notation_notice(example))
    )


def _write_result(result: Result) -> dict[str, Any]:
    keys = write(type(result), _restated(result, localize_digits(_ENGLISH), _ENGLISH))
    if isinstance(result, AnchorResult):  # its candidates share the case's parts
        parts = next((each.parts for one in result.rounds for each in one.candidates), ())
        keys["parts"] = write(_Parts, parts)
    return keys


def _read_result(cls: type[Result], keys: Mapping[str, Any]) -> Result:
    shared = {"parts": read(_Parts, keys.get("parts"))} if issubclass(cls, AnchorResult) else {}
    return _restated(read(cls, keys, **shared), _ENGLISH, localize_digits(_ENGLISH))


def write_results(results: Mapping[str, Result]) -> dict[str, Any]:
    return {name: _write_result(result) for name, result in results.items()}


def read_results(stored: Any) -> dict[str, Result]:
    """Those of a method that this app lacks are passed over."""
    found = read(Mapping[str, Json], stored)
    return {
        name: _read_result(method.result, found[name])
        for name, method in METHODS.items()
        if name in found
    }
