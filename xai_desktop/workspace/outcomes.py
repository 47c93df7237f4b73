"""What to say of an outcome column that a model's classes do not explain."""

import pandas as pd

from xai_desktop.engine.feeding.outcomes import fits
from xai_desktop.engine.model import Model
from xai_desktop.engine.results import Notice
from xai_desktop.messages import Phrase

_SAMPLE = 2000


def notices(model: Model, outcomes: pd.Series) -> tuple[Notice, ...]:
    known = outcomes.dropna()  # newer data may have none yet
    if known.empty or fits(model, known.head(_SAMPLE)):
        return ()
    wanted = Phrase("numbers")
    if model.classes:
        wanted = Phrase("the model's classes, {classes:quoted}", classes=model.classes)
    return (
        Notice(
            "outcome-mismatch",
            "Values of “{name}” are not {wanted}, so mistakes cannot be told for those rows. "
            "Choose another outcome column, or say which value is which class.",
            name=outcomes.name,
            wanted=wanted,
        ),
    )
