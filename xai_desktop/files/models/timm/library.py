"""Any other timm model, computed by timm. Also runs in the host, so keeps to Python 3.8."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from xai_desktop.engine.adapters.boosters import softmax
from xai_desktop.engine.protocols import ModelFields
from xai_desktop.errors import XaiError
from xai_desktop.files.models.failures import missing_library
from xai_desktop.files.models.hub_network import distinct, has_pickled_weights, images_per_call
from xai_desktop.files.models.timm.config import is_imagenet, stated_names
from xai_desktop.messages import Phrase


def describe_timm(folder: Path, config: dict[str, Any]) -> ModelFields:
    try:
        import timm
    except ModuleNotFoundError as error:
        raise missing_library(config["architecture"], error) from error
    import torch
    from PIL import Image

    from xai_desktop.files.models.torch_gradients import image_gradients

    network = _network(folder, config)
    settings = timm.data.resolve_data_config(model=network)
    transform = timm.data.create_transform(**settings)
    channels, *size = settings["input_size"]

    def prepared(images: Any) -> Any:
        pictures = (
            Image.fromarray(each).convert("L" if channels == 1 else "RGB") for each in images
        )
        return torch.stack([transform(picture) for picture in pictures])

    def predict(images: Any) -> Any:
        with torch.no_grad():
            logits = network(prepared(images)).numpy().astype(np.float64)
        return softmax(logits) if network.num_classes > 1 else logits

    names = stated_names(config)
    if not names and is_imagenet(config):
        names = timm.data.ImageNetInfo().label_descriptions(detailed=False)
    count = sum(each.numel() for each in network.parameters())
    classes = distinct(names) if len(names) == network.num_classes else range(network.num_classes)
    classifier = {"output": "probability", "classes": list(classes)}
    return {
        **(classifier if network.num_classes > 1 else {"output": "value"}),
        **image_gradients(network, prepared, network.num_classes > 1),
        "name": "Image network",
        "kind": "image",
        "network": True,
        "predict": predict,
        "image_size": tuple(size),
        "batch_rows": images_per_call(count, tuple(size)),
        "facts": [
            (Phrase("Library"), f"timm {timm.__version__}"),
            (Phrase("Type"), config["architecture"]),
            (Phrase("Parameters"), Phrase("{count:,}", count=count)),
        ],
    }


def _network(folder: Path, config: dict[str, Any]) -> Any:
    """Not by `create_model`, whose arguments can name a download or another file of weights."""
    import timm

    name = config["architecture"]
    if not timm.is_model(name):
        raise XaiError(
            "timm {version} does not know the architecture “{name}”. Update timm, or open a .py "
            "file with a predict function.",
            version=timm.__version__,
            name=name,
        )
    stated = {key: config[key] for key in ("num_classes", "global_pool") if key in config}
    network = timm.model_entrypoint(name)(
        pretrained=False,
        pretrained_cfg=config["pretrained_cfg"],
        **{**stated, **config.get("model_args", {})},
    )
    weights = folder / "model.safetensors"
    if has_pickled_weights(folder) and not weights.exists():  # for which consent was given
        weights = folder / "pytorch_model.bin"
    timm.models.load_checkpoint(network, str(weights))
    return network.eval()
