"""LIME for a network: its usual samples are put to the surrogate of the pool, not to the model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.lime import lime_steps
from xai_desktop.engine.lime.fit import SurrogateFit, errors_in_margin, fit
from xai_desktop.engine.lime.report import blank_result, fit_notices, with_fit
from xai_desktop.engine.lime.samples import SCRAMBLES, Moments, SampleBlock, closeness, scrambles
from xai_desktop.engine.lime.settings import LimeSettings
from xai_desktop.engine.pool.process import GaussianProcess
from xai_desktop.engine.pool.readings import is_settled, read, unseen_share
from xai_desktop.engine.pool.steps import pool_steps
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import Z95, LimeResult, Prediction

_SAMPLES = 4096


def pooled_lime_steps(
    query: Query, prediction: Prediction, output: int, settings: LimeSettings, settles: bool
) -> Iterator[LimeResult | None]:
    """If it `settles`, it ends as soon as the leading parts have."""
    around = query.neighborhood
    near = around.perturbation(settings.sampling, settings.boost, settings.distance)
    blank = blank_result(around, near, prediction, output, settings)
    yield blank
    drawn = near.draw(np.concatenate(list(scrambles(_SAMPLES, around.dimensions, settings.seed))))
    weights = closeness(drawn, settings.width or near.width, SCRAMBLES)
    for look in pool_steps(
        query, lambda scores: scores[:, output], settings.samples, settings.seed
    ):
        if query.is_noisy:  # the surrogate would pass through the noise
            yield from lime_steps(query, prediction, output, settings)
            return
        if look is None:
            yield None
            continue
        process = look.process
        masks = drawn.recipes[:, look.parts]
        sections = process.sections(masks.astype(np.float64))
        # From the pool's own answer for the instance: another batch may round differently.
        changes = process.level - process.values[0] + sections @ process.coefficients
        columns = (np.split(each, SCRAMBLES) for each in (drawn.features, changes, weights))
        blocks = list(map(SampleBlock, *columns))
        nearness = _nearness(process, masks, weights)
        found = fit(blocks, near.origin, settings)
        found = replace(
            found,
            stderr=_stderr(found, blocks, process, masks, sections, settings.penalty),
            r2=_r2(found, changes, weights, process, nearness),
        )
        result = with_fit(blank, found, near, settings, Z95)
        shown = found.surrogate.weights[found.chosen], found.stderr[found.chosen]
        if look.is_last or (settles and len(found.chosen) and is_settled(*shown, look.size)):
            # A size of which the pool has every mask is known, however few those are.
            effective = 1 / max(float(nearness**2 @ unseen_share(process)), 1 / _SAMPLES)
            notices = blank.notices + fit_notices(found, weights, effective)
            used = {**blank.settings, "samples": look.size}
            yield replace(result, done=True, progress=1.0, notices=notices, settings=used)
            return
        yield replace(result, progress=look.size / settings.samples)


def _stderr(
    found: SurrogateFit,
    blocks: list[SampleBlock],
    process: GaussianProcess,
    masks: Mask,
    sections: Floats,
    penalty: float,
) -> Floats:
    """With the error that comes of the surrogate not being the model."""
    moments, stderr = Moments(blocks), found.stderr * errors_in_margin(blocks) / Z95
    if len(chosen := found.chosen[moments.varies[found.chosen]]):
        means = moments.feature_means[chosen]
        cross = np.hstack([(each.features[:, chosen] - means).T * each.weights for each in blocks])
        solver = moments.solve(chosen, penalty, cross)
        reading = read(process, solver @ sections, solver @ (masks - 0.5))
        stderr[chosen] = np.hypot(stderr[chosen], reading.stderr)
    return stderr


def _nearness(process: GaussianProcess, masks: Mask, weights: Floats) -> Floats:
    """How much of LIME's weight each mask of the pool stands for, going by its size."""
    wanted = np.bincount(masks.sum(axis=1), weights, masks.shape[1] + 1) / weights.sum()
    sizes = process.masks.sum(axis=1).astype(np.intp)
    return wanted[sizes] / np.bincount(sizes)[sizes]


def _r2(
    found: SurrogateFit,
    changes: Floats,
    weights: Floats,
    process: GaussianProcess,
    nearness: Floats,
) -> float:
    """Against the model: a line misses also what the surrogate misses of masks that it lacks."""
    spread = np.average((changes - np.average(changes, weights=weights)) ** 2, weights=weights)
    unlearnt = nearness @ (process.residuals**2 * unseen_share(process))
    return float(found.r2 * spread / (spread + unlearnt)) if spread else found.r2
