"""What to say of an outcome column that a model's classes do not explain."""

import pandas as pd

from xai_desktop.engine.feeding.outcomes import fits
from xai_desktop.engine.model import Model
from xai_desktop.engine.results import Notice
from xai_desktop.wording import quoted

_SAMPLE = 2000


def notices(model: Model, outcomes: pd.Series) -> tuple[Notice, ...]:
    if fits(model, outcomes.head(_SAMPLE)):
        return ()
    wanted = f"the model's classes, {quoted(model.classes)}" if model.classes else "numbers"
    text = (
        f"Values of “{outcomes.name}” are not {wanted}, so mistakes cannot be told for those "
        "rows. Choose another outcome column, or say which value is which class."
    )
    return (Notice("outcome-mismatch", text),)
