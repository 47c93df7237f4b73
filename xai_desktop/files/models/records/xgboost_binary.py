"""The binary model in the pickles of XGBoost 1.0 to 1.2, which XGBoost itself no longer reads."""

import json
from typing import Any

import numpy as np

from xai_desktop.files.models.soundness.indices import require
from xai_desktop.files.models.soundness.ubjson import Cursor

START = b"CONFIG-offset:"
_NODE = np.dtype(
    [("parent", "<u4"), ("left", "<i4"), ("right", "<i4"), ("split", "<u4"), ("value", "<f4")]
)
_STATISTICS = np.dtype([("gain", "<f4"), ("cover", "<f4"), ("weight", "<f4"), ("leaves", "<i4")])
_INDEX = 2**31 - 1  # the highest bit is a flag


def parse(content: bytes) -> dict[str, Any]:
    """As later releases would write it in JSON. Its settings follow the model, already as JSON."""
    reader = _BinaryReader(content[len(START) :])
    reader, config = _BinaryReader(reader.take(reader.count()).removeprefix(b"binf")), reader.rest()
    settings = json.loads(config)
    header = reader.numbers("<i4", 34)
    shape = {
        "base_score": repr(float(header[:1].view("<f4")[0])),
        "num_feature": str(header[1]),
        "num_class": str(header[2]),
    }
    _, kind = reader.text(), reader.text()
    booster = _linear(reader) if kind == "gblinear" else _trees(reader, kind)
    attributes = {reader.text(): reader.text() for _ in range(reader.count() if header[3] else 0)}
    learner = {
        "attributes": {key: text for key, text in attributes.items() if key.startswith("best_")},
        "gradient_booster": booster,
        "learner_model_param": shape,
        "objective": settings["learner"]["objective"],
    }
    return {"Config": settings, "Model": {"learner": learner, "version": settings["version"]}}


def _linear(reader: "_BinaryReader") -> dict[str, Any]:
    reader.numbers("<i4", 34)
    return {"name": "gblinear", "model": {"weights": reader.numbers("<f4", reader.count())}}


def _trees(reader: "_BinaryReader", kind: str) -> dict[str, Any]:
    count = int(reader.numbers("<i4", 40)[0])
    model = {
        "gbtree_model_param": {"num_trees": str(count)},
        "trees": [_tree(reader, at) for at in range(count)],
        "tree_info": reader.numbers("<i4", count),
    }
    booster = {"name": "gbtree", "model": model}
    if kind == "dart":
        weights = reader.numbers("<f4", reader.count() if count else 0)
        return {"name": kind, "gbtree": booster, "weight_drop": weights}
    require(kind == "gbtree", "its kind of booster is unknown")
    return booster


def _tree(reader: "_BinaryReader", position: int) -> dict[str, Any]:
    _, count, deleted, _, width = map(int, reader.numbers("<i4", 37)[:5])
    nodes, statistics = reader.numbers(_NODE, count), reader.numbers(_STATISTICS, count)
    sizes = {"num_nodes": count, "num_deleted": deleted, "num_feature": width}
    return {
        "id": position,
        "tree_param": {"size_leaf_vector": "0", **{key: str(n) for key, n in sizes.items()}},
        "left_children": nodes["left"],
        "right_children": nodes["right"],
        "parents": nodes["parent"] & _INDEX,
        "split_indices": nodes["split"] & _INDEX,
        "default_left": nodes["split"] >> 31,
        "split_conditions": nodes["value"],
        "loss_changes": statistics["gain"],
        "sum_hessian": statistics["cover"],
        "base_weights": statistics["weight"],
    }


class _BinaryReader(Cursor):
    def rest(self) -> bytes:
        return self._content[self._at :]

    def count(self) -> int:
        return int.from_bytes(self.take(8), "little")

    def text(self) -> str:
        return self.take(self.count()).decode()
