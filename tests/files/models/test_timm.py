"""timm's folders, read with no PyTorch, against the scores that timm gave (timm_files/make.py)."""

import json
import sys

import numpy as np
import pytest
from scipy.special import log_softmax

from tests.damage import check_damaged
from tests.files.models.timm_files import seeded
from tests.files.models.timm_files.stored import answers, saved
from xai_desktop import XaiError, load_model
from xai_desktop.files.models import MissingLibrary
from xai_desktop.files.models.timm.architectures import ARCHITECTURES

QUICK = ("resnet10t", "deit_tiny_distilled_patch16_224")


def assert_scores(model, logits, tolerance=2e-5):
    """In logarithms, beside how much the two pictures differ, so that no deaf network passes."""
    found = [model.scores(seeded.picture(*size)[None])[0] for size in answers()["pictures"]]
    truth = log_softmax(logits, axis=1)
    error = np.abs(np.log(found) - truth).max()
    assert error < tolerance * max(1, np.abs(logits).max())
    assert error < np.abs(truth[0] - truth[1]).max() / 100


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n in QUICK else pytest.mark.slow) for n in ARCHITECTURES]
)
def test_every_name_that_is_read_gives_timms_scores(tmp_path, name):
    answer = answers()["networks"][name]
    model = load_model(saved(tmp_path, answer))
    assert_scores(model, answer["logits"])
    assert (dict(model.facts)["Type"], model.network, model.notices) == (name, True, ())
    assert model.gradcam is not None or name.startswith(("vit", "deit"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["squash", "bilinear", "whole", "oblong"])
def test_pictures_are_prepared_as_timm_evaluates_them(tmp_path, name):
    answer = answers()["variants"][name]
    assert_scores(load_model(saved(tmp_path, answer)), answer["logits"])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["timm/resnet18.a1_in1k", "timm/resnet50.a1_in1k"])
def test_real_networks_by_name(name):
    from skimage.data import chelsea

    model = load_model(f"hf:{name}")
    assert_scores(model, answers()["pretrained"][name])
    assert "cat" in model.classes[model.scores(chelsea()[None]).argmax()]
    assert len(set(model.classes)) == 1000


@pytest.mark.parametrize(
    ("changes", "classes"),
    [
        ({}, [0, 1, 2, 3, 4]),
        ({"label_names": list("abcde"), "label_descriptions": {"b": "Bee"}}, ["a", "Bee", *"cde"]),
        ({"label_names": {"0": "a", "4": "e"}}, list("a123e")),
    ],
)
def test_a_fine_tuned_model_has_its_own_names(tmp_path, changes, classes):
    assert list(load_model(saved(tmp_path, **changes)).classes) == classes


@pytest.mark.parametrize(("tag", "first"), [("a1_in1k", "tench, Tinca tinca"), ("in1k_ft_food", 0)])
def test_imagenets_names_only_where_the_tag_says_so(tmp_path, tag, first):
    answer = answers()["networks"]["resnet10t"]
    answer = answer | {"shapes": answer["shapes"] | {"fc.weight": [1000, 16], "fc.bias": [1000]}}
    settings = answer["config"]["pretrained_cfg"] | {"tag": tag}
    model = load_model(saved(tmp_path, answer, num_classes=1000, pretrained_cfg=settings))
    assert model.classes[0] == first


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["float16", "bfloat16"])
def test_half_precision(tmp_path, kind):
    def rounded(*kinds):
        def change(tensors):
            for each in kinds:
                tensors = {name: tensor.astype(each) for name, tensor in tensors.items()}
            return tensors

        return load_model(saved(tmp_path, tensors=change)).scores(seeded.picture(80, 80)[None])

    np.testing.assert_array_equal(rounded(kind), rounded(kind, "float32"))


@pytest.mark.parametrize(
    "changes",
    [
        {"architecture": "resnetblur18"},
        {"model_args": {"act_layer": "gelu"}},
        {"global_pool": "max"},
    ],
)
def test_what_was_not_checked_is_left_to_timm(tmp_path, monkeypatch, changes):
    monkeypatch.setitem(sys.modules, "timm", None)
    name = changes.get("architecture", "resnet10t")
    with pytest.raises(MissingLibrary, match=f"{name}.*pip install timm"):
        load_model(saved(tmp_path, **changes))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t | {"layer1.0.extra": np.ones(1)}, "no place for the tensor “layer1.0.extra”"),
        (lambda t: {k: t[k] for k in t if k != "fc.bias"}, "lacks the tensor “fc.bias”"),
        (lambda t: t | {"fc.weight": np.ones((5, 3))}, "do not fit together"),
    ],
)
def test_every_tensor_is_accounted_for(tmp_path, change, cause):
    with pytest.raises(XaiError, match=cause):
        load_model(saved(tmp_path, tensors=change))


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_that_a_windows_editor_saved(tmp_path, encoding):
    config = json.loads((saved(tmp_path) / "config.json").read_text("utf-8"))
    text = json.dumps(config | {"label_names": list("abcdé")}, indent=2, ensure_ascii=False)
    (tmp_path / "config.json").write_text(text, encoding=encoding, newline="\r\n")
    model = load_model(tmp_path)
    assert_scores(model, answers()["networks"]["resnet10t"]["logits"])
    assert model.classes[4] == "é"


def test_a_model_of_features_is_refused(tmp_path):
    with pytest.raises(XaiError, match="has no classifier"):
        load_model(saved(tmp_path, num_classes=0))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["config.json", "model.safetensors"])
def test_damaged_files(tmp_path, name):
    def use(path):
        assert np.isfinite(load_model(path).scores(seeded.picture(80, 80)[None])).all()

    file = saved(tmp_path) / name
    check_damaged(file, file.read_bytes(), use)
