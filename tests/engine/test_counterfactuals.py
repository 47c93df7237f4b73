"""Options are checked with the model's own output, and their smallness by brute force."""

import json
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.ensemble import RandomForestClassifier

from tests.real_data import boosted_pipeline, dataset
from xai_desktop import Explainer, XaiError
from xai_desktop.engine.domains.fast_path import FastPath
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.model import Model
from xai_desktop.engine.steps import last
from xai_desktop.files.saved.results import read_results, write_results

METHOD = METHODS["counterfactual"]


def people(count=400):
    random = np.random.default_rng(0)
    days = pd.to_timedelta(random.integers(0, 3000, count), "D")
    return pd.DataFrame(
        {
            "income": random.lognormal(10.5, 0.5, count),
            "rate": random.uniform(0, 1, count).astype(np.float32),
            "age": random.integers(18, 80, count),
            "home": random.choice(["own", "rent", "other"], count),
            "since": pd.Timestamp("2015-01-01") + days,
            "late": random.random(count) < 0.3,
        }
    )


def log_odds(table):
    years = (table["since"] - pd.Timestamp("2019-01-01")).dt.days / 365
    debts = 2 * table["rate"].astype(float) - table["income"].fillna(0) / 40_000
    return (
        debts + (table["home"] == "rent") + table["late"] + years / 4 - table["age"] / 90
    ).to_numpy(float)


def risk(table):
    return np.column_stack([expit(-log_odds(table)), expit(log_odds(table))])


def changed(row, changes):
    table = pd.DataFrame([{**row, **changes}])
    return table.assign(since=pd.to_datetime(table["since"])) if "since" in table else table


def codes(result):
    return [notice.code for notice in result.notices]


def test_options_flip_are_realistic_differ_and_have_no_needless_change():
    rows = people()
    explainer = Explainer(risk, rows, classes=["good", "bad"])
    for at in range(4):
        row = rows.iloc[at].to_dict()
        other = 1 - risk(changed(row, {}))[0].argmax()
        result = explainer.counterfactual(row)
        kinds = [set(option.changes) for option in result.options]
        assert len(kinds) == 3
        assert not any(one <= two or two <= one for one, two in combinations(kinds, 2))
        assert [len(kind) for kind in kinds] == sorted(map(len, kinds))
        for option in json.loads(json.dumps(result.to_dict()))["options"]:
            changes = option["changes"]
            scores = risk(new := changed(row, changes))[0]
            assert scores.argmax() == other
            assert option["prediction"] == ["good", "bad"][other] == result.target
            assert option["score"] == pytest.approx(scores[other], abs=1e-6)
            for name in changes:
                assert rows[name].min() <= new[name][0] <= rows[name].max()
                assert risk(changed(row, changes | {name: row[name]}))[0].argmax() != other
            assert type(changes.get("age", 0)) is int
            assert len(changes.get("since", "2020-01-01")) == 10
            for name in {"income", "rate"} & changes.keys():
                occurs = np.isclose(rows[name], changes[name]).any()
                assert occurs or changes[name] == float(f"{changes[name]:.4g}")


@pytest.mark.parametrize("name", ["income", "rate", "age", "since"])
def test_one_column_moves_hardly_further_than_it_must(name):
    rows = people()
    row = rows.iloc[np.abs(log_odds(rows) - 0.2).argmin()].to_dict()
    free = Explainer(risk, rows).counterfactual(row, locked=set(rows) - {name})
    (option,) = free.options
    assert list(option.changes) == [name]
    new = changed(row, option.changes)[name][0]
    nearer = new - np.sign(
        pd.Series([new - row[name]]).astype("int64" if name == "since" else float)[0]
    ) * ((rows[name].max() - rows[name].min()) / 40)
    assert risk(changed(row, {name: nearer}))[0].argmax() == 1


def random_case(seed, columns, levels):
    """A model with interactions on a small grid, and a row that few others on it outscore."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(random.integers(0, levels, (300, columns))).add_prefix("x")
    own, pairs = (
        random.normal(size=(columns, levels)),
        random.normal(size=(columns, levels, levels)),
    )

    def margin(table):
        cells = np.asarray(table, int)
        return sum(
            own[at, cells[:, at]] + 0.5 * pairs[at, cells[:, at], cells[:, at - 1]]
            for at in range(columns)
        )

    return rows, margin, float(np.quantile(margin(rows), random.uniform(0.6, 0.98)))


def against_brute_force(seed, columns, levels):
    """The first option's changes and distance, those of the best one, and whether it is proven."""
    rows, margin, least = random_case(seed, columns, levels)
    row = rows.iloc[np.argsort(margin(rows))[seed % 60]]
    grid = np.indices([levels] * columns, np.int8).reshape(columns, -1).T
    offsets = np.abs(grid[margin(grid) >= least] - row.to_numpy())
    counts, distances = (offsets > 0).sum(axis=1), offsets @ (1 / rows.std(ddof=0).to_numpy())
    result = Explainer(margin, rows).counterfactual(row, (least, None))
    first, best = result.options[0], (counts.min(), distances[counts == counts.min()].min())
    return (len(first.changes), first.distance), best, result.fewest


@pytest.mark.parametrize("seed", range(5))
def test_on_a_small_grid_the_first_option_is_the_best_there_is(seed):
    found, best, fewest = against_brute_force(seed, 5, 5)
    assert found == pytest.approx(best)
    assert fewest


@pytest.mark.slow
def test_on_a_grid_too_large_to_try_it_is_the_best_too():
    found, best, proven = map(
        np.array, zip(*(against_brute_force(n, 6, 9) for n in range(30)), strict=True)
    )
    np.testing.assert_allclose(found, best)
    assert proven.all()


def test_two_numbers_share_the_move_about_as_well_as_they_can():
    rows = pd.DataFrame(np.random.default_rng(0).uniform(0, 10, (500, 2)), columns=["a", "b"])
    result = Explainer(lambda table: table["a"] * table["b"], rows).counterfactual(
        {"a": 1, "b": 1}, (25, None)
    )
    assert 10 <= sum(result.options[0].changes.values()) < 10.3


def test_many_columns_that_each_do_little_are_changed_no_more_than_needed():
    random = np.random.default_rng(0)
    rows, weights = pd.DataFrame(random.integers(0, 50, (200, 93))), random.uniform(0.5, 1, 93)
    row = rows.iloc[0]
    gains = np.sort(weights * (rows.max() - row))[::-1]
    target = row @ weights + gains[:11].sum() + 1
    result = Explainer(lambda table: table.to_numpy() @ weights, rows).counterfactual(
        row, (target, None)
    )
    assert len(result.options[0].changes) == 12
    assert not result.fewest


def test_a_narrow_range_that_takes_several_columns_takes_no_more_than_passing_it():
    random = np.random.default_rng(0)
    rows, weights = pd.DataFrame(random.normal(size=(200, 20))), random.uniform(0.5, 1, 20)
    row = rows.iloc[0]
    low = row @ weights + np.sort(weights * (rows.max() - row))[-5:].sum() + 0.5
    explainer = Explainer(lambda table: table.to_numpy() @ weights, rows)
    option = explainer.counterfactual(row, (low, low + 0.001)).options[0]
    assert len(option.changes) == 6
    assert low <= option.prediction <= low + 0.001


def test_a_model_that_is_flat_around_the_row_is_left_by_way_of_real_rows():
    rows = pd.DataFrame(np.random.default_rng(0).integers(0, 100, (300, 30))).add_prefix("x")
    rows.iloc[:5, :7] = 50

    def inside(table):
        return 1.0 * ((table.iloc[:, :7] - 50).abs() < 3).all(axis=1)

    (option,) = Explainer(inside, rows).counterfactual(rows.iloc[9] * 0 + 10, (1, 1)).options
    assert option.changes == dict.fromkeys(rows.columns[:7], 48)


def test_several_classes_go_to_the_one_that_is_asked_for_or_to_any():
    rows = people()[["age", "rate"]]

    def three(table):
        return softmax(
            np.column_stack([40 - table["age"], 0 * table["age"], table["age"] - 60]), axis=1
        )

    explainer, row = (
        Explainer(three, rows, classes=["young", "mid", "old"]),
        {"age": 20, "rate": 0.5},
    )
    anywhere, old = explainer.counterfactual(row), explainer.counterfactual(row, "old")
    assert [(each.changes, each.prediction) for each in anywhere.options] == [({"age": 41}, "mid")]
    assert [(each["changes"], each["prediction"]) for each in old.options] == [({"age": 61}, "old")]
    assert (anywhere.target, old.target) == (None, "old")
    assert codes(explainer.counterfactual(row, "young")) == ["already-there"]


@pytest.mark.parametrize(
    ("event", "start", "reached"), [(1, 5, 20), (1, 90, 19), (0, 90, 80), (0, 5, 81)]
)
def test_the_cutoff_decides(event, start, reached):
    def shares(table):
        return np.column_stack([100 - table["x"], table["x"]]) / 100

    model = Model(predict=shares, classes=(0, 1), output="probability", cutoff=0.2, event=event)
    result = Explainer(model, pd.DataFrame({"x": range(101)})).counterfactual({"x": start})
    assert result.options[0].changes == {"x": reached}


def test_a_range_is_reached_from_either_side_however_narrow_and_has_a_default():
    rows = people()[["income", "age"]]
    explainer = Explainer(lambda table: table["income"] / 7 + table["age"], rows)
    for income, target in product((20_000, 90_000), [(7000, 7000.5), "7000..7100", (7000, 7500)]):
        result = explainer.counterfactual({"income": income, "age": 30}, target)
        option, (low, high) = result.options[0], result.target
        assert list(option.changes) == ["income"]
        assert low <= option.changes["income"] / 7 + 30 == option.prediction <= high
    usual = explainer.counterfactual({"income": 90_000, "age": 30})
    assert usual.target[0] is None
    assert usual.options[0].prediction <= usual.target[1] < 90_000 / 7
    assert explainer.counterfactual(rows.iloc[0], (9000, np.inf)).to_dict()["target"] == [
        9000,
        None,
    ]


def test_a_gap_may_be_filled_and_none_is_made():
    rows = people()
    rows.loc[::5, "income"] = np.nan
    explainer = Explainer(risk, rows)
    gap = rows.iloc[::5].iloc[np.abs(log_odds(rows.iloc[::5]) - 0.3).argmin()]
    (filled,) = explainer.counterfactual(gap, locked=set(rows) - {"income"}).options
    assert filled.alterations[0].before == "missing"
    assert filled.changes["income"] == pytest.approx(rows["income"].median(), rel=0.03)
    only_gaps = Explainer(lambda table: 1.0 * table["income"].isna(), rows)
    assert not only_gaps.counterfactual(rows.iloc[1], (1, 1)).options


def test_dummy_columns_stay_one_category_and_joined_columns_come_from_one_row():
    rows = pd.get_dummies(people()[["age", "home"]], dtype=int).assign(twice=lambda t: 2 * t["age"])
    explainer = Explainer(lambda table: 100 * table["home_own"] + table["age"], rows)
    row = {"age": 20, "twice": 40, "home_other": 0, "home_own": 0, "home_rent": 1}
    assert explainer.counterfactual(row, (100, None)).options[0].changes == {
        "home_own": 1,
        "home_rent": 0,
    }
    assert not explainer.counterfactual(row, (100, None), locked=["home_rent"]).options
    together = explainer.counterfactual(row, (50, 60), groups=[["age", "twice"]])
    assert together.options[0].changes == {"age": 50, "twice": 100}


def test_none_is_said_as_surely_as_it_is_known():
    rows = people()
    explainer, row = Explainer(log_odds, rows), rows.iloc[0]
    searched = explainer.counterfactual(row, (50, None), budget=3000)
    tried = explainer.counterfactual(row, (50, None), locked=["income", "Rate", "since"])
    locked = explainer.counterfactual(row, (50, None), locked=rows.columns)
    assert [(each.options, codes(each)[0]) for each in (searched, tried, locked)] == 3 * [
        ((), "no-options")
    ]
    assert (searched.fewest, tried.fewest) == (False, True)
    assert "one may exist" in searched.notices[0].text
    assert searched.model_rows < 2 * 3000
    best = log_odds(changed(row, {"age": 18, "home": "rent", "late": True}))[0]
    assert f"The nearest was {best:.4g}." in tried.notices[0].text


@pytest.mark.parametrize(
    ("model", "keywords", "said"),
    [
        (risk, {"locked": ["age", "shoe"]}, "no column “shoe” to lock"),
        (risk, {"target": 7}, "no class “7”"),
        (risk, {"target": (0, 1)}, "predicts a class"),
        (risk, {"count": 0}, "count must be"),
        (log_odds, {"target": 3}, "must be a range"),
        (log_odds, {"target": ("a", 2)}, "must be a range"),
        (log_odds, {"target": (np.nan, 2)}, "must be a range"),
        (log_odds, {"target": (3, 2)}, "from a lower number"),
        (log_odds, {"target": (None, None)}, "at least one end"),
    ],
)
def test_a_wrong_request_is_named(model, keywords, said):
    with pytest.raises(XaiError, match=said):
        Explainer(model, people(40)).counterfactual(people(40).iloc[0], **keywords)


def test_pictures_are_not_offered():
    explainer = Explainer(lambda pictures: pictures.mean(axis=(1, 2, 3)), kind="image")
    with pytest.raises(XaiError, match="tables and texts only"):
        explainer.counterfactual(np.zeros((8, 8, 3), np.uint8), segments=np.eye(8, dtype=int))


def mood(texts):
    worth = {"good": 1.0, "superb": 2.5, "fine": 0.6, "dull": -1.2}
    margins = np.array([sum(worth.get(word, 0) for word in text.split()) for text in texts])
    return np.column_stack([expit(-margins), expit(margins)])


def test_a_text_loses_the_fewest_words():
    explainer = Explainer(mood, kind="text", classes=["sad", "glad"])
    text = "a good cast a superb score and good jokes but a dull plot" + " and so on" * 8
    result = explainer.counterfactual(text)
    assert [sorted(option.changes) for option in result.options] == 2 * [["good", "superb"]]
    assert result.fewest
    for option in result.to_dict()["options"]:
        assert mood([option["text"]])[0, 0] == option["score"] > 0.5
        assert [text[slice(*each["span"])] for each in option["removed"]] == list(option["changes"])
    assert not explainer.counterfactual(text, locked=["Superb"]).options
    assert not explainer.counterfactual("good").options  # no text at all is no option


def forest():
    rows = people()[["income", "rate", "age"]]
    return RandomForestClassifier(4, random_state=0).fit(rows, log_odds(people()) > 0), rows


@pytest.mark.slow
def test_a_forests_ties_fall_as_its_own_do():
    model, rows = forest()
    explainer = Explainer(model, rows)
    for at in range(6):
        fast = explainer.counterfactual(rows.iloc[at])
        plain = Explainer(lambda table: model.predict_proba(table), rows).counterfactual(
            rows.iloc[at]
        )
        assert (fast.predictor, plain.predictor) == ("compiled", "model")
        assert fast.options == plain.options


@pytest.mark.slow
def test_a_copy_that_is_wrong_gives_no_option(monkeypatch):
    model, rows = forest()
    explainer = Explainer(model, rows)
    honest = explainer.counterfactual(rows.iloc[0])
    outputs = FastPath.outputs
    monkeypatch.setattr(FastPath, "outputs", lambda *of: outputs(*of)[:, ::-1])
    result = explainer.counterfactual(rows.iloc[0])
    assert (result.options, result.predictor) == (honest.options, "model")


def test_a_result_is_stored_and_what_is_untrue_of_it_is_found():
    rows = people()
    case = Explainer(risk, rows).case(rows.iloc[0])
    result = last(METHOD.run(case, locked=["age"]))
    stored = json.loads(json.dumps(write_results({METHOD.name: result})))
    assert read_results(stored) == {METHOD.name: result}
    first = result.options[0]
    same = replace(first.alterations[0], value=first.alterations[0].part.value)
    untrue = [
        replace(result, options=(replace(first, alterations=(same,)),)),
        replace(result, options=(replace(first, alterations=(same,), outcome=result.now),)),
        replace(result, settings={"locked": tuple(first.changes)}),
        replace(result, options=(), fewest=True),
        replace(result, now=first.outcome),
    ]
    assert not list(METHOD.verify(case, result))
    found = [next(METHOD.verify(case, each)).code for each in untrue]
    assert found == ["option", "option", "option", "fewest", "prediction"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hmeq", "german", "adult"])
def test_public_data_with_its_gaps_and_categories(name):
    (rows, _), model = dataset(name), boosted_pipeline(name)
    explainer = Explainer(model, rows)
    for at in range(8):
        row = rows.iloc[[at]]
        options = explainer.counterfactual(row, locked=rows.columns[:2]).options
        assert options
        for option in options:
            assert not option.changes.keys() & set(rows.columns[:2])
            variants = [{}, *({name: row[name]} for name in option.changes)]
            new = pd.concat(row.assign(**option.changes | each) for each in variants)
            flipped, *reverted = model.predict(new)
            assert flipped == option.prediction
            assert set(reverted) == set(model.predict(row))


def test_a_draw_is_no_change_of_class():
    def chances(table):
        second = np.select([table.x < 20, table.x < 50], [0.1, 0.5], 0.9)
        return np.c_[1 - second, second]

    rows = pd.DataFrame({"x": np.arange(100)})
    (option,) = Explainer(chances, rows).counterfactual(rows.iloc[60]).options
    assert option.changes["x"] < 20
