"""An ONNX network is given the pixels that its own library would give it, or says otherwise."""

import json

import numpy as np
import pytest
from PIL import Image

from tests.onnx_networks import colour_network
from xai_desktop import load_model
from xai_desktop.files.models.onnx.processors import from_timm, from_transformers
from xai_desktop.files.models.preparation import ImagePreparation

SIZES = [(301, 450), (333, 250), (97, 130)]
PICTURES = [np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8) for size in SIZES]
SQUARE = {"height": 240, "width": 240}
SPREADS = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.479, 0.473, 0.474]}
FOLLOWED = [
    *((name, {}) for name in ("Beit", "Bit", "CLIP", "ConvNext", "DeiT", "EfficientNet", "Levit")),
    *((name, {}) for name in ("MobileNetV1", "MobileNetV2", "PoolFormer", "Pvt", "Segformer")),
    *((name, {}) for name in ("Siglip", "ViT")),
    *((name, {"size": 256}) for name in ("Beit", "Bit", "ConvNext", "DeiT", "Levit", "ViT")),
    ("Beit", {"size": 256, "do_center_crop": True}),
    ("ConvNext", {"size": 224, "crop_pct": 0.9}),
    ("EfficientNet", {"size": SQUARE, "resample": 0, **SPREADS}),
    ("EfficientNet", {"rescale_offset": True, "rescale_factor": 1 / 127.5, "do_center_crop": True}),
    ("EfficientNet", {"do_normalize": False, **SPREADS}),
    ("EfficientNet", {"include_top": False}),
    ("Levit", {"size": SQUARE}),
    ("MobileViT", {"size": 288, "resample": 2, "do_flip_channels": True}),
    ("MobileViT", {"size": 288, "do_normalize": True, "do_flip_channel_order": False, **SPREADS}),
    ("PoolFormer", {"size": SQUARE, "crop_pct": 0.95}),
    ("ViT", {"size": {"height": 64, "width": 96}, "do_rescale": False}),
]
NOT_FOLLOWED = [
    *((name, {}) for name in ("Donut", "ImageGPT", "Perceiver", "PPLCNet", "Siglip2", "TextNet")),
    ("MobileViT", {}),  # its crop is larger than its size
    ("ViT", {"size": {"shortest_edge": 224}}),
    ("ViT", {"do_resize": False}),
    ("ViT", {"resample": 5}),
    ("DeiT", {"size": {"height": 256, "width": 320}}),
    ("Bit", {"crop_size": {"height": 224, "width": 200}}),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "settings"), FOLLOWED)
def test_the_pixels_are_those_of_transformers(name, settings):
    transformers = pytest.importorskip("transformers")
    processor = getattr(transformers, f"{name}ImageProcessorPil")(**settings)
    sparse = {"feature_extractor_type": f"{name}FeatureExtractor", **settings}
    for saved in (json.loads(processor.to_json_string()), sparse):
        fields, _, notices = from_transformers(saved)
        assert not notices
        for picture in PICTURES:
            truth = processor(Image.fromarray(picture), return_tensors="np")["pixel_values"]
            assert np.abs(ImagePreparation(**fields).tensor(picture[None]) - truth).max() < 1e-4


@pytest.mark.parametrize(("name", "settings"), NOT_FOLLOWED)
def test_what_cannot_be_followed_is_said(name, settings):
    stated = from_transformers({"image_processor_type": f"{name}ImageProcessorFast", **settings})
    assert [notice.code for notice in stated.notices] == ["preparation-approximate"]


def test_the_model_type_names_the_processor_and_another_size_is_said(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "deit"}')
    (tmp_path / "preprocessor_config.json").write_text('{"size": 16, "crop_size": 12}')
    model = load_model(colour_network(tmp_path / "a.onnx", ("n", 3, 12, 12)))
    assert (model.preparation.box(50, 90), model.notices) == ((1 / 8, 1 / 8, 7 / 8, 7 / 8), ())
    model = load_model(colour_network(tmp_path / "b.onnx", ("n", 3, 8, 8)))
    assert "another size" in model.notices[0].text


@pytest.mark.parametrize(
    ("mode", "resized", "corner"), [("center", (351, 235), (64, 6)), ("squash", (235, 235), (6, 6))]
)
def test_timm_rounds_the_corner_of_its_crop_to_the_nearest_pixel(mode, resized, corner):
    settings = {"input_size": [3, 224, 224], "crop_pct": 0.95, "mean": 0, "std": 1}
    preparation = ImagePreparation(**from_timm(settings | {"crop_mode": mode}).fields)
    whole = np.asarray(Image.fromarray(PICTURES[0]).resize(resized, Image.Resampling.BICUBIC))
    truth = whole[corner[1] :, corner[0] :][:224, :224]
    np.testing.assert_array_equal(preparation.preview(PICTURES[0]), truth)
    assert from_timm(settings | {"crop_mode": "border"}).notices


def test_a_long_thin_picture_is_cropped_without_being_enlarged_whole():
    strip = np.zeros((2, 60_000, 3), np.uint8)
    strip[:, 29_990:30_010] = 200
    assert (ImagePreparation(crop=0.875).preview(strip) == 200).all()
