"""What a timm model's config.json says. Also runs in the host, so keeps to Python 3.8."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from xai_desktop.errors import XaiError


def timm_config(folder: Path) -> dict[str, Any] | None:
    """None for a model of transformers, even one that wraps timm's. The JSON is known to parse."""
    config = json.loads((folder / "config.json").read_bytes())
    if "architectures" in config or not {"architecture", "pretrained_cfg"} <= set(config):
        return None
    if config.get("num_classes") == 0:
        raise XaiError(
            "This {architecture} gives features, and has no classifier. Open one that was trained "
            "on classes: the names of timm's own end in “in1k”.",
            architecture=config["architecture"],
        )
    return config


def stated_names(config: dict[str, Any]) -> list[str]:
    settings = {**config["pretrained_cfg"], **config}
    names = settings.get("label_names") or []
    if isinstance(names, dict):  # by number, perhaps with gaps
        names = [names.get(str(at), at) for at in range(settings["num_classes"])]
    described = settings.get("label_descriptions") or {}
    return [str(described.get(name, name)) for name in map(str, names)]


def is_imagenet(config: dict[str, Any]) -> bool:
    """The weights' tag ends in the set that they were last trained on."""
    settings = {**config["pretrained_cfg"], **config}
    tagged = re.search(r"(^|_)in1k(_\d+)?$", str(settings.get("tag")))
    return bool(tagged) and settings.get("num_classes") == 1000
