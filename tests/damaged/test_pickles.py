"""A damaged pickle gives a message, or a model that answers or raises. A crash ends the run."""

import io
import pickle
import random
import zlib
from contextlib import suppress

import joblib
import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.cluster import KMeans
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import SVC

from tests.damage import TIMES, check_damaged
from tests.files.models.records.inputs import answer, trials
from tests.files.models.records.matrix import ARCHIVES, files_of, records_in, truth_of
from tests.small_models import NUMBERS, THREE
from xai_desktop import XaiError
from xai_desktop.files.models import records
from xai_desktop.files.models.records import rebuilt
from xai_desktop.files.models.records.reader import read_records

pytestmark = pytest.mark.filterwarnings("ignore")
USUAL = [
    ("scikit-learn-0.22", "RandomForestClassifier three"),
    ("scikit-learn-0.23", "XGBoost in a pipeline"),
    ("scikit-learn-1.0", "text SVC"),
    ("scikit-learn-1.2", "KNeighborsClassifier three"),
    ("scikit-learn-1.3", "HistGradientBoostingClassifier counts two"),
    ("scikit-learn-1.6", "GradientBoostingClassifier three"),
]


def user_of(archive, name):
    case = truth_of(archive)["cases"][name]

    def use(path):
        model = rebuilt(path).held
        for method, trial in map(str.split, case["answers"]):
            with suppress(Exception):  # which the trial prediction turns into a message
                answer(model, method, trials(case["inputs"])[trial])

    return use


def share_of(archive):
    return list(truth_of(archive)["cases"])[ARCHIVES.index(archive) % 5 :: 5]


@pytest.mark.parametrize(("archive", "name"), USUAL)
def test_damaged_bytes(tmp_path, archive, name):
    check_damaged(tmp_path / "m.pkl", files_of(archive)[name], user_of(archive, name), 15)


@pytest.mark.parametrize("compress", ["zlib", "gzip", "bz2", "xz"])
def test_damaged_tables(tmp_path, compress):
    packed = io.BytesIO()
    joblib.dump(pickle.loads(files_of("scikit-learn-1.9")["tables"]), packed, compress)
    check_damaged(tmp_path / "m.pkl", packed.getvalue(), rebuilt, 10)


@pytest.mark.slow
@pytest.mark.parametrize("archive", ARCHIVES)
def test_damaged_bytes_of_many(tmp_path, archive):
    check_damaged(tmp_path / "m.pkl", files_of(archive)["tables"], rebuilt, 100)
    for name in share_of(archive):
        with suppress(records.OutsideMatrix):
            check_damaged(tmp_path / "m.pkl", files_of(archive)[name], user_of(archive, name), 5)


def changed(value, chance):
    if isinstance(value, np.ndarray) and value.size and value.ndim and chance.random() < 0.9:
        edited = value.copy()
        cells = edited[chance.choice(value.dtype.names)] if value.dtype.names else edited
        with suppress(ValueError, TypeError):
            cells.flat[chance.randrange(cells.size)] = np.array(chance.choice([-7, 0, 1, 10**8]))
        cut = [value[1:], value[..., :-1], value[:0], value.T, np.concatenate([value, value])]
        return chance.choice([*[edited] * 4, *cut])
    if isinstance(value, list | tuple) and chance.random() < 0.8:
        return chance.choice([value[1:], value[:-1], value * 2, value[::-1]])
    return chance.choice([None, -1, 0, 1, 3, 70_000, 0.5, np.nan, "x", True, [], {}, np.zeros(2)])


def check_changed(path, archive, name, monkeypatch, times):
    """Damage to bytes seldom leaves a sound pickle with a wrong part. This always does."""
    path.write_bytes(files_of(archive)[name])
    chance, use = random.Random(zlib.crc32(name.encode())), user_of(archive, name)
    for _ in range(times * TIMES):
        held = read_records(path)
        record = chance.choice([each for each in records_in(held) if each.state])
        if isinstance(record.state, tuple):
            record.state = list(record.state)
        state = record.state
        keys = list(state if isinstance(state, dict) else range(len(state)))
        arrays = [key for key in keys if isinstance(state[key], np.ndarray)]
        key = chance.choice(keys + arrays * 5)
        state[key] = changed(state[key], chance)
        print(archive, name, record, key, flush=True)
        monkeypatch.setattr(records, "read_records", lambda _, held=held: held)
        with suppress(XaiError):
            use(path)


@pytest.mark.parametrize(("archive", "name"), USUAL)
def test_a_wrong_part(tmp_path, monkeypatch, archive, name):
    check_changed(tmp_path / "m.pkl", archive, name, monkeypatch, 15)


@pytest.mark.slow
@pytest.mark.parametrize("archive", ARCHIVES)
def test_a_wrong_part_of_many(tmp_path, monkeypatch, archive):
    for name in share_of(archive):
        check_changed(tmp_path / "m.pkl", archive, name, monkeypatch, 10)


def at_first(array, value):
    np.asarray(array).flat[0] = value


@pytest.mark.parametrize(
    ("model", "edit", "cause"),
    [
        (SVC(), lambda m: at_first(m._n_support, 10**6), "support vectors"),
        (SVC(), lambda m: vars(m).update(_dual_coef_=m._dual_coef_[:, 1:]), "support vectors"),
        (KNeighborsClassifier(), lambda m: at_first(m._tree.get_arrays()[1], -5), "its rows"),
        (KNeighborsClassifier(), lambda m: at_first(m._y, 99), "the classes"),
        (
            OneVsRestClassifier(LogisticRegression()),
            lambda m: vars(m.estimators_[0]).update(intercept_=np.zeros(2)),
            "several scores",
        ),
        (KMeans(2), lambda m: vars(m).update(cluster_centers_=np.zeros((0, 2))), "centres"),
        (
            GradientBoostingClassifier(n_estimators=1),
            lambda m: vars(m.init_).update(class_prior_=np.ones(2) / 2),
            "first guess",
        ),
        (
            HistGradientBoostingClassifier(max_iter=1),
            lambda m: at_first(m._predictors[0][0].nodes["feature_idx"], 9),
            "its columns",
        ),
    ],
)
def test_what_compiled_code_would_follow_is_named(tmp_path, model, edit, cause):
    edit(model.fit(NUMBERS, THREE))
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(model))
    with pytest.raises(XaiError, match=f"{cause}.*If the file is damaged"):
        rebuilt(tmp_path / "m.pkl")


def test_sparse_rows_and_vocabularies_are_checked(tmp_path):
    rows, words = csr_matrix(np.eye(3)), CountVectorizer().fit(["some words"])
    rows.indices[0] = words.vocabulary_["some"] = 10**6
    for thing in (rows, words):
        (tmp_path / "m.pkl").write_bytes(pickle.dumps(thing))
        with pytest.raises(XaiError, match=r"points outside.*If the file is damaged"):
            rebuilt(tmp_path / "m.pkl")


def test_a_repeated_label_is_named(tmp_path):
    labels = MultiLabelBinarizer().fit([["own", "rent"]])
    labels.classes_ = np.tile(labels.classes_, 2)
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(labels))
    with pytest.raises(XaiError, match=r"a label twice.*If the file is damaged"):
        rebuilt(tmp_path / "m.pkl")
