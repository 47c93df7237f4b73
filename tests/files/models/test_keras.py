"""Networks that real versions of Keras saved, against what they predicted there."""

import io
import json
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.damage import check_damaged
from xai_desktop import Explainer, XaiError
from xai_desktop.engine.adapters import as_model
from xai_desktop.files.models.formats import format_of
from xai_desktop.files.models.keras import storage
from xai_desktop.files.models.plain_formats import READERS

ARCHIVES = sorted(Path(__file__).with_name("keras_files").glob("*.zip"))
NEWEST = ARCHIVES[-1]
REFUSALS = {
    "labels": "several outcomes",
    "targets": "several outcomes",
    "constant": "softmax of one unit",
    "lambda": "has a “Lambda” layer",
    "own": "activation.*“.*doubled”",
    "convolution": "has a “Conv1D” layer",
    "sequence": "takes a sequence",
    "heads": "several inputs or outputs",
    "shared": "shared layers",
    "random": "training mode",
}


def read(path):
    return READERS[format_of(path)](path)


def unpacked(archive, folder, name=None):
    """The rows, and each network's answers."""
    with zipfile.ZipFile(archive) as files:
        files.extractall(folder, name and [name])
        stored = json.loads(files.read("answers.json"))
    return pd.DataFrame(stored["rows"]), {k: np.array(v) for k, v in stored["answers"].items()}


def saved_as(folder, name):
    paths = [path for path in folder.glob(f"{name}.*") if path.suffix != ".pkl"]
    assert paths
    return paths


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_scores_are_those_of_keras(tmp_path, archive):
    rows, answers = unpacked(archive, tmp_path)
    for name, answer in answers.items():
        link = {"logit": expit, "logits": lambda logits: softmax(logits, axis=1)}.get(name)
        truth = link(answer) if link else answer
        units = {"value": "value", "scores": "margin"}.get(name.split("-")[0], "probability")
        for path in saved_as(tmp_path, name):
            model = as_model(read(path))
            scores = model.scores(rows)[:, -truth.shape[1] :]
            np.testing.assert_allclose(scores, truth, rtol=1e-5, atol=5e-6, err_msg=path.name)
            assert (model.name, model.output, model.column_count) == ("Neural network", units, 4)
            assert dict(model.facts)["Library"] == archive.stem.replace("keras-", "Keras ")


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_other_networks_are_refused_by_name(tmp_path, archive):
    unpacked(archive, tmp_path)
    for name, cause in REFUSALS.items():
        for path in saved_as(tmp_path, f"refused-{name}"):
            with pytest.raises(XaiError, match=cause):
                read(path)
    with pytest.raises(XaiError, match="weights, but not its layers"):
        read(tmp_path / "refused.weights.h5")


def test_a_network_ends_a_pipeline(tmp_path):
    rows, answers = unpacked(NEWEST, tmp_path, "sigmoid.keras")
    network, truth = read(tmp_path / "sigmoid.keras"), answers["sigmoid"][:, 0]
    scaler = StandardScaler().fit(rows.to_numpy() * 7 + 3)
    table = pd.DataFrame(scaler.inverse_transform(rows.to_numpy()), columns=list("abcd"))
    whole = make_pipeline(scaler, network)
    np.testing.assert_array_equal(whole.predict(table.to_numpy()), truth > 0.5)
    shap = Explainer(whole, table).shap(table.iloc[0], target=1)
    assert (shap.prediction, shap.base) == pytest.approx((truth[0], truth.mean()), abs=1e-6)
    words = sparse.csr_matrix(rows.to_numpy())
    np.testing.assert_allclose(network.predict_proba(words)[:, 1], truth, atol=1e-6)
    with pytest.raises(XaiError, match="NaN"):
        as_model(network).scores(rows.assign(**{"0": np.nan}).iloc[:, 1:])


def test_an_archive_that_keras_2_wrote_on_windows(tmp_path):
    archive = next(path for path in ARCHIVES if "2.15" in path.name)
    rows, answers = unpacked(archive, tmp_path, "sigmoid.keras")
    with zipfile.ZipFile(tmp_path / "sigmoid.keras") as saved:
        members = {name: io.BytesIO(saved.read(name)) for name in saved.namelist()}
    with h5py.File(members["model.weights.h5"], "r+") as weights:
        for name in list(weights["layers"]):
            weights.move(f"layers/{name}", f"layers\\{name}")
    with zipfile.ZipFile(tmp_path / "windows.keras", "w") as saved:
        for name, content in members.items():
            saved.writestr(name, content.getvalue())
    scores = read(tmp_path / "windows.keras").predict_proba(rows)
    np.testing.assert_allclose(scores[:, 1:], answers["sigmoid"], atol=1e-6)


def linked(group, name, other):
    group[name] = h5py.ExternalLink(other, "kernel")


def virtual(group, name, other):
    layout = h5py.VirtualLayout((4, 1), "f4")
    layout[:] = h5py.VirtualSource(other, "kernel", (4, 1))
    group.create_virtual_dataset(name, layout)


def made(*shape_and_type, **options):
    return lambda group, name, other: group.create_dataset(name, *shape_and_type, **options)


@pytest.mark.parametrize(
    ("replace", "cause"),
    [
        (linked, "another file"),
        (virtual, "another file"),
        (made((4, 1), "f4", external=[("other.bin", 0, 16)]), "another file"),
        (made((4, 1), "f4", compression=32015, allow_unknown_filter=True), "compressed"),
        (made((10**6, 10**6), "f4", chunks=(8, 8)), "more than 200,000,000 weights"),
        (made((4, 1), "S4"), "not numbers"),
        (made((4, 1), "f4", fillvalue=np.nan), "NaN or infinite"),
        (made((5, 1), "f4"), "do not fit together"),
        (made((4, 2), "f4"), "wrong shape"),
    ],
)
def test_weights_must_be_sound_and_in_the_file(tmp_path, replace, cause):
    unpacked(NEWEST, tmp_path, "logit.h5")
    with h5py.File(tmp_path / "other.h5", "w") as other:
        other["kernel"] = np.ones((4, 1), "f4")
    with h5py.File(tmp_path / "logit.h5", "r+") as file:
        (group,) = (each for each in file["model_weights"].values() if len(each))
        name = group.attrs["weight_names"][0]
        del group[name]
        replace(group, name, str(tmp_path / "other.h5"))
    with pytest.raises(XaiError, match=cause):
        read(tmp_path / "logit.h5")
    with pytest.raises(XaiError, match="holds no Keras model"):
        read(tmp_path / "other.h5")


@pytest.mark.parametrize("name", ["sigmoid.h5", "sigmoid.keras"])
def test_the_size_limit(tmp_path, monkeypatch, name):
    unpacked(NEWEST, tmp_path, name)
    monkeypatch.setattr(storage, "MOST_BYTES", 1000)
    with pytest.raises(XaiError, match="limit for a Keras file"):
        read(tmp_path / name)


@pytest.mark.parametrize("name", ["sigmoid.h5", "softmax.keras", "value-unusual.keras"])
def test_damaged_files(tmp_path, name):
    rows, _ = unpacked(NEWEST, tmp_path, name)

    def use(path):
        assert np.isfinite(as_model(READERS["keras"](path)).scores(rows)).all()

    check_damaged(tmp_path / name, (tmp_path / name).read_bytes(), use)
