"""A model whose steps were left in its training code, with its scaler, raw data and preparations.

`python -m tests.prepared_work FOLDER` writes them, and saved work that uses them.
"""

import pickle
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from tests.saved_work import explained
from xai_desktop.cli import main
from xai_desktop.files.saved import write_work
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.state import CaseState, Source

VERSION_2 = Path(__file__).parent / "files" / "saved" / "version-2"
COLUMNS = ["Age", "Married", "Area", "Income", "Co-income"]
INPUTS = """
[[inputs]]
name = "x_age"
column = "Age"

[[inputs]]
name = "x_married"
column = "Married"
codes = { Yes = 1, No = 0 }

[[inputs]]
name = "x_town"
column = "Area"
equals = "Town"

[[inputs]]
name = "x_urban"
column = "Area"
equals = "Urban"

[[inputs]]
name = "x_income"
formula = "log([Income] + [Co-income])"
"""
PREPARATION = f"format = 1\n{INPUTS}"
UNSCALED = f"format = 1\nsteps = []\n{INPUTS}"
POLICY = """adverse_class = "Yes"
cutoff = 0.5
background = 20
[lender]
name = "A bank"
address = "1 High Street"
contact = "555 0100"
[features.Income]
change = "any"
min = -5000
"""
# The rows that `applicants(spoilt=True)` spoils, and what is wrong with each.
SPOILT = {
    0: "“Age” is missing",
    7: "“Engaged” in “Married” has no code",
    8: "log([Income] + [Co-income]) has no value where Income is 0 and Co-income is 0",
}


def applicants(count=150, spoilt=False):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "Age": random.integers(20, 70, count),
            "Married": random.choice(["Yes", "No"], count),
            "Area": random.choice(["Rural", "Town", "Urban"], count),
            "Income": random.integers(10, 90, count) * 100,
            "Co-income": random.integers(0, 4, count) * 900,
        }
    )
    inputs = encoded(table)
    risk = (inputs - inputs.mean(axis=0)) @ [-0.06, -1, 1, -1, -4] + random.logistic(size=count)
    table["Default"] = np.where(risk > 0, "Yes", "No")
    if spoilt:
        table = table.astype({"Age": float})
        table.loc[0, "Age"], table.loc[7, "Married"] = np.nan, "Engaged"
        table.loc[8, ["Income", "Co-income"]] = 0
    return table


def encoded(table):
    """As the author's training code does it."""
    flags = [table["Married"] == "Yes", table["Area"] == "Town", table["Area"] == "Urban"]
    income = np.log(table["Income"] + table["Co-income"])
    return np.column_stack([table["Age"], *flags, income]).astype(float)


def write_files(folder, estimator=None, spoilt=False, preparation=PREPARATION, rows=150):
    """The source, and the author's own probability of default for any rows."""
    table = applicants()
    scaler = StandardScaler().fit(encoded(table))
    model = LogisticRegression() if estimator is None else estimator
    model.fit(scaler.transform(encoded(table)), (table["Default"] == "Yes").astype(int))
    for name, thing in {"model.pkl": model, "scaler.pkl": scaler}.items():
        (folder / name).write_bytes(pickle.dumps(thing))
    applicants(spoilt=spoilt)[:rows].to_csv(folder / "loans.csv", index=False)
    (folder / "preparation.toml").write_text(preparation)
    (folder / "policy.toml").write_text(POLICY)
    source = Source(
        model=str(folder / "model.pkl"),
        companions=(str(folder / "scaler.pkl"),),
        data=str(folder / "loans.csv"),
        preparation=preparation,
    )
    return source, lambda rows: model.predict_proba(scaler.transform(encoded(rows)))[:, 1]


def flags(folder):
    files = {"model": "model.pkl", "with": "scaler.pkl", "data": "loans.csv"}
    files["preparation"] = "preparation.toml"
    return [word for flag, name in files.items() for word in (f"--{flag}", str(folder / name))]


def paired(source):
    return advance(Pieces(source))[1]


def write_samples(folder):
    source, _ = write_files(folder)
    state = CaseState(row=5, edits={"Area": "Town"})
    write_work(folder / "table.xai", explained(paired(source), state))
    unscaled = replace(source, preparation=UNSCALED)
    write_work(folder / "doubtful.xai", explained(paired(unscaled), state))
    decide = ["decide", *flags(folder), "--policy", str(folder / "policy.toml"), "--row", "3"]
    assert main([*decide, "--save", str(folder / "decision.xai")]) == 0


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]))
