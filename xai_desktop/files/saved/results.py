"""Results by the names of their methods. Each is stored as its method's dataclass declares."""

from collections.abc import Mapping
from typing import Any

from xai_desktop.engine.constraints import Json
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Part, Result
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.files.saved.schema import read, write

_Parts = tuple[Part, ...]


def _write_result(result: Result) -> dict[str, Any]:
    keys = write(type(result), result)
    if isinstance(result, AnchorResult):  # its candidates share the case's parts
        parts = next((each.parts for one in result.rounds for each in one.candidates), ())
        keys["parts"] = write(_Parts, parts)
    return keys


def _read_result(cls: type[Result], keys: Mapping[str, Any]) -> Result:
    shared = {"parts": read(_Parts, keys.get("parts"))} if issubclass(cls, AnchorResult) else {}
    return read(cls, keys, **shared)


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
