"""Which of a repository's files are fetched, from a stand-in for the Hub's client."""

from types import SimpleNamespace

import pytest

from xai_desktop import XaiError
from xai_desktop.files.models import hub_download, hub_extra

TIMM = ["README.md", "config.json", "model.safetensors", "pytorch_model.bin"]
EXPORT = ["onnx/model.onnx", "onnx/model.onnx_data", "onnx/tokenizer.json"]
OTHERS = ["onnx/model_quantized.onnx", "runs/log.json", "code.py"]


@pytest.fixture
def repository(tmp_path, monkeypatch):
    listed = []

    def fetch(name, file, tqdm_class):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).touch()
        return str(tmp_path / file)

    client = SimpleNamespace(
        model_info=lambda name: SimpleNamespace(
            siblings=[SimpleNamespace(rfilename=file) for file in listed]
        ),
        hf_hub_download=fetch,
        try_to_load_from_cache=lambda _, file: (tmp_path / file).exists() and str(tmp_path / file),
    )
    monkeypatch.setattr(hub_download, "_client", lambda name: client)
    return listed


@pytest.mark.parametrize(
    ("listed", "pytorch", "fetched", "opened"),
    [
        (TIMM, False, ["config.json", "model.safetensors"], ""),
        (TIMM + EXPORT, True, ["config.json", "model.safetensors"], ""),
        (TIMM + EXPORT, False, ["config.json", *EXPORT], "onnx/model.onnx"),
        (["config.json", "model.onnx"], True, ["config.json", "model.onnx"], "model.onnx"),
    ],
)
def test_what_can_run_here(tmp_path, monkeypatch, repository, listed, pytorch, fetched, opened):
    monkeypatch.setattr(hub_extra, "is_installed", lambda: pytorch)
    repository += listed + OTHERS
    assert hub_download.download("a/b") == tmp_path / opened
    assert set(tmp_path.rglob("*.*")) == {tmp_path / name for name in fetched}
    assert hub_download.downloaded("a/b") == tmp_path / opened


def test_a_repository_with_no_model(repository):
    repository += OTHERS
    with pytest.raises(XaiError, match="not a model of transformers, timm or ONNX"):
        hub_download.download("a/b")
