"""Each format, from a file that the real library saved."""

import ctypes
import gzip
import json
import pickle
import subprocess
import sys
import zipfile

import catboost
import joblib
import lightgbm
import numpy as np
import pytest
import skops.io
import xgboost
from sklearn import ensemble, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.real_data import pipeline
from tests.small_models import (
    AMOUNT,
    CODED,
    NUMBERS,
    TABLE,
    THREE,
    TWO,
    NeedsConsent,
    cat,
    lgb,
    save_booster,
    xgb,
)
from xai_desktop import XaiError, load_model
from xai_desktop.files.models import MissingLibrary, VersionMismatch, looks_like_model
from xai_desktop.files.models.formats import format_of
from xai_desktop.files.models.plain_formats import READERS

SAVERS = {
    "joblib": joblib.dump,
    "pickle": lambda thing, path: path.write_bytes(pickle.dumps(thing)),
    "skops": skops.io.dump,
}


def reopened(thing, tmp_path, saver="joblib"):
    SAVERS[saver](thing, tmp_path / "model")
    assert looks_like_model(tmp_path / "model")
    return load_model(tmp_path / "model", trust=saver != "skops")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("final", "method"),
    [
        (ensemble.RandomForestClassifier(3), "predict_proba"),
        (ensemble.GradientBoostingClassifier(n_estimators=3), "predict_proba"),
        (ensemble.HistGradientBoostingRegressor(max_iter=3), "predict"),
        (KNeighborsClassifier(), "predict_proba"),
        (MLPClassifier(3, max_iter=3), "predict_proba"),
        (GridSearchCV(LogisticRegression(), {"C": [1]}, cv=2, scoring="roc_auc"), "predict_proba"),
        (CalibratedClassifierCV(svm.LinearSVC(), cv=2), "predict_proba"),
        (TunedThresholdClassifierCV(LogisticRegression(), cv=2), "predict_proba"),
        (svm.SVC(), "decision_function"),
        (ensemble.VotingClassifier([("only", GaussianNB())]), "predict"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_scikit_learn(tmp_path, final, method):
    fitted = pipeline(TABLE, final).fit(TABLE, TWO)
    truth = getattr(fitted, method)(TABLE).reshape(len(TABLE), -1)[:, -1]
    for saver in SAVERS:
        model = reopened(fitted, tmp_path, saver)
        np.testing.assert_allclose(model.scores(TABLE)[:, -1], truth)
        assert dict(model.facts)["Trial prediction"] == "passed"
        assert model.estimator is not None


@pytest.mark.parametrize("saver", SAVERS)
def test_text_pipeline(tmp_path, saver):
    texts = ["a good film", "a dull film"]
    fitted = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(texts, ["up", "down"])
    model = reopened(fitted, tmp_path, saver)
    assert (model.kind, model.classes) == ("text", ("down", "up"))
    np.testing.assert_allclose(model.scores(texts), fitted.predict_proba(texts))


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize(
    "make", [xgb, lgb, cat, lambda: ensemble.HistGradientBoostingClassifier(max_iter=3)]
)
def test_pickled_boosters(tmp_path, make, saver):
    fitted = make().fit(CODED, TWO)
    scores = reopened(fitted, tmp_path, saver).scores(TABLE)
    np.testing.assert_allclose(scores, fitted.predict_proba(CODED), atol=1e-6)


@pytest.mark.parametrize("how", ["zlib", "gzip", "bz2", "xz", "lzma", 0, 1, 2, 5])
def test_compressions_and_protocols(tmp_path, how):
    fitted, path = Ridge().fit(NUMBERS, AMOUNT), tmp_path / "model.bin"
    if isinstance(how, str):
        joblib.dump(fitted, path, compress=(how, 3))
    else:
        path.write_bytes(pickle.dumps(fitted, how))
    model = load_model(path, trust=True)
    np.testing.assert_allclose(model.scores(NUMBERS)[:, 0], fitted.predict(NUMBERS))
    assert model.notices == ()


def save_natively(fitted, path):
    """Saved under the suffix that the library goes by, then renamed: content must decide."""
    save_booster(fitted, path)
    return path.replace(path.with_name("modèle 1.dat"))


@pytest.mark.parametrize(
    ("make", "regressor", "name"),
    [
        (xgb, {"kind": xgboost.XGBRegressor, "objective": "reg:gamma"}, "m.json"),
        (xgb, {"kind": xgboost.XGBRegressor, "objective": "reg:gamma"}, "m.ubj"),
        (lgb, {"kind": lightgbm.LGBMRegressor, "objective": "poisson"}, "m.txt"),
        (cat, {"kind": catboost.CatBoostRegressor, "loss_function": "Poisson"}, "m.cbm"),
    ],
)
def test_boosters_own_formats(tmp_path, make, regressor, name):
    for labels in (TWO, THREE):
        fitted = make().fit(CODED, labels)
        model = load_model(save_natively(fitted, tmp_path / name))
        np.testing.assert_allclose(model.scores(TABLE), fitted.predict_proba(CODED), atol=1e-6)
        assert (model.raw_units, len(model.columns)) == (
            "log-odds" if labels is TWO else "margin",
            3,
        )
    fitted = make(**regressor).fit(CODED, AMOUNT)
    model = load_model(save_natively(fitted, tmp_path / name))
    np.testing.assert_allclose(np.exp(model.raw(TABLE)[:, 0]), fitted.predict(CODED), rtol=1e-5)


def test_catboost_json(tmp_path):
    fitted = cat(cat_features=None).fit(NUMBERS, TWO)
    fitted.save_model(str(tmp_path / "m.json"), format="json")
    scores = load_model(tmp_path / "m.json").scores(NUMBERS)
    np.testing.assert_allclose(scores, fitted.predict_proba(NUMBERS), atol=1e-6)


@pytest.mark.parametrize("library", ["xgboost", "catboost"])
def test_json_whose_keys_another_tool_has_reordered(tmp_path, library):
    fitted, path = (xgb() if library == "xgboost" else cat(cat_features=None)), tmp_path / "m.json"
    form = {} if library == "xgboost" else {"format": "json"}
    fitted.fit(NUMBERS, TWO).save_model(str(path), **form)
    path.write_text(
        json.dumps(dict(reversed(json.loads(path.read_text("utf-8")).items())), indent=1)
    )
    scores = load_model(path).scores(NUMBERS)
    np.testing.assert_allclose(scores, fitted.predict_proba(NUMBERS), atol=1e-6)


def test_early_stopping_survives_the_file(tmp_path):
    fitted = xgb(n_estimators=50, early_stopping_rounds=3)
    fitted.fit(CODED, TWO, eval_set=[(CODED, TWO[::-1])], verbose=False)
    model = load_model(save_natively(fitted, tmp_path / "m.json"))
    np.testing.assert_allclose(model.scores(TABLE), fitted.predict_proba(CODED), atol=1e-6)


@pytest.mark.parametrize(("make", "name"), [(lgb, "m.txt"), (xgb, "m.json")])
def test_text_formats_after_a_windows_editor(tmp_path, make, name):
    fitted = make().fit(CODED, TWO)
    path = save_natively(fitted, tmp_path / name)
    path.write_bytes(b"\xef\xbb\xbf" + (path.read_bytes() + b"\n").replace(b"\n", b"\r\n"))
    np.testing.assert_allclose(
        load_model(path).scores(TABLE), fitted.predict_proba(CODED), atol=1e-6
    )


@pytest.mark.parametrize(
    ("make", "name"), [(xgb, "m.json"), (xgb, "m.ubj"), (lgb, "m.txt"), (cat, "m.cbm")]
)
def test_a_file_cut_short_is_refused(tmp_path, make, name):
    path = save_natively(make().fit(CODED, TWO), tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(XaiError, match="damaged"):
        load_model(path)


@pytest.mark.parametrize(
    ("make", "name", "library"),
    [(xgb, "m.json", "xgboost"), (lgb, "m.txt", "lightgbm"), (cat, "m.cbm", "catboost")],
)
def test_a_missing_library_is_named_with_its_install_line(
    tmp_path, monkeypatch, make, name, library
):
    path = save_natively(make().fit(CODED, TWO), tmp_path / name)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(MissingLibrary, match=f"pip install {library}") as raised:
        load_model(path)
    assert raised.value.packages == library
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    with pytest.raises(MissingLibrary, match=r"standalone app does not include(?!.*pip)"):
        load_model(path)


def test_a_pickle_of_another_xgboost_names_both_versions(tmp_path, monkeypatch):
    fitted, saved = xgb().fit(CODED, TWO), xgboost.__version__
    monkeypatch.setattr(xgboost, "__version__", "99.0.0")
    (notice,) = reopened(NeedsConsent(fitted), tmp_path).notices
    assert f"XGBoost {saved} and runs here in 99.0.0" in notice.text
    monkeypatch.delattr(xgboost.sklearn, "XGBClassifier")
    with pytest.raises(VersionMismatch, match=f"XGBoost {saved}, but .* XGBoost 99.0.0"):
        load_model(tmp_path / "model", trust=True)


@pytest.mark.parametrize("name", ["m.json", "m.ubj"])
def test_xgboost_files_may_be_older_but_not_newer(tmp_path, monkeypatch, name):
    path = save_natively(xgb().fit(CODED, TWO), tmp_path / name)
    monkeypatch.setattr(xgboost, "__version__", "99.0.0")
    assert load_model(path).notices == ()
    monkeypatch.setattr(xgboost, "__version__", "2.1.4")
    with pytest.raises(VersionMismatch, match=r"has XGBoost 2\.1\.4"):
        load_model(path)


def test_a_model_saved_in_a_dictionary(tmp_path):
    fitted = Ridge().fit(NUMBERS, AMOUNT)
    model = reopened({"model": fitted, "r2": 0.8}, tmp_path)
    np.testing.assert_allclose(model.scores(NUMBERS)[:, 0], fitted.predict(NUMBERS))
    assert model.notices == ()
    model = reopened({"model": fitted, "threshold": 0.3}, tmp_path)
    assert [notice.code for notice in model.notices] == ["bundle"]
    model = reopened({"model": fitted, "scaler": StandardScaler().fit(NUMBERS)}, tmp_path)
    assert [each.key for each in model.companions] == ["scaler"]
    with pytest.raises(XaiError, match="several models"):
        reopened({"first": fitted, "second": fitted}, tmp_path)


def test_pickles_that_cannot_stand_alone(tmp_path):
    path = tmp_path / "m.pkl"
    for content, cause in [
        (b"\x80\x02c__main__\nAddRatios\n.", "“AddRatios”, which was defined in the script"),
        (b"\x80\x02cour_features\nAddRatios\n.", "needs “our_features”(?!.*pip install)"),
        (pickle.dumps(TABLE), "DataFrame, which cannot predict"),
        (pickle.dumps(Ridge().fit(NUMBERS, AMOUNT))[:200], "damaged"),
    ]:
        path.write_bytes(content)
        with pytest.raises(XaiError, match=cause):
            load_model(path, trust=True)


@pytest.mark.parametrize(
    "content",
    [
        *(b"", b"tree,height\noak,20\n", b"x^2,y\n1,1\n", b'{"rows": []}', b"BZh,a\n", b"\x89PNG"),
        *(gzip.compress(b"a,b\n1,2\n", mtime=0), b"PK\x03\x04 cut short", b"binf,a\n"),
    ],
)
def test_other_files_are_not_models(tmp_path, content):
    (tmp_path / "model.pkl").write_bytes(content)
    assert not looks_like_model(tmp_path / "model.pkl")
    with pytest.raises(XaiError, match="not a model file"):
        load_model(tmp_path / "model.pkl", trust=True)


def test_wrong_paths(tmp_path):
    with zipfile.ZipFile(tmp_path / "net.pt", "w") as archive:
        archive.writestr("net/data.pkl", b"")
    for path, cause in [
        (tmp_path / "absent.pkl", "cannot be read"),
        (tmp_path, "not a Hugging Face model"),
        (tmp_path / "net.pt", "export it to ONNX"),
        (None, "path of a model"),
        ("hf:no name", "not a model's name"),
    ]:
        with pytest.raises(XaiError, match=cause):
            load_model(path)


def test_importing_is_light():
    code = (
        "import sys, xai_desktop.files.models as models; models.looks_like_model(sys.executable);"
        "assert not {'numpy', 'pandas', 'sklearn'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("said", "named"),
    [
        ("libgomp.so.1: cannot open shared object file", "“libgomp.so.1”.*apt install libgomp1"),
        ("dlopen(x.dylib): Library not loaded: @rpath/libomp.dylib", "“libomp.dylib”.*brew"),
        ("Could not find module 'C:/{}.dll' (or one of its dependencies).", "vcomp140.*Visual C"),
    ],
)
@pytest.mark.parametrize(("make", "name"), [(xgb, "m.json"), (lgb, "m.txt")])
def test_a_booster_without_openmp(tmp_path, monkeypatch, make, name, said, named):
    """The library is imported afresh, and the system's loader fails as it does there."""
    fitted = make().fit(CODED, TWO)
    library, path = (
        type(fitted).__module__.partition(".")[0],
        save_natively(fitted, tmp_path / name),
    )

    def fail(_):
        raise OSError(said.format(library))

    for module in [each for each in sys.modules if each.partition(".")[0] == library]:
        monkeypatch.delitem(sys.modules, module)
    monkeypatch.setattr(ctypes.cdll, "LoadLibrary", fail)
    with pytest.raises(MissingLibrary, match=f"OpenMP library .*{named}"):
        load_model(path)


@pytest.mark.parametrize(
    "start",
    [
        b'<?xml version="1.0"?>\n<!-- exported -->\n<PMML xmlns="http://www.dmg.org/PMML-4_4">',
        b'\xef\xbb\xbf<p:PMML version="4.2">',
    ],
)
def test_pmml_is_refused_by_name(tmp_path, start):
    (tmp_path / "model.xml").write_bytes(start + b"<Header/></PMML>")
    assert format_of(tmp_path / "model.xml") == "pmml"
    with pytest.raises(XaiError, match=r"is PMML.*ONNX"):
        READERS["pmml"](tmp_path / "model.xml")
