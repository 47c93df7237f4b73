"""statsmodels' results, live and as real versions saved them, against their own predict."""

import json
import pickle
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula
import statsmodels.formula.api as smf
from scipy.special import expit, logit

from tests.damage import check_damaged
from tests.files.models.statsmodels_files.make import NUMBERS, fitted, table
from xai_desktop import Explainer, XaiError, load_model
from xai_desktop.engine.adapters import as_model, from_fields
from xai_desktop.engine.adapters.estimators import describe
from xai_desktop.files.models.records import OutsideMatrix, rebuilt

pytestmark = pytest.mark.filterwarnings("ignore")
ARCHIVES = sorted(Path(__file__).with_name("statsmodels_files").glob("*.tar.xz"))
TRAIN, NEW, SHIFT = table(120, 0), table(12, 1), 3


def unpacked(archive, folder):
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    stored = json.loads((folder / "answers.json").read_text("utf-8"))
    return pd.DataFrame(stored["rows"]), stored["answers"]


def check(name, model, rows, truth):
    kind = name.partition("-")[0]
    assert model.classes == {"class": (0, 1), "first": ("No", "Yes"), "value": None}[kind], name
    if "formula" not in name:
        assert model.columns == tuple(NUMBERS) or model.column_count == 2, name
    given = rows[list(model.columns or NUMBERS)]
    assert {"late", "word", "cost"}.isdisjoint(given), name
    scores = model.scores(given)
    own = scores[:, 0 if kind == "first" else -1]
    np.testing.assert_allclose(own, truth, rtol=1e-9, atol=1e-12, err_msg=name)
    if model.margin:
        link = expit if model.classes else np.exp
        np.testing.assert_allclose(link(model.raw(given)), scores, atol=1e-12, err_msg=name)
    assert [each.code for each in model.notices] == ["offset-left-out"] * ("exposure" in name), name


@pytest.mark.parametrize("step", [len(ARCHIVES), pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name[:-7])
def test_saved_results_are_read_as_data(tmp_path, archive, step):
    """The quick run shares the models out among the versions."""
    rows, answers = unpacked(archive, tmp_path)
    for name, truth in list(answers.items())[ARCHIVES.index(archive) % step :: step]:
        for path in [tmp_path / f"{name}.pkl", *tmp_path.glob(f"{name}.[jr]*")]:
            if "outside" in name:
                with pytest.raises(OutsideMatrix, match=r"bs\(age|Sum\)\[S.*:age|NegativeBinomial"):
                    rebuilt(path)
                continue
            model = as_model(rebuilt(path).held)
            check(name, model, rows, truth)
            if "removed" not in path.name:
                assert (model.columns is None) == ("unnamed" in name), name


@pytest.mark.slow
def test_live_results_by_both_routes():
    for name, results, rows in fitted():
        truth, model = results.predict(rows), as_model(results)
        assert (model.estimator is None) == ("outside" in name), name
        for each in (model, from_fields(describe(results))):
            check(name, each, NEW, truth)
            assert (each.columns is None) == ("unnamed" in name), name


@pytest.mark.slow
def test_statsmodels_is_not_needed(tmp_path):
    unpacked(ARCHIVES[0], tmp_path)
    code = (
        "import sys, pathlib; sys.modules.update(statsmodels=None, patsy=None, formulaic=None)\n"
        "from xai_desktop.files.models.records import rebuilt\n"
        "print(rebuilt(pathlib.Path(sys.argv[1])).held.classes_)"
    )
    command = [sys.executable, "-c", code, tmp_path / "class-formula-crossed.pkl"]
    assert subprocess.check_output(command, text=True).strip() == "[0 1]"


def test_a_formula_is_explained_in_its_own_columns():
    results = smf.logit("late ~ np.log(age) + I(age ** 2) + C(rooms) + home", TRAIN).fit(disp=0)
    explainer = Explainer(results, TRAIN[:60])
    shap = explainer.shap(TRAIN.iloc[0], target=1, background=60)
    assert (shap.algorithm, shap.units) == ("linear", "log-odds")
    rows, weights = TRAIN[:60], {part.name: part.weight for part in shap.parts}
    assert weights.keys() == {"age", "rooms", "home"}
    for name, weight in weights.items():
        given = logit(results.predict(rows.assign(**{name: rows[name][0]})))
        assert weight == pytest.approx((given - logit(results.predict(rows))).mean())


@pytest.mark.parametrize("terms", ["grade", "age:grade", "C(rooms)", "C(grade, Sum)"])
@pytest.mark.parametrize("cell", [9, np.nan])
def test_a_level_that_training_lacked_is_not_taken_for_the_reference(terms, cell):
    model = as_model(smf.ols(f"cost ~ {terms}", TRAIN).fit())
    column = "rooms" if "rooms" in terms else "grade"
    assert set(model.levels[column]) == set(TRAIN[column])
    with pytest.raises(XaiError, match="NaN"):
        model.scores(NEW.assign(**{column: cell})[list(model.columns)])


def log(values):
    return np.log10(values)


def test_a_name_that_meant_something_else_is_found_out(tmp_path):
    changed = TRAIN.copy()
    fits = [smf.ols(f"cost ~ {terms}", changed).fit() for terms in ("log(age)", "I(age + SHIFT)")]
    fits.append(smf.ols("cost ~ debt", changed).fit())
    changed["debt"] *= 2
    for results in fits:
        (tmp_path / "m.pkl").write_bytes(pickle.dumps(results))
        with pytest.raises(OutsideMatrix, match="uses statsmodels with the term"):
            rebuilt(tmp_path / "m.pkl")
        model = as_model(results)
        scores = model.scores(NEW[list(model.columns)])
        np.testing.assert_allclose(scores[:, 0], results.predict(NEW))


def test_the_text_of_a_term_is_never_run(tmp_path):
    mark = tmp_path / "ran"
    results = smf.ols("cost ~ age", TRAIN).fit()
    results.model.data.orig_exog.columns = ["Intercept", f"I(open({str(mark)!a}, 'w'))"]
    results.model.data.formula = results.model.formula = f"cost ~ open({str(mark)!a}, 'w')"
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(results))
    with pytest.raises(OutsideMatrix, match="the term"):
        rebuilt(tmp_path / "m.pkl")
    assert not mark.exists()


def test_a_column_that_was_always_one_stays_an_input():
    inputs = TRAIN[["age"]].assign(insured=1)
    results, rows = sm.OLS(TRAIN["cost"], inputs).fit(), NEW[["age"]].assign(insured=0)
    np.testing.assert_allclose(as_model(results).scores(rows)[:, 0], results.predict(rows))


def test_formulaic_in_place_of_patsy(monkeypatch):
    monkeypatch.setattr(statsmodels.formula.options, "formula_engine", "formulaic")
    formula = "late ~ age * C(rooms) + I(age ** 2) + np.log(debt + 1) + grade"
    results = smf.logit(formula, TRAIN).fit(disp=0)
    for model in (as_model(results), from_fields(describe(results))):
        check("class-formula", model, NEW, results.predict(NEW))
    assert as_model(results).estimator is not None


def test_other_models_answer_for_themselves():
    results = smf.mnlogit("rooms ~ age + home", TRAIN).fit(disp=0)
    shap = Explainer(results, TRAIN).shap(TRAIN.iloc[0], target=3)
    assert shap.prediction == pytest.approx(results.predict(TRAIN).iloc[0, 2])
    with pytest.raises(XaiError, match="forecasts a series"):
        as_model(sm.tsa.AutoReg(TRAIN["cost"], 1).fit())
    with pytest.raises(XaiError, match="has not been trained"):
        as_model(sm.OLS(TRAIN["cost"], TRAIN["age"]))


@pytest.mark.parametrize("python", [None, pytest.param(sys.executable, marks=pytest.mark.slow)])
def test_an_unusual_term_needs_consent(tmp_path, python):
    results = smf.logit("late ~ bs(age, df=4) + home", TRAIN).fit(disp=0)
    results.save(tmp_path / "m.pkl")
    with pytest.raises(XaiError, match="trust"):
        load_model(tmp_path / "m.pkl", python=python)
    model = load_model(tmp_path / "m.pkl", trust=True, python=python)
    check("class-formula", model, TRAIN, results.predict(TRAIN))
    if model.close:
        model.close()


@pytest.mark.parametrize("name", ["class-glm-probit.joblib", "class-formula-crossed.pkl"])
def test_damaged_files(tmp_path, name):
    rows, _ = unpacked(ARCHIVES[-1], tmp_path)

    def use(path):
        model = as_model(rebuilt(path).held)
        model.scores(rows.reindex(columns=model.columns))

    check_damaged(tmp_path / name, (tmp_path / name).read_bytes(), use, examples=10)


def test_the_text_nan_is_no_level_for_patsy():
    train = TRAIN.assign(grade=TRAIN["grade"].replace("c", "nan"))
    results = smf.ols("cost ~ grade", train).fit()
    assert results.nobs == (train["grade"] != "nan").sum()
    assert set(as_model(results).levels["grade"]) == {"a", "b"}
