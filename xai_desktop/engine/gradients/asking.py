"""What both methods do before and after they ask a network for its gradients."""

from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.case import Case
from xai_desktop.engine.results import doubt_in
from xai_desktop.errors import XaiError

_SAME_SCORES = 1e-3  # a faster copy may have given the prediction


def shared_fields(case: Case, output: int) -> dict[str, Any]:
    """Those of a result that do not depend on the method."""
    around, classes = case.neighborhood, case.predict().classes
    return {
        "target": classes[output] if classes else None,
        "seed": 0,
        "class_words": case.model.class_words,
        "notices": around.notices + around.instance_notices(),
        "settings": dict(around.settings),
        "exact": doubt_in(around.notices) is None,
    }


def check_scores(case: Case, scores: Floats) -> None:
    """The gradients must be those of the network that gave the prediction."""
    own = np.array(case.predict().scores)
    if scores.shape != own.shape or not np.allclose(scores, own, _SAME_SCORES, _SAME_SCORES):
        raise XaiError(
            "The network gives other scores when its gradients are read, so they would not explain "
            "its prediction. Use LIME or SHAP."
        )


def finite(gradients: Floats) -> Floats:
    if not np.isfinite(gradients).all():
        raise XaiError("The network's gradients are NaN or infinite here. Use LIME or SHAP.")
    return np.asarray(gradients, dtype=np.float64)
