"""A model's own levels decide how its columns are read. The oracle is the model on raw cells."""

import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, VotingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import LabelEncoder, OneHotEncoder, OrdinalEncoder, StandardScaler
from xgboost import XGBRegressor

from xai_desktop import Explainer, XaiError, load_model, read_table
from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.adapters.levels import known_levels
from xai_desktop.engine.steps import finish
from xai_desktop.files.tables import AmbiguousTableError, ImportOptions, import_table

UNDONE = {
    "marks": ["?", "-", "NA", "None", "a "],
    "not available": ["NA", "b"],
    "money": ["$500", "(1)", "$1,200", "-"],
    "euros": ["1.200,50 €", "3,00 €", "NA"],
    "codes": ["007", "12", "N/A"],
    "digits": ["1", "2.0", "3", "unknown"],
    "rate": ["0.7%", "10%", "10.65%"],
    "flag": ["TRUE", "FALSE", "-"],
    "day": ["13/01/2024", "01/02/2024", "02/01/2024"],
    "named day": ["5 Mar 45", "6 Mar 21"],
    "moment": ["2024-01-02T10:00:00+01:00", "2024-01-02T11:00:00+01:00"],
    "accent": ["Zu\u0308rich", " Bern", ""],
}
LOST = {
    "band": ["$500", "(1)", "007", "7"],
    "spaces": [" a", "a ", "b"],
    "twins": [" a", "a", "b"],
    "two marks": ["?", "N/A", "b"],
    "mark and blank": ["?", np.nan, "b"],
    "mark and empty": ["-", "", "1"],
}


def encoder():
    return OneHotEncoder(handle_unknown="ignore", sparse_output=False)


def trained(levels, model=None, dtype=object):
    random = np.random.default_rng(0)
    picks = {name: random.integers(len(own), size=120) for name, own in levels.items()}
    raw = pd.DataFrame({name: np.array(levels[name], object)[at] for name, at in picks.items()})
    raw = raw.astype(dtype).assign(size=random.integers(9, size=120))
    worded = make_column_transformer((encoder(), list(levels)), remainder="passthrough")
    model = make_pipeline(worded, Ridge()) if model is None else model
    return model.fit(raw, sum(picks.values()) + raw["size"]), raw


def written(raw, folder):
    raw.to_csv(folder / "data.csv", index=False)
    return folder / "data.csv"


def scored(model, table):
    domain = Explainer(model, table).domain
    return finish(domain.score_steps(table))[:, 0], {one.code: one.text for one in domain.notices}


@pytest.mark.parametrize("hosted", [False, True])
def test_every_route_gives_the_models_own_scores(tmp_path, hosted):
    own, raw = trained(UNDONE)
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(own))
    model = load_model(tmp_path / "model.pkl", trust=True, python=sys.prefix if hosted else None)
    path = written(raw, tmp_path)
    scores, notices = scored(model, read_table(path))
    assert scores == pytest.approx(own.predict(raw), abs=1e-12)
    assert list(notices) == ["respelled"]
    scores, notices = scored(model, import_table(path, levels=model.levels).frame)
    assert scores == pytest.approx(own.predict(raw), abs=1e-12)
    assert not notices
    if hosted:
        model.close()


@pytest.mark.parametrize("name", LOST)
def test_levels_that_reading_merges_are_kept_apart_or_named(tmp_path, name):
    own, raw = trained({name: LOST[name]})
    path = written(raw, tmp_path)
    told = import_table(path, levels=as_model(own).levels).frame
    assert scored(own, told) == (pytest.approx(own.predict(raw)), {})
    try:
        said = scored(own, read_table(path))[1]["ambiguous-levels"]
    except XaiError as error:
        said = str(error)
    assert f"In “{name}”" in said
    assert f"types={{'{name}': 'text'}}" in said
    assert scored(own, read_table(path, types={name: "text"}))[0] == pytest.approx(own.predict(raw))


@pytest.mark.parametrize("form", ["csv", "parquet", "xlsx"])
def test_a_blank_is_not_taken_for_a_mark_that_the_file_lacks(tmp_path, form):
    own, raw = trained({"job": ["?", "a", "b"]})
    raw["job"] = raw["job"].mask(raw["job"] == "?")
    path = tmp_path / f"data.{form}"
    getattr(raw, "to_excel" if form == "xlsx" else f"to_{form}")(path, index=False)
    table = import_table(path, levels=as_model(own).levels).frame
    assert scored(own, table) == (pytest.approx(own.predict(raw)), {})
    assert "Every gap in “job” is passed as “?”" in scored(own, read_table(path))[1]["respelled"]


def test_a_row_is_respelled_even_if_the_reference_lacks_its_level(tmp_path):
    own, raw = trained({"money": UNDONE["money"]})
    table = read_table(written(raw, tmp_path))
    explainer = Explainer(own, table[table["money"] == 500])
    for at in raw.drop_duplicates("money").index:
        assert explainer.shap(table.loc[at]).prediction == pytest.approx(own.predict(raw)[at])


def test_rows_in_the_models_spelling_are_the_same_rows(tmp_path):
    own, raw = trained(UNDONE)
    domain = Explainer(own, read_table(written(raw, tmp_path))).domain
    assert domain.schema.including(raw) is domain.schema
    np.testing.assert_array_equal(domain.schema.encode(raw), domain.cells)


def test_levels_settle_a_question_and_yield_to_the_user(tmp_path):
    path = written(pd.DataFrame({"Due_Day": ["01/02/2024", "03/04/2024", "?"], "n": 1}), tmp_path)
    with pytest.raises(AmbiguousTableError):
        import_table(path)
    levels = {"due day": ("01/02/2024", "?"), "absent": ("a",), "n": (1, 2)}
    frame = import_table(path, levels=levels).frame
    assert frame.to_dict("list") == {"Due_Day": ["01/02/2024", "03/04/2024", "?"], "n": [1, 1, 1]}
    frame = import_table(path, ImportOptions(missing=("?",)), levels=levels).frame
    assert frame["Due_Day"].isna().tolist() == [False, False, True]
    options = ImportOptions(types={"Due_Day": "date"}, dayfirst=True)
    assert import_table(path, options, levels=levels).frame["Due_Day"][0].month == 2


def branches(*first):
    return make_column_transformer(*first, remainder="passthrough")


MODELS = {
    "imputer": lambda: make_pipeline(
        branches((make_pipeline(SimpleImputer(strategy="most_frequent"), encoder()), ["job"])),
        Ridge(),
    ),
    "moved, then encoded": lambda: make_pipeline(
        branches((StandardScaler(), ["size"])), branches((encoder(), [1])), Ridge()
    ),
    "union": lambda: make_pipeline(make_union(branches((encoder(), ["job"]))), Ridge()),
    "ensemble": lambda: TransformedTargetRegressor(
        VotingRegressor([("one", make_pipeline(branches((OrdinalEncoder(), ["job"])), Ridge()))])
    ),
    "histogram": lambda: HistGradientBoostingRegressor(max_iter=2),
    "xgboost": lambda: XGBRegressor(n_estimators=2, enable_categorical=True),
    "lightgbm": lambda: LGBMRegressor(n_estimators=2, verbose=-1),
}


@pytest.mark.parametrize("name", MODELS)
def test_levels_are_found_wherever_the_encoder_is(name):
    own, _ = trained({"job": ["$5", "?", "b "]}, MODELS[name](), "category")
    assert as_model(own).levels == {"job": ("$5", "?", "b ")}


def test_an_unnamed_model_has_its_levels_by_position_in_its_own_python(tmp_path):
    rows = np.array([[1.0, "1"], [2.0, "2"], [4.0, "3"]], object)
    own = make_pipeline(branches((encoder(), [1])), Ridge()).fit(rows, [1, 5, 2])
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(own))
    model = load_model(tmp_path / "model.pkl", trust=True, python=sys.prefix)
    assert model.levels == {1: ("1", "2", "3")}
    table = pd.DataFrame({"a": [1, 2, 4], "b": [1, 2, 3]})
    assert scored(model, table)[0] == pytest.approx(own.predict(rows))
    model.close()


def test_lone_steps_and_a_step_that_knows_its_own_columns():
    rows = pd.DataFrame({"empty": np.nan, "job": ["a", "?", "b", "b"]}, dtype=object)
    imputer = SimpleImputer(strategy="most_frequent", missing_values="?").fit(rows[["job"]])
    coder = OrdinalEncoder().fit(imputer.transform(rows[["job"]]))
    assert known_levels([imputer, coder]) == {"job": ("a", "b", "?")}
    assert known_levels([SimpleImputer(strategy="most_frequent").fit(rows), coder]) == {
        "job": ("a", "b")
    }
    assert known_levels([LabelEncoder().fit(["y", "n"])]) == {0: ("n", "y")}

    class Renaming:
        def levels_by_column(self, inner):
            return {"Job": inner[0]}

    assert known_levels([Renaming(), coder]) == {"Job": ("a", "b")}
