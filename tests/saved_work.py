"""Saved files to test with. `python -m tests.saved_work FOLDER` writes one of each kind."""

import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from xai_desktop import messages
from xai_desktop.cli import main
from xai_desktop.engine import lime
from xai_desktop.engine.anchors.trials import Trials
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.rules import Clause, Condition
from xai_desktop.engine.steps import last
from xai_desktop.files.saved import write_work
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.saved.saving import completed, gathered
from xai_desktop.workspace.state import CaseState, ExplainWork, Source

VERSION_1 = Path(__file__).parent / "files" / "saved" / "version-1"
QUICK = {"shap": {"budget": 256}, "lime": {"samples": 256, "seed": 3}, "anchor": {"budget": 4000}}


def later_engine(monkeypatch):
    """One that draws everything in another way, and has other words for it."""
    sampled = import_module("xai_desktop.engine.shapley.sampled")
    pairs, start, part = sampled.draw_pairs, Trials.__init__, TableNeighborhood._part

    def plain_draws(samples, dimensions, seed):
        return np.array_split(np.random.default_rng(seed + 99).random((samples, dimensions)), 8)

    def background(domain, count, seed):
        return np.random.default_rng(seed + 99).permutation(domain.cells)[:count]

    monkeypatch.setattr(sampled, "draw_pairs", lambda *of: pairs(*of[:2], of[2].spawn(1)[0]))
    monkeypatch.setattr(lime, "scrambles", plain_draws)
    monkeypatch.setattr(TableDomain, "_draw", background)
    monkeypatch.setattr(Trials, "__init__", lambda *of: start(*of[:-1], of[-1] + 99))
    monkeypatch.setattr(TableNeighborhood, "_part", lambda *of: replace(part(*of), label="Teil"))
    monkeypatch.setattr(Clause, "text", "Bedingung")
    monkeypatch.setattr(messages, "localize", lambda text, context: f"Achtung! {text}")


def explained(pairing, state):
    """All three methods on a case, ready to be written."""
    case = pairing.case(state)
    classes, event = case.predict().classes, pairing.standing_event
    aim = {} if event is None else {"target": classes[event]}  # as the window has it
    results = {
        name: last(getattr(case, name)(**options, **({} if name == "anchor" else aim)))
        for name, options in QUICK.items()
    }
    if state.held is not None:
        results["anchor"] = last(case.check(state.held, **QUICK["anchor"]))
    work = ExplainWork(options=QUICK, results=results, prediction=case.predict())
    return completed(gathered(pairing, state, work), pairing)


def write_files(folder):
    """A model that opens without consent, and a table with a column that it does not take."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "id": [f"PERSON-{at:04d}" for at in range(120)],
            "debt": random.integers(0, 101, 120),
            "<i>age</i>": random.integers(18, 80, 120),
            "home": random.choice(["<b>x</b>", "{{7*7}}", "=1+1"], 120),
        }
    )
    table["result"] = np.where(table["debt"] + random.normal(0, 15, 120) > 50, "bad", "good")
    table.to_csv(folder / "people.csv", index=False)
    write_model(folder / "model.skops", table)
    return Source(model=str(folder / "model.skops"), data=str(folder / "people.csv"))


def write_model(path, table, strength=1.0):
    steps = make_column_transformer((OneHotEncoder(), ["home"]), remainder="passthrough")
    model = make_pipeline(steps, LogisticRegression(C=strength, max_iter=500))
    skops.io.dump(model.fit(table.drop(columns=["id", "result"]), table["result"]), path)


def write_case(path, source, trust=False):
    pairing = advance(Pieces(source), trust)[1]
    write_work(path, work := explained(pairing, CaseState(row=5, edits={"debt": 77})))
    return work


def write_samples(folder):
    def example(name):
        return advance(Pieces(Source(example=name)))[1]

    iris = example("iris")
    state = CaseState(row=7, edits={iris.columns[3].name: 1.4})
    write_work(folder / "table.xai", explained(iris, state))
    edits = {"text": "The food was not bad, and the staff were lovely.", "removed": [[30, 35]]}
    write_work(folder / "text.xai", explained(example("reviews"), CaseState(edits=edits)))
    state = CaseState(row=1, edits={"hidden": [2]}, held=(Condition(0),))
    write_work(folder / "image.xai", explained(example("sticker"), state))
    main(["decide", "--example", "loans", "--row", "3", "--save", str(folder / "decision.xai")])


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]))
