"""Tiny Hugging Face networks answer as their own library does, whatever runs them."""

import numpy as np
import pytest

from xai_desktop import load_model
from xai_desktop.files.models import file_hash, torch_runtime
from xai_desktop.files.models.onnx import copies

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "bad", "film", "a", "it", "was"]
TEXTS = ["good", "it was a bad bad film", "a good film", "bad", "film " * 90, "it was good"]
SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "vocab_size": 11, "initializer_range": 0.5}
COPIED = "ONNX Runtime, checked against PyTorch"
PICTURES = np.random.default_rng(0).integers(0, 256, (9, 40, 50, 3), np.uint8)


@pytest.fixture
def library(tmp_path, monkeypatch):
    library = pytest.importorskip("transformers", reason="needs the extra “hub”")
    library.set_seed(0)
    monkeypatch.setenv("XAI_DESKTOP_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(torch_runtime, "FEWEST_PARAMETERS", 0)
    monkeypatch.setattr(torch_runtime, "gpu_device", str)
    return library


def saved_for_text(library, folder, name="Bert"):
    """Gives the library's scores of `TEXTS`, one at a time."""
    heads = {} if name == "FNet" else {"num_attention_heads": 2}
    config = getattr(library, f"{name}Config")(pad_token_id=0, **SMALL, **heads)
    network = getattr(library, f"{name}ForSequenceClassification")(config).eval()
    names = ["input_ids"] if name == "FNet" else ["input_ids", "attention_mask"]
    vocabulary = {word: at for at, word in enumerate(WORDS)}
    tokenizer = library.BertTokenizer(vocabulary, padding_side="left", model_input_names=names)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    answers = [network(**tokenizer(text, return_tensors="pt")).logits for text in TEXTS]
    return np.concatenate([each.double().softmax(1).detach() for each in answers])


def saved_for_pictures(library, folder):
    from PIL import Image

    config = library.ResNetConfig(embedding_size=4, hidden_sizes=[4, 8], depths=[1, 1])
    network = library.ResNetForImageClassification(config).eval()
    processor = library.ConvNextImageProcessorPil(size={"shortest_edge": 32})
    network.save_pretrained(folder)
    processor.save_pretrained(folder)
    inputs = processor([Image.fromarray(each) for each in PICTURES], return_tensors="pt")
    return network(**inputs).logits.double().softmax(1).detach().numpy()


def export_here(folder):
    """What the child process does, without the time that it takes to start."""
    digest = file_hash(folder)
    copies.export(folder, digest, copies.OnnxCopy(folder, digest)._key)


# FNet mixes all positions and has no mask, so it notices padding on either side.
@pytest.mark.parametrize("name", ["Bert", "GPT2", "FNet"])
def test_texts_score_as_one_at_a_time_though_the_tokenizer_pads_left(library, tmp_path, name):
    truth = saved_for_text(library, folder := tmp_path / "net", name)
    scores = load_model(folder).predict(TEXTS)
    assert scores.dtype == np.float64
    np.testing.assert_allclose(scores, truth, atol=1e-5)
    export_here(folder)
    model = load_model(folder)
    np.testing.assert_allclose(model.scores(TEXTS), truth, atol=1e-5)
    np.testing.assert_allclose(model.scores(TEXTS[::-2]), truth[::-2], atol=1e-5)
    unexported = "PyTorch; no ONNX Runtime copy could be made"
    assert str(model.runtime) == (unexported if name == "FNet" else COPIED)


def test_pytorch_answers_until_another_process_has_made_the_copy(library, tmp_path, monkeypatch):
    truth = saved_for_pictures(library, folder := tmp_path / "net")
    model = load_model(folder)
    assert str(model.runtime).startswith("PyTorch; ")
    for _ in range(2):
        np.testing.assert_allclose(model.scores(PICTURES), truth, atol=1e-5)
    assert all((model.gradcam, model.path_slopes))
    assert "channels-last" in str(model.runtime)
    model.runtime.settle()
    assert str(model.runtime) == COPIED
    np.testing.assert_allclose(model.scores(PICTURES), truth, atol=1e-5)

    monkeypatch.delattr(copies.OnnxCopy, "start")  # the next opening makes none
    again = load_model(folder)
    np.testing.assert_array_equal(again.scores(PICTURES), model.scores(PICTURES))
    np.testing.assert_array_equal(again.scores(PICTURES), model.scores(PICTURES))
    assert str(again.runtime) == COPIED


def test_a_copy_of_other_weights_is_never_used(library, tmp_path):
    saved_for_text(library, folder := tmp_path / "net")
    export_here(folder)
    (stale,) = (tmp_path / "home" / "cache" / "networks").iterdir()
    truth = saved_for_text(library, folder)  # trained anew
    assert load_model(folder).path_slopes
    assert "takes over" in str(load_model(folder).runtime)
    copies.keep(copies.OnnxCopy(folder, file_hash(folder))._key, stale.read_bytes())
    model = load_model(folder)
    assert str(model.runtime) == "PyTorch; ONNX Runtime gave other scores, and is not used"
    np.testing.assert_allclose(model.scores(TEXTS), truth, atol=1e-5)


def test_a_folder_that_has_changed_since_it_was_opened_is_not_read(library, tmp_path):
    saved_for_text(library, folder := tmp_path / "net")
    copies.export(folder, "the hash that it had", "key")
    assert copies.kept("key") is None


@pytest.mark.parametrize(("error", "words"), [(0, ", checked"), (0.01, " gave other scores")])
def test_pytorchs_gpu_answers_only_if_it_matches(library, tmp_path, monkeypatch, error, words):
    truth, moved = saved_for_text(library, folder := tmp_path / "net"), torch_runtime.on_device

    def on_device(network, device):
        copy = moved(network, device)
        copy.classifier.bias.data[0] += error
        return copy

    monkeypatch.setattr(torch_runtime, "gpu_device", lambda: "cpu:0")
    monkeypatch.setattr(torch_runtime, "on_device", on_device)
    model = load_model(folder)
    assert f"GPU (cpu:0){words}" in str(model.runtime)
    np.testing.assert_allclose(model.scores(TEXTS), truth, atol=1e-5)


def test_a_tokenizer_that_adds_nothing_can_read_an_empty_text(library, tmp_path):
    config = library.GPT2Config(num_attention_heads=2, **SMALL)
    network = library.GPT2ForSequenceClassification(config).eval()
    network.save_pretrained(folder := tmp_path / "net")
    tokenizer = library.GPT2Tokenizer({"<|endoftext|>": 0, "a": 1, "b": 2}, [])
    tokenizer.save_pretrained(folder)
    truth = network(**tokenizer("<|endoftext|>", return_tensors="pt")).logits.softmax(1).detach()
    np.testing.assert_allclose(load_model(folder).scores(["", "ab"])[:1], truth, atol=1e-5)
