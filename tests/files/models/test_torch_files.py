"""torch.export and TorchScript image classifiers, against PyTorch's own scores and gradients."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from xai_desktop import Explainer, XaiError, load_model
from xai_desktop.files.models import ConsentNeeded, looks_like_model
from xai_desktop.files.models.folders import found_in
from xai_desktop.files.models.host.parent import HostedModel
from xai_desktop.files.models.readers import read

pytestmark = pytest.mark.filterwarnings("ignore")
PICTURES = np.random.default_rng(0).integers(0, 256, (5, 32, 32, 3), np.uint8)
HALF = {"size": {"height": 32, "width": 32}, "image_mean": [0.5] * 3, "image_std": [0.5] * 3}


def archive(path, *names):
    with zipfile.ZipFile(path, "w") as written:
        for name in names:
            written.writestr(f"net/{name}", b"")
    return path


@pytest.mark.parametrize("names", [("archive_format",), ("data.pkl", "constants.pkl")])
def test_either_format_needs_consent(tmp_path, names):
    path = archive(tmp_path / "net.bin", *names)
    assert looks_like_model(path)
    with pytest.raises(ConsentNeeded, match="PyTorch"):
        load_model(path)


def test_weights_alone_say_what_to_save_and_are_no_folders_model(tmp_path):
    (tmp_path / "old.pth").write_bytes(b"\x80\x02\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19.")
    (tmp_path / "net.safetensors").write_bytes(b"\x02\0\0\0\0\0\0\0{}")
    archive(tmp_path / "checkpoint.pth", "data.pkl")
    for path in tmp_path.iterdir():
        with pytest.raises(XaiError, match=r"state dict.*torch\.export\.save"):
            load_model(path, trust=True)
    exported = archive(tmp_path / "net.pt2", "archive_format")
    assert found_in(tmp_path).model == str(exported)


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch", reason="needs the extra “hub”")
    torch.manual_seed(0)
    return torch


@pytest.fixture
def here(monkeypatch):
    """Spares each file a process of its own, which takes seconds to import PyTorch."""

    def open_here(path, kind, python):
        fields = read(path, kind)
        saved = json.loads(json.dumps(fields.pop("example")))
        return HostedModel(**fields, close=list, restart=list, outdated=bool, files=dict), saved

    monkeypatch.setattr("xai_desktop.files.models.torch_images.open_hosted", open_here)


def classifier(torch, *last, channels=3, classes=3, side=None):
    nn = torch.nn
    body = [nn.Conv2d(channels, 4, 3, padding=1), nn.BatchNorm2d(4), nn.ReLU()]
    pool = nn.AdaptiveAvgPool2d(2) if side is None else nn.Identity()
    head = nn.Linear(4 * (side or 2) ** 2, classes)
    return nn.Sequential(*body, pool, nn.Flatten(), nn.Dropout(), head, *last).eval()


def save(torch, network, path, how, rows=1, shape=(3, 32, 32)):
    example = torch.rand(rows, *shape)
    if how == "script":
        torch.jit.script(network).save(path)
    elif how == "trace":
        torch.jit.trace(network, example, check_trace=False).save(path)
    else:
        most = {"any": None, "few": 3}
        sizes = ({0: torch.export.Dim("rows", max=most[how])},) if how in most else None
        with path.open("wb") as file:
            torch.export.save(torch.export.export(network, (example,), dynamic_shapes=sizes), file)
    return path


def tensor(torch, pictures=PICTURES):
    return torch.tensor(pictures).permute(0, 3, 1, 2) / 127.5 - 1


def with_sidecars(folder):
    (folder / "preprocessor_config.json").write_text(json.dumps(HALF))
    (folder / "labels.txt").write_text("cat\ndog\nowl\n")


def check_scores_and_gradients(torch, model, network):
    logits = network(tensor(torch)).detach()
    np.testing.assert_allclose(model.scores(PICTURES), logits.softmax(1), atol=1e-5)
    points = np.array([0.2, 0.5, 1.0])
    found = model.path_slopes(PICTURES[0], PICTURES[1], 2, points)
    end, start = tensor(torch)[:2]
    path = (start + torch.tensor(points).float()[:, None, None, None] * (end - start)).detach()
    along = network(path.requires_grad_())
    (along[:, 2] - along[:, :2].logsumexp(1)).sum().backward()
    np.testing.assert_allclose(found["slopes"], (path.grad * (end - start)).sum(1), atol=1e-6)
    if model.gradcam:
        layer = network[:3](tensor(torch)[:1])
        (slopes,) = torch.autograd.grad(network[3:](layer)[0, 2], layer)
        cells = (slopes.mean((2, 3), keepdim=True) * layer).sum(1)[0].detach()
        np.testing.assert_allclose(model.gradcam(PICTURES[0], 2)["cells"], cells, atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("how", "rows"),
    [("fixed", 1), ("fixed", 2), ("any", 2), ("few", 2), ("trace", 2), ("script", 1)],
)
def test_scores_and_gradients_are_pytorchs(torch, here, tmp_path, how, rows):
    with_sidecars(tmp_path)
    network = classifier(torch, side=32)
    model = load_model(save(torch, network, tmp_path / "net.pth", how, rows), trust=True)
    assert (model.classes, model.notices, model.network) == (("cat", "dog", "owl"), (), True)
    assert bool(model.gradcam) == ((how, rows) != ("fixed", 2))
    check_scores_and_gradients(torch, model, network)


@pytest.mark.slow
def test_in_the_host_with_a_corrected_preparation(torch, tmp_path):
    network = classifier(torch, side=32)
    assumed = load_model(save(torch, network, tmp_path / "net.pt2", "fixed"), trust=True)
    try:
        assert [notice.code for notice in assumed.notices] == ["preparation-assumed"]
        model = assumed.with_preparation(
            replace(assumed.preparation, mean=(0.5,) * 3, std=(0.5,) * 3)
        )
        check_scores_and_gradients(torch, model, network)
        assert Explainer(model, kind="image").gradcam(PICTURES[0]).parts
        with pytest.raises(XaiError, match="trial prediction"):
            model.with_preparation(replace(model.preparation, height=40))
    finally:
        assumed.close()


@pytest.mark.slow
def test_a_trace_with_its_batch_size_built_in(torch, here, tmp_path):
    class Centred(torch.nn.Module):
        def forward(self, pixels):
            return (pixels[0].mean((1, 2)) * 50)[None].expand(pixels.shape[0], 3)

    model = load_model(save(torch, Centred(), tmp_path / "net.pt", "trace"), trust=True)
    truth = torch.tensor(PICTURES.mean((1, 2)) / 255 * 50).softmax(1)
    np.testing.assert_allclose(model.scores(PICTURES), truth, atol=1e-5)


@pytest.mark.slow
def test_a_script_states_no_size(torch, here, tmp_path):
    network = classifier(torch, torch.nn.LogSoftmax(1), channels=1, side=28).train()
    model = load_model(save(torch, network, tmp_path / "digits.pt", "script"), trust=True)
    assert (model.image_size, model.preparation.colours) == ((28, 28), "grey")
    assert "size-assumed" in [notice.code for notice in model.notices]
    greys = PICTURES[:, :28, :28, :1]
    truth = network.eval()((tensor(torch, greys) + 1) / 2).exp().detach()
    np.testing.assert_allclose(model.scores(greys.repeat(3, 3)), truth, atol=1e-5)
    with pytest.raises(XaiError, match="no image of a usual size"):
        load_model(save(torch, classifier(torch, side=7), tmp_path / "odd.pt", "script"), True)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["fixed", "trace"])
def test_what_the_last_operator_and_the_mode_say(torch, here, tmp_path, how):
    def opened(network, **example):
        return load_model(save(torch, network, tmp_path / "net.pt", how, **example), trust=True)

    binary = classifier(torch, torch.nn.Sigmoid(), torch.nn.Flatten(0), classes=1)
    truth = binary((tensor(torch) + 1) / 2).detach()
    np.testing.assert_allclose(opened(binary).scores(PICTURES)[:, 1], truth, atol=1e-5)
    with pytest.raises(XaiError, match="outcome"):
        opened(classifier(torch, torch.nn.Sigmoid()))
    for layer in (1, 5):
        network = classifier(torch)
        network[layer].train()
        with pytest.raises(XaiError, match="training mode"):
            opened(network)
    with pytest.raises(XaiError, match="only image classifiers"):
        opened(torch.nn.Linear(4, 2), shape=(4,))


@pytest.mark.slow
@pytest.mark.parametrize("how", ["fixed", "trace"])
def test_a_damaged_file_is_named(torch, here, tmp_path, how):
    network = classifier(torch)
    content = save(torch, network, path := tmp_path / "net.pt", how).read_bytes()
    weights = network[0].weight.detach().numpy().tobytes()
    for copy in (content[:-300], content.replace(weights, weights[::-1])):
        path.write_bytes(copy)
        with pytest.raises(XaiError, match="damaged"):
            load_model(path, trust=True)


@pytest.mark.slow
def test_what_torch_save_writes_is_refused(torch, tmp_path):
    network = classifier(torch)
    for saved in (network, network.state_dict()):
        for zipped in (True, False):
            torch.save(saved, tmp_path / "net.pth", _use_new_zipfile_serialization=zipped)
            with pytest.raises(XaiError, match=r"torch\.export\.save"):
                load_model(tmp_path / "net.pth", trust=True)
