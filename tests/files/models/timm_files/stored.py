"""What make.py stored, and a network of it as the folder that timm saves."""

import json
import lzma
from functools import cache
from pathlib import Path

from safetensors.numpy import save_file

from tests.files.models.timm_files import seeded


@cache
def answers():
    stored = Path(__file__).with_name("answers.json.xz")
    return json.loads(lzma.decompress(stored.read_bytes()))


def saved(folder, answer=None, tensors=lambda tensors: tensors, **changes):
    answer = answer or answers()["networks"]["resnet10t"]
    save_file(tensors(seeded.weights(answer["shapes"])), folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(answer["config"] | changes))
    return folder
