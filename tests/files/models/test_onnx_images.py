import json
from dataclasses import replace

import numpy as np
import onnx
import pytest
from scipy.special import expit, softmax

from tests.onnx_networks import colour_network
from xai_desktop import Explainer, XaiError, load_model
from xai_desktop.files.models.preparation import ImagePreparation, remember_preparation

COLOURS = np.array([[250, 10, 60], [0, 128, 255], [30, 30, 30]])
IMAGES = np.broadcast_to(COLOURS[:, None, None], (3, 30, 50, 3)).astype(np.uint8)
MEAN, STD = [0.4, 0.5, 0.6], [0.2, 0.3, 0.4]


def codes(model):
    return [notice.code for notice in model.notices]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "net.onnx"


@pytest.mark.parametrize("last", [None, "Softmax", "LogSoftmax"])
@pytest.mark.parametrize("shape", [("n", 3, 8, 6), ("n", 8, 6, 3), (1, 3, 8, 6), (2, 8, 6, 3)])
def test_layouts_batch_sizes_and_outputs(path, shape, last):
    model = load_model(colour_network(path, shape, last))
    assert (model.kind, model.image_size, model.classes) == ("image", (8, 6), (0, 1, 2))
    assert codes(model) == ["preparation-assumed"]
    np.testing.assert_allclose(model.scores(IMAGES), softmax(COLOURS / 255, axis=1), atol=1e-6)
    layer = model.activations(IMAGES)
    assert layer.shape == (3, 3, 8, 6)
    np.testing.assert_allclose(layer[:, :, 0, 0], COLOURS / 255, atol=1e-6)


def test_grey_input_and_a_single_sigmoid(path):
    model = load_model(colour_network(path, ("n", 1, 8, 8), "Sigmoid"))
    grey = (COLOURS @ [0.299, 0.587, 0.114]).round()
    np.testing.assert_allclose(model.scores(IMAGES)[:, 1], expit(grey / 255), atol=1e-6)


def test_byte_input_gets_raw_pixels(path):
    model = load_model(colour_network(path, dtype=np.uint8))
    assert codes(model) == []
    np.testing.assert_allclose(model.scores(IMAGES), softmax(COLOURS, axis=1), atol=1e-6)


def test_preparation_and_labels_in_the_model(path):
    metadata = {
        "Image.BitmapPixelFormat": "Bgr8",
        "Image.NominalPixelRange": "Normalized_1_1",
        "names": "{0: 'blue', 1: 'green', 2: 'red'}",
    }
    model = load_model(colour_network(path, metadata=metadata))
    assert (model.classes, codes(model)) == (("blue", "green", "red"), [])
    truth = softmax(COLOURS[:, ::-1] / 127.5 - 1, axis=1)
    np.testing.assert_allclose(model.scores(IMAGES), truth, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        (
            "preprocessor_config.json",
            {
                "size": {"shortest_edge": 14},
                "crop_pct": 0.875,
                "image_mean": MEAN,
                "image_std": STD,
            },
        ),
        (
            "preprocessor_config.json",
            {
                "size": 16,
                "do_center_crop": True,
                "crop_size": 14,
                "image_mean": MEAN,
                "image_std": STD,
            },
        ),
        (
            "config.json",
            {
                "pretrained_cfg": {
                    "input_size": [3, 14, 14],
                    "crop_pct": 0.875,
                    "mean": MEAN,
                    "std": STD,
                }
            },
        ),
    ],
)
def test_preparation_beside_the_model(tmp_path, name, settings):
    (tmp_path / name).write_text(json.dumps(settings), encoding="utf-8-sig")
    (tmp_path / "onnx").mkdir()
    model = load_model(colour_network(tmp_path / "onnx" / "net.onnx", ("n", 3, "h", "w")))
    assert (model.image_size, model.preparation.crop, codes(model)) == ((14, 14), 0.875, [])
    truth = softmax((COLOURS / 255 - MEAN) / STD, axis=1)
    np.testing.assert_allclose(model.scores(IMAGES), truth, atol=1e-6)


@pytest.mark.parametrize(
    "content", ["{", "[]", '{"crop_pct": "n/a"}', '{"size": "big"}', '{"do_normalize": true}']
)
def test_broken_settings_are_named(path, content):
    path.with_name("preprocessor_config.json").write_text(content)
    with pytest.raises(XaiError, match=r"preprocessor_config\.json"):
        load_model(colour_network(path))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("labels.txt", "red\ngrün\n<b>sky</b>".encode()),
        ("labels.txt", "red \r\n\r\ngrün\r\n<b>sky</b>\r\n\r\n".encode("utf-8-sig")),
        ("classes.txt", "red\rgrün\r<b>sky</b>".encode("utf-16")),
        ("net.txt", "1 grün\n0 red\n2: <b>sky</b>\n".encode()),
        ("synset.txt", "n01440764 red\nn01443537 grün\nn01484850 <b>sky</b>\n".encode()),
        ("labels.json", '["red", "grün", "<b>sky</b>"]'.encode()),
        ("labels.json", '{"grün": 1, "red": 0, "<b>sky</b>": 2}'.encode()),
        ("config.json", '{"id2label": {"1": "grün", "0": "red", "2": "<b>sky</b>"}}'.encode()),
    ],
)
def test_labels_beside_the_model(path, name, content):
    path.with_name(name).write_bytes(content)
    assert load_model(colour_network(path)).classes == ("red", "grün", "<b>sky</b>")


def test_labels_of_another_model_are_not_used(path):
    path.with_name("labels.txt").write_text("cat\ndog\n")
    model = load_model(colour_network(path))
    assert model.classes == (0, 1, 2)
    assert "2 labels but the model has 3" in model.notices[0].text


def test_a_corrected_preparation_is_used_and_remembered(path):
    model = load_model(colour_network(path))
    better = replace(model.preparation, colours="BGR", labels=("crane", "crane", "red"))
    corrected = model.with_preparation(better)
    remember_preparation(path, better)
    for current in (corrected, load_model(path)):
        assert (current.classes, codes(current)) == (("crane", "crane (1)", "red"), [])
        assert current.preparation == better
        np.testing.assert_allclose(current.scores(IMAGES), model.scores(IMAGES)[:, ::-1], atol=1e-6)
    for wrong in (
        {"layout": "channels last"},
        {"height": 9},
        {"labels": ("a",)},
        {"std": (0, 1, 1)},
    ):
        with pytest.raises(XaiError):
            model.with_preparation(replace(better, **wrong))


def test_the_preview_shows_the_crop():
    image = np.zeros((40, 80, 3), np.uint8)
    image[8:32, 28:52] = 200
    cropped = ImagePreparation(height=10, width=10, crop=0.5).preview(image)
    assert cropped.shape == (10, 10, 3)
    assert (cropped == 200).all()
    assert ImagePreparation(height=10, width=10).preview(image)[0, 0, 0] == 0


def test_weights_in_a_file_of_their_own(path):
    network = onnx.load(colour_network(path))
    onnx.save(network, path, save_as_external_data=True, location="net.data", size_threshold=0)
    model = load_model(path)
    np.testing.assert_allclose(model.scores(IMAGES), softmax(COLOURS / 255, axis=1), atol=1e-6)
    assert model.activations(IMAGES).shape == (3, 3, 8, 8)


@pytest.mark.parametrize("size", [(40, 120), (300, 90)])
def test_regions_that_are_cropped_away_are_left_out_and_change_nothing(path, size):
    model = load_model(colour_network(path, ("n", 3, 24, 24)))
    cropping = replace(model.preparation, crop=0.875, smoothing="lanczos")
    picture = np.random.default_rng(0).integers(0, 256, (*size, 3), dtype=np.uint8)
    explainer = Explainer(model.with_preparation(cropping), kind="image")
    around = explainer.case(picture, segments="grid", detail=300).neighborhood
    idle = around.game(None, 0).idle
    assert idle.any()
    whole, without = cropping.tensor(around.render(np.stack([around.origin[0], ~idle])))
    assert (whole == without).all()
