"""A prepared model keeps the fast path, and its values are those of the source columns."""

import numpy as np
import pytest
from scipy.special import logit
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from tests.oracle import shapley_of_row
from tests.prepared_work import COLUMNS, INPUTS, applicants, paired, write_files
from tests.small_models import xgb
from xai_desktop import XaiError

ROWS = applicants()[COLUMNS]
BACKGROUND = ROWS.iloc[20:32]
MODELS = {
    "linear": lambda: LogisticRegression(),
    "forest": lambda: RandomForestClassifier(6, max_depth=6, random_state=0),
    "boosting": lambda: GradientBoostingClassifier(n_estimators=8, random_state=0),
    "xgboost": lambda: xgb(max_depth=4),
}


def explainer_for(folder, kind, **options):
    source, risk = write_files(folder, MODELS[kind](), **options)
    found = paired(source)
    found.domain.wait_for_kernels = True
    return found.explainer, risk if kind == "forest" else lambda rows: logit(risk(rows))


def weights(result):
    return {part.name: part.weight for part in result.parts}


@pytest.mark.parametrize("kind", MODELS)
def test_values_equal_the_definition_on_the_authors_own_output(tmp_path, kind):
    explainer, raw = explainer_for(tmp_path, kind)
    row = ROWS.iloc[[3]].assign(Income=4321)  # no reference row has it
    expected = shapley_of_row(raw, row, BACKGROUND)
    close = {"abs": 1e-5 if kind == "xgboost" else 1e-9}
    result = explainer.shap(row, target="Yes", background=BACKGROUND)
    assert (result.predictor, result.exact) == ("compiled", True)
    assert result.algorithm == ("linear" if kind == "linear" else "tree")
    assert weights(result) == pytest.approx(expected, **close)
    assert result.base == pytest.approx(raw(BACKGROUND).mean(), **close)
    other = explainer.shap(row, target=0, background=BACKGROUND)
    assert weights(other) == pytest.approx({k: -v for k, v in expected.items()}, **close)

    # One of the formula's columns is joined with a column outside it.
    players = {"Age + Income": ["Age", "Income"]}
    players |= {name: [name] for name in ("Married", "Area", "Co-income")}
    table = explainer.shap_table(ROWS[:2], background=BACKGROUND, groups=[["Age", "Income"]])
    assert table.algorithm == result.algorithm
    expected = shapley_of_row(raw, ROWS[1:2], BACKGROUND, players)
    assert table.values.loc[1].to_dict() == pytest.approx(expected, **close)


@pytest.mark.parametrize("kind", ["linear", "forest"])
@pytest.mark.parametrize(
    "changes",
    [
        {"log([Income] + [Co-income])": "log([Income])"},
        {'column = "Age"': "formula = '[Age] + [Income] / 900 * ([Area] == \"Town\")'"},
    ],
    ids=["no column is tied", "two formulas overlap"],
)
def test_other_formulas(tmp_path, kind, changes):
    ((old, new),) = changes.items()
    preparation = f"format = 1\n{INPUTS.replace(old, new)}"
    explainer, _ = explainer_for(tmp_path, kind, preparation=preparation)
    columns = list(explainer.model.columns)
    result = explainer.shap(ROWS.iloc[4], target=1, background=BACKGROUND)
    assert (result.predictor, result.algorithm) == ("compiled", kind.replace("forest", "tree"))
    expected = shapley_of_row(
        lambda rows: explainer.model.raw(rows)[:, 1], ROWS[4:5], BACKGROUND[columns]
    )
    assert weights(result) == pytest.approx(expected, abs=1e-9)


def test_a_lost_value_path_mode_and_interactions_behind_a_formula(tmp_path):
    explainer, _ = explainer_for(tmp_path, "forest")
    # A forest takes gaps, so it would score a level without a code in silence.
    odd = explainer.shap(ROWS[:1].assign(Married="Engaged"), background=BACKGROUND)
    assert "“Engaged” in “Married” has no code" in odd.notices[-1].text
    with pytest.raises(XaiError, match="single columns in a formula"):
        explainer.shap(ROWS.iloc[0], mode="path")
    pairs = explainer.interactions(ROWS[:1], background=BACKGROUND)
    singles = explainer.shap_table(ROWS[:1], background=BACKGROUND)
    np.testing.assert_allclose(pairs.values.sum(axis=2), singles.values, atol=1e-12)


@pytest.mark.parametrize("kind", ["linear", "boosting"])
def test_a_mix_without_a_value_is_named_and_joining_its_columns_avoids_it(tmp_path, kind):
    explainer, _ = explainer_for(tmp_path, kind)
    row = ROWS.iloc[[3]].assign(**{"Income": 0, "Co-income": 900})
    with pytest.raises(XaiError, match=r"one such mix: .* where Income is 0 and Co-income is 0"):
        explainer.shap(row)
    assert explainer.shap(row, groups=[["Income", "Co-income"]]).predictor == "compiled"
