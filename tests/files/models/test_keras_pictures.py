"""Keras' image classifiers, against what Keras predicted (keras_files/make_pictures.py)."""

import json
import tarfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.special import expit, softmax

from tests.damage import check_damaged
from xai_desktop import XaiError, load_model

FILES = Path(__file__).with_name("keras_files")
SECOND, THIRD = VERSIONS = ("2.15.0", "3.16.0")
REFUSALS = {
    "lambda": "has a “Lambda” layer",
    "layer": "has a “Conv2DTranspose” layer",
    "crop": "has a “RandomCrop” layer",
    "first": "“ZeroPadding2D” layer with its channels first",
    "features": "gives features",
    "labels": "several outcomes",
    "heads": "several inputs or outputs",
    "shared": "shared layers",
    "random": "training mode",
}


def unpacked(folder, version, title="pictures", only=""):
    with tarfile.open(FILES / f"{title}-{version}.tar.xz") as archive:
        for member in archive:
            if member.name.startswith((only, "answers")):
                (folder / member.name).write_bytes(archive.extractfile(member).read())
    return json.loads((folder / "answers.json").read_text("utf-8"))


def assert_scores(path, answer):
    """The oracle's pictures were scaled as `answer` says, so that is checked too."""
    pictures = np.random.RandomState(1).randint(0, 256, (2, *answer["shape"]))
    pictures[1] //= 3
    pictures = np.broadcast_to(pictures.reshape(*pictures.shape[:3], -1), (*pictures.shape[:3], 3))
    truth = np.array(answer["scores"])
    if path.stem.startswith(("transfer", "MobileNetV3", "flowers")):  # these end in logits
        truth = expit(truth) if truth.shape[1] == 1 else softmax(truth, axis=1)
    model = load_model(path)
    scores = model.scores(pictures.astype(np.uint8))[:, -truth.shape[1] :]
    error = np.abs(scores - truth).max()
    assert error < min(1e-5, np.abs(truth[0] - truth[1]).max() / 100), path.name
    assumed = [
        str(each.values["guess"]) for each in model.notices if each.code == "preparation-assumed"
    ]
    assert assumed == ([] if answer["scaling"] == "0 to 255" else [answer["scaling"]])
    assert model.gradcam is not None or path.stem == "VGG16"  # whose last map is one cell here
    assert (model.kind, model.output, model.network) == ("image", "probability", True)


@pytest.mark.parametrize("name", ["flowers.h5", "transfer-resnet50.keras"])
def test_tutorial_networks(tmp_path, name):
    assert_scores(tmp_path / name, unpacked(tmp_path, THIRD, only=name)[Path(name).stem])


@pytest.mark.slow
@pytest.mark.parametrize("version", VERSIONS)
def test_scores_are_those_of_keras(tmp_path, version):
    for name, answer in unpacked(tmp_path, version).items():
        paths = list(tmp_path.glob(f"{name}.*"))
        assert paths
        for path in paths:
            assert_scores(path, answer)


@pytest.mark.slow
@pytest.mark.parametrize("version", VERSIONS)
def test_keras_applications(tmp_path, version):
    for name, answer in unpacked(tmp_path, version, "applications").items():
        (path,) = tmp_path.glob(f"{name}.*")
        assert_scores(path, answer)
        path.unlink()


@pytest.mark.parametrize("version", VERSIONS)
def test_other_networks_are_refused_by_name(tmp_path, version):
    unpacked(tmp_path, version, only="refused")
    for name, cause in REFUSALS.items():
        for suffix in ("h5", "keras"):
            with pytest.raises(XaiError, match=cause):
                load_model(tmp_path / f"refused-{name}.{suffix}")


def test_labels_beside_the_file_name_both_classes_of_one_sigmoid(tmp_path):
    unpacked(tmp_path, THIRD, only="cats")
    (tmp_path / "labels.txt").write_text("0 Cat\n1 Dog\n")
    assert list(load_model(tmp_path / "cats.keras").classes) == ["Cat", "Dog"]


def rewritten(path, change):
    with h5py.File(path, "r+") as file:
        for key in ("model_config", "training_config"):
            if key in file.attrs:
                file.attrs[key] = change(file.attrs[key])


def test_an_inner_model_whose_weights_have_other_names(tmp_path):
    """Its first layers are frozen, so its weights are stored in another order than its layers."""
    answers = unpacked(tmp_path, SECOND, only="fine-tuned.h5")
    rewritten(tmp_path / "fine-tuned.h5", lambda text: text.replace('"conv2d_', '"renamed_'))
    assert_scores(tmp_path / "fine-tuned.h5", answers["fine-tuned"])


def test_a_sigmoid_for_each_class_keeps_their_order_and_says_so(tmp_path):
    unpacked(tmp_path, THIRD, only="refused-labels.h5")
    rewritten(tmp_path / "refused-labels.h5", lambda text: text.replace("binary_", "categorical_"))
    assert load_model(tmp_path / "refused-labels.h5").notices[0].code == "sigmoids-as-softmax"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["unusual.keras", "branches.keras", "transfer-resnet50.h5"])
def test_damaged_files(tmp_path, name):
    unpacked(tmp_path, THIRD, only=name)

    def use(path):
        assert np.isfinite(load_model(path).scores(np.zeros((1, 9, 9, 3), np.uint8))).all()

    check_damaged(tmp_path / name, (tmp_path / name).read_bytes(), use)
