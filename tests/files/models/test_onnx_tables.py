import subprocess
import sys

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from scipy.special import softmax
from sklearn import ensemble, svm
from sklearn.base import is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from tests.onnx_export import FloatTensorType, StringTensorType, to_onnx
from tests.small_models import AMOUNT, NUMBERS, TABLE, THREE, TWO
from xai_desktop import XaiError, load_model

LETTERS = np.array(["c", "a", "b"])[THREE]
ARRAY = NUMBERS.to_numpy(np.float32)
WEIGHTS = np.float32([[0.01, -0.02, 0.03], [1, 0.5, -1]])
PLAIN = TABLE.rename(columns={"net income": "income"})


def exported(tmp_path, fitted, rows=None, **options):
    options.setdefault(
        "initial_types", None if "X" in options else [("X", FloatTensorType([rows, 2]))]
    )
    (tmp_path / "model").write_bytes(to_onnx(fitted, **options).SerializeToString())
    return load_model(tmp_path / "model")


def encoded(final):
    columns = (OneHotEncoder(), ["home"]), (StandardScaler(), ["age", "income"])
    return make_pipeline(make_column_transformer(*columns), final)


def per_column(tmp_path, fitted, **options):
    types = [
        (name, (StringTensorType if name == "home" else FloatTensorType)([None, 1]))
        for name in PLAIN
    ]
    return exported(tmp_path, fitted, initial_types=types, **options)


@pytest.mark.parametrize("zipmap", [True, False])
@pytest.mark.parametrize("labels", [TWO, LETTERS], ids=["two", "three"])
@pytest.mark.parametrize(
    "final",
    [
        LogisticRegression(),
        ensemble.GradientBoostingClassifier(n_estimators=3),
        # Of a model with probabilities, skl2onnx 1.20 exports scikit-learn 1.10's wrongly.
        CalibratedClassifierCV(LinearSVC(), cv=2),
    ],
)
def test_an_input_for_each_column(tmp_path, final, labels, zipmap):
    fitted = encoded(final).fit(PLAIN, labels)
    model = per_column(tmp_path, fitted, options={"zipmap": zipmap})
    assert (model.columns, model.classes) == (tuple(PLAIN), tuple(fitted.classes_))
    np.testing.assert_allclose(model.scores(PLAIN), fitted.predict_proba(PLAIN), atol=1e-5)


@pytest.mark.parametrize("rows", [None, 1, 7])
def test_one_input_and_fixed_batch_sizes(tmp_path, rows):
    fitted = GaussianNB().fit(ARRAY, LETTERS)
    model = exported(tmp_path, fitted, rows)
    assert (model.columns, model.column_count, model.kind) == (None, 2, "table")
    np.testing.assert_allclose(
        model.scores(NUMBERS[:20]), fitted.predict_proba(ARRAY[:20]), atol=1e-5
    )


def test_regression(tmp_path):
    fitted = encoded(Ridge()).fit(PLAIN, AMOUNT)
    model = per_column(tmp_path, fitted)
    assert (model.output, model.name) == ("value", "Linear model")
    np.testing.assert_allclose(model.scores(PLAIN)[:, 0], fitted.predict(PLAIN), rtol=1e-5)
    with pytest.raises(XaiError, match="several outcomes"):
        exported(tmp_path, Ridge().fit(ARRAY, np.c_[AMOUNT, AMOUNT]))


@pytest.mark.parametrize("labels", [TWO, LETTERS], ids=["two", "three"])
@pytest.mark.parametrize(
    "final", [svm.LinearSVC(), svm.SVC(), svm.SVC(decision_function_shape="ovo")]
)
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_models_without_probabilities_decide_as_they_did(tmp_path, final, labels):
    fitted = final.fit(ARRAY, labels)
    model = exported(tmp_path, fitted)
    decided = np.array(model.classes)[model.predicted(model.scores(NUMBERS))]
    np.testing.assert_array_equal(decided, fitted.predict(ARRAY))


def test_a_whole_number_input_takes_no_blank(tmp_path):
    rows = PLAIN[["age", "home"]]
    encode = make_column_transformer((OneHotEncoder(), ["age"]), (OneHotEncoder(), ["home"]))
    fitted = make_pipeline(encode, LogisticRegression()).fit(rows, TWO)
    model = exported(tmp_path, fitted, X=rows.astype({"home": object}))
    np.testing.assert_allclose(model.scores(rows), fitted.predict_proba(rows), atol=1e-5)
    with pytest.raises(XaiError, match="whole numbers for “age”"):
        model.scores(rows.assign(age=np.nan))


@pytest.mark.parametrize("shape", [[None], [None, 1], [1, 1]])
def test_text_pipeline(tmp_path, shape):
    texts = ["A good film", "a dull film", "Good fun", "so dull"]
    fitted = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(texts, ["up", "down"] * 2)
    model = exported(tmp_path, fitted, initial_types=[("text", StringTensorType(shape))])
    assert (model.kind, model.classes) == ("text", ("down", "up"))
    # Explanations remove words, sometimes all of them.
    for batch in ([*texts, "", "unheard"], [""], ["", " "]):
        np.testing.assert_allclose(model.scores(batch), fitted.predict_proba(batch), atol=1e-5)


def test_a_damaged_file(tmp_path):
    exported(tmp_path, GaussianNB().fit(ARRAY, TWO))
    (tmp_path / "model").write_bytes((tmp_path / "model").read_bytes()[:200])
    with pytest.raises(XaiError, match="damaged"):
        load_model(tmp_path / "model")


def test_telemetry_is_off_before_onnxruntime_starts(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    code = (
        "import os, sys, xai_desktop.files.models.onnx;"
        "assert os.environ['ORT_DISABLE_TELEMETRY'] == '1' and 'onnxruntime' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("clusters", [2, 3])
def test_clusters_are_the_nearest_centres(tmp_path, clusters):
    fitted = KMeans(clusters, random_state=0).fit(ARRAY)
    model = exported(tmp_path, fitted)
    np.testing.assert_array_equal(model.scores(NUMBERS), np.eye(clusters)[fitted.predict(ARRAY)])
    assert [notice.code for notice in model.notices] == ["votes-only"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        OneVsRestClassifier(LogisticRegression()),
        MultiOutputClassifier(LogisticRegression()),
        ensemble.RandomForestClassifier(2),
        MLPClassifier(2, max_iter=2),
        MLPRegressor(hidden_layer_sizes=2, max_iter=2),
        GaussianProcessRegressor(alpha=1),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_several_labels_or_targets_are_refused(tmp_path, estimator):
    fitted = estimator.fit(ARRAY, np.c_[TWO, THREE == 1])
    with pytest.raises(XaiError, match="several outcomes"):
        exported(tmp_path, fitted, options={"zipmap": False} if is_classifier(fitted) else None)


def network(tmp_path, output, *operators):
    """Three linear outputs, and then `operators`."""
    names = ["x", *(f"step {at}" for at in range(len(operators))), output]
    nodes = [helper.make_node("MatMul", ["x", "weights"], names[1:2])]
    nodes += [
        helper.make_node(operator, [names[at + 1]], [names[at + 2]])
        for at, operator in enumerate(operators)
    ]
    ends = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, width])]
        for name, width in (("x", 2), (output, 3))
    )
    graph = helper.make_graph(nodes, "net", *ends, [numpy_helper.from_array(WEIGHTS, "weights")])
    proto = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    (tmp_path / "net.onnx").write_bytes(proto.SerializeToString())
    return load_model(tmp_path / "net.onnx")


def test_a_softmax_is_applied_only_to_what_can_be_logits(tmp_path):
    truth = softmax(ARRAY @ WEIGHTS, axis=1)
    for given, notices in [
        (["logits"], []),
        (["output", "LogSoftmax"], []),
        (["output"], ["logits-assumed"]),
    ]:
        model = network(tmp_path, *given)
        np.testing.assert_allclose(model.scores(NUMBERS), truth, atol=1e-6)
        assert [notice.code for notice in model.notices] == notices
    for operators in (["Sigmoid", "Flatten"], ["Tanh"], ["Softplus"]):
        with pytest.raises(XaiError, match="several outcomes"):
            network(tmp_path, "output", *operators)
