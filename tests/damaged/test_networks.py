"""A damaged network, or file beside one, gives scores or a message.

Keras's and timm's files are damaged in their own tests, which have the models.
"""

import json

import numpy as np
import pytest

from tests.damage import check_damaged
from tests.files.models.test_hub_copies import saved_for_pictures, saved_for_text
from tests.files.models.test_torch_files import classifier, here, save, with_sidecars  # noqa: F401
from tests.onnx_networks import colour_network
from tests.onnx_texts import word_network, write_tokenizer
from tests.small_pictures import speckled
from xai_desktop import XaiError, load_model
from xai_desktop.files.models.hub_network import describe_network
from xai_desktop.files.models.preparation import ImagePreparation, remember_preparation
from xai_desktop.paths import user_folder

pytestmark = pytest.mark.filterwarnings("ignore")
BESIDE = {
    "labels.txt": "0: red\n1: green\n2: blue\n",
    "labels.json": json.dumps({"0": ["n01", "red"], "1": ["n02", "green"], "2": ["n03", "blue"]}),
    "config.json": json.dumps({"id2label": {"0": "red", "1": "green", "2": "blue"}}),
    "preprocessor_config.json": json.dumps(
        {
            "do_resize": True,
            "size": {"shortest_edge": 9},
            "resample": 3,
            "crop_pct": 0.9,
            "do_center_crop": True,
            "crop_size": {"height": 8, "width": 8},
            "do_rescale": True,
            "rescale_factor": 0.004,
            "do_normalize": True,
            "image_mean": [0.5, 0.4, 0.3],
            "image_std": [0.2, 0.3, 0.4],
        }
    ),
}


def scorer(path):
    def score(_):
        model = load_model(path, trust=True)
        inputs = ["good film", ""] if model.kind == "text" else speckled()[None]
        assert np.isfinite(model.scores(inputs)).all()

    return score


@pytest.mark.parametrize("make", [colour_network, word_network])
def test_an_onnx_network(tmp_path, make):
    if make is word_network:
        write_tokenizer(tmp_path)
    path = make(tmp_path / "model.onnx")
    check_damaged(path, path.read_bytes(), scorer(path), examples=20)


@pytest.mark.parametrize("name", BESIDE)
def test_the_files_beside_a_picture_network(tmp_path, name):
    score = scorer(colour_network(tmp_path / "model.onnx"))
    check_damaged(tmp_path / name, BESIDE[name].encode(), score, examples=15)


def test_a_remembered_preparation(tmp_path):
    path = colour_network(tmp_path / "model.onnx")
    remember_preparation(path, ImagePreparation(height=8, width=8, crop=0.9))
    (record,) = user_folder().rglob("*.json")
    check_damaged(record, record.read_bytes(), scorer(path), examples=15)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("write", "name"),
    [
        *((saved_for_text, each) for each in ("config.json", "model.safetensors")),
        *((saved_for_text, each) for each in ("tokenizer.json", "tokenizer_config.json")),
        *((saved_for_pictures, each) for each in ("config.json", "preprocessor_config.json")),
    ],
)
def test_a_hugging_face_folder(tmp_path, write, name):
    write(pytest.importorskip("transformers", reason="needs the extra “hub”"), tmp_path)
    check_damaged(tmp_path / name, (tmp_path / name).read_bytes(), scorer(tmp_path), examples=10)


@pytest.mark.slow
@pytest.mark.usefixtures("here")
@pytest.mark.parametrize("how", ["trace", "any"])
def test_a_pytorch_file(tmp_path, how):
    torch = pytest.importorskip("torch", reason="needs the extra “hub”")
    with_sidecars(tmp_path)
    path = save(torch, classifier(torch), tmp_path / "net.pt", how, rows=2)
    check_damaged(path, path.read_bytes(), scorer(path), examples=10)


@pytest.mark.parametrize("depth", [{"num_hidden_layers": 70_000}, {"depths": [1, 70_000]}])
def test_a_depth_that_no_network_has_is_refused_before_it_is_built(tmp_path, depth):
    (tmp_path / "config.json").write_text(json.dumps(depth), "utf-8")
    with pytest.raises(XaiError, match="= 70000"):
        describe_network(tmp_path)
