"""The two containers: one HDF5 file, or a .keras archive of JSON and HDF5 weights."""

import io
import json
import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import h5py
import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.errors import XaiError
from xai_desktop.files.models.errors import Unsound
from xai_desktop.files.models.keras.layers import Layer, Settings, has_weights
from xai_desktop.files.models.soundness.hdf5 import check_hdf5

MOST_BYTES = 500_000_000
MOST_WEIGHTS = 50_000_000
# What h5py and zipfile raise, and a part that is absent or of the wrong type.
DAMAGE = (
    *(OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error, MemoryError),
    *(LookupError, TypeError, ValueError, AttributeError, OverflowError, struct.error),
)
# In an archive a layer goes by its class and a count. Keras 2 on Windows wrote backslashes.
_GROUP = re.compile(r"(?:layers|_layer_checkpoint_dependencies)[/\\]([a-z_]+?)(?:_(\d+))?")


class SavedNetwork(NamedTuple):
    version: str
    architecture: Settings
    training: Settings | None
    weights: Callable[[list[Layer]], list[list[Floats]]]


@contextmanager
def opened(file: IO[bytes], name: str) -> Iterator[SavedNetwork]:
    _check_size(file.seek(0, io.SEEK_END), name)
    file.seek(0)
    if not (start := file.read(2)).startswith(b"PK"):
        with _hdf5(start + file.read()) as root:
            yield _whole_file(root, _Arrays(name), name)
        return
    with zipfile.ZipFile(file) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()), name)
        version = json.loads(archive.read("metadata.json"))["keras_version"]
        architecture = json.loads(archive.read("config.json"))
        content = archive.read("model.weights.h5")
    with _hdf5(content) as root:
        training = architecture.get("compile_config")
        yield SavedNetwork(
            version, architecture, training, lambda layers: _by_class(root, layers, _Arrays(name))
        )


def _hdf5(content: bytes) -> Any:
    check_hdf5(content)
    return h5py.File(io.BytesIO(content))


def _check_size(size: int, name: str) -> None:
    if size > MOST_BYTES:
        raise _too_large(name, f"{MOST_BYTES // 10**6} MB")


def _too_large(name: str, limit: str) -> XaiError:
    return XaiError(
        "“{name}” holds more than {limit}, which is the limit for a Keras file. Export it to ONNX.",
        name=name,
        limit=limit,
    )


class _Arrays:
    """Reads weights that lie in the file itself, up to the limit for all of them together."""

    def __init__(self, name: str) -> None:
        self._name, self._left = name, MOST_WEIGHTS

    def read(self, group: Any, path: str) -> Floats:
        stored = _member(group, path)
        if stored.is_virtual or stored.external:
            raise Unsound("its weights point to another file")
        # Any other filter would be looked for among the plug-ins on this computer.
        if not set(stored._filters) <= {"gzip", "lzf", "shuffle", "fletcher32"}:
            raise Unsound("its weights are compressed in an unknown way")
        if stored.dtype.kind not in "fiu":
            raise Unsound("its weights are not numbers")
        self._left -= max(stored.size, np.prod(stored.chunks or 0, dtype=float))
        if self._left < 0:
            raise _too_large(self._name, f"{MOST_WEIGHTS:,} weights")
        values = np.asarray(stored[()], dtype=np.float64)
        if not np.isfinite(values).all():
            raise XaiError(
                "“{name}” has weights that are NaN or infinite, as when its training data had "
                "gaps. Train it again, or get a new copy.",
                name=self._name,
            )
        return values


def _member(group: Any, path: str) -> Any:
    for name in filter(None, path.split("/")):
        if not isinstance(group.get(name, getlink=True), h5py.HardLink | None):
            raise Unsound("its weights point to another file or place")
        group = group[name]
    return group


def _whole_file(root: Any, arrays: _Arrays, name: str) -> SavedNetwork:
    if "model_config" not in root.attrs:
        if "layer_names" in root.attrs or not {"layers", "vars"}.isdisjoint(root):
            raise XaiError(
                "“{name}” holds a network's weights, but not its layers. Save the whole model, "
                "with model.save(“model.keras”) in place of save_weights.",
                name=name,
            )
        raise XaiError(
            "“{name}” is an HDF5 file, but holds no Keras model. Open the model's file.", name=name
        )

    def weights(layer: Layer) -> list[Floats]:
        group = _member(root, f"model_weights/{layer.settings['name']}")
        return [arrays.read(group, _text(path)) for path in group.attrs["weight_names"]]

    training = root.attrs.get("training_config")
    return SavedNetwork(
        _text(root.attrs["keras_version"]),
        json.loads(root.attrs["model_config"]),
        None if training is None else json.loads(training),
        lambda layers: [weights(layer) if has_weights(layer) else [] for layer in layers],
    )


def _by_class(root: Any, layers: list[Layer], arrays: _Arrays) -> list[list[Floats]]:
    holders = [name for name in ("layers", "_layer_checkpoint_dependencies") if name in root]
    paths = [*root, *(f"{holder}/{name}" for holder in holders for name in _member(root, holder))]
    matches = sorted(filter(None, map(_GROUP.fullmatch, paths)), key=lambda at: int(at[2] or 0))
    groups: dict[str, list[Any]] = {}
    for match in matches:
        owner = _member(root, match[0])
        if "vars" in owner and len(group := _member(owner, "vars")):
            groups.setdefault(match[1].replace("_", ""), []).append(group)
    found = []
    for layer in layers:
        group = groups[layer.kind.lower()].pop(0) if has_weights(layer) else ()
        found.append([arrays.read(group, str(at)) for at in range(len(group))])
    if any(groups.get(layer.kind.lower()) for layer in layers if has_weights(layer)):
        raise Unsound("it has weights for more layers than it lists")
    return found


def _text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)
