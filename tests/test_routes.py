"""Awkward files give the model's own scores, whichever way they are opened."""

import json
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, OneHotEncoder, OrdinalEncoder

from tests.onnx_export import FloatTensorType, StringTensorType, to_onnx
from tests.small_models import TABLE, TWO, cat, lgb, save_booster, xgb
from xai_desktop import Explainer, load_model, read_table
from xai_desktop.cli import main
from xai_desktop.engine.steps import finish, last
from xai_desktop.workspace.opening import Pieces, advance

PLAIN = TABLE.rename(columns={"net income": "income"})
LEVELS = {
    "marks": ["?", "-", "NA", "None", "a "],
    "money": ["$500", "(1)", "007", "7", "$1,200"],
    "digits": ["1", "2", "3", "4", "5"],
    "accents": ["Bern", "Genève", "Zug", "Zürich", "Åre"],
}


def with_homes(levels):
    return PLAIN.assign(
        home=PLAIN["home"].map(dict(zip(PLAIN["home"].unique(), levels, strict=True)))
    )


def pickled(thing, folder):
    (folder / "model.pkl").write_bytes(pickle.dumps(thing))
    return folder / "model.pkl"


def encoded(encoder):
    steps = make_column_transformer((encoder, ["home"]), remainder="passthrough")
    return make_pipeline(steps, LogisticRegression(max_iter=500))


def pipeline(table, folder):
    own = encoded(OneHotEncoder(handle_unknown="ignore")).fit(table, TWO)
    return pickled(own, folder), own.predict_proba(table)[:, 1]


def onnx(table, folder, encoder=None):
    own = encoded(encoder or OneHotEncoder(handle_unknown="ignore")).fit(table, TWO)
    kinds = {"home": StringTensorType}
    inputs = [(name, kinds.get(name, FloatTensorType)([None, 1])) for name in table]
    (folder / "model.onnx").write_bytes(to_onnx(own, initial_types=inputs).SerializeToString())
    return folder / "model.onnx", own.predict_proba(table)[:, 1]


def onnx_with_imputer(table, folder):
    imputer = SimpleImputer(missing_values="", strategy="most_frequent")
    return onnx(table, folder, make_pipeline(imputer, OrdinalEncoder()))


def xgboost(table, folder):
    coded = table.astype({"home": "category"})
    (own := xgb().fit(coded, TWO)).save_model(folder / "model.json")
    return folder / "model.json", own.predict_proba(coded)[:, 1]


def lightgbm(table, folder):
    coded = table.astype({"home": "category"})
    save_booster(own := lgb().fit(coded, TWO), folder / "model.txt")
    return folder / "model.txt", own.predict_proba(coded)[:, 1]


def catboost(table, folder):
    (own := cat().fit(table, TWO)).save_model(str(folder / "model.cbm"))
    return folder / "model.cbm", own.predict_proba(table)[:, 1]


def formula(table, folder):
    own = smf.logit("late ~ age + C(home)", table.assign(late=TWO)).fit(disp=0)
    return pickled(own, folder), own.predict(table)


def dummies(table, folder):
    inputs = pd.get_dummies(table, dtype=float)
    own = LogisticRegression(max_iter=500).fit(inputs, TWO)
    return pickled(own, folder), own.predict_proba(inputs)[:, 1]


def encoder_beside(table, folder):
    encoder = LabelEncoder().fit(table["home"])
    inputs = table.assign(home=encoder.transform(table["home"]))
    own = RandomForestClassifier(5, max_depth=4, random_state=0).fit(inputs, TWO)
    parts = {"model": own, "encoders": {"home": encoder}}
    return pickled(parts, folder), own.predict_proba(inputs)[:, 1]


@pytest.fixture
def check(tmp_path, capsys):
    def by_command(model, data, python):
        flags = ["--trust", "--python", python] if python else []
        assert main(["score", "--model", model, "--data", data, "--json", *flags]) == 0
        return json.loads(capsys.readouterr().out)["scores"]

    def by_window(model, data, python):
        pieces, _ = advance(Pieces().with_files([data]))  # read before the model is known
        pieces, pairing = advance(pieces.with_files([model], python), trust=bool(python))
        return closing(pieces.model, last(pairing.score_steps()).scores)

    def by_python(model, data, python):
        loaded = load_model(model, bool(python), python)
        table = closing(loaded, read_table(data, model=loaded))
        fed = load_model(model, bool(python), python, data=table)
        return closing(fed, finish(Explainer(fed, table).domain.score_steps(table)))

    def closing(model, answer):
        if model.close:
            model.close()
        return answer

    def check(table, model, truth, python=None):
        table.assign(outcome=TWO).to_csv(tmp_path / "data.csv", index=False)
        for route in (by_command, by_window, by_python):
            scores = np.array(route(str(model), str(tmp_path / "data.csv"), python))
            np.testing.assert_allclose(scores[:, 1], truth, atol=1e-6, err_msg=route.__name__)

    return check


# The levels that each is tried with in the default run.
QUICK = {
    pipeline: None,
    onnx: "marks",
    onnx_with_imputer: None,
    xgboost: None,
    lightgbm: "money",
    catboost: "money",
    formula: None,
    dummies: "marks",
    encoder_beside: "digits",
}


@pytest.mark.parametrize(
    ("save", "levels"),
    [
        pytest.param(save, levels, marks=[] if levels == quick else [pytest.mark.slow])
        for save, quick in QUICK.items()
        for levels in LEVELS
    ],
)
def test_a_models_levels_decide_how_its_column_is_read(tmp_path, check, save, levels):
    table = with_homes(LEVELS[levels])
    check(table, *save(table, tmp_path))


@pytest.mark.slow
@pytest.mark.parametrize(("save", "levels"), [(pipeline, "digits"), (catboost, "money")])
def test_numbers_learnt_as_text_in_the_models_own_python(tmp_path, check, save, levels):
    table = with_homes(LEVELS[levels])
    check(table, *save(table, tmp_path), python=sys.executable)


@pytest.mark.parametrize(
    ("written", "learnt"),
    [
        (["007", "010", "NA", "25", "3"], ["7.0", "10.0", "nan", "25.0", "3.0"]),
        ([" a", " b", " c", " d", "None"], ["a", "b", "c", "d", "nan"]),
    ],
)
def test_catboost_learnt_what_pandas_made_of_the_cells(tmp_path, check, written, learnt):
    check(with_homes(written), *catboost(with_homes(learnt), tmp_path))


def test_catboost_does_not_take_a_gap_for_a_word_that_the_table_has(tmp_path):
    table = with_homes(LEVELS["marks"])
    path, truth = catboost(table, tmp_path)
    model, read = load_model(path), table.assign(home=table["home"].mask(table["home"] == "?"))
    model.scores(read[read["home"] != "None"])
    np.testing.assert_allclose(model.scores(read)[:, 1], truth)


def test_lightgbm_with_an_ordered_category(tmp_path, check):
    table = with_homes([10, 20, 30, 40, 50])
    coded = table.astype({"home": pd.CategoricalDtype([30, 10, 20, 50, 40], ordered=True)})
    own = lgb().fit(coded, TWO)
    check(table, pickled(own, tmp_path), own.predict_proba(coded)[:, 1])


@pytest.mark.parametrize(("cell", "value"), [("inf", np.inf), ("unknown", np.nan)])
def test_one_odd_cell_among_numbers(tmp_path, check, cell, value):
    table = PLAIN.drop(columns="home")
    table.loc[3, "income"] = value
    own, written = lgb().fit(table, TWO), table.astype(object)
    written.loc[3, "income"] = cell
    check(written, pickled(own, tmp_path), own.predict_proba(table)[:, 1])
