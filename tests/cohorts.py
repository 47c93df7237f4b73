"""Cohorts and exhibits without a workspace or files."""

import numpy as np
import pandas as pd

from xai_desktop.engine.choices import Choices
from xai_desktop.engine.model import Model
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.explainer import Explainer
from xai_desktop.workspace.exhibits import cohorts
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.display import Display
from xai_desktop.workspace.exhibits.exhibit import Inquiry
from xai_desktop.workspace.exhibits.exhibiting import steps_of
from xai_desktop.workspace.state import Source
from xai_desktop.workspace.tables.pairing import TablePairing


def of_scores(score, truth, weights=None, cutoff=0.5, table=None):
    """Two classes, of which 1 is the event. No model stands behind it."""
    score = np.asarray(score, float)
    return Cohort(
        name="“data.csv”",
        model_name="model",
        model=Model(predict=None, output="probability", classes=(0, 1)),
        domain=None,
        table=pd.DataFrame({"y": truth}) if table is None else table,
        outcome="y",
        rows=np.arange(len(score)),
        scores=np.column_stack([1 - score, score]),
        truth=np.asarray(truth, float),
        weights=weights,
        event=1,
        cutoff=cutoff,
    )


def pairing_of(model, table, outcome=None, inputs=None, names=("model.pkl", "data.csv")):
    """`model` is a fitted estimator or a function."""
    inputs = [key for key in table if key != outcome] if inputs is None else inputs
    pairing = TablePairing(
        source=Source(model=names[0], data=names[1]),
        title=names[1],
        explainer=Explainer(model, table[inputs]),
        table=table,
        outcome=outcome,
    )
    pairing.wait_for_fast_path()
    return pairing


def of_model(model, table, outcome=None, inputs=None, names=("model.pkl", "data.csv"), **choices):
    pairing = pairing_of(model, table, outcome, inputs, names)
    *_, scored = pairing.score_steps()
    return cohorts.cohort_of(pairing, scored, Choices(**choices))


def shown(name, cohort, other=None, **choices):
    """The exhibit's last display."""
    steps = steps_of(EXHIBITS[name], Inquiry(Choices(**choices), cohort, other))
    return [step for step in steps if isinstance(step, Display)][-1]
