"""A damaged model is explained, or gives a message. A crash in its library ends the test run."""

import pickle
import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
import skops.io
from sklearn import ensemble
from sklearn.pipeline import make_pipeline

from tests.damage import check_damaged
from tests.onnx_texts import word_network, write_tokenizer
from tests.small_models import (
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
from xai_desktop import Explainer, XaiError, load_model
from xai_desktop.files.models.soundness.flatbuffer import Table


def native(model, table, labels, **keywords):
    def save(path):
        fitted = model.fit(table, labels)
        save_booster(fitted, path, **keywords)

    return save


def with_skops(model):
    return lambda path: skops.io.dump(model.fit(NUMBERS, TWO), path)


def as_onnx(path):
    from tests.onnx_export import to_onnx

    rows = NUMBERS.to_numpy(np.float32)
    forest = ensemble.RandomForestClassifier(2, max_depth=2, random_state=0).fit(rows, TWO)
    path.write_bytes(to_onnx(forest, rows[:1]).SerializeToString())


SMALL = {"n_estimators": 2, "max_depth": 2}
FILES = {
    "xgboost.json": native(xgb(**SMALL, max_cat_to_onehot=1), CODED, THREE),
    "xgboost.ubj": native(xgb(**SMALL), CODED, TWO),
    "xgboost-dart.json": native(xgb(**SMALL, booster="dart"), NUMBERS, TWO),
    "xgboost-vector.json": native(xgb(**SMALL, multi_strategy="multi_output_tree"), NUMBERS, THREE),
    "xgboost-linear.json": native(xgb(n_estimators=2, booster="gblinear"), NUMBERS, THREE),
    "lightgbm.txt": native(lgb(**SMALL), CODED, THREE),
    "lightgbm-linear.txt": native(lgb(**SMALL, linear_tree=True), NUMBERS, TWO),
    "catboost.cbm": native(cat(), TABLE, TWO),
    "catboost-deep.cbm": native(cat(grow_policy="Depthwise", one_hot_max_size=9), TABLE, THREE),
    "catboost.json": native(cat(cat_features=None), NUMBERS, TWO, format="json"),
    "forest.skops": with_skops(ensemble.RandomForestClassifier(**SMALL, random_state=0)),
    "boosting.skops": with_skops(ensemble.GradientBoostingClassifier(**SMALL)),
    "histogram.skops": with_skops(ensemble.HistGradientBoostingClassifier(max_iter=2, max_depth=2)),
    "xgboost.skops": with_skops(xgb(**SMALL)),
    "lightgbm.skops": with_skops(lgb(**SMALL)),
    "catboost.skops": with_skops(cat(cat_features=None)),
    "forest.onnx": as_onnx,
}
USUAL = ("xgboost.json", "xgboost.ubj", "lightgbm.txt", "catboost.cbm")


def explain(path):
    model = load_model(path)
    table = NUMBERS if model.column_count == 2 else TABLE
    explainer = Explainer(model, table)
    results = [explainer.shap(table.iloc[0], background=20)]
    if results[0].algorithm == "tree":
        results.append(explainer.shap(table.iloc[0], mode="path"))
    for shap in results:
        assert np.isfinite([shap.base, *(part.weight for part in shap.parts)]).all()


@cache
def whole(name):
    with TemporaryDirectory() as folder:
        FILES[name](path := Path(folder, name))
        return path.read_bytes()


@pytest.mark.parametrize(
    "name",
    [name if name in USUAL else pytest.param(name, marks=pytest.mark.slow) for name in FILES],
)
def test_a_model(tmp_path, name):
    check_damaged(tmp_path / name, whole(name), explain, examples=15)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tokenizer.json", "tokenizer_config.json", "config.json"])
def test_the_files_beside_a_text_network(tmp_path, name):
    write_tokenizer(tmp_path)
    (tmp_path / "tokenizer_config.json").write_text(
        '{"model_max_length": 9, "pad_token": {"content": "[PAD]"}, "do_lower_case": true}'
    )
    (tmp_path / "config.json").write_text(
        '{"id2label": {"0": "no", "1": "yes"}, "pad_token_id": 0, "vocab_size": 11, "dim": 4, '
        '"max_position_embeddings": 12, "model_type": "bert", "problem_type": null}'
    )
    network = word_network(tmp_path / "model.onnx")

    def use(_):
        assert np.isfinite(load_model(network).scores(["good " * 20, ""])).all()

    check_damaged(tmp_path / name, (tmp_path / name).read_bytes(), use, examples=60)


def replaced(old, new):
    def edit(content):
        found, count = re.subn(old, new, content, count=1)
        assert count
        return found

    return edit


def with_leaves_of_nodes(content):
    """The length of a list that only uneven trees have."""
    _, start = Table(content[8:]).table(1)._extent(11)
    return content[: start + 4] + b"\1" + content[start + 5 :]


# Each of these once ended the process, or never returned.
@pytest.mark.parametrize(
    ("name", "edit", "cause"),
    [
        ("xgboost.json", replaced(rb'("left_children":\[)1', rb"\g<1>0"), "node twice"),
        ("xgboost.json", replaced(rb'("right_children":\[)2', rb"\g<1>99"), "outside itself"),
        ("xgboost.json", replaced(rb'("split_indices":\[)\d', rb"\g<1>99999999"), "its columns"),
        ("xgboost.json", replaced(rb'("tree_info":\[)0', rb"\1-7"), "the classes"),
        ("xgboost.json", replaced(rb'(_segments":\[)0\]', rb"\g<1>99]"), "its categories"),
        ("xgboost.ubj", lambda content: content[:315], "cut short"),
        # As XGBoost 2 wrote such trees.
        ("xgboost-vector.json", replaced(rb'"sum_hessian":[^\]]*\],', b""), "sum_hessian"),
        ("lightgbm.txt", replaced(rb"(right_child=\S+ \S+ )\S+", rb"\g<1>0"), "node twice"),
        ("lightgbm.txt", replaced(rb"(left_child=)\S+", rb"\1-99"), "outside itself"),
        ("lightgbm.txt", replaced(rb"max_depth:", b"max_depth"), "parameters"),
        ("lightgbm.txt", lambda content: content[:-400], "parameters is cut short"),
        ("catboost.json", replaced(rb'(flat_feature_index":\s*)0', rb"\g<1>70000"), "its columns"),
        ("catboost.cbm", with_leaves_of_nodes, "wrong length"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, name, edit, cause):
    (tmp_path / name).write_bytes(edit(whole(name)))
    with pytest.raises(XaiError, match=f"{cause}.*If the file is damaged"):
        load_model(tmp_path / name)


_WRONG_SIZE = replaced(rb"tree_sizes=\d", b"tree_sizes=9")


@pytest.mark.parametrize("protocol", [3, 5])
@pytest.mark.parametrize(
    ("make", "edit"),
    [
        (xgb, replaced(rb"(?s)(left_children\[\$l#L.{11})\x01", b"\\1\x7f")),
        (lgb, replaced(rb"left_child=\d", b"left_child=0")),
        (lgb, _WRONG_SIZE),
        (cat, replaced(rb"\x03\0\0\0" * 6, b"\x0f\0\0\0" * 6)),  # the depths of its six trees
    ],
)
def test_a_booster_inside_a_pickle_is_checked(tmp_path, make, edit, protocol):
    fitted, path = make_pipeline(make().fit(CODED, TWO)), tmp_path / "m.pkl"
    path.write_bytes(edit(pickle.dumps(NeedsConsent(fitted), protocol)))
    with pytest.raises(XaiError, match=r"opened \(a tree"):
        load_model(path, trust=True)
    path.write_bytes(edit(pickle.dumps(fitted, protocol)))
    if edit is _WRONG_SIZE:  # as data, the stated sizes are not used
        np.testing.assert_allclose(load_model(path).scores(TABLE), fitted.predict_proba(CODED))
    else:
        with pytest.raises(XaiError, match=r"opened \(a tree"):
            load_model(path)


@pytest.mark.parametrize("wrapped", [make_pipeline, NeedsConsent])
def test_a_tree_inside_a_pickle_is_checked(tmp_path, wrapped):
    forest = ensemble.RandomForestClassifier(**SMALL).fit(NUMBERS, TWO)
    forest.estimators_[1].tree_.children_left[0] = 0
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(wrapped(forest)))
    with pytest.raises(XaiError, match="node twice"):
        load_model(tmp_path / "m.pkl", trust=True)


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("pruned.json", xgb(tree_method="exact", gamma=9, enable_categorical=False)),
        ("leaves.ubj", xgb(gamma=1e9)),
        ("forest.json", xgb(num_parallel_tree=2, subsample=0.7)),
        ("leaves.txt", lgb(min_split_gain=1e9)),
        ("forest.txt", lgb(boosting_type="rf", subsample=0.5, subsample_freq=1)),
        ("counts.cbm", cat(iterations=30, simple_ctr=["Buckets", "Counter"])),
        ("ignored.cbm", cat(ignored_features=[0, 1])),
        ("uneven.cbm", cat(grow_policy="Lossguide")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusual_model_is_not_taken_for_a_damaged_one(tmp_path, name, model):
    table = TABLE if name.endswith(".cbm") else NUMBERS
    native(model, table, THREE)(tmp_path / name)
    scores = load_model(tmp_path / name).scores(table)
    np.testing.assert_allclose(scores, model.predict_proba(table), atol=1e-6)
