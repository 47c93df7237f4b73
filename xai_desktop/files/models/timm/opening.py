"""A timm folder as an ONNX image model, with no PyTorch."""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from xai_desktop.engine.model import Model
from xai_desktop.files.models.errors import Unsound
from xai_desktop.files.models.failures import cause_of, damaged
from xai_desktop.files.models.onnx.translated import open_translated
from xai_desktop.files.models.onnx.writer import finished, graph_input
from xai_desktop.files.models.timm.architectures import architecture_of
from xai_desktop.files.models.timm.config import is_imagenet, stated_names
from xai_desktop.files.models.timm.weights import Weights
from xai_desktop.messages import tr
from xai_desktop.paths import resource
from xai_desktop.wording import whole

MOST_BYTES = 2_000_000_000  # an ONNX graph holds no more
_DAMAGE = (SafetensorError, OSError, LookupError, TypeError, ValueError, AttributeError)


def open_timm(folder: Path, config: dict[str, Any]) -> Model | None:
    """None if only timm itself can be relied on to compute it."""
    file = folder / "model.safetensors"
    try:
        architecture = architecture_of(config)
        if architecture is None or not file.is_file() or file.stat().st_size > MOST_BYTES:
            return None
        tensors = _tensors(file)
        facts = _facts(config, tensors)
        channels, height, width = map(int, config["pretrained_cfg"]["input_size"])
        logits = architecture(Weights(tensors), graph_input(channels, height, width))
        if tensors:
            raise Unsound(
                "its architecture has no place for the tensor “{name}”", name=min(tensors)
            )
        labels = stated_names(config) or (_imagenet_names() if is_imagenet(config) else [])
        proto = finished(logits, "logits", {"labels": repr(labels)} if labels else {})
    except (*_DAMAGE, ArithmeticError) as error:
        raise damaged(folder.name, cause_of(error)) from error
    return open_translated(file, proto, facts)


def _tensors(file: Path) -> dict[str, np.ndarray]:
    return {
        name: tensor.astype(np.float32, copy=False)
        for name, tensor in load_file(file).items()
        if not name.endswith(".num_batches_tracked")  # a count that only training reads
    }


def _imagenet_names() -> list[str]:
    return resource("labels", "imagenet-1k.txt").read_text(encoding="utf-8").splitlines()


def _facts(config: dict[str, Any], tensors: dict[str, np.ndarray]) -> list[tuple[str, str]]:
    count = sum(tensor.size for name, tensor in tensors.items() if ".running_" not in name)
    return [(tr("Type"), config["architecture"]), (tr("Parameters"), whole(count))]
