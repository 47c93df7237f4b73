"""A lender with two inputs, so that its whole decision surface can be drawn."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.case import Case
from xai_desktop.explainer import Explainer
from xai_desktop.lessons.scenes import Mark, Plot, PlotAxis
from xai_desktop.lessons.steps import Lab, per_language
from xai_desktop.messages import tr

Point = tuple[float, float]  # income and debt
INCOME, DEBT = 0, 1
SIDE = 10.0
DECLINED = "declined"


def toy_classes() -> tuple[str, str]:
    return tr("approved", context="lesson"), declined_class()


def declined_class() -> str:
    return tr("declined", context="lesson")


def _columns() -> list[str]:
    return [tr("Income", context="lesson"), tr("Debt", context="lesson")]


def risk(income: Any, debt: Any) -> Floats:
    """The chance of being declined. Its border winds, so no one line describes it."""
    return expit(1.3 * (debt - 1.5 - 0.55 * income - 1.6 * np.sin(0.95 * income)))


def case_at(point: Point) -> Case:
    return _explainer().case(dict(zip(_columns(), point, strict=True)))


def surface(lab: Lab, marks: Sequence[Mark], **options: Any) -> Plot:
    across, up = (PlotAxis(lab.say(key), 0, SIDE) for key in ("income_axis", "debt_axis"))
    return Plot(lab.say("surface"), across, up, marks, _risks(), **options)


@per_language(maxsize=1)
def _explainer() -> Explainer:
    def predict(rows: pd.DataFrame) -> Floats:
        declined = risk(*rows.to_numpy().T)
        return np.column_stack([1 - declined, declined])

    applicants = np.random.default_rng(0).uniform(0, SIDE, (4000, 2)).round(2)
    reference = pd.DataFrame(applicants, columns=_columns())
    return Explainer(predict, reference, classes=toy_classes())


@cache
def _risks() -> Floats:
    places = (np.arange(160) + 0.5) * SIDE / 160
    return risk(places[None, :], places[::-1, None])
