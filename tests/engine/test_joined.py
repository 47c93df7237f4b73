"""LIME and anchors with joined columns."""

import json

import numpy as np
import pandas as pd
import pytest

from tests import oracle
from xai_desktop import Explainer
from xai_desktop.engine.overview.trust import trust_steps
from xai_desktop.engine.steps import last

GROUPS = [["metres", "feet", "band"]]


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    metres = random.uniform(0, 100, 400).round(1)
    band = np.where(metres > 50, "high", "low")
    other = random.normal(size=400)
    return pd.DataFrame({"other": other, "metres": metres, "feet": metres * 3.28, "band": band})


def tall(table):
    return (table["metres"] > 70) & (table["feet"] > 70 * 3.28)


@pytest.fixture
def explainer(rows):
    real = set(rows[GROUPS[0]].itertuples(index=False))

    def predict(table):
        assert set(table[GROUPS[0]].itertuples(index=False)) <= real
        return np.eye(2)[tall(table).astype(int)]

    return Explainer(predict, rows)


@pytest.fixture
def row(rows):
    return rows[rows["metres"] > 90].iloc[0]


@pytest.mark.parametrize("options", [{}, {"sampling": "around-instance"}, {"distance": "gower"}])
def test_lime_gives_joined_columns_one_weight(explainer, rows, row, options):
    result = explainer.lime(row, groups=GROUPS, samples=4096, **options)
    joined, other = result.parts
    assert (joined.name, joined.columns, other.name) == ("metres + feet + band", (1, 2, 3), "other")
    assert result.to_dict()["settings"]["groups"] == GROUPS
    top_quarter = rows["metres"] > rows["metres"].quantile(0.75)
    assert joined.weight == pytest.approx(1 - tall(rows[~top_quarter]).mean(), abs=0.03)


def test_a_condition_on_one_joined_column_holds_the_others(explainer, rows, row):
    result = explainer.anchor(row, groups=GROUPS, budget=20_000)
    rule = json.loads(json.dumps(result.rule))
    assert [set(clause.part.columns) for clause in result.clauses] == [{1, 2, 3}]
    assert result.certified
    assert tall(rows[oracle.meets(rule, rows)]).mean() >= 0.95
    assert explainer.anchor(row, groups=GROUPS, rule=rule).rule == rule


def test_precision_is_that_of_real_rows_that_meet_all_joined_conditions(explainer, rows, row):
    rule = [{"name": "feet", "above": 100, "at_most": 310}, {"name": "band", "equals": "high"}]
    row = rows[rows["metres"].between(80, 90)].iloc[0]
    result = explainer.anchor(row, groups=GROUPS, rule=rule)
    assert result.precision == pytest.approx(tall(rows[oracle.meets(rule, rows)]).mean(), abs=0.05)


def test_a_combination_that_no_row_has_is_the_rows_own(rows, row):
    explainer = Explainer(lambda table: np.eye(2)[tall(table).astype(int)], rows)
    odd = {**row, "band": "low"}
    rule = [{"name": "metres", "above": 80}, {"name": "band", "equals": "low"}]
    result = explainer.anchor(odd, groups=GROUPS, rule=rule)
    assert (result.precision, result.coverage) == (1, 0)
    assert explainer.lime(odd, groups=GROUPS, samples=512).parts[0].weight > 0.5


def test_a_result_without_groups_was_made_with_the_columns_apart(rows, row):
    explainer = Explainer(lambda table: np.eye(2)[tall(table).astype(int)], rows)
    case, apart = explainer.case(row, groups=GROUPS), explainer.lime(row, samples=256)
    assert last(case.as_it_was_for(apart).lime(samples=256)).parts == apart.parts
    assert case.as_it_was_for(last(case.lime(samples=256))) is case
    assert case.as_it_was_for(explainer.shap(row, background=5)) is case


def test_the_trust_check_sees_one_part(explainer, row):
    case = explainer.case(row, groups=GROUPS)
    results = last(case.shap()), last(case.lime(samples=512)), last(case.anchor(budget=20_000))
    agreement = last(trust_steps(case, *results)).agreement
    assert agreement == "All three methods agree on “metres + feet + band”."
