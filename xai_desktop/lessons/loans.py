"""The loans example, trained once for all the lessons that use it."""

from dataclasses import replace
from functools import cache

import pandas as pd

from xai_desktop.engine.compiled import warm_up
from xai_desktop.engine.results import ShapResult
from xai_desktop.examples import Example
from xai_desktop.examples.shared import shared_example
from xai_desktop.explainer import Explainer
from xai_desktop.lessons.steps import Lab

DEFAULT = "default"
# The keys of the columns' short labels.
COLUMNS = {
    "age": "Age",
    "income": "Monthly income",
    "spending": "Total spending",
    "job": "Months employed",
    "debt": "Debt-to-income ratio",
    "late": "Late payments",
}


@cache
def example() -> Example:
    return shared_example("loans")


@cache
def explainer() -> Explainer:
    warm_up()  # on a first start this compiles in a child process, which leaves the window free
    return Explainer(example().model, example().rows)


@cache
def risks() -> pd.Series:
    """The model's probability of default for each of the example's rows."""
    model = explainer().model
    scores = model.scores(example().rows[list(COLUMNS.values())])
    return pd.Series(scores[:, model.class_index(DEFAULT)])


def names(lab: Lab) -> dict[str, str]:
    """Each column's name in the lesson's own words, which are short enough for a projector."""
    return {name: lab.say(f"{key}_name") for key, name in COLUMNS.items()}


def renamed(result: ShapResult, lab: Lab) -> ShapResult:
    new = names(lab)
    parts = [
        replace(part, name=new[part.name], label=part.label.replace(part.name, new[part.name]))
        for part in result.parts
    ]
    return replace(result, parts=tuple(parts))


def risky_applicant(seed: int) -> pd.Series:
    """One who is likely to default, with late payments, high debt and a low income."""
    rows = example().rows
    marked = (rows["Late payments"] >= 2) & (rows["Debt-to-income ratio"] > 0.45)
    pool = rows[marked & (rows["Monthly income"] < 3600) & (risks() > 0.7)]
    return pool.iloc[seed % len(pool)]
