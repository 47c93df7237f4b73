"""CatBoost with target statistics, against its own predictions and enumeration over them."""

import json
import pickle
from functools import cache
from itertools import combinations
from math import factorial

import catboost
import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, StandardScaler

from tests.engine.compiled.copies import check_copy, copy_of
from tests.oracle import shapley_of_game
from tests.real_data import dataset
from xai_desktop import Explainer, load_model
from xai_desktop.engine.feeding.traces import traces_of
from xai_desktop.engine.trees.readers import catboost as reader
from xai_desktop.engine.trees.readers import read_forest
from xai_desktop.engine.trees.target_statistics import background, shapley, sizes, tables
from xai_desktop.engine.trees.target_statistics.first_calls import target_statistics_calls

WORDS = ["job", "town", "plan", "owner"]
COLUMNS = np.arange(6)
QUIET = {"thread_count": 1, "verbose": 0, "allow_writing_files": False, "random_seed": 0}
SMALL = {**QUIET, "iterations": 25, "depth": 5, "max_ctr_complexity": 4, "learning_rate": 0.2}


def people(rows, seed, towns=9):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "job": random.choice(list("abcde"), rows, p=[0.4, 0.3, 0.2, 0.07, 0.03]),
            "income": np.where(random.random(rows) < 0.15, np.nan, random.normal(size=rows)),
            "town": [f"town {at}" for at in random.integers(towns, size=rows)],
            "owner": random.choice(["yes", "no"], rows),
            "plan": random.integers(4, size=rows),
            "age": random.integers(18, 80, size=rows),
        }
    )


TRAIN, FRESH = people(700, 0), people(60, 1, towns=12)  # three towns are unseen
TABLE = pd.concat([FRESH, TRAIN], ignore_index=True)
JOB, TOWN = (TRAIN[name].str[-1].map(ord) for name in ("job", "town"))
VALUE = (
    1.5 * ((JOB + TRAIN["plan"]) % 2)
    + 2 * ((TOWN % 2 == 0) ^ (TRAIN["income"].fillna(9) > 0))
    + 2 * ((TOWN % 3 == 0) ^ (TRAIN["owner"] == "yes"))
    + TRAIN["age"] / 40
)
OUTCOMES = {"value": VALUE, "two": VALUE.median() < VALUE, "three": pd.qcut(VALUE, 3, labels=False)}


@cache
def fitted(outcome="two", **options):
    kind = catboost.CatBoostRegressor if outcome == "value" else catboost.CatBoostClassifier
    return kind(**{**SMALL, **options}, cat_features=WORDS).fit(TRAIN, OUTCOMES[outcome])


def both(statistic):
    return {"simple_ctr": statistic, "combinations_ctr": statistic}


def worths(model, schema, row, others, players, output):
    """Every coalition's mean of the model's own output, with player i as bit i."""
    held = np.arange(2 ** (players.max() + 1))[:, None, None] >> players & 1
    mixes = np.where(held, row, others).reshape(-1, len(row))
    return model.raw(schema.decode(mixes))[:, output].reshape(len(held), -1).mean(axis=1)


def enumerated(worth):
    count = len(worth).bit_length() - 1
    return shapley_of_game(lambda members: worth[sum(1 << at for at in members)], count)


def check(estimator, table=TABLE, players=COLUMNS):
    model, schema, compiled = copy_of(estimator, table)
    cells = schema.encode(table)
    mixes = np.random.default_rng(0).permuted(cells, axis=0)
    assert compiled.accepts(mixes)
    np.testing.assert_allclose(compiled.raw(mixes), model.raw(schema.decode(mixes)), 0, 1e-12)
    rows, others, output = cells[:40], cells[30:55], compiled.raw(cells[:1]).shape[1] - 1
    for at, own in ((0, 0), (17, output)):
        values, base = compiled.trees.shap(rows, own, players, others)
        worth = worths(model, schema, rows[at], others, players, own)
        assert values[at] == pytest.approx(enumerated(worth), abs=1e-12)
        assert base == pytest.approx(worth[0], abs=1e-12)
        assert base + values.sum(axis=1) == pytest.approx(compiled.raw(rows)[:, own], abs=1e-12)
        alone, _ = compiled.trees.shap(rows[at : at + 1], own, players, others)
        assert alone[0] == pytest.approx(values[at], abs=1e-13)
    return compiled


@cache
def usual():
    model, schema, compiled = copy_of(fitted(), TABLE)
    return model, schema, schema.encode(TABLE), compiled.trees


def test_combinations_of_categories_borders_and_one_hot_levels():
    assert not check(fitted()).trees.has_path_mode
    shapes = {
        frozenset((each.threshold is not None, each.level is not None) for each in elements)
        for split in read_forest(fitted()).splits
        if len(elements := split.combination.elements) > 1
    }
    category, border, level = (False, False), (True, False), (False, True)
    assert shapes >= set(map(frozenset, [[category], [category, border], [category, level]]))


@pytest.mark.parametrize(
    ("outcome", "options"),
    [
        ("three", {"nan_mode": "Max"}),
        ("value", both("Borders:TargetBorderCount=3:Prior=0.3")),
        ("value", both("Buckets:TargetBorderCount=2")),
        ("value", both("BinarizedTargetMeanValue:TargetBorderCount=5")),
        ("two", both("Counter:CtrBorderCount=60")),
        ("two", {"ctr_leaf_count_limit": 7}),
    ],
)
def test_kinds_of_statistics(outcome, options):
    assert not check(fitted(outcome, **options)).trees.has_path_mode


@pytest.mark.parametrize(
    ("trained", "kind"),
    [
        ("Counter:CtrBorderCount=60", "FeatureFreq"),
        ("BinarizedTargetMeanValue:TargetBorderCount=5", "FloatTargetMeanValue"),
    ],
)
def test_statistics_that_only_a_graphics_card_trains(trained, kind, tmp_path):
    path = tmp_path / "model.json"
    fitted("value", **both(trained)).save_model(path, format="json")
    export = json.loads(path.read_text("utf-8"))
    for part in ("features_info", "ctr_data"):
        export[part] = json.loads(json.dumps(export[part]).replace(trained.split(":")[0], kind))
    path.write_text(json.dumps(export))
    assert {each["ctr_type"] for each in export["features_info"]["ctrs"]} == {kind}
    check(catboost.CatBoostRegressor().load_model(path, format="json"))


@pytest.mark.parametrize("growth", ["SymmetricTree", "Depthwise", "Lossguide"])
def test_statistics_of_single_columns_keep_path_mode(growth):
    estimator = fitted("value", grow_policy=growth, max_ctr_complexity=1, iterations=8, depth=3)
    trees, cells = check(estimator).trees, usual()[2]
    theirs = estimator.get_feature_importance(
        catboost.Pool(FRESH, cat_features=WORDS), type="ShapValues", thread_count=1
    )
    values, base = trees.shap(cells[: len(FRESH)], 0, COLUMNS, None)
    assert values == pytest.approx(theirs[:, :-1], abs=1e-9)
    assert base == pytest.approx(theirs[0, -1])
    many, few = (trees.shap(cells[:count], 0, COLUMNS, cells[:50]) for count in (300, 9))
    assert many[0][:9] == pytest.approx(few[0], abs=1e-12)
    assert many[1] == pytest.approx(few[1], abs=1e-12)


def test_inside_a_calibration():
    calibrated = CalibratedClassifierCV(FrozenEstimator(fitted())).fit(TRAIN, OUTCOMES["two"])
    compiled = check_copy(calibrated, TABLE, FRESH)
    assert 0 < compiled.mix_seconds(enumerated=True) < 1e-5


def test_two_levels_with_one_hash():
    twins = {"job": {"a": "w68636", "e": "w11080"}}
    estimator = catboost.CatBoostRegressor(**{**SMALL, "iterations": 5}, cat_features=WORDS)
    estimator.fit(TRAIN.replace(twins), VALUE)
    answers = [
        estimator.predict(FRESH.assign(job=job)).tolist() for job in ("w68636", "w11080", "")
    ]
    assert answers[0] == answers[1] != answers[2]
    check(estimator, TABLE.replace(twins))


def test_the_cuts_that_show_how_a_model_was_fed_are_its_borders():
    borders = fitted().get_borders()
    for column, traces in enumerate(traces_of([fitted()], 6)):
        assert len(traces) == (TRAIN.columns[column] not in WORDS)
        for trace in traces:
            assert set(trace.marks.astype(np.float32).tolist()) <= set(borders[column])


def test_joined_columns_are_one_player():
    check(fitted(), players=np.array([0, 2, 2, 1, 0, 3]))


def test_features_of_one_column_in_a_pipeline_are_one_player():
    bins = KBinsDiscretizer(4, encode="ordinal", strategy="uniform")
    encode = make_column_transformer(
        ("passthrough", WORDS),
        (StandardScaler(), ["income", "age"]),
        (bins, ["age"]),
    ).set_output(transform="pandas")
    final = catboost.CatBoostRegressor(**SMALL, cat_features=[0, 1, 2, 3])
    assert not check(make_pipeline(encode, final).fit(TRAIN, VALUE)).trees.has_path_mode


def test_combinations_too_large_for_a_table_are_hashed(monkeypatch):
    monkeypatch.setattr(tables, "_MOST_TABULATED", 19)
    assert check(fitted()).trees._trees.tables.splits["shift"].any()


def test_keys_too_long_for_one_word_are_renumbered():
    _, _, cells, trees = usual()
    wide = pickle.loads(pickle.dumps(trees._trees))
    wide.tables.terms["class_count"] = 2**31
    values, _ = shapley.shapley_of(wide, 0.0).shap(cells, 1, COLUMNS, cells[:99])
    assert values == pytest.approx(trees.shap(cells, 1, COLUMNS, cells[:99])[0], abs=1e-13)


def test_a_background_in_pieces_that_are_not_all_kept(monkeypatch):
    model, schema, cells, trees = usual()
    monkeypatch.setattr(background, "_PIECE_GROUPS", 2**11)
    monkeypatch.setattr(background, "MOST_KEPT_GROUPS", 2**12)
    against = background.GroupedBackground(trees._trees, trees._sizes, COLUMNS, cells)
    assert against._kept
    assert against._rest
    values, base = against.solve(cells[:3], 0, pairs=False)
    worth = worths(model, schema, cells[2], cells, COLUMNS, 1)
    assert values[:, 0, 2] == pytest.approx(enumerated(worth), abs=1e-12)
    assert base == pytest.approx(worth[0], abs=1e-12)


def test_interactions_equal_their_definition():
    model, schema, cells, trees = usual()
    worth = worths(model, schema, cells[5], cells[40:70], COLUMNS, 0)
    expected = np.zeros((6, 6))
    for a, b in combinations(range(6), 2):
        for held in (held for held in range(64) if not held & (1 << a | 1 << b)):
            gain = worth[held | 1 << a | 1 << b] - worth[held | 1 << a] - worth[held | 1 << b]
            weight = factorial(held.bit_count()) * factorial(4 - held.bit_count()) / factorial(5)
            expected[[a, b], [b, a]] += weight * (gain + worth[held]) / 2
    expected += np.diag(enumerated(worth) - expected.sum(axis=1))
    values, _ = trees.interactions(cells[:9], 0, COLUMNS, cells[40:70])
    assert values[5] == pytest.approx(expected, abs=1e-12)


def test_threads_and_no_rows():
    _, _, cells, trees = usual()
    values, base = trees.shap(cells, 1, COLUMNS, cells)
    assert np.array_equal(trees.shap(cells, 1, COLUMNS, cells, threads=3)[0], values)
    none, same = trees.shap(cells[:0], 1, COLUMNS, cells)
    assert (none.shape, same) == ((0, 6), base)


@pytest.mark.parametrize("rows", [1, 30, 760])
@pytest.mark.parametrize("players", [COLUMNS, COLUMNS // 2])
def test_sizes_bound_the_summary(rows, players):
    _, _, cells, trees = usual()
    against = background.GroupedBackground(trees._trees, trees._sizes, players, cells[:rows])
    groups = sum(len(piece.summary.rows) for piece in against._kept)
    assert groups <= trees._sizes.groups(rows) <= rows * trees._sizes.coalitions


def test_limits(monkeypatch):
    *_, trees = usual()
    assert trees.affords(100_000)
    assert not trees.affords(10**9)
    assert trees.most_rows is None
    monkeypatch.setattr(shapley, "_MOST_PAIRS_A_CALL", trees._sizes.pairs(8, 100_000))
    assert shapley.shapley_of(trees._trees, 0.0).most_rows == 8
    monkeypatch.setattr(shapley, "_MOST_COLUMNS", sizes.Sizes(trees._trees).most_columns - 1)
    model, schema, compiled = copy_of(fitted(), TABLE)
    assert compiled.trees is None
    assert compiled.raw(schema.encode(TABLE)) == pytest.approx(model.raw(TABLE))
    monkeypatch.setattr(reader, "_MOST_BYTES", 1000)
    assert read_forest(fitted()) is None


def test_a_split_counts_for_each_of_its_columns():
    forest, expected = read_forest(fitted()), np.zeros(6)
    for levels in forest.levels:
        for depth, at in enumerate(reversed(levels)):
            columns = {each.feature for each in forest.splits[at].combination.elements}
            expected[list(columns)] += 2**depth
    assert usual()[3].importances().splits.tolist() == expected.tolist()


@pytest.mark.parametrize("suffix", ["cbm", "json", "pkl"])
def test_from_a_file(suffix, tmp_path):
    path = tmp_path / f"model.{suffix}"
    if suffix == "pkl":
        path.write_bytes(pickle.dumps(fitted()))
    else:
        fitted().save_model(path, format=suffix)
    table = Explainer(load_model(path), TABLE).shap_table(FRESH, background="all")
    _, _, cells, trees = usual()
    assert (table.algorithm, table.predictor) == ("tree", "compiled")
    assert table.values.to_numpy() == pytest.approx(trees.shap(cells[:60], 1, COLUMNS, cells)[0])


def test_first_calls_compile_all_that_a_model_needs():
    from xai_desktop.engine.trees.kernels import coalitions, symmetric

    list(target_statistics_calls())
    _, _, cells, trees = usual()
    trees.interactions(cells, 0, COLUMNS, cells)
    kernels = coalitions.add_coalitions, coalitions.summarise_background
    assert {len(each.signatures) for each in (*kernels, symmetric.add_symmetric_leaves)} == {1}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["german", "hmeq", "adult"])
def test_public_data(name):
    inputs, outcome = (each[:2000] for each in dataset(name))
    words = list(inputs.select_dtypes(exclude="number"))
    estimator = catboost.CatBoostClassifier(**QUIET, iterations=200, cat_features=words)
    estimator.fit(inputs.fillna(dict.fromkeys(words, "nan")), outcome)
    assert not check(estimator, inputs, np.arange(inputs.shape[1]) % 10).trees.has_path_mode
