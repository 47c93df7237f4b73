"""ONNX text classifiers behind a tokenizer.json."""

import json
import warnings

import numpy as np
import pytest
from scipy.special import expit, softmax

from tests.onnx_texts import WORDS, WORTH, word_network, write_tokenizer
from xai_desktop import Explainer, XaiError, load_model
from xai_desktop.workspace.gathering import sorted_files

TEXTS = ["Good film!", "not good, not bad, a film", "", "bad", "a bad one \ud800", "good " * 40]
LABELS = {"id2label": {"0": "NEGATIVE", "1": "POSITIVE"}}


def write(file, settings, encoding="utf-8"):
    file.write_text(json.dumps(settings), encoding)


def logits(longest=512, positions=False, keep=slice(None)):
    """By hand, from the words of `TEXTS`."""
    split = ["good film !", "not good ? not bad ? a film", "", "bad", "a bad ? ?", "good " * 40]
    sums = []
    for words in split:
        words = ["[CLS]", *words.split()[keep][: longest - 2], "[SEP]"]
        weights = np.arange(len(words)) if positions else np.ones(len(words))
        sums.append(weights @ [WORTH.get(word, 0) for word in words])
    return np.outer(sums, [-0.5, 0.5])


@pytest.fixture
def path(tmp_path):
    write_tokenizer(tmp_path)
    return tmp_path / "model.onnx"


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"dtype": np.int32},
        {"names": ("token_type_ids", "attention_mask", "input_ids")},
        {"names": ("input_word_ids:0", "input_mask:0", "segment_ids:0")},
        {"names": ("input_ids", "attention_mask", "position_ids")},
        {"names": ("input",)},  # no mask, so it must never be padded
        {"shape": (1, "length")},
        {"shape": ("n", 6)},
        {"shape": (4, 16)},
        {"last": "Softmax"},
        {"last": "LogSoftmax"},
    ],
    ids=str,
)
def test_inputs_by_name_and_any_shape(path, options):
    write(path.with_name("config.json"), LABELS)
    model = load_model(word_network(path, **options))
    assert (model.kind, model.network, model.notices) == ("text", True, ())
    assert model.classes == ("NEGATIVE", "POSITIVE")
    length = options.get("shape", "nn")[1]
    truth = logits(length if isinstance(length, int) else 512, "position_ids" in str(options))
    np.testing.assert_allclose(model.scores(TEXTS), softmax(truth, axis=1), atol=1e-6)


def test_a_quantised_network_gets_one_text_at_a_time(path):
    model = load_model(word_network(path, quantised=True))
    texts = ["good film", "bad film", "a film", "not good"]
    np.testing.assert_array_equal(model.scores(texts), [model.scores([one])[0] for one in texts])


@pytest.mark.parametrize(
    ("name", "settings", "truth"),
    [
        ("tokenizer_config.json", {"model_max_length": 5}, logits(5)),
        ("tokenizer_config.json", {"model_max_length": 1e30, "padding_side": "left"}, logits()),
        (
            "tokenizer_config.json",
            {"model_max_length": 4, "truncation_side": "left"},
            logits(keep=slice(-2, None)),
        ),
        ("config.json", {"max_position_embeddings": 10}, logits(8)),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_length_is_read_beside_it(path, name, settings, truth, encoding):
    write(path.with_name(name), settings, encoding)
    tokenizer = path.with_name("tokenizer.json")
    write(tokenizer, json.loads(tokenizer.read_bytes()), encoding)
    scores = load_model(word_network(path)).scores(TEXTS)
    np.testing.assert_allclose(scores, softmax(truth, axis=1), atol=1e-6)


def test_other_kinds_of_output(path):
    truth = logits()[:5]
    one = load_model(word_network(path, width=1, last="Sigmoid"))
    np.testing.assert_allclose(one.scores(TEXTS[:5])[:, 1], expit(truth[:, 0]), atol=1e-6)
    assert load_model(word_network(path, width=1)).output == "value"
    unnamed = load_model(word_network(path, output="y"))
    assert [each.code for each in unnamed.notices] == ["logits-assumed"]
    write(path.with_name("config.json"), {"problem_type": "multi_label_classification", **LABELS})
    for last in (None, "Sigmoid"):
        several = load_model(word_network(path, last=last))
        assert several.output == "margin"
        np.testing.assert_allclose(several.scores(TEXTS[:5]), truth, atol=1e-5)


@pytest.mark.parametrize("inner", [".", "onnx"])
def test_a_folder_with_several_exports_opens_the_plain_one(tmp_path, inner):
    write_tokenizer(tmp_path)
    write(tmp_path / "config.json", LABELS)
    (tmp_path / inner).mkdir(exist_ok=True)
    plain = word_network(tmp_path / inner / "model.onnx")
    word_network(tmp_path / inner / "model_quantized.onnx", quantised=True)
    for given in (tmp_path, tmp_path / "tokenizer.json", tmp_path / "config.json"):
        assert list(load_model(given).hashes) == [str(plain)]
    dropped = sorted_files([str(plain), *map(str, tmp_path.glob("*.json"))])
    assert (dropped.models, dropped.companions) == ((str(plain),), ())
    result = Explainer(load_model(tmp_path), kind="text").shap("a good film", target="POSITIVE")
    assert (result.parts[0].name, result.units) == ("good", "log-odds")
    assert result.parts[0].weight == pytest.approx(WORTH["good"], abs=1e-5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"output": "last_hidden_state", "pooled": False}, "an embedding model"),
        ({"output": "sentence_embedding"}, "an embedding model"),
        ({"output": "y", "width": 384}, "an embedding model"),
        ({"pooled": False}, "scores each token"),
        ({"names": ("input_ids", "decoder_input_ids")}, "takes only input_ids"),
    ],
)
def test_what_is_no_classifier_is_named(path, options, cause):
    with pytest.raises(XaiError, match=cause):
        load_model(word_network(path, **options))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("tokenizer.json", None, "no tokenizer.json beside it"),
        ("tokenizer.json", "", "tokenizer beside"),
        ("tokenizer.json", '{"model": {}}', "tokenizer beside"),
        ("tokenizer_config.json", '{"model_max_length": 1}', "no room for a word"),
        ("tokenizer_config.json", "[]", "tokenizer_config.json"),
        ("config.json", '{"vocab_size": 4}', "another model's"),
    ],
)
def test_a_missing_or_wrong_tokenizer_is_named(path, name, content, cause):
    file = path.with_name(name)
    file.unlink() if content is None else file.write_text(content)
    with pytest.raises(XaiError, match=cause):
        load_model(word_network(path))


@pytest.mark.slow
@pytest.mark.parametrize("family", ["Bert", "GPT2"])
def test_the_scores_are_those_of_transformers(tmp_path, family):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    if family == "Bert":
        tokenizer = transformers.BertTokenizer({word: at for at, word in enumerate(WORDS)})
        sizes = {"intermediate_size": 8}
    else:
        letters = ["<|endoftext|>", *"abdfgilmnotG!,?eĠ", "go", "Ġb"]
        vocabulary, merges = {one: at for at, one in enumerate(letters)}, [("g", "o"), ("Ġ", "b")]
        tokenizer = transformers.GPT2Tokenizer(vocabulary, merges, padding_side="left")
        tokenizer.pad_token, sizes = tokenizer.eos_token, {"use_cache": False}
    tokenizer.model_max_length = 20
    sizes |= {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "num_labels": 3}
    config = getattr(transformers, f"{family}Config")(
        vocab_size=len(tokenizer), pad_token_id=0, initializer_range=0.5, **sizes
    )
    torch.manual_seed(0)
    network = getattr(transformers, f"{family}ForSequenceClassification")(config).eval()
    example = dict(tokenizer(TEXTS[:2], padding=True, return_tensors="pt"))
    tokenizer.save_pretrained(tmp_path)  # with the padding of that call in it
    config.save_pretrained(tmp_path)

    class Logits(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.network = network

        def forward(self, *inputs):
            return self.network(**dict(zip(example, inputs, strict=True))).logits

    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Logits().eval(),
            tuple(example.values()),
            tmp_path / "model.onnx",
            input_names=list(example),
            output_names=["logits"],
            dynamic_axes={name: {0: "n", 1: "length"} for name in example},
            dynamo=False,
        )
    texts = [TEXTS[0], TEXTS[1], "bad", "good", "go bad", TEXTS[5]]
    with torch.inference_mode():
        inputs = (tokenizer(text, truncation=True, return_tensors="pt") for text in texts)
        truth = [network(**each).logits.softmax(1)[0].numpy() for each in inputs]
    assert np.ptp(truth, axis=0).max() > 0.02
    np.testing.assert_allclose(load_model(tmp_path).scores(texts), truth, atol=1e-5)
