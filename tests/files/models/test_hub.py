"""Hugging Face models, against the library's own pipelines. Two are fetched by name."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import skimage.data
from PIL import Image

from xai_desktop import Explainer, XaiError, load_model
from xai_desktop.files.models import (
    ConsentNeeded,
    file_hash,
    looks_like_model,
    remember_consent,
)
from xai_desktop.files.models.hub_download import downloaded

pytestmark = pytest.mark.slow
RESNET = "microsoft/resnet-50"
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TINY = {
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 16,
}
CAT = skimage.data.chelsea()


@pytest.fixture(scope="module")
def library():
    return pytest.importorskip("transformers", reason="needs the extra “hub”")


@pytest.fixture
def text_folder(library, tmp_path):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "bad", "film"]
    config = library.BertConfig(
        vocab_size=len(words), id2label={0: "down", 1: "up"}, initializer_range=0.5, **TINY
    )
    library.BertForSequenceClassification(config).save_pretrained(tmp_path)
    library.BertTokenizer({word: at for at, word in enumerate(words)}).save_pretrained(tmp_path)
    return tmp_path


def pipeline_scores(library, task, folder, inputs, classes):
    answers = library.pipeline(task, str(folder), device="cpu")(inputs, top_k=len(classes))
    by_label = [{entry["label"]: entry["score"] for entry in answer} for answer in answers]
    return np.array([[scores.get(label, np.nan) for label in classes] for scores in by_label])


def test_a_text_folder(library, text_folder):
    texts = ["good film", "", "bad bad unheard film"]
    assert looks_like_model(text_folder)
    truth = pipeline_scores(library, "text-classification", text_folder, texts, ("down", "up"))
    for path, python in ((text_folder, sys.executable), (text_folder / "model.safetensors", None)):
        model = load_model(path, python=python)
        assert (model.kind, model.classes) == ("text", ("down", "up"))
        np.testing.assert_allclose(model.scores(texts), truth, atol=1e-5)
        assert model.scores(["film " * 2000]).shape == (1, 2)


def test_on_macos_pytorch_stays_out_of_the_process_that_has_a_booster(library, text_folder):
    program = (
        "import json, sys, lightgbm, xgboost, xai_desktop.files.models.opening;"
        "sys.platform = 'darwin'; model = xai_desktop.load_model(sys.argv[1]);"
        "print(json.dumps([model.scores(['good film']).tolist(), 'torch' in sys.modules]))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, text_folder])
    scores, has_torch = json.loads(printed)
    truth = pipeline_scores(
        library, "text-classification", text_folder, ["good film"], ("down", "up")
    )
    assert not has_torch
    np.testing.assert_allclose(scores, truth, atol=1e-5)


def test_pickled_weights_need_consent(library, text_folder):
    import safetensors.torch
    import torch

    truth = load_model(text_folder).scores(["good"])
    weights = text_folder / "model.safetensors"
    torch.save(safetensors.torch.load_file(weights), text_folder / "pytorch_model.bin")
    load_model(text_folder)
    weights.unlink()
    with pytest.raises(ConsentNeeded, match="pickled weights"):
        load_model(text_folder)
    remember_consent(text_folder)
    np.testing.assert_allclose(load_model(text_folder).scores(["good"]), truth, atol=1e-5)


def change_config(folder, **changes):
    config = json.loads((folder / "config.json").read_text("utf-8"))
    (folder / "config.json").write_text(json.dumps({**config, **changes}))


def test_code_that_comes_with_a_model_never_runs(text_folder):
    (text_folder / "own.py").write_text(f"open({str(text_folder / 'ran')!a}, 'w')")
    own = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Network"}
    change_config(text_folder, auto_map=own)
    load_model(text_folder, trust=True)
    change_config(text_folder, model_type="own")
    with pytest.raises(XaiError, match="never run"):
        load_model(text_folder, trust=True)
    assert not (text_folder / "ran").exists()


def test_incomplete_folders_are_refused(library, text_folder):
    for file in text_folder.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(XaiError, match="tokenizer"):
        load_model(text_folder)
    library.BertModel(library.BertConfig(vocab_size=8, **TINY)).save_pretrained(text_folder)
    with pytest.raises(XaiError, match="not a text or image classifier"):
        load_model(text_folder)
    change_config(text_folder, architectures=["BertForSequenceClassification"])
    with pytest.raises(XaiError, match="random numbers"):
        load_model(text_folder)


def test_a_vision_transformers_tokens_become_a_grid(library, tmp_path):
    config = library.ViTConfig(image_size=32, patch_size=8, num_labels=3, **TINY)
    library.ViTForImageClassification(config).save_pretrained(tmp_path)
    settings = {"image_processor_type": "ViTImageProcessor", "size": {"height": 32, "width": 32}}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(settings))
    model = load_model(tmp_path)
    images = np.zeros((2, 32, 32, 3), np.uint8)
    images[1, 8:16, 24:] = 255
    layer = model.activations(images)
    assert (model.image_size, layer.shape) == ((32, 32), (2, 16, 4, 4))
    change = np.abs(layer[1] - layer[0]).sum(axis=0)
    assert np.unravel_index(change.argmax(), change.shape) == (1, 3)


def test_sentiment_by_name_with_all_three_methods(library):
    model = load_model(f"hf:{SENTIMENT}")
    text = "The film was dreadful from the start."
    folder = downloaded(SENTIMENT)
    truth = pipeline_scores(library, "text-classification", folder, [text], model.classes)
    np.testing.assert_allclose(model.scores([text]), truth, atol=1e-5)
    assert file_hash(f"hf:{SENTIMENT}") == file_hash(folder)
    explainer = Explainer(model, kind="text")
    for result in (explainer.shap(text), explainer.lime(text, samples=200)):
        assert (result.target, result.parts[0].name) == ("NEGATIVE", "dreadful")
    assert "dreadful" in [
        condition["name"] for condition in explainer.anchor(text).to_dict()["rule"]
    ]


@pytest.fixture(scope="module")
def resnet(library):
    return load_model(f"hf:{RESNET}")


def test_resnet_by_name_with_all_three_methods(library, resnet):
    pictures = [Image.fromarray(CAT)]
    truth = pipeline_scores(
        library, "image-classification", downloaded(RESNET), pictures, resnet.classes
    )
    cats = [at for at, label in enumerate(resnet.classes) if label.endswith(" cat")]
    np.testing.assert_allclose(resnet.scores(CAT[None])[:, cats], truth[:, cats], atol=1e-5)
    assert resnet.activations(CAT[None]).shape == (1, 2048, 7, 7)

    rows, columns = np.indices(CAT.shape[:2])
    sixths = rows // 150 * 3 + columns // 151
    explainer = Explainer(resnet, kind="image")
    shap = explainer.shap(CAT, segments=sixths, budget=64)
    assert "cat" in shap.target
    total = shap.base + sum(part.weight for part in shap.parts)
    assert total == pytest.approx(shap.prediction, abs=1e-5)  # the network works in float32
    lime = explainer.lime(CAT, segments=sixths, samples=100)
    assert lime.parts[0].segment in [part.segment for part in shap.parts[:3]]

    quarters = rows // 150 * 2 + columns // 226
    anchor = explainer.anchor(CAT, threshold=0.8, delta=0.2, segments=quarters, budget=128)
    assert anchor.certified
    # The rule's true precision, from every picture that it allows.
    fixed = [condition["segment"] for condition in anchor.to_dict()["rule"]]
    masks = [mask for mask in np.ndindex(2, 2, 2, 2) if all(mask[at] for at in fixed)]
    allowed = np.where(np.array(masks)[:, quarters, None], CAT, np.uint8(128))
    assert np.mean(resnet.scores(allowed).argmax(axis=1) == resnet.class_index(shap.target)) >= 0.8


@pytest.mark.filterwarnings("ignore")
def test_resnet_exported_to_onnx_agrees(library, resnet, tmp_path):
    import torch

    folder = downloaded(RESNET)
    network = library.AutoModelForImageClassification.from_pretrained(folder).eval()
    example = (torch.zeros(1, 3, 224, 224),)
    torch.onnx.export(network, example, tmp_path / "net.onnx", dynamo=False)
    for name in ("config.json", "preprocessor_config.json"):
        shutil.copy(folder / name, tmp_path)
    model = load_model(tmp_path / "net.onnx")
    assert (model.classes, model.notices) == (resnet.classes, ())
    images = np.stack([CAT, CAT[::-1]])
    np.testing.assert_allclose(model.scores(images), resnet.scores(images), atol=2e-3)
    np.testing.assert_allclose(model.activations(images), resnet.activations(images), atol=0.1)
