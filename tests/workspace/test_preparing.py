"""What the preparation page works out for the user is what pandas and scikit-learn would."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import LabelEncoder, MinMaxScaler, RobustScaler, StandardScaler
from xgboost import XGBRegressor

from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.preparation import CompanionStep, Input, Preparation
from xai_desktop.engine.preparation.companions import Companion
from xai_desktop.engine.steps import last
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase
from xai_desktop.workspace.assembling import fed_by
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.preparing import companions, usual
from xai_desktop.workspace.preparing.checking import check_steps
from xai_desktop.workspace.preparing.draft import draft_of
from xai_desktop.workspace.preparing.examples import Examples
from xai_desktop.workspace.preparing.training import Training
from xai_desktop.workspace.preparing.typed import typed_cell, typed_cells, typed_names
from xai_desktop.workspace.state import Source

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "area": RANDOM.choice(["urban", "rural", "semi"], 80),
        "pay": RANDOM.gamma(2, 900, 80).round(),
        "term": RANDOM.choice([36.0, 360.0, 60.0, np.nan], 80),
        "debts": RANDOM.integers(0, 3, 80),
    }
)
PAY, AREA, TERM = (Input(name=name, column=name) for name in ("pay", "area", "term"))
NUMBERS = TABLE[["pay", "debts"]]


def drafted(*lines, model=None, parts=()):
    model = as_model(model or LinearRegression().fit(NUMBERS.to_numpy(), TABLE["pay"]))
    pieces = Pieces(Source(model="m", data="d"), replace(model, companions=parts), TABLE)
    return draft_of(pieces, Preparation(inputs=lines, steps=()), None)


def checked(draft):
    return last(check_steps(draft, Examples(draft.table)))


@pytest.mark.parametrize(
    ("how", "scaler"),
    list(zip(usual.SCALINGS, [StandardScaler, MinMaxScaler, RobustScaler])),  # noqa: B905
)
def test_a_usual_scaling_is_that_of_the_scaler_on_the_training_rows(how, scaler):
    kept = TABLE.dropna()
    rows = train_test_split(kept, test_size=0.3, random_state=7, stratify=kept["area"])[0]
    draft = replace(drafted(PAY), training=Training(("term",), 0.3, 7, "area"))
    wanted = scaler().fit(rows[["pay"]]).transform(TABLE[["pay"]])[:, 0]
    assert usual.scaled(draft, PAY, how).values(TABLE) == pytest.approx(wanted)


def test_a_usual_fill_leaves_out_the_values_that_count_as_gaps():
    line, draft = Input(name="debts", column="debts", missing=(0,)), drafted(PAY)
    assert (
        usual.filled(draft, line, Phrase("The mean")).fill
        == TABLE["debts"].replace(0, np.nan).mean()
    )
    assert (
        usual.filled(draft, AREA, Phrase("The most frequent value")).fill == TABLE["area"].mode()[0]
    )
    with pytest.raises(XaiError, match="no numbers"):
        usual.filled(draft, AREA, Phrase("The median"))


def test_usual_codes_are_those_of_a_label_encoder():
    draft, terms = drafted(PAY), TABLE.dropna()
    coded = usual.in_form(draft, AREA, "codes")
    assert list(coded.values(TABLE)) == list(LabelEncoder().fit_transform(TABLE["area"]))
    as_text = replace(TERM, codes=usual.levels_of(draft, TERM).codings["Sorted as text"])
    assert list(as_text.values(terms)) == list(LabelEncoder().fit_transform(terms["term"].map(str)))


@pytest.mark.parametrize("coding", ["dummies", "dummies but the first"])
def test_added_columns_are_laid_out_as_pandas_does(coding):
    lines = usual.lines_for(drafted(PAY), ["area", "pay", "debts"], coding)
    wanted = pd.get_dummies(TABLE[["area", "pay", "debts"]], drop_first=coding != "dummies")
    made = Preparation(inputs=tuple(lines)).transform(TABLE)
    pd.testing.assert_frame_equal(made.astype(float), wanted.astype(float))


def test_zero_as_the_gap_gives_the_scores_of_a_sparse_matrix():
    lines = usual.lines_for(drafted(PAY), ["debts", "area"], "dummies")
    matrix = sparse.csr_matrix(pd.get_dummies(TABLE[["debts", "area"]]).to_numpy(float))
    fitted = XGBRegressor(n_estimators=4, n_jobs=1).fit(matrix, TABLE["pay"])
    draft = usual.with_marker(drafted(*lines, model=fitted.get_booster()), 0)
    model = fed_by(draft.source, draft.model, TABLE)
    assert model.scores(TABLE[list(model.columns)])[:, 0] == pytest.approx(fitted.predict(matrix))
    assert usual.marker_of(draft.lines) == 0
    assert usual.with_marker(draft, None).lines == tuple(lines)


def test_a_guess_stays_one_until_its_origin_is_changed_or_accepted():
    draft = drafted(replace(PAY, source="guessed"), TERM)
    for same in (draft.with_line(0, fill=1.0, scale=2.0), draft.moved([0], 1).moved([1], 0)):
        assert same.lines[0].source == "guessed"
    for sure in (draft.with_line(0, column="debts"), draft.accepted([0])):
        assert sure.lines[0].source == "stated"


def test_a_scaler_takes_the_place_of_the_scaling_that_stood_in_for_it():
    scaler = StandardScaler().fit(TABLE[["pay"]])
    fitted = LinearRegression().fit(NUMBERS.to_numpy(), TABLE["pay"])
    part = Companion("scaler.pkl", scaler)
    draft = drafted(replace(PAY, scale=9.0), Input(name="debts", column="debts"), parts=(part,))
    draft = companions.with_step(draft, companions.likely_step(draft, part))
    draft = draft.with_line(0, name="wage")
    assert draft.steps == (CompanionStep("scaler.pkl", "StandardScaler", ("wage",)),)
    wanted = fitted.predict(np.c_[scaler.transform(TABLE[["pay"]]), TABLE["debts"]])
    assert fed_by(draft.source, draft.model, TABLE).scores(NUMBERS)[:, 0] == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ((), "the list has 0. Add 2"),
        ((PAY, TERM, AREA), "Remove 1"),
        ((PAY, Input(name="lost")), "Say where “lost” comes from"),
        ((PAY, Input(name="x", formula="[pays] + 1")), "no column “pays”. Is “pay” meant"),
        ((PAY, Input(name="x", formula='[pay] + "a"')), "not compute with it"),
        ((PAY, AREA), "failed while predicting"),
    ],
)
def test_a_draft_that_cannot_be_used_says_why(lines, words):
    result = checked(drafted(*lines))
    assert result.feeding is None
    assert words in result.problem


def test_examples_show_each_result_and_what_becomes_of_a_gap():
    examples = Examples(TABLE)
    assert ("a gap", "12") in examples.of(replace(TERM, fill=12)).pairs
    dummy = dict(examples.of(replace(AREA, equals="semi")).pairs)
    assert dummy == {"semi": "1", "urban": "0", "rural": "0"}
    assert examples.of(Input(name="const", formula="1")).pairs == (("always", "1"),)


def test_what_is_typed_is_read_by_the_kind_of_its_column():
    draft = drafted(PAY)
    assert typed_cells(draft, PAY, "0; −999") == (0, -999)
    assert typed_cell(draft, AREA, " 007 ") == "007"
    for text in ("1,5", "nan", "many"):
        with pytest.raises(XaiError, match="not a number"):
            typed_cell(draft, PAY, text)
    assert typed_names((0, 1), ["", "bad"]) == ("0", "bad")
    with pytest.raises(XaiError, match="same name"):
        typed_names((0, 1), ["1", ""])


def test_all_of_a_projects_files_open_together(tmp_path):
    fitted = LinearRegression().fit(NUMBERS, TABLE["pay"])
    for name in ("first.pkl", "second.pkl"):
        (tmp_path / name).write_bytes(pickle.dumps(fitted))
    for name in ("app.py", "README.md", "requirements.txt"):
        (tmp_path / name).write_text("numpy\n")
    TABLE.to_csv(tmp_path / "rows.csv", index=False)
    pd.DataFrame({"other": range(900)}).to_csv(tmp_path / "larger.csv", index=False)
    pieces, question = advance(Pieces().with_files(sorted(map(str, tmp_path.iterdir()))))
    assert question.choices == (str(tmp_path / "first.pkl"), str(tmp_path / "second.pkl"))
    pairing = advance(pieces.with_choice(question.choices[1]))[1]
    assert pairing.source.title == "second.pkl + rows.csv"


def test_a_folder_brings_its_own_data_after_a_pair_that_did_not_fit(tmp_path):
    for name, table in (("unfit", TABLE[["area", "term"]]), ("fit", TABLE)):
        (tmp_path / name).mkdir()
        table.to_csv(tmp_path / name / "rows.csv", index=False)
        fitted = LinearRegression().fit(NUMBERS, TABLE["pay"])
        (tmp_path / name / "model.pkl").write_bytes(pickle.dumps(fitted))
    pieces, question = advance(Pieces().with_files([str(tmp_path / "unfit")]))
    assert question.draft.names == ["pay", "debts"]
    pairing = advance(pieces.with_files([str(tmp_path / "fit")], waiting=True))[1]
    assert pairing.source.data == str(tmp_path / "fit" / "rows.csv")


def test_dummies_find_their_levels_in_a_column_of_another_name():
    dummies = pd.get_dummies(TABLE["area"], prefix="zone").astype(float)
    lines = [Input(name=name) for name in dummies]
    draft = drafted(*lines, model=LinearRegression().fit(dummies, TABLE["pay"]))
    made = draft.with_lines(range(3), lambda line: usual.from_column(draft, line, "area"))
    pd.testing.assert_frame_equal(made.preparation.transform(TABLE), dummies)


def test_a_function_that_names_nothing_can_be_told_its_outcome_and_classes():
    def predict(rows):
        assert "area" not in rows
        return np.eye(3)[rows["debts"].to_numpy(int)]

    draft = drafted(AREA, Input(name="debts", column="debts"), model=predict).with_outcome("area")
    outcomes = {"rural": 2, "semi": 0, "urban": 1}
    result = checked(draft.changed(outcomes=outcomes))
    assert result.outcomes == outcomes
    assert result.feeding.quality.value == (TABLE["area"].map(outcomes) == TABLE["debts"]).mean()
