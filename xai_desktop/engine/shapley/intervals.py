"""From values and their errors to a result: each part's interval, and the ranks left unsettled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.results import Z95, Part, ShapResult, weighted
from xai_desktop.engine.shapley.value_function import ShapleyEstimate


def with_values(
    blank: ShapResult, players: Sequence[Part], found: ShapleyEstimate, drawn: Floats | None
) -> ShapResult:
    """`drawn` is the covariance that comes of the background being a sample."""
    assert found.values is not None
    result = replace(blank, done=found.progress == 1, progress=found.progress, base=found.base)
    if not (errors := [each for each in (found.covariance, drawn) if each is not None]):
        return replace(result, exact=True, parts=weighted(players, found.values))
    covariance = np.sum(errors, axis=0)
    result = replace(result, covariance=covariance)
    ranked = weighted(players, found.values, np.sqrt(covariance.diagonal()), Z95)
    shares = np.zeros(len(players)) if drawn is None else np.sqrt(drawn.diagonal())
    parts = tuple(
        replace(
            part,
            background_stderr=float(shares[part.index]),
            tied=after is not None and _are_tied(result, part, after),
        )
        for part, after in zip(ranked, [*ranked[1:], None], strict=True)
    )
    return replace(
        result,
        parts=parts,
        base_stderr=0.0 if drawn is None else float(np.sqrt(max(drawn.sum(), 0.0))),
        covariance=covariance if players[0].columns else None,  # a long text's is large
    )


def _are_tied(result: ShapResult, first: Part, second: Part) -> bool:
    return abs(first.weight) - abs(second.weight) < result.margin_between(first, second) - 1e-12
