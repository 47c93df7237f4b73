"""What a pickle may hold and still open as data, and that nothing which it names is run."""

import collections
import datetime
import importlib
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, LabelEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.utils import Bunch

from tests.small_models import AMOUNT, NUMBERS, TWO, cat, lgb, xgb
from xai_desktop import XaiError
from xai_desktop.engine.adapters.estimators import describe
from xai_desktop.files.models.records import OutsideMatrix, reader, rebuilt


@pytest.fixture
def opened(tmp_path):
    def open_it(thing, protocol=4):
        content = thing if isinstance(thing, bytes) else pickle.dumps(thing, protocol)
        (tmp_path / "model.pkl").write_bytes(content)
        return rebuilt(tmp_path / "model.pkl").held

    return open_it


@pytest.mark.parametrize("protocol", range(6))
def test_plain_values_come_back_as_they_were(opened, protocol):
    values = {
        "numbers": [1, -(2**70), 0.1, True, None, np.float32(2.5), np.int64(7)],
        ("a", 1): ({"é", "b"}, frozenset({2}), b"\xff\0", "", np.str_("x"), slice(1, 3)),
        "when": [datetime.date(2020, 2, 29), datetime.datetime(2021, 3, 4, 5, 6, 7)],
        "ordered": collections.OrderedDict(b=1, a=2),
    }
    assert opened(values, protocol) == values
    assert opened(Bunch(age=1), max(protocol, 2)) == {"age": 1}


@pytest.mark.parametrize("protocol", [2, 5, "joblib"])
def test_arrays_come_back_as_they_were(tmp_path, opened, protocol):
    grid = np.arange(24.0).reshape(2, 3, 4)
    arrays = [
        *(grid, grid.T, grid.transpose(1, 0, 2), grid[:, ::2], grid.astype(">i2"), grid[:0]),
        *(np.array(["Zürich", ""]), np.array([["a", 1], [None, 2.5]], object).T, np.array(3)),
        np.array(["2020-01-02"], "M8[D]"),
    ]
    joblib.dump(arrays, tmp_path / "arrays")
    held = rebuilt(tmp_path / "arrays").held if protocol == "joblib" else opened(arrays, protocol)
    for found, array in zip(held, arrays, strict=True):
        np.testing.assert_array_equal(
            found, array.astype(array.dtype.newbyteorder("=")), strict=True
        )


@pytest.mark.parametrize("compress", [0, "zlib", "gzip", "bz2", "xz", "lzma"])
def test_a_model_with_its_companions(tmp_path, compress):
    model, scaler = LogisticRegression().fit(NUMBERS, TWO), StandardScaler().fit(NUMBERS)
    encoders = collections.defaultdict(LabelEncoder)
    encoders["home"].fit(["rent", "own"])
    bundle = {"model": model, "parts": (scaler, encoders), "columns": NUMBERS.columns}
    joblib.dump({**bundle, "types": NUMBERS.dtypes}, tmp_path / "bundle", compress)
    held, facts = rebuilt(tmp_path / "bundle")
    assert facts == (("Saved by", f"scikit-learn {sklearn.__version__}"),)
    assert (held["model"].predict_proba(NUMBERS) == model.predict_proba(NUMBERS)).all()
    assert (held["parts"][0].transform(NUMBERS) == scaler.transform(NUMBERS)).all()
    assert held["parts"][1]["home"].transform(["rent", "own"]).tolist() == [1, 0]
    pd.testing.assert_index_equal(held["columns"], NUMBERS.columns)
    pd.testing.assert_series_equal(held["types"], NUMBERS.dtypes)


def test_several_things_dumped_in_turn(opened):
    assert opened(pickle.dumps(["age"]) + pickle.dumps({"yes": 1})) == (["age"], {"yes": 1})


@pytest.mark.parametrize(
    "model",
    [
        *(LogisticRegression(), RandomForestClassifier(), SVC(), KNeighborsClassifier()),
        *(make_pipeline(StandardScaler(), Ridge()), VotingClassifier([("a", SVC())])),
        *(GridSearchCV(Ridge(), {}), xgb(), lgb(), cat()),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_model_that_was_never_fitted(opened, model):
    with pytest.raises(XaiError, match=r"has not been trained|holds no trained model"):
        describe(opened(model))


class Call:
    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


def with_attribute(model, **attributes):
    vars(model).update(attributes)
    return model


@pytest.fixture
def trace(tmp_path, monkeypatch):
    """A file that appears if the module `tracer` is so much as imported."""
    (tmp_path / "tracer.py").write_text(f"open({str(tmp_path / 'ran')!a}, 'w').close()\nrun = int")
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path / "ran"
    sys.modules.pop("tracer", None)


@pytest.mark.parametrize(
    "content",
    [
        b"ctracer\nrun\n.",
        b"ctracer\nrun\n)R.",
        b"\x80\x04\x8c\x06tracer\x8c\x03run\x93)\x81.",
        b"\x80\x04ctracer\nrun\n)}\x92.",
        b"(itracer\nrun\n.",
        b"(ctracer\nrun\no.",
        b"ccopyreg\n_reconstructor\n(ctracer\nrun\ncbuiltins\nint\nI1\ntR.",
        b"cbuiltins\n__import__\n(Vtracer\ntR.",
    ],
)
def test_no_way_of_naming_a_callable_runs_it(opened, trace, content):
    with pytest.raises(OutsideMatrix, match=r"uses “(tracer.run|builtins.__import__)”"):
        opened(content)
    assert not trace.exists()
    pickle.loads(content)
    assert trace.exists()


@pytest.mark.parametrize("dump", [joblib.dump, lambda it, path: path.write_bytes(pickle.dumps(it))])
def test_a_call_is_not_run_wherever_it_lies(tmp_path, trace, dump):
    call, path = Call(importlib.import_module, ("tracer",)), tmp_path / "model.pkl"
    for thing in (
        {"model": Ridge().fit(NUMBERS, AMOUNT), "more": [call]},
        np.array([call]),
        pd.Series([call]),
        with_attribute(Ridge().fit(NUMBERS, AMOUNT), coef_=call),
        make_pipeline(FunctionTransformer(call), Ridge().fit(NUMBERS, AMOUNT)),
        with_attribute(CountVectorizer().fit(["some words"]), tokenizer=call),
        with_attribute(KNeighborsClassifier().fit(NUMBERS, TWO), weights=call),
    ):
        dump(thing, path)
        with pytest.raises(OutsideMatrix, match="import_module"):
            rebuilt(path)
    # What only steered the training is not looked at.
    search = GridSearchCV(Ridge(), {}, cv=2).fit(NUMBERS, AMOUNT)
    dump(with_attribute(search, scoring=call), path)
    assert (rebuilt(path).held.predict(NUMBERS) == search.predict(NUMBERS)).all()
    assert not trace.exists()


def test_what_is_not_in_the_matrix_is_not_guessed_at(opened):
    ridge = pickle.dumps(Ridge().fit(NUMBERS, AMOUNT), 0)
    for thing, reason in [
        (PLSRegression(1).fit(NUMBERS, AMOUNT), "uses “sklearn.*PLSRegression”"),
        (ridge.replace(b"sklearn.linear_model._ridge", b"mine"), "uses “mine.Ridge”"),
        (ridge.replace(b"linear_model._ridge", b"svm"), "uses “sklearn.svm.Ridge”"),
        (FunctionTransformer(np.sort), "uses “numpy.sort”"),
        (with_attribute(Ridge().fit(NUMBERS, AMOUNT), predict=1), "its own predict"),
        (CountVectorizer(input="filename"), "input='filename'"),
        (RandomForestClassifier(1).fit(NUMBERS, np.c_[TWO, TWO]), "n_outputs_=2"),
        *(
            (ridge.replace(sklearn.__version__.encode(), other.encode()), f"scikit-learn {other}")
            for other in ("0.21.3", "1.11.0", "2.0.0", "1.8.dev0", "1.7.0rc1")
        ),
    ]:
        with pytest.raises(OutsideMatrix, match=reason):
            opened(thing)


def test_limits(opened, monkeypatch):
    ring, doubled = [], ["x"]
    ring.append(ring)
    for _ in range(45):
        doubled = [doubled, doubled]
    with pytest.raises(OutsideMatrix, match="holds itself"):
        opened(ring)
    with pytest.raises(OutsideMatrix, match="too large"):
        opened(range(10**12))
    monkeypatch.setattr("xai_desktop.files.models.records.saved.MOST_STEPS", 1000)
    with pytest.raises(OutsideMatrix, match="too large"):
        opened(doubled)
    monkeypatch.setattr(reader, "MOST_BYTES", 1000)
    with pytest.raises(OutsideMatrix, match="too large"):
        opened(np.zeros(200))


@pytest.mark.slow
def test_only_the_modules_that_a_file_needs_are_imported(tmp_path):
    joblib.dump(StandardScaler().fit(NUMBERS.to_numpy()), tmp_path / "scaler")
    program = (
        "import pathlib, sys; from xai_desktop.files.models.records import rebuilt\n"
        "assert 'sklearn' not in sys.modules\n"
        "rebuilt(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program, tmp_path / "scaler"]).split()
    assert b"sklearn.preprocessing" in modules
    assert not {b"sklearn.ensemble", b"sklearn.linear_model", b"xgboost"} & set(modules)
