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
from xai_desktop.files.models.keras.layers import MODELS, Layer, Settings, has_weights
from xai_desktop.files.models.soundness.hdf5 import check_hdf5
from xai_desktop.messages import Message, Phrase

# VGG19 has 144,000,000 weights, and an optimiser saves two more numbers for each.
MOST_BYTES = 2_000_000_000
MOST_WEIGHTS = 200_000_000
# What h5py and zipfile raise, and a part that is absent or of the wrong type.
DAMAGE = (
    *(OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error, MemoryError),
    *(LookupError, TypeError, ValueError, AttributeError, ArithmeticError, struct.error),
)
# In an archive a layer goes by its class and a count. Keras 2 on Windows wrote backslashes.
_GROUP = re.compile(r"(?:layers|_layer_checkpoint_dependencies)[/\\]([a-z\d_]+?)(?:_(\d+))?")


class SavedNetwork(NamedTuple):
    version: str
    architecture: Settings
    training: Settings | None
    weighted: Callable[[Layer], Layer]  # gives a model whose layers have their weights

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])


@contextmanager
def opened(file: IO[bytes], name: str) -> Iterator[SavedNetwork]:
    _check_size(file.seek(0, io.SEEK_END), name)
    file.seek(0)
    zipped = file.read(2) == b"PK"
    file.seek(0)
    if not zipped:
        with _hdf5(file.read()) as root:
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
            version, architecture, training, lambda model: _by_class(root, model, _Arrays(name))
        )


def _hdf5(content: bytes) -> Any:
    check_hdf5(content)
    return h5py.File(io.BytesIO(content))


def _check_size(size: int, name: str) -> None:
    if size > MOST_BYTES:
        raise _too_large(name, Phrase("{size:,} MB", size=MOST_BYTES // 10**6))


def _too_large(name: str, limit: Message) -> XaiError:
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
            raise _too_large(self._name, Phrase("{most:,} weights", most=MOST_WEIGHTS))
        values = np.asarray(stored[()], dtype=np.result_type(stored.dtype, np.float32))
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

    def weighted(layer: Layer) -> Layer:
        if not any(map(has_weights, layer.leaves())):
            return layer
        group = _member(root, f"model_weights/{layer.settings['name']}")
        paths = [*map(_text, group.attrs["weight_names"])]
        owned = _by_owner(layer, paths) if layer.kind in MODELS else [paths]
        return _filled(layer, (tuple(arrays.read(group, path) for path in own) for own in owned))

    training = root.attrs.get("training_config")
    return SavedNetwork(
        _text(root.attrs["keras_version"]),
        json.loads(root.attrs["model_config"]),
        None if training is None else json.loads(training),
        lambda model: model._replace(inner=tuple(map(weighted, model.inner))),
    )


def _by_owner(model: Layer, paths: list[str]) -> list[list[str]]:
    """An inner model's weights are one list, the trainable first. This splits it by layer."""
    owners: dict[str, list[str]] = {}
    for path in paths:
        owners.setdefault(path.rpartition("/")[0], []).append(path)
    layers = [layer for layer in model.leaves() if has_weights(layer)]
    if len(owners) != len(layers):
        raise Unsound("an inner model has weights for more or fewer layers than it lists")
    endings = [f"/{layer.settings['name']}" for layer in layers]
    named = [owner for end in endings for owner in owners if f"/{owner}".endswith(end)]
    if sorted(named) == sorted(owners):
        return [owners[owner] for owner in named]
    # A layer was renamed, or TensorFlow 1 numbered its weights. Keras itself goes by this order.
    order = sorted(range(len(layers)), key=lambda at: not _learns(layers[at]))
    placed = dict(zip(order, owners.values(), strict=True))
    return [placed[at] for at in range(len(layers))]


def _learns(layer: Layer) -> bool:
    affine = any(layer.settings.get(key, True) for key in ("scale", "center"))
    return layer.settings.get("trainable", True) and affine and layer.kind != "Normalization"


def _filled(layer: Layer, weights: Iterator[tuple[Floats, ...]]) -> Layer:
    if has_weights(layer):
        return layer._replace(weights=next(weights))
    return layer._replace(inner=tuple(_filled(each, weights) for each in layer.inner))


def _by_class(root: Any, model: Layer, arrays: _Arrays) -> Layer:
    holders = [name for name in ("layers", "_layer_checkpoint_dependencies") if name in root]
    paths = [*root, *(f"{holder}/{name}" for holder in holders for name in _member(root, holder))]
    matches = sorted(filter(None, map(_GROUP.fullmatch, paths)), key=lambda at: int(at[2] or 0))
    groups: dict[str, list[Any]] = {}
    for match in matches:
        owner, kind = _member(root, match[0]), match[1].replace("_", "")
        if kind.title() in MODELS:
            groups.setdefault(kind, []).append(owner)
        elif "vars" in owner and len(group := _member(owner, "vars")):
            groups.setdefault(kind, []).append(group)

    def weighted(layer: Layer) -> Layer:
        if layer.kind in MODELS:
            return _by_class(groups[layer.kind.lower()].pop(0), layer, arrays)
        group = groups[layer.kind.lower()].pop(0) if has_weights(layer) else ()
        return layer._replace(weights=tuple(arrays.read(group, f"{n}") for n in range(len(group))))

    layers = tuple(map(weighted, model.inner))
    if any(groups.get(layer.kind.lower()) for layer in layers if layer.weights or layer.inner):
        raise Unsound("it has weights for more layers than it lists")
    return model._replace(inner=layers)


def _text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)
