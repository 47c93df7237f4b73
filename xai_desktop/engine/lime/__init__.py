"""LIME: a simple model fitted to weighted samples near one instance."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import islice

import numpy as np
from scipy.special import stdtrit

from xai_desktop.engine.lime.fit import SurrogateFit, fit
from xai_desktop.engine.lime.samples import SCRAMBLES, SampleBlock, kernel, scrambles
from xai_desktop.engine.lime.settings import LimeSettings
from xai_desktop.engine.lime.surrogates import Leaf
from xai_desktop.engine.neighborhoods.base import Perturbation
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import LimeResult, Notice, Prediction, weighted
from xai_desktop.errors import XaiError
from xai_desktop.wording import score

__all__ = ["LimeSettings", "lime_steps", "scrambles"]

POOR_FIT = 0.3
_FEWEST_EFFECTIVE = 30
_MOST_CELLS = 60_000_000


def lime_steps(
    query: Query, prediction: Prediction, output: int, settings: LimeSettings
) -> Iterator[LimeResult | None]:
    neighborhood = query.neighborhood
    if settings.samples * neighborhood.dimensions > _MOST_CELLS:
        most = _MOST_CELLS // neighborhood.dimensions
        raise XaiError(
            "With this many parts LIME takes at most {most:,} samples. Ask for fewer.", most=most
        )
    near = neighborhood.perturbation(settings.sampling, settings.boost, settings.distance)
    width = settings.width or near.width
    chosen = {"width": width, "distance": near.distance}
    predicted = prediction.scores[output]
    blank = LimeResult(
        target=prediction.classes[output] if prediction.classes else None,
        seed=settings.seed,
        model_rows=0,
        notices=neighborhood.notices,
        settings={**neighborhood.settings, **asdict(settings), **chosen},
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
    yield blank
    blocks: list[SampleBlock] = []
    # A compiled model answers faster than a preview can be fitted, and gains from larger batches.
    previews, together = ((), 2) if neighborhood.predictor == "compiled" else ((2, 4, 6), 1)
    waiting = iter(scrambles(settings.samples, neighborhood.dimensions, settings.seed))
    while batch := list(islice(waiting, together)):
        drawn = near.draw(np.concatenate(batch))
        ends = np.cumsum([len(uniforms) for uniforms in batch[:-1]], dtype=np.intp)
        weights = np.split(kernel(drawn.distances, width) * drawn.corrections, ends)
        if min(map(np.sum, weights)) < 1e-200:
            raise XaiError(
                "A kernel width of {width:number} gives no sample a weight. Widen it.", width=width
            )
        outputs = yield from query.outputs(drawn.recipes)
        # Fitting the change from the instance keeps the digits of a very large target.
        changes = np.split(outputs[:, output] - predicted, ends)
        blocks += map(SampleBlock, np.split(drawn.features, ends), changes, weights)
        if len(blocks) in (*previews, SCRAMBLES):
            yield _result(blank, fit(blocks, near.origin, settings), near, blocks, settings)


def _result(
    blank: LimeResult,
    found: SurrogateFit,
    near: Perturbation,
    blocks: list[SampleBlock],
    settings: LimeSettings,
) -> LimeResult:
    surrogate, predicted = found.surrogate, blank.prediction
    everything = settings.selection == "none" or settings.features >= len(near.parts)
    shown = np.arange(len(near.parts)) if everything else found.chosen
    result = replace(
        blank,
        done=len(blocks) == SCRAMBLES,
        progress=len(blocks) / SCRAMBLES,
        base=predicted + surrogate.base,
        parts=weighted(
            [near.parts[at] for at in shown],
            surrogate.weights[shown],
            found.stderr[shown],
            float(stdtrit(len(blocks) - 1, 0.975)),
        ),
        r2=found.r2,
        local_prediction=predicted + float(surrogate.predict(near.origin[None])[0]),
        rules=tuple(_leaf_text(leaf, near, blank) for leaf in surrogate.leaves),
    )
    if not result.done:
        return result
    return replace(result, notices=blank.notices + _notices(found, blocks))


def _leaf_text(leaf: Leaf, near: Perturbation, blank: LimeResult) -> str:
    tests = " AND ".join(near.split_text(*test) for test in leaf.tests) or "always"
    return f"IF {tests} THEN about {score(blank.prediction + leaf.value, blank.units)}"


def _notices(found: SurrogateFit, blocks: list[SampleBlock]) -> tuple[Notice, ...]:
    notices = []
    weights = np.concatenate([block.weights for block in blocks])
    weights /= weights.max()
    effective = weights.sum() ** 2 / (weights @ weights)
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
