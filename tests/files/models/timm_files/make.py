"""Writes answers.json.xz beside this file: timm's own scores, for each architecture that is read.

Run it in an environment that has timm, with the names: python make.py NAME... Each network is made
narrower, and given seeded weights and a small input. Names that are stored already are kept.
Use the Pillow that the app requires: older ones round some resizes differently.
"""

import json
import lzma
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import seeded
import timm
import torch
from PIL import Image
from timm.models import efficientnet, mobilenetv3, save_for_hf

PICTURES = [(90, 131), (150, 101)]
# Changes to a network's evaluation settings.
VARIANTS = {
    "squash": {"crop_mode": "squash", "crop_pct": 0.9},
    "bilinear": {"interpolation": "bilinear", "crop_pct": 0.875},
    "whole": {"crop_pct": 1.0, "mean": (0.5, 0.4, 0.3), "std": (0.2, 0.3, 0.4)},
    "oblong": {"input_size": (3, 48, 70)},
}
PRETRAINED = ["timm/resnet18.a1_in1k", "timm/resnet50.a1_in1k"]


def narrowed(name):
    """The arguments that make it small, and the side of its input."""
    if "resne" in name:
        return {"channels": (16, 16, 16, 16)}, 70  # which gives odd sides too
    if name.startswith("convnext"):
        return {"dims": (4, 6, 8, 10)}, 70
    if name.startswith(("vit", "deit")):
        return {"embed_dim": 48, "depth": 2, "img_size": 64}, 64
    return {}, 70


def scores(model):
    transform = timm.data.create_transform(**timm.data.resolve_data_config(model=model))
    batch = torch.stack([transform(Image.fromarray(seeded.picture(*size))) for size in PICTURES])
    with torch.inference_mode():
        return model.eval()(batch).tolist()


def answer(name, **settings):
    arguments, side = narrowed(name)
    settings = {"input_size": (3, side, side), **settings}
    model = timm.create_model(name, num_classes=5, pretrained_cfg_overlay=settings, **arguments)
    shapes = {key: list(value.shape) for key, value in model.state_dict().items()}
    model.load_state_dict({k: torch.tensor(v) for k, v in seeded.weights(shapes).items()})
    with TemporaryDirectory() as folder:
        save_for_hf(model, folder, model_args=arguments, safe_serialization=True)
        config = json.loads(Path(folder, "config.json").read_text("utf-8"))
    return {"config": config, "shapes": shapes, "logits": scores(model)}


def main(names):
    # These two families take no argument for their widths.
    for module in (efficientnet, mobilenetv3):
        module.round_channels = lambda count, multiplier=1, *_, **__: int(
            count * multiplier / 8 + 4
        )
    target = Path(__file__).with_name("answers.json.xz")
    stored = json.loads(lzma.decompress(target.read_bytes())) if target.exists() else {}
    networks = stored.get("networks", {}) | {name: answer(name) for name in names}
    variants = {name: answer("resnet10t", **settings) for name, settings in VARIANTS.items()}
    real = {name: scores(timm.create_model(f"hf-hub:{name}", True)) for name in PRETRAINED}
    answers = {"timm": timm.__version__, "pictures": PICTURES, "networks": networks}
    answers |= {"variants": variants, "pretrained": real}
    target.write_bytes(lzma.compress(json.dumps(answers).encode()))


if __name__ == "__main__":
    main(sys.argv[1:])
