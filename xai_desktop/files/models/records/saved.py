"""The walk from records to live objects, and what a rebuilder may ask of its record."""

import datetime
import inspect
import re
import struct
from collections.abc import Callable, Collection
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from xai_desktop.engine.protocols import Estimator
from xai_desktop.files.models.records.reader import DEEPEST, MOST_BYTES, MOST_STEPS
from xai_desktop.files.models.records.record import Name, OutsideMatrix, Record, too_large, uses
from xai_desktop.files.models.records.registry import entry_of
from xai_desktop.files.models.soundness.indices import MOST, require
from xai_desktop.files.models.soundness.sparse import checked_csr
from xai_desktop.messages import Phrase

RELEASES = ((0, 22), (0, 23), (0, 24), *((1, minor) for minor in range(11)))  # of scikit-learn
CANDIDATES = {"1.3.0rc1": "1.3.0"}  # release candidates that are in the matrix
MOST_ESTIMATORS = 200_000

_PLAIN = (str, bytes, bytearray, int, float, np.generic, np.dtype, slice, type(None))
_VERSION = re.compile(r"(\d{1,3})\.(\d{1,3})(?:\.(\d{1,3}))?(?:\.post\d)?", re.A)
_NUMBER_TYPE = re.compile(r"numpy\.(u?int(8|16|32|64)|float(16|32|64)|bool_?)")
_BUILT_IN = {"int": int, "long": int, "float": float, "bool": bool}
_METHODS = {"predict", "predict_proba", "decision_function", "transform", "inverse_transform"}
# Settings that only steer training, or that would reach outside this process. They are not read.
_IGNORED = {
    *("n_jobs", "verbose", "memory", "copy", "cache_size", "encoding", "random_state", "cv"),
    *("scoring", "score_func", "refit", "param_grid", "param_distributions", "init"),
    *("class_weight", "covariance_estimator", "estimator", "transform_input", "l1_ratios"),
}
# Of those, these are kept in their plain forms, as evidence of how the model was trained.
_OF_TRAINING = {"random_state": (int,), "class_weight": (str, dict)}


class Rebuilding:
    """One file's walk. What is used twice is made twice, so a shared part cannot hide its cost."""

    def __init__(self) -> None:
        self.writers: set[str] = set()
        self._depth = self._steps = self._bytes = self._estimators = 0

    def anything(self, value: Any) -> Any:
        """Data, tables and estimators, in any collection."""
        if type(value) is not Record:
            return self._collection(value, self.anything)
        if value.library == "pandas":
            return self._pandas(value)
        if value.library in ("builtins", "datetime", "scipy"):
            return self.data(value)
        if value.library == "sklearn" and value.name == "Bunch":
            return self.anything(value.entries)
        return self.estimator(value)

    def data(self, value: Any) -> Any:
        """Values and arrays: nothing that could stand in for an estimator or a function."""
        if type(value) is not Record:
            return self._collection(value, self.data)
        if value.library == "pandas":
            return np.array(self._pandas(value))
        if value.module.startswith("scipy.sparse") and value.name in ("csr_matrix", "csr_array"):
            parts = [value.state[key] for key in ("data", "indices", "indptr")]
            self.spend(size=sum(part.nbytes for part in parts))
            return checked_csr(parts, value.state["_shape"])
        match (value.module, value.name, *value.args[:3]):
            case ("builtins", "range" | "xrange", *_):
                self.spend(steps=len(range(*value.args)))
                return list(range(*value.args))
            case ("datetime", "datetime", bytes() as packed) if len(packed) == 10:
                return datetime.datetime(*struct.unpack(">H5B", packed[:7]))
            case ("datetime", "date", bytes() as packed) if len(packed) == 4:
                return datetime.date(*struct.unpack(">H2B", packed))
        raise uses(value)

    def estimator(self, record: Any) -> Estimator:
        if type(record) is not Record:
            raise uses(record if type(record) is Name else type(record).__name__)
        self._estimators += 1
        if self._estimators > MOST_ESTIMATORS:
            raise too_large()
        saved = Saved(record, self)
        if record.library == "sklearn" and saved.entry.learns and not saved.fitted:
            return saved.today(**dict.fromkeys(_parameters(saved.today, required=True)))
        return self._deeper(saved.entry.rebuild, saved)

    def spend(self, steps: int = 0, size: int = 0) -> None:
        self._steps += steps
        self._bytes += size
        if self._steps > MOST_STEPS or self._bytes > 2 * MOST_BYTES:
            raise too_large()

    def _collection(self, value: Any, each: Callable[[Any], Any]) -> Any:
        if isinstance(value, _PLAIN):
            return value
        if type(value) is Name:
            raise uses(value)
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            self.spend(size=value.nbytes)
            return value
        self.spend(steps=value.size if isinstance(value, np.ndarray) else len(value))
        return self._deeper(_mapped, value, each)

    def _deeper(self, function: Callable[..., Any], *arguments: Any) -> Any:
        self._depth += 1
        if self._depth > DEEPEST:
            raise OutsideMatrix("holds itself, or is nested too deeply")
        made = function(*arguments)
        self._depth -= 1
        return made

    def _pandas(self, record: Record) -> Any:
        from xai_desktop.files.models.records.frames import from_pandas

        made = from_pandas(record)
        self.spend(steps=1000, size=64 * made.size)
        return made


def _mapped(value: Any, each: Callable[[Any], Any]) -> Any:
    if isinstance(value, np.ndarray):
        return np.fromiter(map(each, value.flat), object, value.size).reshape(value.shape)
    if isinstance(value, dict):
        return {each(key): each(member) for key, member in value.items()}
    return type(value)(map(each, value))


class Saved:
    """An estimator's record. Indexing gives an attribute as data."""

    def __init__(self, record: Record, rebuilding: Rebuilding) -> None:
        self.record, self.rebuilding, self.name = record, rebuilding, record.name
        self.state = record.state if isinstance(record.state, dict) else {}
        self.release = self._release() if record.library == "sklearn" else ()
        self.entry = entry_of(record)
        self.fitted = any(key.endswith("_") and key[0] != "_" for key in self.state)

    @property
    def today(self) -> Any:
        """Today's class of the same name, from the registry's own words."""
        return getattr(import_module(self.entry.package), self.entry.name)

    def __getitem__(self, key: str) -> Any:
        return self.rebuilding.data(self.state[key])

    def get(self, *keys: str, default: Any = None) -> Any:
        """The first of these that is there, for an attribute that was renamed."""
        return next((self[key] for key in keys if key in self.state), default)

    def part(self, *keys: str) -> Estimator:
        """The estimator under the first of these that is there."""
        key = next((key for key in keys if key in self.state), keys[0])
        return self.rebuilding.estimator(self.state[key])

    def parts(self, key: str) -> list[Estimator]:
        return [self.rebuilding.estimator(record) for record in self.state[key]]

    def choice(self, key: str, allowed: Collection[Any], default: Any = None) -> Any:
        value = self.get(key, default=default)
        if not isinstance(value, str | int | np.bool_ | None) or value not in allowed:
            raise self.outside("{key}={value:.40}", key=key, value=repr(value))
        return value

    def number_type(self) -> Any:
        kind = self.state.get("dtype")
        if isinstance(kind, Name):
            if _NUMBER_TYPE.fullmatch(str(kind)):
                return np.dtype(kind.name).type
            if kind.module == "builtins" and kind.name in _BUILT_IN:
                return _BUILT_IN[kind.name]
        if kind is not None and np.dtype(self["dtype"]).kind not in "biuf":
            raise self.outside("a dtype that is not of numbers")
        return kind if kind is None else np.dtype(kind).type

    def outside(self, template: str, /, **values: object) -> OutsideMatrix:
        setting = Phrase(template, **values)
        return OutsideMatrix("uses {kind} with {setting}", kind=self.name, setting=setting)

    def new(self, kind: Any = None, width: Any = None, **settings: Any) -> Estimator:
        """Today's estimator with the saved settings, and the number and names of its inputs."""
        kind = kind or self.today
        for key in self.state.keys() & _METHODS:
            raise self.outside("its own {key}", key=key)
        stored = (self.state.keys() & _parameters(kind)) - _IGNORED - settings.keys()
        needed = dict.fromkeys(_parameters(kind, required=True))
        made = kind(**{**needed, **{key: self[key] for key in stored}, **settings})
        for key in _OF_TRAINING.keys() & self.state.keys() & _parameters(kind):
            if type(self.state[key]) in _OF_TRAINING[key]:
                setattr(made, key, self[key])
        width = self.get("n_features_in_") if width is None else width
        if width is not None and not hasattr(kind, "n_features_in_"):
            require(0 < width < MOST, "its number of columns is impossible")
            made.n_features_in_ = int(width)
        names = self.get("feature_names_in_")
        if names is not None and not hasattr(kind, "feature_names_in_"):
            require(width in (None, len(names)), "its columns do not match their names")
            made.feature_names_in_ = np.array([*map(str.__str__, names)], dtype=object)
        output = self.get("_sklearn_output_config", default={}).get("transform")
        if output not in (None, "default", "pandas"):
            raise self.outside("another kind of table than pandas'")
        if output:
            made._sklearn_output_config = {"transform": output}
        return made

    def copy(self, made: Estimator, keys: str = "", numbers: bool = False) -> Estimator:
        """Sets these attributes. With `numbers`, also each public one that is purely numeric."""
        for key, value in self.state.items() if numbers else ():
            numeric = isinstance(value, int | float | np.number) or (
                isinstance(value, np.ndarray) and value.dtype.kind in "iuf"
            )
            public = key.endswith("_") and key[0] != "_" and not key.endswith("_in_")
            if numeric and public and not hasattr(type(made), key):
                setattr(made, key, self[key])
        for key in keys.split():
            setattr(made, key, self[key])
        return made

    def _release(self) -> tuple[int, ...]:
        version = self.state.get("_sklearn_version")
        if not isinstance(version, str):
            raise uses(self.record)
        found = _VERSION.fullmatch(CANDIDATES.get(version, version))
        release = tuple(int(part or 0) for part in found.groups()) if found else ()
        if release[:2] not in RELEASES:
            raise OutsideMatrix("was saved by scikit-learn {version:.20}", version=version)
        self.rebuilding.writers.add(f"scikit-learn {version}")
        return release


def copied(keys: str, width: str | None = None) -> Callable[[Saved], Estimator]:
    """A rebuilder for a class whose meaning never moved, and that only numpy computes.

    `width` is an attribute whose last axis runs over the inputs.
    """

    def rebuild(saved: Saved) -> Estimator:
        made = saved.new(width=saved[width].shape[-1] if width else None)
        return saved.copy(made, keys, numbers=True)

    return rebuild


@cache
def _parameters(kind: type, required: bool = False) -> frozenset[str]:
    found = inspect.signature(kind).parameters.values()
    return frozenset(each.name for each in found if not required or each.default is each.empty)
