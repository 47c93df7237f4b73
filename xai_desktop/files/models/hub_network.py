"""Hugging Face text and image classifiers. Also runs in the host, so keeps to Python 3.8."""

from __future__ import annotations

import json
import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from xai_desktop.engine.adapters.boosters import softmax
from xai_desktop.engine.protocols import ModelFields
from xai_desktop.errors import XaiError
from xai_desktop.files.models.hub_texts import TokenBatches
from xai_desktop.files.models.runtime import Feed, probe_pictures
from xai_desktop.files.models.torch_runtime import TorchRuntime, torch_forward
from xai_desktop.messages import Phrase

_LOCAL = {"local_files_only": True, "trust_remote_code": False}
_TASKS = {"ForSequenceClassification": "text", "ForImageClassification": "image"}
_DEPTH = re.compile(r"(n|num)_\w*(layers?|blocks)|depths?")
_MOST_LAYERS = 1000


def has_pickled_weights(folder: Path) -> bool:
    """Whether loading the folder could reach a pickle, also through an index or a setting."""
    try:
        config = json.loads((folder / "config.json").read_bytes())
        named = [config.get("transformers_weights", "model.safetensors")]
        index = folder / "model.safetensors.index.json"
        if index.exists():
            named += json.loads(index.read_bytes())["weight_map"].values()
        elif not (folder / "model.safetensors").exists():
            return True
        adapter = (folder / "adapter_config.json").exists()
        return adapter or not all(name.endswith(".safetensors") for name in named)
    except (OSError, ValueError, KeyError, AttributeError) as error:
        raise XaiError(
            "The settings in “{name}” cannot be read ({error}). Save the model again.",
            name=folder.name,
            error=error,
        ) from error


def describe_network(folder: Path) -> ModelFields:
    kind = _kind(folder)
    import transformers

    transformers.utils.logging.disable_progress_bar()
    task = "SequenceClassification" if kind == "text" else "ImageClassification"
    network, report = getattr(transformers, f"AutoModelFor{task}").from_pretrained(
        str(folder),
        use_safetensors=None if has_pickled_weights(folder) else True,
        output_loading_info=True,
        **_LOCAL,
    )
    untrained = sorted(key for key in report["missing_keys"] if "num_batches_tracked" not in key)
    if untrained:
        raise XaiError(
            "The weights in “{name}” lack “{untrained}”, which would be filled with random "
            "numbers. Open a classifier that was trained and saved whole.",
            name=folder.name,
            untrained=untrained[0],
        )
    network = network.float().eval()
    fields = _text(folder, network) if kind == "text" else _images(folder, network)
    facts = [
        (Phrase("Library"), f"transformers {transformers.__version__}"),
        (Phrase("Type"), type(network).__name__),
        (Phrase("Parameters"), Phrase("{count:,}", count=network.num_parameters())),
    ]
    fields.update(_outputs(network.config, fields.pop("logits")))
    return {**fields, "kind": kind, "network": True, "facts": facts + fields.get("facts", [])}


def _kind(folder: Path) -> str:
    config = json.loads((folder / "config.json").read_bytes())
    _check_depth(config, folder)
    built_as = (config.get("architectures") or [""])[0]
    kind = next((kind for task, kind in _TASKS.items() if task in built_as), None)
    if kind is None:
        raise XaiError(
            "This is a {built_as}, not a text or image classifier. Open a model that was trained "
            "to classify whole texts or images.",
            built_as=built_as or Phrase("model of no stated type"),
        )
    import transformers

    if config.get("model_type") not in transformers.CONFIG_MAPPING:
        raise XaiError(
            "transformers {version} does not know the type “{kind}”, and code that comes with a "
            "model is never run. Update transformers, or open a .py file with a predict function.",
            version=transformers.__version__,
            kind=config.get("model_type"),
        )
    return kind


def _check_depth(config: dict[str, Any], folder: Path) -> None:
    """transformers builds every layer before it looks at the weights, so it might never end."""
    for key in filter(_DEPTH.fullmatch, config):
        for count in config[key] if isinstance(config[key], list) else [config[key]]:
            if isinstance(count, int) and count > _MOST_LAYERS:
                raise XaiError(
                    "The settings in “{name}” cannot be read ({error}). Save the model again.",
                    name=folder.name,
                    error=f"{key} = {count}",
                )


def _has_shares(config: Any) -> bool:
    """Whether its outputs are the logits of shares of a whole."""
    separate = config.problem_type in ("multi_label_classification", "regression")
    return config.num_labels > 1 and not separate


def _outputs(config: Any, logits: Any) -> ModelFields:
    labels = distinct([config.id2label[at] for at in range(config.num_labels)])
    if len(labels) == 1:
        return {"predict": logits, "output": "value"}
    if not _has_shares(config):
        return {"predict": logits, "output": "margin", "classes": labels}
    return {
        "predict": lambda batch: softmax(logits(batch)),
        "output": "probability",
        "classes": labels,
    }


def _text(folder: Path, network: Any) -> ModelFields:
    import transformers

    from xai_desktop.files.models.torch_gradients import text_gradients

    tokenizer = transformers.AutoTokenizer.from_pretrained(str(folder), **_LOCAL)
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise XaiError("“{name}” has no tokenizer. Save it into the same folder.", name=folder.name)
    longest = tokenizer.model_max_length
    positions = getattr(network.config, "max_position_embeddings", None) or 512
    if longest > positions > 0:
        longest = positions - 2  # RoBERTa keeps two positions for itself
    pad = None if tokenizer.pad_token is None else network.config.pad_token_id
    batches = TokenBatches(tokenizer, longest, pad, torch_forward(network))
    runtime = TorchRuntime(network, batches.probes())
    return {
        "name": "Text network",
        "logits": lambda texts: batches.logits(texts, runtime),
        "runtime": runtime,
        "batch_rows": texts_per_call(network.num_parameters(exclude_embeddings=True)),
        "facts": [
            (
                Phrase("Reads", context="a model's facts"),
                Phrase("the first {most:,} tokens", most=longest),
            )
        ],
        **text_gradients(network, tokenizer, longest, _has_shares(network.config)),
    }


def _images(folder: Path, network: Any) -> ModelFields:
    import torch
    from PIL import Image
    from transformers.models.auto.image_processing_auto import AutoImageProcessor

    from xai_desktop.files.models.torch_gradients import image_gradients
    from xai_desktop.files.models.view_box import view_box

    processor = AutoImageProcessor.from_pretrained(str(folder), **_LOCAL)

    def prepared(images: Any) -> Feed:
        pictures = [Image.fromarray(image) for image in images]
        return {
            name: each.numpy() for name, each in processor(pictures, return_tensors="pt").items()
        }

    def activations(images: Any) -> Any:
        inputs = {name: torch.from_numpy(each) for name, each in prepared(images).items()}
        with torch.no_grad():
            answer = network(**inputs, output_hidden_states=True)
        states = getattr(answer, "reshaped_hidden_states", None) or answer.hidden_states
        return as_grid(states[-1].numpy())

    probes = [prepared(images) for images in probe_pictures()]
    runtime, size = TorchRuntime(network, probes), probes[0]["pixel_values"].shape[-2:]
    return {
        "name": "Image network",
        "logits": lambda images: runtime(prepared(images))[0],
        "runtime": runtime,
        "activations": activations,
        "image_size": size,
        "crop_box": view_box(lambda images: prepared(images)["pixel_values"]),
        "batch_rows": images_per_call(network.num_parameters(), size),
        **image_gradients(
            network,
            lambda images: prepared(images)["pixel_values"],
            _has_shares(network.config),
            lambda pixels: network(pixel_values=pixels).logits,
        ),
    }


def as_grid(states: Any) -> Any:
    """n × channels × height × width. A transformer's leading summary tokens are dropped."""
    if states.ndim == 4:
        _, first, second, third = states.shape
        return states.transpose(0, 3, 1, 2) if first == second != third else states
    side = math.isqrt(states.shape[1])
    return states[:, -side * side :].reshape(len(states), side, side, -1).transpose(0, 3, 1, 2)


def images_per_call(parameters: int, size: tuple[int, ...]) -> int:
    """From the network's size and never from a clock: four images for ResNet-50."""
    return int(np.clip(5.2e12 / (max(parameters, 2_000_000) * size[0] * size[1]), 1, 64))


def texts_per_call(parameters: int) -> int:
    """Likewise, without the embeddings, which are only looked up: 24 sentences for DistilBERT."""
    return int(np.clip(1.05e9 / max(parameters, 1), 2, 64))


def distinct(labels: list[Any]) -> list[Any]:
    """ImageNet has two classes called “crane”. A repeated name gets its class's number."""
    seen, names = set(), []
    for at, label in enumerate(labels):
        names.append(f"{label} ({at})" if label in seen else label)
        seen.add(label)
    return names
