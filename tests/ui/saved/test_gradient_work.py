"""Grad-CAM and Integrated Gradients in the window, in saved work and in its report."""

import json
import zipfile

import pytest
import skimage.data
from PIL import Image

from tests.onnx_networks import colour_network
from tests.ui.saved.test_saving import reopen, settle
from xai_desktop.cli import main
from xai_desktop.files.saved import read_work

pytestmark = pytest.mark.slow


def round_trip(app, folder, name, title, capsys):
    result, path = app.workspace.explaining.newest[name], folder / "work.xai"
    app.window.saving.save_to(path)
    app.window.saving.report_to(folder / "report.html")
    app.until(lambda: app.workspace.saver.path and (folder / "report.html").exists())
    settle(app)
    assert read_work(path).case.results[name].to_dict() == result.to_dict()
    assert json.loads(zipfile.ZipFile(path).read("manifest.json"))["version"] == 6
    assert f"({title})</h2>" in (folder / "report.html").read_text("utf-8")
    assert main(["verify", str(path)]) == 0
    assert title in capsys.readouterr().out
    reopen(app, path)
    assert app.workspace.explaining.newest[name].to_dict() == result.to_dict()


def test_gradcam_of_an_onnx_network(app, tmp_path, capsys):
    model = colour_network(tmp_path / "net.onnx")
    Image.fromarray(skimage.data.chelsea()[::6, ::6]).save(photo := tmp_path / "cat.png")
    app.drop(model, photo)
    settle(app)
    assert "integrated_gradients" not in {each.name for each in app.workspace.explaining.methods}
    round_trip(app, tmp_path, "gradcam", "Grad-CAM", capsys)
    words = ["explain", "--model", str(model), "--image", str(photo), "--method"]
    assert main([*words, "gradcam", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert sum(part["weight"] for part in found["parts"]) == pytest.approx(found["prediction"])
    assert main([*words, "integrated_gradients"]) != 0
    assert "needs the gradients" in capsys.readouterr().err


def test_integrated_gradients_of_a_text_cross_from_the_host(app, tmp_path, capsys):
    library = pytest.importorskip("transformers", reason="needs the extra “hub”")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "bad", "film"]
    sizes = {"dim": 8, "n_layers": 1, "n_heads": 1, "hidden_dim": 8, "initializer_range": 0.5}
    config = library.DistilBertConfig(vocab_size=len(words), **sizes)
    library.DistilBertForSequenceClassification(config).save_pretrained(model := tmp_path / "net")
    library.DistilBertTokenizer({word: at for at, word in enumerate(words)}).save_pretrained(model)
    (texts := tmp_path / "texts.csv").write_text("text\na good film\na bad film\n")
    app.drop(model, texts)
    settle(app)
    app.workspace.explaining.request("integrated_gradients", True)
    settle(app)
    newest = app.workspace.explaining.newest
    assert "gradcam" not in newest
    assert newest["integrated_gradients"].prediction == pytest.approx(
        newest["shap"].prediction, abs=1e-4
    )
    round_trip(app, tmp_path, "integrated_gradients", "Integrated Gradients", capsys)
