"""Table anchors for models with smooth scores: wide, short, true on real rows, and honest."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtri

from tests.oracle import meets, true_precision
from tests.short_rules import declined_hmeq, widest_short_rule
from xai_desktop import Explainer
from xai_desktop.engine.anchors import search
from xai_desktop.engine.anchors.outcome import Outcome
from xai_desktop.engine.anchors.rungs import Rungs
from xai_desktop.engine.anchors.trials import Arm, Trials
from xai_desktop.engine.methods.anchor import METHOD
from xai_desktop.engine.query import Query
from xai_desktop.engine.rules import Clause, Condition
from xai_desktop.engine.steps import finish


def scored(margin):
    def predict(batch):
        second = expit(np.asarray(margin(batch), dtype=float))
        return np.column_stack([1 - second, second])

    return predict


def codes(result):
    return [notice.code for notice in result.notices]


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(3000, 4)), columns=["x", "y", "noise", "gappy"])
    table.loc[random.random(3000) < 0.3, "gappy"] = np.nan
    return table.assign(colour=pd.Categorical(random.choice(["blue", "green", "red"], 3000)))


def margin(batch):
    return 2 * batch.x + batch.y + 1.5 * (batch.colour == "red") - 4 * batch.gappy.isna() - 1


ROW = {"x": 1.6, "y": 0.8, "noise": 0.0, "gappy": 0.3, "colour": "red"}


def precision_of(rule, rows):
    return true_precision(lambda batch: margin(batch) > 0, rule, rows, True)


@pytest.fixture(scope="module")
def found(rows):
    return Explainer(scored(margin), rows).anchor(ROW)


def test_the_rule_is_nearly_as_wide_as_the_best_short_one(rows, found):
    def keeps(cells):
        return (
            2 * cells[:, 0] + cells[:, 1] + 1.5 * (cells[:, 4] == 2) - 4 * np.isnan(cells[:, 3]) > 1
        )

    rule, best = widest_short_rule(keeps, ROW, rows, percentiles=(10, 30, 50, 60, 70, 80, 100))
    assert precision_of(rule, rows) > 0.945
    assert (found.certified, found.holds_on_real_rows) == (True, True)
    assert precision_of(found.rule, rows) >= 0.95
    assert found.coverage >= 0.8 * best > 0


def test_no_condition_is_needless(rows, found):
    for condition in found.rule:
        assert precision_of([other for other in found.rule if other != condition], rows) < 0.96


def test_a_condition_that_only_rules_out_gaps_says_so(rows, found):
    [condition] = [each for each in found.rule if each["name"] == "gappy"]
    assert (meets([condition], rows) == rows.gappy.notna()).all()
    assert f"gappy is known (≤ {condition['at_most']:g})" in found.text


def test_looser_rules_are_wider_and_their_figures_are_true(rows, found):
    looser = found.to_dict()["trade_off"]
    assert [each["precision"]["value"] for each in looser] == pytest.approx([0.9, 0.8], abs=0.05)
    assert found.coverage < looser[0]["coverage"] < looser[1]["coverage"]
    for each in looser:
        real = rows[meets(each["rule"], rows)]
        assert each["coverage"] == len(real) / len(rows)
        assert (
            each["precision"]["low"] < precision_of(each["rule"], rows) < each["precision"]["high"]
        )
        assert each["real_precision"] == pytest.approx((margin(real) > 0).mean(), abs=0.03)
        assert each["text"] in "\n".join(METHOD.describe(None, found))


def test_a_changed_looser_rule_fails_verifying(rows, found):
    case = Explainer(scored(margin), rows).case(ROW)
    assert not list(METHOD.verify(case, found))
    for change in ({"precision": 1.0}, {"coverage": 0.99}):
        saved = replace(found, trade_off=(replace(found.trade_off[1], **change),))
        assert [fault.code for fault in METHOD.verify(case, saved)] == ["trade_off"]


@pytest.mark.parametrize("row", [ROW, {**ROW, "x": 9.0, "y": -9.0, "gappy": None}])
def test_each_move_is_counted_as_the_rule_that_it_makes(rows, row):
    case = Explainer(scored(margin), rows[:700]).case(row)
    conditions, rule = case.neighborhood.conditions, (Condition(0, 0.2), Condition(4))
    rungs = Rungs(conditions, list(map(conditions.ladder, [rule[0], *map(Condition, range(1, 5))])))
    moves, some = rungs.moves(rule), np.arange(700) % 3 == 0
    for move, counts in enumerate(zip(*rungs.covered(moves, some), strict=True)):
        made = rungs.rule_after(moves, move)
        inside = meets([Clause(case.parts[each.part], each).to_dict() for each in made], rows[:700])
        assert counts == (inside.sum(), inside[some].sum())
        assert all(map(conditions.holds, made))


def test_draws_taken_over_from_another_rule_are_those_that_asking_would_give(rows):
    case = Explainer(scored(margin), rows).case({**ROW, "gappy": None})
    trials = Trials(Query(case.neighborhood), Outcome(case.model, case.predict()), 10**6, 0)
    holder = Arm((Condition(0, 0.5), Condition(4)), 0.1)
    finish(trials.draw([holder], 300, remember=False))
    others = [(), (Condition(0, 0.2), Condition(4)), (*holder.rule[:1], Condition(3)), holder.rule]
    beside, asked = ([Arm(rule, 0.1) for rule in others] for _ in range(2))
    for draws in (100, 300):
        finish(trials.draw_beside(beside, holder, draws))
    assert trials.query.rows < 300 * len(others)
    finish(trials.draw(asked, 300, remember=False))
    for one, other in zip(beside, asked, strict=True):
        assert (one.hits, one.draws) == (other.hits, 300)
        assert (np.concatenate(one.levels) == other.levels[0]).all()


@pytest.fixture(scope="module")
def tied():
    """A third of the rare kind is flagged, and hardly anyone else."""
    random = np.random.default_rng(0)
    rare = np.arange(4000) < 240
    size = np.where(rare, random.uniform(0, 0.2, 4000), random.random(4000))
    flag = (rare & (np.arange(4000) % 3 == 0)).astype(float)
    return pd.DataFrame({"kind": np.where(rare, "rare", "common"), "flag": flag, "size": size})


@pytest.mark.parametrize("sharpness", [1, 1000], ids=["smooth", "stepped"])
def test_the_search_goes_on_until_real_rows_agree(tied, sharpness):
    def lead(batch):
        return sharpness * (4 * (batch.kind == "rare") - 6 * batch.flag + batch["size"] - 2)

    explainer, row = Explainer(scored(lead), tied), tied.iloc[1]
    alone = explainer.anchor(row, rule=[{"name": "kind"}])
    assert (alone.certified, alone.holds_on_real_rows) == (True, False)
    result = explainer.anchor(row)
    assert [condition["name"] for condition in result.rule] == ["kind", "flag"]
    assert (result.certified, result.real_rows, result.real_precision) == (True, 160, 1)
    assert not codes(result)


@pytest.mark.parametrize(
    ("flagged", "rare", "code"), [(60, 60, "real-rows-disagree"), (1, 12, "real-rows-short")]
)
def test_a_rule_that_real_rows_do_not_bear_out_says_so_first(flagged, rare, code):
    table = pd.DataFrame({"kind": ["rare"] * rare + ["common"] * 3000})
    table["flag"] = np.where(table.index < flagged, "yes", "no")
    explainer = Explainer(
        scored(lambda b: 4 * (b.kind == "rare") - 9 * (b.flag == "yes") - 2), table
    )
    given = {"rule": [{"name": "kind"}]} if flagged < rare else {}
    result = explainer.anchor({"kind": "rare", "flag": "no"}, **given)
    assert (result.certified, result.real_rows, codes(result)) == (True, rare, [code])
    assert result.to_dict()["holds_on_real_rows"] is False
    assert ("No rule was found" in result.notices[0].text) == (not given)
    assert METHOD.describe(None, result)[2].startswith("NOT BORNE OUT BY REAL ROWS")


@pytest.mark.parametrize("runs", [2, pytest.param(40, marks=pytest.mark.slow)])
def test_false_certificates_stay_within_delta_over_a_sketched_search(runs, monkeypatch):
    # The noise is in the model itself, so every rule's true precision is just under 0.8.
    random, spent = np.random.default_rng(1), []
    table = pd.DataFrame(np.random.default_rng(0).random((500, 3)))

    def lead(batch):
        return ndtri(0.799) + random.normal(size=len(batch)) * (len(batch) > 1)

    def certificate(threshold, delta, made=search.Certificate):
        spent[-1].append(delta)
        return made(threshold, delta)

    monkeypatch.setattr(search, "Certificate", certificate)
    explainer, results = Explainer(scored(lead), table), []
    for seed in range(runs):
        spent.append([])
        results.append(explainer.anchor(table.iloc[0], 0.8, 0.1, seed, budget=50_000))
    assert max(map(len, spent)) > 1
    assert max(map(sum, spent)) <= 0.1
    assert sum(result.certified for result in results) <= 0.1 * runs
    assert sum(result.precision_lower > 0.799 for result in results) <= 0.1 * runs
    assert max(result.model_rows - result.real_rows for result in results) <= 50_001


@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 40), marks=pytest.mark.slow)])
def test_odd_tables_and_settings_give_results_that_verify(seeds):
    for seed in seeds:
        random = np.random.default_rng(seed)
        count = random.choice([40, 400])
        table = pd.DataFrame(
            {
                "tiny": random.normal(size=count) * 1e-6,
                "count": random.poisson(1, count),
                "gappy": np.where(random.random(count) < 0.4, np.nan, -random.random(count)),
                "constant": 7.0,
                "empty": np.nan,
            }
        )
        weights, row = random.normal(size=3) * 2, table.iloc[0].to_dict()
        row |= [{}, {"tiny": 1e-5}, {"constant": 3.0, "empty": 1.0}, {"gappy": None}][seed % 4]

        def value(batch, weights=weights):
            terms = batch.tiny * 1e6, batch["count"] - 1, batch.tiny * 1e6 * batch.gappy.fillna(1)
            return np.column_stack(terms) @ weights

        explainer = Explainer(scored(value) if seed % 3 else value, table)
        threshold = random.choice([0.3, 0.8, 0.95, 0.999])
        result = explainer.anchor(row, float(threshold), seed=seed, budget=50_000)
        assert not list(METHOD.verify(explainer.case(row), result))
        assert result.model_rows - result.real_rows <= 50_001


def test_two_columns_are_found_among_many():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 60))).add_prefix("x")
    explainer = Explainer(scored(lambda batch: 3 * np.minimum(batch.x50, batch.x7)), table)
    result = explainer.anchor({**table.iloc[0], "x7": 1.0, "x50": 1.0})
    assert [condition["name"] for condition in result.rule] == ["x7", "x50"]
    assert result.certified
    assert result.coverage > 0.22


@pytest.mark.slow
def test_declined_hmeq_rows_get_rules_that_hold_on_both_kinds_of_rows():
    model, keeps, reference, declined = declined_hmeq()
    explainer = Explainer(model, reference)
    results = [explainer.anchor(row) for _, row in declined.iterrows()]
    for result in results:
        assert result.certified
        assert true_precision(model.predict, result.rule, reference, 1, 10_000) > 0.945
        assert model.predict(reference[meets(result.rule, reference)]).mean() >= 0.95
    for at in (1, 7, 15):  # the benchmark compares all twenty
        best = widest_short_rule(
            keeps, declined.iloc[at], reference, percentiles=(25, 50, 75, 99, 100)
        )
        assert results[at].coverage >= 0.8 * best[1] > 0
