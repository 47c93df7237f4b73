import json
import pickle
import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from tests.authors import dummies, outcome_of, people
from tests.damage import check_damaged
from tests.real_data import shared
from xai_desktop import XaiError, load_model, read_table
from xai_desktop.cli import main
from xai_desktop.workspace.opening import Pieces, advance


@pytest.fixture
def score(capsys):
    def call(*words):
        code = main(["score", "--json", *map(str, words)])
        out, error = capsys.readouterr()
        assert code == 0, error
        return json.loads(out)

    return call


@pytest.fixture
def folder(tmp_path):
    """A repository with its model in one folder and its data in another, and the true scores."""
    table = people(200)
    made = dummies(table, drop_first=True)
    scaler = StandardScaler().fit(made.to_numpy())
    model = LogisticRegression().fit(scaler.transform(made.to_numpy()), outcome_of(table))
    home = tmp_path / "repository"
    for name in ("models", "data", ".venv"):
        (home / name).mkdir(parents=True)
    for name, thing in {
        "models/m.sav": model,
        "models/sc.pkl": scaler,
        ".venv/x.pkl": model,
    }.items():
        (home / name).write_bytes(pickle.dumps(thing))
    (home / "models/columns.json").write_text(json.dumps(list(made)))
    (home / "app.py").write_text("raise SystemExit('never run')")
    table.to_csv(home / "data/train.csv", index=False)
    table[["ID"]].assign(guess=0).to_csv(home / "data/submission.csv", index=False)
    return home, model.predict_proba(scaler.transform(made.to_numpy()))


def test_every_route_gives_the_same_answer(score, folder):
    home, truth = folder
    found = score("--model", home)
    assert (found["verdict"], found["classes"]) == ("confirmed", [0, 1])
    np.testing.assert_allclose(found["scores"], truth)
    pairing = advance(Pieces().with_files([str(home)]))[1]
    assert pairing.identity == found["identity"]
    table = read_table(home / "data/train.csv")
    companions = [home / "models/sc.pkl", home / "models/columns.json"]
    model = load_model(home / "models/m.sav", companions=companions, data=table, label="Default")
    np.testing.assert_allclose(model.scores(table[list(model.columns)]), truth)


def test_a_saved_preparation_can_be_corrected(score, folder, tmp_path):
    home, truth = folder
    first = score("--model", home, "--save-preparation", saved := tmp_path / "p.toml")
    again = score("--model", home, "--preparation", saved)
    assert (again["scores"], again["identity"]) == (first["scores"], first["identity"])
    saved.write_text(saved.read_text("utf-8").replace('equals = "Yes"', 'equals = "No"'))
    changed = score("--model", home, "--preparation", saved)
    assert changed["identity"] != first["identity"]
    assert not np.allclose(changed["scores"], truth)


def test_a_row_without_a_score(score, folder, tmp_path):
    home, truth = folder
    score("--model", home, "--save-preparation", tmp_path / "p.toml")
    people(200).assign(Age=lambda t: t["Age"].mask(t.index == 3)).to_csv(
        tmp_path / "d.csv", index=False
    )
    flags = ["--data", tmp_path / "d.csv", "--preparation", tmp_path / "p.toml"]
    found = score("--model", home, *flags, "--out", tmp_path / "out.csv")
    assert [at for at, row in enumerate(found["scores"]) if row is None] == [3]
    truth[3] = np.nan
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv")["probability 1"], truth[:, 1])


def test_several_models_are_named(folder):
    home, _ = folder
    (home / "other.pkl").write_bytes((home / "models/m.sav").read_bytes())
    with pytest.raises(XaiError, match=r"other\.pkl.*models/m\.sav"):
        load_model(home)


def test_a_damaged_list_of_columns(folder):
    home, _ = folder
    listed = home / "models/columns.json"
    check_damaged(listed, listed.read_bytes(), lambda _: load_model(home), 15)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_shared_cases(score, tmp_path):
    write_cases = runpy.run_path(shared("cases/make.py"))["write_cases"]
    credit = pd.read_csv(shared("data/german/credit.csv"), keep_default_na=False)
    columns = ["checking_balance", "months_loan_duration", "credit_history", "age", "amount"]
    for case in write_cases(credit[columns], (credit["default"] == 2).to_numpy(int), tmp_path):
        home = tmp_path / case["name"]
        flags = [word for name in case["with"] for word in ("--with", home / name)]
        flags += ["--preparation", home / case["preparation"]] if case["preparation"] else []
        found = score("--model", home / case["model"], "--data", home / "data.csv", *flags)
        assert (found["verdict"] == "doubtful") == (case["expect"] == "doubtful"), case
        if case["expect"] != "doubtful":
            truth = np.loadtxt(home / "truth.csv")
            np.testing.assert_allclose(np.array(found["scores"])[:, 1], truth, atol=1e-6)
