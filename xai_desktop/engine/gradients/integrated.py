"""Integrated Gradients, with more and more steps until the integral has settled."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import stdtrit

from xai_desktop.engine.case import Case, settings_from
from xai_desktop.engine.checks import whole
from xai_desktop.engine.gradients import quadrature
from xai_desktop.engine.gradients.asking import check_scores, finite, shared_fields
from xai_desktop.engine.gradients.heat import Heat
from xai_desktop.engine.gradients.paths import PartSlopes, PicturePath, TextPath
from xai_desktop.engine.gradients.result import IntegratedGradientsResult
from xai_desktop.engine.neighborhoods.image import ImageNeighborhood
from xai_desktop.engine.neighborhoods.text import TextNeighborhood
from xai_desktop.engine.results import Notice, weighted
from xai_desktop.engine.settings import Number, setting
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase

_FEWEST_STEPS, _MOST_STEPS = 16, 1024
_SETTLED_GAP = 0.01
_SETTLED_MARGIN = 0.01  # of the largest weight
WIDE_GAP = 0.05  # Sundararajan and others ask for more steps beyond this
_ABOUT_STEPS = Phrase(
    "The most points at which the slope is read, on the way from the baseline. Fewer are used if "
    "the weights settle sooner."
)


@dataclass(frozen=True)
class IntegratedGradientsSettings:
    steps: int = setting(
        128, Number(Phrase("Most steps"), _ABOUT_STEPS, _FEWEST_STEPS, _MOST_STEPS, 16)
    )

    def __post_init__(self) -> None:
        whole("steps", self.steps, _FEWEST_STEPS, _MOST_STEPS)


def integrated_gradients(
    case: Case, target: Any = None, **options: Any
) -> Iterator[IntegratedGradientsResult]:
    around, model = case.neighborhood, case.model
    if not isinstance(around, ImageNeighborhood | TextNeighborhood):
        raise XaiError("Integrated Gradients explains pictures and texts only. Use LIME or SHAP.")
    if model.path_slopes is None:
        raise XaiError(
            "Integrated Gradients needs the gradients at a network's input, and this model does "
            "not give them. Open the network in PyTorch's or Hugging Face's own format, or use "
            "LIME or SHAP, which need only its scores."
        )
    settings, output = settings_from(IntegratedGradientsSettings, options), case.output(target)
    path = PicturePath(around) if isinstance(around, ImageNeighborhood) else TextPath(around)
    ask = partial(model.differentiate, model.path_slopes, *path.ends, output)
    blank, itself = ask(np.zeros(1)), ask(np.ones(1))
    check_scores(case, itself["scores"][0])
    base, prediction = finite(np.append(blank["outputs"], itself["outputs"])).tolist()
    shared = shared_fields(case, output)
    shared["exact"] = False
    shared["notices"] += path.notices(itself)
    shared["settings"] |= {"steps": settings.steps}
    result = IntegratedGradientsResult(
        **shared,
        model_rows=3,
        units="log-odds" if model.units == "probability" else model.units,
        prediction=prediction,
        base=base,
        parts=(),
        baseline=itself.get("baseline", "fill"),
        steps=0,
        done=False,
        progress=0.0,
    )
    most = 1 << int(settings.steps).bit_length() - 1
    intervals, known = _FEWEST_STEPS, dict[float, PartSlopes]()
    # Not the model's own batches, which follow from a timing: a gradient keeps every layer.
    batch = 1 if around.kind == "image" else int(np.clip(512 // len(itself["offsets"]), 1, 16))
    while True:
        points = quadrature.points(intervals)
        new = np.array([point for point in points if point not in known])
        for start in range(0, len(new), batch):
            yield result
            some = new[start : start + batch]
            for point, slopes in zip(some, finite(ask(some)["slopes"]), strict=True):
                known[point] = path.by_part(slopes, itself)
            result = replace(result, model_rows=len(known) + 3, progress=len(known) / most)
        result = _integrated(case, result, [known[point] for point in points], itself.get("box"))
        if intervals == most or _is_settled(result):
            yield replace(result, done=True, progress=1.0, notices=with_gap_notice(result))
            return
        intervals *= 2


def with_gap_notice(result: IntegratedGradientsResult) -> tuple[Notice, ...]:
    if result.gap_share <= WIDE_GAP:
        return result.notices
    wide = Notice(
        "wide-gap",
        "After {steps:,} steps the weights miss the change from the baseline by {share:percent}, "
        "so they are rough. Allow more steps.",
        steps=result.steps,
        share=result.gap_share,
    )
    return (wide, *result.notices)


def _integrated(
    case: Case, result: IntegratedGradientsResult, slopes: list[PartSlopes], box: Any
) -> IntegratedGradientsResult:
    by_part, by_cell = map(np.array, zip(*slopes, strict=True))
    stderr, freedom = quadrature.error(by_part)
    weights, reach = quadrature.integral(by_part), float(stdtrit(freedom, 0.975))
    heat = None if box is None else Heat.of(quadrature.integral(by_cell), box)
    parts = weighted(case.parts, weights, stderr, reach)
    return replace(result, parts=parts, heat=heat, steps=len(slopes))


def _is_settled(result: IntegratedGradientsResult) -> bool:
    widest = max(part.margin for part in result.parts)
    narrow = widest <= _SETTLED_MARGIN * abs(result.parts[0].weight)
    return narrow and result.gap_share <= _SETTLED_GAP
