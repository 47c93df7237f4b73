import hashlib
import pickle
from pathlib import Path

import joblib
import numpy as np
import pytest
import skops.io
from sklearn import ensemble
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tests.small_models import AMOUNT, NUMBERS, TWO, NeedsConsent
from xai_desktop import XaiError, load_model
from xai_desktop.files.models import (
    ConsentNeeded,
    VersionMismatch,
    file_hash,
    looks_like_model,
    remember_consent,
)


class LeavesATrace:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("compress", [0, 3])
@pytest.mark.parametrize("suffix", [".pkl", ".skops", ".onnx", ".json", ".txt", ".csv", ""])
def test_nothing_runs_before_consent_whatever_the_name(tmp_path, suffix, compress):
    path, trace = tmp_path / f"model{suffix}", tmp_path / "ran"
    joblib.dump(LeavesATrace(trace), path, compress=compress)
    assert looks_like_model(path)
    with pytest.raises(ConsentNeeded, match="--trust"):
        load_model(path)
    assert not trace.exists()
    with pytest.raises(XaiError, match="cannot predict"):
        load_model(path, trust=True)
    assert trace.exists()


def test_a_python_file_does_not_run_before_consent(tmp_path):
    (tmp_path / "model.py").write_text("open('ran', 'w')")
    with pytest.raises(ConsentNeeded, match="Python program"):
        load_model(tmp_path / "model.py")
    assert not (tmp_path / "ran").exists()


def test_consent_is_remembered_only_on_request_and_follows_the_content(tmp_path):
    path = tmp_path / "model.pkl"
    path.write_bytes(pickle.dumps(NeedsConsent(Ridge().fit(NUMBERS, AMOUNT))))
    assert file_hash(path) == hashlib.sha256(path.read_bytes()).hexdigest()
    load_model(path, trust=True)
    with pytest.raises(ConsentNeeded) as asked:
        load_model(path)
    remember_consent(asked.value.path)
    moved = path.rename(tmp_path / "renamed")
    assert load_model(moved).name == "Linear model"
    moved.write_bytes(pickle.dumps(NeedsConsent(Ridge(alpha=2).fit(NUMBERS, AMOUNT))))
    with pytest.raises(ConsentNeeded):
        load_model(moved)


def test_only_a_class_in_the_matrix_opens_without_consent(tmp_path):
    listed, unlisted = (each.fit(NUMBERS, AMOUNT) for each in (Ridge(), PLSRegression(1)))
    joblib.dump(listed, tmp_path / "listed")
    joblib.dump(unlisted, tmp_path / "unlisted")
    scores = load_model(tmp_path / "listed").scores(NUMBERS)
    np.testing.assert_allclose(scores[:, 0], listed.predict(NUMBERS))
    with pytest.raises(ConsentNeeded, match="PLSRegression"):
        load_model(tmp_path / "unlisted")
    with pytest.raises(ConsentNeeded, match="PLSRegression"):
        load_model(tmp_path / "listed", companions=[tmp_path / "unlisted"])
    scores = load_model(tmp_path / "unlisted", trust=True).scores(NUMBERS)
    np.testing.assert_allclose(scores[:, 0], unlisted.predict(NUMBERS))


@pytest.mark.parametrize("version", ["0.21.3", "1.11.0"])
def test_a_release_outside_the_matrix_needs_consent_and_its_python(tmp_path, monkeypatch, version):
    with monkeypatch.context() as other:
        other.setattr("sklearn.base.__version__", version)
        joblib.dump(Ridge().fit(NUMBERS, AMOUNT), tmp_path / "model")
    with pytest.raises(ConsentNeeded, match=f"saved by scikit-learn {version}"):
        load_model(tmp_path / "model")
    with pytest.raises(VersionMismatch, match="trained in"):
        load_model(tmp_path / "model", trust=True)


def test_skops_with_a_function_of_its_own_needs_consent(tmp_path):
    fitted = make_pipeline(FunctionTransformer(np.nan_to_num), Ridge()).fit(NUMBERS, AMOUNT)
    skops.io.dump(fitted, tmp_path / "m.skops")
    with pytest.raises(ConsentNeeded, match="nan_to_num"):
        load_model(tmp_path / "m.skops")
    scores = load_model(tmp_path / "m.skops", trust=True).scores(NUMBERS)
    np.testing.assert_allclose(scores[:, 0], fitted.predict(NUMBERS))


def forest(field, value):
    fitted = ensemble.RandomForestClassifier(2).fit(NUMBERS, TWO)
    getattr(fitted.estimators_[1].tree_, field)[0] = value
    return fitted


def boosted(field, value):
    fitted = ensemble.GradientBoostingClassifier(n_estimators=2).fit(NUMBERS, TWO)
    fitted.estimators_[1, 0].n_features_in_ = 100
    getattr(fitted.estimators_[1, 0].tree_, field)[0] = value
    return fitted


def histogram(field, value):
    fitted = ensemble.HistGradientBoostingClassifier(max_iter=2).fit(NUMBERS, TWO)
    fitted._predictors[1][0].nodes[field][0] = value
    return fitted


def neighbours(field, value):
    fitted = KNeighborsClassifier().fit(NUMBERS, TWO)
    np.asarray(fitted._tree.get_arrays()[field])[0] = value
    return fitted


@pytest.mark.parametrize(
    ("make", "field", "value"),
    [
        (forest, "children_left", 10**6),
        (forest, "children_right", 0),
        (forest, "feature", -5),
        (boosted, "feature", 2),
        (histogram, "right", 10**6),
        (histogram, "feature_idx", 2),
        (histogram, "is_categorical", 1),
        (neighbours, 1, 10**6),
    ],
)
def test_a_skops_tree_that_points_outside_itself_is_refused(tmp_path, make, field, value):
    skops.io.dump(make_pipeline(make(field, value)), tmp_path / "m.skops")
    with pytest.raises(XaiError, match=r"a tree (points outside|reaches a node twice)"):
        load_model(tmp_path / "m.skops")


def test_a_skops_file_that_unpacks_too_large_is_refused(tmp_path, monkeypatch):
    skops.io.dump(Ridge().fit(NUMBERS, AMOUNT), tmp_path / "m.skops")
    monkeypatch.setattr("xai_desktop.files.models.skops_file.MOST_UNPACKED_BYTES", 100)
    with pytest.raises(XaiError, match="unpacks to more than"):
        load_model(tmp_path / "m.skops")


def test_a_folder_has_one_hash_on_every_system(tmp_path):
    names = ["README.md", "config.json", "model.safetensors"]  # Windows sorts paths without case
    for name in [*names, "desktop.ini", "Thumbs.db", ".DS_Store"]:
        (tmp_path / name).write_bytes(b"{}")
    listing = "".join(f"{hashlib.sha256(b'{}').hexdigest()} {name}\n" for name in names)
    assert file_hash(tmp_path) == hashlib.sha256(listing.encode()).hexdigest()
