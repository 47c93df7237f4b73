"""Grad-CAM: where a network's last map of a picture holds what raises a class's score."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from xai_desktop.engine.case import Case, settings_from
from xai_desktop.engine.gradients.asking import check_scores, finite, shared_fields
from xai_desktop.engine.gradients.heat import Heat, region_sums
from xai_desktop.engine.gradients.result import GradCamResult
from xai_desktop.engine.neighborhoods.image import ImageNeighborhood
from xai_desktop.engine.results import Notice, weighted
from xai_desktop.errors import XaiError

_NO_HEAT = Notice(
    "no-heat", "No place in the network's last map speaks for this class, so there is no heat."
)


@dataclass(frozen=True)
class GradCamSettings:
    """It has none."""


def gradcam(case: Case, target: Any = None, **options: Any) -> Iterator[GradCamResult]:
    around, model = case.neighborhood, case.model
    if not isinstance(around, ImageNeighborhood):
        raise XaiError("Grad-CAM explains pictures only. Use LIME or SHAP.")
    if model.gradcam is None:
        raise XaiError(
            "Grad-CAM needs the gradients at a network's last map of the picture, and this model "
            "does not give them. Use LIME or SHAP, which need only its scores."
        )
    settings_from(GradCamSettings, options)
    output = case.output(target)
    answer = model.differentiate(model.gradcam, around.picture, output)
    check_scores(case, answer["scores"])
    heat = Heat.of(np.maximum(finite(answer["cells"]), 0), answer["box"])
    weights = region_sums(heat.spread(around.owners.shape), around.owners)
    shared = shared_fields(case, output)
    shared["notices"] = tuple(
        each for each in shared["notices"] if each.code != "fill-keeps-colour"
    ) + (_NO_HEAT,) * (not weights.any())
    yield GradCamResult(
        **shared,
        model_rows=2,
        units="value" if model.classes is None else "margin",
        prediction=float(answer["output"]),
        base=0.0,
        parts=weighted(case.parts, weights),
        heat=heat,
    )
