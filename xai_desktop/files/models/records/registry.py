"""Which function rebuilds which class. A class that is not listed is never guessed at."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

from xai_desktop.files.models.records.record import Record, uses

# The modules that register each library's classes. They are imported when a file needs them.
FAMILIES = {
    "sklearn": (
        *(".linear", ".predictors", ".trees", ".histogram", ".ensembles", ".calibration"),
        *(".transformers", ".encoders", ".texts", ".pipelines"),
    ),
    "imblearn": (".pipelines", ".trees", ".ensembles"),
    "xgboost": (".xgboost",),
    "lightgbm": (".lightgbm",),
    "catboost": (".catboost",),
    "statsmodels": (".statsmodels",),
}

Rebuilder = Callable[[Any], Any]  # from a `Saved` to a live object
R = TypeVar("R", bound=Rebuilder)


class KnownClass(NamedTuple):
    package: str  # where the class can be imported from
    name: str
    rebuild: Rebuilder
    learns: bool


_ENTRIES: dict[tuple[str, str], KnownClass] = {}


def rebuilds(package: str, names: str, learns: bool = True) -> Callable[[R], R]:
    """Registers a function for the classes of these names, anywhere within the package.

    Where a scikit-learn class `learns`, the function sees only those that were fitted.
    """

    def register(function: R) -> R:
        for name in names.split():
            _ENTRIES[package.partition(".")[0], name] = KnownClass(package, name, function, learns)
        return function

    return register


def entry_of(record: Record) -> KnownClass:
    key = record.library, record.name
    if key not in _ENTRIES:
        _register(record.library)
    entry = _ENTRIES.get(key)
    if entry is None or not f"{record.module}.".startswith(f"{entry.package}."):
        raise uses(record)
    return entry


def entries_of(library: str) -> list[KnownClass]:
    _register(library)
    return [entry for (owner, _), entry in _ENTRIES.items() if owner == library]


def _register(library: str) -> None:
    for module in FAMILIES.get(library, ()):
        import_module(module, __package__)
