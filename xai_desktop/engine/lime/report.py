"""From a fit to LIME's result."""

from dataclasses import asdict, replace

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.lime.fit import SurrogateFit
from xai_desktop.engine.lime.settings import LimeSettings
from xai_desktop.engine.lime.surrogates import Leaf
from xai_desktop.engine.neighborhoods.base import Neighborhood, Perturbation
from xai_desktop.engine.results import LimeResult, Notice, Prediction, weighted
from xai_desktop.engine.rules import all_of
from xai_desktop.messages import tr
from xai_desktop.wording import score

POOR_FIT = 0.3
_FEWEST_EFFECTIVE = 30


def blank_result(
    neighborhood: Neighborhood,
    near: Perturbation,
    prediction: Prediction,
    output: int,
    settings: LimeSettings,
) -> LimeResult:
    chosen = {"width": settings.width or near.width, "distance": near.distance}
    recorded = {
        key: value for key, value in asdict(settings).items() if (key, value) != ("units", "auto")
    }
    predicted = prediction.scores[output]
    return LimeResult(
        target=prediction.classes[output] if prediction.classes else None,
        seed=settings.seed,
        model_rows=0,
        notices=neighborhood.notices,
        settings={**neighborhood.settings, **recorded, **chosen},
        predictor=neighborhood.predictor,
        done=False,
        progress=0.0,
        units=prediction.units,
        prediction=predicted,
        base=predicted,
        exact=False,
        parts=(),
        r2=0.0,
        local_prediction=predicted,
    )


def with_fit(
    blank: LimeResult,
    found: SurrogateFit,
    near: Perturbation,
    settings: LimeSettings,
    errors_in_margin: float,
) -> LimeResult:
    surrogate, predicted = found.surrogate, blank.prediction
    everything = settings.selection == "none" or settings.features >= len(near.parts)
    shown = np.arange(len(near.parts)) if everything else found.chosen
    return replace(
        blank,
        base=predicted + surrogate.base,
        parts=weighted(
            [near.parts[at] for at in shown],
            surrogate.weights[shown],
            found.stderr[shown],
            errors_in_margin,
        ),
        r2=found.r2,
        local_prediction=predicted + float(surrogate.predict(near.origin[None])[0]),
        rules=tuple(_leaf_text(leaf, near, blank) for leaf in surrogate.leaves),
    )


def _leaf_text(leaf: Leaf, near: Perturbation, blank: LimeResult) -> str:
    tests = all_of(near.split_text(*test) for test in leaf.tests) or tr("always")
    amount = score(blank.prediction + leaf.value, blank.units)
    return tr("IF {conditions} THEN about {score}", conditions=tests, score=amount)


def fit_notices(found: SurrogateFit, weights: Floats, most: float = np.inf) -> tuple[Notice, ...]:
    """`weights` are the samples'. They count for `most` at most, if a surrogate answered them."""
    notices = []
    weights = weights / weights.max()
    effective = min(weights.sum() ** 2 / (weights @ weights), most)
    if found.flat:
        text = "The model gave the same answer for every nearby input, so nothing has a weight."
        notices.append(Notice("flat", text))
    elif found.r2 < POOR_FIT:
        text = (
            "The simple model fits poorly here (R² {r2:number}), so these "
            "weights miss much of what the model does. Go by SHAP or the anchor."
        )
        notices.append(Notice("poor-fit", text, r2=round(found.r2, 2)))
    if effective < _FEWEST_EFFECTIVE:
        text = (
            "Only about {effective:.0f} samples are near enough to count. "
            "Widen the kernel, or draw more samples."
        )
        notices.append(Notice("few-samples", text, effective=effective))
    return tuple(notices)
