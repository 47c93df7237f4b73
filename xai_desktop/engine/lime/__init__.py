"""LIME: a simple model fitted to weighted samples near one instance."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from xai_desktop.engine.lime.fit import errors_in_margin, fit
from xai_desktop.engine.lime.report import blank_result, fit_notices, with_fit
from xai_desktop.engine.lime.samples import SCRAMBLES, SampleBlock, closeness, scrambles
from xai_desktop.engine.lime.settings import LimeSettings
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import LimeResult, Prediction
from xai_desktop.errors import XaiError

__all__ = ["LimeSettings", "lime_steps", "scrambles"]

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
    blank = blank_result(neighborhood, near, prediction, output, settings)
    yield blank
    blocks: list[SampleBlock] = []
    # A compiled model answers faster than a preview can be fitted, and gains from larger batches.
    previews, together = ((), 2) if neighborhood.predictor == "compiled" else ((2, 4, 6), 1)
    waiting = iter(scrambles(settings.samples, neighborhood.dimensions, settings.seed))
    while batch := list(islice(waiting, together)):
        drawn = near.draw(np.concatenate(batch))
        ends = np.cumsum([len(uniforms) for uniforms in batch[:-1]], dtype=np.intp)
        weights = np.split(closeness(drawn, settings.width or near.width, ends), ends)
        outputs = yield from query.outputs(drawn.recipes)
        # Fitting the change from the instance keeps the digits of a very large target.
        changes = np.split(outputs[:, output] - blank.prediction, ends)
        blocks += map(SampleBlock, np.split(drawn.features, ends), changes, weights)
        if len(blocks) in (*previews, SCRAMBLES):
            found = fit(blocks, near.origin, settings)
            result = with_fit(blank, found, near, settings, errors_in_margin(blocks))
            if len(blocks) == SCRAMBLES:
                notices = fit_notices(found, np.concatenate([block.weights for block in blocks]))
                result = replace(result, done=True, notices=blank.notices + notices)
            yield replace(result, progress=len(blocks) / SCRAMBLES)
