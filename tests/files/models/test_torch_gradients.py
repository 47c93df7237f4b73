"""Grad-CAM and Integrated Gradients of PyTorch networks, against Captum."""

import numpy as np
import pytest
import skimage.data
from PIL import Image
from scipy.special import softmax

from xai_desktop import Explainer
from xai_desktop.engine.model import Model

pytestmark = pytest.mark.slow
CAT = np.asarray(Image.fromarray(skimage.data.chelsea()).resize((60, 40)))
GRID = np.arange(24).reshape(4, 6).repeat(10, axis=0).repeat(10, axis=1)
CROP = np.s_[4:36, 14:46]  # what a centre crop of 32 × 32 keeps of those
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "bad", "film", "##s", "a"]


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch", reason="needs the extra “hub”")


@pytest.fixture(scope="module")
def captum(torch):
    return pytest.importorskip("captum.attr", reason="`make test-slow` installs it")


@pytest.fixture
def library(torch):
    torch.manual_seed(0)
    return pytest.importorskip("transformers")


def prepared(pictures):
    squares = [
        each[CROP] if each.shape == CAT.shape else Image.fromarray(each).resize((32, 32))
        for each in pictures
    ]
    return (np.stack(squares).transpose(0, 3, 1, 2) / 100 - 1).astype(np.float32)


def explainer_of(torch, network, forward=None, logits=None):
    from xai_desktop.files.models.torch_gradients import image_gradients

    def predict(pictures):
        with torch.no_grad():
            found = (logits or forward or network)(torch.as_tensor(prepared(pictures)))
        return softmax(found.double().numpy(), axis=1)

    fields = image_gradients(network, prepared, forward=forward)
    return Explainer(Model(predict=predict, network=True, **fields), kind="image")


def tiny(library, name):
    """A network, and its last layer whose places reach the score."""
    if name == "resnet":
        sizes = {"embedding_size": 8, "hidden_sizes": [8, 12], "depths": [1, 1]}
        network = library.ResNetForImageClassification(library.ResNetConfig(num_labels=3, **sizes))
        return network.eval(), network.resnet.encoder.stages[-1]
    if name == "swin":  # its 64 channels could pass for a grid
        sizes = {"embed_dim": 32, "depths": [1, 1], "num_heads": [1, 2], "window_size": 4}
        config = library.SwinConfig(num_labels=3, image_size=32, **sizes)
        network = library.SwinForImageClassification(config)
        return network.eval(), network.swin.layernorm
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
    config = library.ViTConfig(
        num_labels=3, image_size=32, patch_size=8, initializer_range=0.3, **sizes
    )
    network = library.ViTForImageClassification(config)
    blocks = [each for each in network.modules() if type(each).__name__ == "ViTLayer"]
    return network.eval(), blocks[-2]


def by_index(result, field="weight"):
    return np.array([getattr(p, field) for p in sorted(result.parts, key=lambda p: p.index)])


def log_odds(logits, target):
    share = logits.double().softmax(1)[:, target]
    return (share / (1 - share)).log().float()


@pytest.mark.parametrize("name", ["resnet", "vit", "swin"])
def test_gradcam_is_captums(torch, captum, library, name):
    network, layer = tiny(library, name)
    explainer = explainer_of(torch, network, lambda pixels: network(pixels).logits)
    grid = layer
    if name != "resnet":  # Captum takes only maps, so the patch tokens pass through one
        grid = torch.nn.Identity()

        def through_grid(module, given, tokens):
            patches = grid(tokens[:, -16:].transpose(1, 2).unflatten(2, (4, 4)))
            return torch.cat([tokens[:, :-16], patches.flatten(2).transpose(1, 2)], 1)

    results = [explainer.gradcam(CAT, target, segments=GRID) for target in range(3)]
    if name != "resnet":
        layer.register_forward_hook(through_grid)
    oracle = captum.LayerGradCam(lambda pixels: network(pixels).logits, grid)
    pixels = torch.tensor(prepared([CAT]), requires_grad=True)
    assert any(by_index(result).any() for result in results)
    for target, result in enumerate(results):
        truth = oracle.attribute(pixels, target, relu_attributions=True).detach()
        np.testing.assert_allclose(result.heat.cells, truth[0, 0], rtol=1e-3, atol=1e-7)
        enlarged = captum.LayerAttribution.interpolate(truth, (32, 32), "bilinear")[0, 0] / 64
        sums = np.bincount(GRID[CROP].ravel(), enlarged.ravel(), 24)
        np.testing.assert_allclose(by_index(result), sums, atol=0.02 * sums.max())
        assert not by_index(result)[[0, 5, 18, 23]].any()
        assert result.model_rows <= 10


@pytest.mark.parametrize(("name", "fill"), [("resnet", "grey"), ("vit", "black")])
def test_integrated_gradients_of_a_picture_are_captums(torch, captum, library, name, fill):
    network, _ = tiny(library, name)
    explainer = explainer_of(torch, network, lambda pixels: network(pixels).logits)
    result = explainer.integrated_gradients(CAT, 1, segments=GRID, fill=fill)
    oracle = captum.IntegratedGradients(lambda pixels: log_odds(network(pixels).logits, 1))
    blank = np.full_like(CAT, 128 if fill == "grey" else 0)
    ends = torch.tensor(prepared([CAT, blank])).split(1)
    truth = oracle.attribute(*ends, n_steps=400)[0].sum(0)
    sums = np.bincount(GRID[CROP].ravel(), truth.ravel(), 24)
    misses = np.abs(by_index(result) - sums) - 0.005 * np.abs(sums).max()
    assert np.mean(misses <= by_index(result, "margin")) >= 0.9
    assert misses.max() < 0.05 * np.abs(sums).max()
    scores = explainer.model.scores(np.stack([CAT, blank]))[:, 1]
    assert [result.prediction, result.base] == pytest.approx(
        np.log(scores / (1 - scores)), abs=1e-5
    )
    assert result.gap_share <= 0.01
    assert np.sum(result.heat.cells) == pytest.approx(by_index(result).sum())


def test_integrated_gradients_of_a_text_are_captums(torch, captum, library):
    from xai_desktop.files.models.torch_gradients import text_gradients

    sizes = {"dim": 16, "n_layers": 2, "n_heads": 2, "hidden_dim": 16, "initializer_range": 0.3}
    config = library.DistilBertConfig(vocab_size=len(WORDS), **sizes)
    network = library.DistilBertForSequenceClassification(config).eval()
    tokenizer = library.DistilBertTokenizer({word: at for at, word in enumerate(WORDS)})
    table = network.get_input_embeddings()
    table.weight.data[0] = 0.1  # so that padding differs from zeros

    def predict(texts):
        tokens = tokenizer(texts, return_tensors="pt", truncation=True, max_length=7)
        return network(**tokens).logits.softmax(1).detach()

    model = Model(predict=predict, **text_gradients(network, tokenizer, 7))
    result = Explainer(model, kind="text").integrated_gradients("a Good films  bad unread", 0)
    oracle = captum.LayerIntegratedGradients(lambda ids: log_odds(network(ids).logits, 0), table)
    ids, blank = torch.tensor([[2, 9, 5, 7, 8, 6, 3], [2, 0, 0, 0, 0, 0, 3]]).split(1)
    _, a, good, film, s, bad, _ = oracle.attribute(ids, blank, n_steps=200)[0].sum(1).tolist()
    misses = np.abs(by_index(result) - [a, good, film + s, bad, 0])
    assert (misses <= by_index(result, "margin")).all()  # its head has a ReLU, so the slope jumps
    assert misses.max() < 0.01 * abs(result.parts[0].weight)
    assert (result.baseline, result.units) == ("[PAD]", "log-odds")
    assert [notice.code for notice in result.notices] == ["parts-unread"]
    assert result.gap_share <= 0.01


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("form", ["scripted", "exported", "softmax", "sigmoid"])
def test_any_form_of_a_network_gives_the_same(torch, form):
    torch.manual_seed(1)
    nn = torch.nn
    plain = nn.Sequential(
        *(nn.Conv2d(3, 6, 5, 4, 2), nn.ReLU(inplace=True), nn.AdaptiveAvgPool2d(1), nn.Flatten()),
        nn.Linear(6, 2),
    ).eval()
    lone = nn.Linear(2, 1, bias=False)
    lone.weight.data = torch.tensor([[-1.0, 1.0]])
    other = {
        "scripted": lambda: torch.jit.script(plain),
        "exported": lambda: torch.export.export(plain, (torch.zeros(1, 3, 32, 32),)).module(),
        "softmax": lambda: nn.Sequential(plain, nn.Softmax(1)),
        "sigmoid": lambda: nn.Sequential(plain, lone, nn.Sigmoid()),
    }[form]()
    first, second = explainer_of(torch, plain), explainer_of(torch, other, logits=plain)
    weights = (by_index(e.integrated_gradients(CAT, 0, segments=GRID)) for e in (first, second))
    np.testing.assert_allclose(*weights, atol=1e-6)
    truth, rival = (first.model.gradcam(CAT, target)["cells"] for target in (0, 1))
    truth -= rival * (form == "sigmoid")
    np.testing.assert_allclose(second.model.gradcam(CAT, 0)["cells"], truth, atol=1e-7)


def test_a_network_has_only_the_methods_that_it_can_serve(torch):
    flat = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(3 * 32 * 32, 2))
    model = explainer_of(torch, flat).model
    assert model.gradcam is None
    assert model.path_slopes is not None
    model = explainer_of(torch, flat, lambda pixels: flat(pixels.detach())).model
    assert (model.gradcam, model.path_slopes) == (None, None)
