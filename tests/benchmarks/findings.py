"""How often the Overview's findings are raised, rightly and wrongly.

`python -m tests.benchmarks.findings [runs] [words of a title]`. Each run has new data.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.compiled import warm_up
from xai_desktop.engine.steps import last
from xai_desktop.examples.loans import ID, OUTCOME, applicants
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.overview.analyses import Survey
from xai_desktop.workspace.state import Source

BOOSTER = partial(HistGradientBoostingClassifier, max_iter=60, random_state=0)
FOREST = partial(RandomForestClassifier, 15, min_samples_leaf=3, random_state=0)
LINEAR = partial(LogisticRegression, C=10)


def found(model, table):
    """The findings by their codes, and each column's share of the credit."""
    source = Source(model="m", data="d", outcome="y" if "y" in table else None)
    survey = Survey.of(advance(Pieces(source, as_model(model), table))[1])
    effects = last(filter(None, survey.effects(1, ())))
    findings = last(filter(None, survey.review(effects))).findings
    return {each.code: each for each in findings}, dict(
        zip(effects.names, effects.shares, strict=True)
    )


def dominance(seed, weights, estimator=LINEAR, rows=300, labelled=True, copies=False):
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, len(weights)))
    values = np.repeat(values[:, :1], len(weights), axis=1) if copies else values
    table = pd.DataFrame(values).add_prefix("x")
    outcome = (random.random(rows) < expit(values @ weights)) * 1
    model = estimator().fit(table, outcome)
    return "dominant" in found(model, table.assign(y=outcome) if labelled else table)[0]


def with_levels(seed, estimator, shown, effect=0.0, rows=3000, coded=False, crossed=False):
    """`shown` says which of 2 × `rows` are open. The model is trained on the first half."""
    random = np.random.default_rng(seed)
    values, levels = random.normal(size=(2 * rows, 4)), random.integers(400, size=2 * rows)
    sums = values @ [0.8, 0.5, 0.3, 0] + effect * random.normal(size=400)[levels]
    sums += crossed * 1.5 * np.sign(values[:, 3]) * np.sign(levels - 199.5)
    outcome = (random.random(2 * rows) < expit(sums)) * 1
    table = pd.DataFrame(values).add_prefix("x")
    table["branch"] = levels if coded else [f"b{level}" for level in levels]
    encoder = (
        OneHotEncoder(handle_unknown="ignore")
        if estimator is LINEAR
        else OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    )
    columns = make_column_transformer((encoder, ["branch"]), remainder="passthrough")
    model = estimator() if coded else make_pipeline(columns, estimator())
    model.fit(table[:rows], outcome[:rows])
    part = {"training": slice(rows), "held-out": slice(rows, None), "all": slice(None)}[shown]
    findings, shares = found(model, table.assign(y=outcome)[part].reset_index(drop=True))
    return "overfitted" in findings if shares["branch"] >= 0.05 else None


def weak_but_real(seed):
    """Age and months employed have many values, and count for a little."""
    table = applicants(10_000).drop(columns=ID).sample(2500, random_state=seed, ignore_index=True)
    outcome = (table.pop(OUTCOME) == "default") * 1
    return "overfitted" in found(BOOSTER().fit(table, outcome), table.assign(y=outcome))[0]


def trials():
    for name, estimator in {"linear": LINEAR, "booster": BOOSTER}.items():
        run = partial(dominance, estimator=estimator)
        yield f"Dominates, noise, {name}", partial(run, weights=[0] * 4)
        yield (
            f"Dominates, noise, no outcomes, {name}",
            partial(run, weights=[0] * 4, labelled=False),
        )
        yield f"Dominates, equal and weak, {name}", partial(run, weights=[0.2] * 4)
        yield f"Dominates, equal and strong, {name}", partial(run, weights=[1] * 4, rows=100)
        yield f"Dominates, copies, {name}", partial(run, weights=[0.4] * 4, copies=True)
        yield f"Dominates, truly, {name}", partial(run, weights=[1.5, 0.4, 0.4, 0.4], rows=1000)
    for name, estimator in {"linear": LINEAR, "booster": BOOSTER, "forest": FOREST}.items():
        for shown in ("training", "held-out", "all"):
            run = partial(with_levels, estimator=estimator, shown=shown)
            yield f"Overfitted, noise, {name}, {shown} rows", run
            yield f"Overfitted, a real effect, {name}, {shown} rows", partial(run, effect=1.0)
    run = partial(with_levels, estimator=BOOSTER, shown="training", coded=True)
    yield "Overfitted, noise as whole numbers", run
    yield "Overfitted, a real interaction only", partial(run, crossed=True)
    yield "Overfitted, 2,500 of the loans", weak_but_real


def main(runs="40", *words):
    warm_up()
    for title, trial in trials():
        if all(word in title for word in words):
            raised = [each for each in map(trial, range(int(runs))) if each is not None]
            print(f"{title:<52} {sum(raised):3} of {len(raised)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
