"""A rebuilt model answers as it did in the environment that trained it.

By default each release is tried on a few cases. The slow tests try every case in every release.
"""

import numpy as np
import pandas as pd
import pytest
import xgboost
from numpy._core._multiarray_umath import __cpu_features__

from tests.files.models.records.inputs import INPUTS, answer, trials
from tests.files.models.records.matrix import ARCHIVES, files_of, records_in, truth_of
from tests.real_data import shared
from xai_desktop import load_model
from xai_desktop.files.models.records import OutsideMatrix, rebuilt
from xai_desktop.files.models.records import xgboost as rebuilt_xgboost
from xai_desktop.files.models.records.reader import read_records
from xai_desktop.files.models.records.registry import entries_of
from xai_desktop.files.models.records.saved import CANDIDATES, RELEASES

pytestmark = pytest.mark.filterwarnings(
    "ignore:X has feature names|X does not have valid|Skipping features|overflow encountered"
)
# Their meaning was another then, and is not rebuilt.
OUTSIDE = {
    ("scikit-learn-0.22", "Normalizer max none"),
    ("scikit-learn-0.22", "CatBoostRegressor poisson amount"),
    *((f"scikit-learn-{old}", "one tree against one") for old in ("0.22", "0.23", "0.24", "1.0")),
}
# Selectors used to refuse gaps. They now leave that to the next step.
PASS_GAPS_ON = ("RFECV", "selected by forest", "stepwise")
# A row's distance from itself is the root of a rounding error, which differs with the BLAS.
ROOT_OF_ROUNDING = "KNeighborsRegressor near amount"
# numpy 2 chooses among equals by the processor. The archives were written with AVX-512.
BY_PROCESSOR = ("text ties", "ties of weighted text", "whole ties")


def release(version):
    return tuple(map(int, version.split(".")[:2]))


def is_outside(archive, name):
    if name == "XGBClassifier categories two":  # “Zürich” is stored in another way since 3.4
        writer = release(truth_of(archive)["versions"]["xgboost"])
        return writer >= (3, 1) and (writer < (3, 4)) != (release(xgboost.__version__) < (3, 4))
    return (archive, name) in OUTSIDE


def check(archive, name, path):
    """Gives the worst error, relative above 1, or None if nothing could be compared."""
    content, case = files_of(archive)[name], truth_of(archive)["cases"][name]
    path.write_bytes(content)
    if is_outside(archive, name):
        with pytest.raises(OutsideMatrix):
            rebuilt(path)
        return None
    model = rebuilt(path).held
    float32 = b"xgboost.core" in content
    tolerance = 1e-6 if float32 or name == ROOT_OF_ROUNDING else 1e-9
    numpy_2 = release(truth_of(archive)["versions"]["numpy"]) >= (2, 0)
    if name in BY_PROCESSOR and numpy_2 and not __cpu_features__.get("AVX512_SKX"):
        return None
    worst = 0.0
    for key, truth in case["answers"].items():
        method, trial = key.split()
        rows, where = trials(case["inputs"])[trial], f"{name}: {key}"
        if truth is None:
            if name not in PASS_GAPS_ON:
                with pytest.raises((ValueError, TypeError)):
                    answer(model, method, rows)
            continue
        given, truth = np.array(answer(model, method, rows)), np.array(truth)
        assert given.shape == truth.shape, where
        if truth.dtype.kind == "f":
            np.testing.assert_allclose(given, truth, tolerance, tolerance, err_msg=where)
            finite = np.isfinite(truth)
            errors = np.abs(given[finite] - truth[finite]) / np.maximum(1, np.abs(truth[finite]))
            worst = errors.max(initial=worst)
        else:
            np.testing.assert_array_equal(given, truth, where)
    return worst


@pytest.mark.parametrize("archive", ARCHIVES)
def test_a_share_of_the_cases(archive, tmp_path):
    for name in list(truth_of(archive)["cases"])[ARCHIVES.index(archive) :: 3 * len(ARCHIVES)]:
        check(archive, name, tmp_path / "model.pkl")


@pytest.mark.slow
@pytest.mark.parametrize("archive", ARCHIVES)
def test_every_case(archive, tmp_path):
    for name in truth_of(archive)["cases"]:
        check(archive, name, tmp_path / "model.pkl")


# Loaded plainly, or rebuilt in the obvious way, each of these is wrong without a word.
@pytest.mark.parametrize(
    ("version", "name"),
    [
        ("1.3", "RandomForestClassifier three"),
        ("1.4", "TfidfVectorizer none"),
        ("1.5", "AdaBoostClassifier three"),
        ("1.6", "calibrated boosting isotonic named"),
        ("1.6", "LogisticRegression liblinear three"),
        ("1.0", "KNeighborsRegressor brute ties amount"),
        ("1.1", "XGBClassifier linear two"),
        ("1.5", "IsolationForest none"),
        ("1.3", "text ties"),
        ("1.3", "ties of weighted text"),
        ("1.5", "whole ties"),
        ("1.8", "calibrated LGBMClassifier"),
        ("1.0", "one tree against one"),
        ("0.22", "CatBoostRegressor poisson amount"),
    ],
)
def test_a_meaning_that_has_moved(version, name, tmp_path):
    check(f"scikit-learn-{version}", name, tmp_path / "model.pkl")


def test_a_meaning_that_moved_in_a_bug_fix_release(tmp_path):
    check("XGBoost-1.3.0", "XGBRegressor binary logitraw two", tmp_path / "model.pkl")


@pytest.mark.parametrize(
    ("version", "case", "name"),
    [
        ("1.5", "AdaBoostClassifier three", "Boosted ensemble"),
        ("1.6", "LogisticRegression liblinear three", "Logistic regression"),
        ("1.0", "KNeighborsClassifier brute ties three", "Nearest neighbours"),
    ],
)
def test_a_former_behaviour_keeps_its_plain_name(version, case, name, tmp_path):
    (tmp_path / "model.pkl").write_bytes(files_of(f"scikit-learn-{version}")[case])
    assert load_model(tmp_path / "model.pkl").name == name


@pytest.mark.parametrize("archive", ARCHIVES)
def test_the_tables_of_each_pandas(archive, tmp_path):
    (tmp_path / "tables.pkl").write_bytes(files_of(archive)["tables"])
    held, table = rebuilt(tmp_path / "tables.pkl").held, INPUTS["categories"].head(9)
    pd.testing.assert_frame_equal(held["table"], table)
    pd.testing.assert_index_equal(held["columns"], table.columns)
    pd.testing.assert_series_equal(held["means"], pd.Series({"age": 1.5}))


def test_every_release_that_opens_has_an_archive_that_it_wrote(tmp_path):
    writers = set()
    for archive in ARCHIVES:
        (tmp_path / "model.pkl").write_bytes(files_of(archive)["XGBoost in a pipeline"])
        ((_, names),) = rebuilt(tmp_path / "model.pkl").facts
        own = {"{}-{}.{}".format(n, *release(v)) for n, v in map(str.split, names.split(", "))}
        assert archive in own or " ".join(archive.rsplit("-", 1)) in names
        writers |= own
    assert {f"scikit-learn-{each}" for each in CANDIDATES} <= set(ARCHIVES)
    assert writers == {
        *("scikit-learn-{}.{}".format(*each) for each in RELEASES),
        *("XGBoost-{}.{}".format(*each) for each in rebuilt_xgboost.RELEASES),
    }


@pytest.mark.slow
def test_every_class_that_opens_is_in_the_matrix(tmp_path):
    met = set()
    for archive in ("scikit-learn-1.3", "scikit-learn-1.9"):
        for name in truth_of(archive)["cases"]:
            (tmp_path / "model.pkl").write_bytes(files_of(archive)[name])
            met |= {(r.library, r.name) for r in records_in(read_records(tmp_path / "model.pkl"))}
    for library in ("sklearn", "imblearn", "xgboost", "lightgbm", "catboost"):
        assert {(library, entry.name) for entry in entries_of(library)} <= met


@pytest.mark.parametrize("name", ["1.3.2_rf", "1.6.1_imp", "1.7.2_gb"])
def test_the_shared_old_models(name):
    path = shared(f"old-models/{name}.joblib")
    scores = rebuilt(path).held.predict_proba(np.load(path.with_name("X.npy")))
    np.testing.assert_allclose(scores, np.load(path.with_suffix(".npy")), rtol=0, atol=1e-12)
