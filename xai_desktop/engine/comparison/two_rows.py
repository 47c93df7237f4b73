"""From one row's score to another's: Shapley values with the first as the only background."""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.comparison.scorer import MAGNIFIED_ROUNDING, Scorer
from xai_desktop.engine.comparison.walks import means_of, stages, walked
from xai_desktop.engine.compiled.mixes import coalition_masks
from xai_desktop.engine.domains.fast_path import agree
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.shapley import ShapSettings
from xai_desktop.engine.shapley.exact import shapley_values
from xai_desktop.engine.shapley.tree import adds_up, trees_for

_MOST_ENUMERATED, _MOST_WALKS = 18, 4096


class RowGap(NamedTuple):
    parts: list[Estimate | float]  # by player; a plain number is exact
    walks: int  # 0 if it is exact
    repeatable: bool  # whether the model gave both rows the same scores when it was asked again
    progress: float = 1.0


def row_gap_steps(
    scorer: Scorer, cells: Floats, scores: Floats, seed: int
) -> Iterator[RowGap | float | None]:
    """`cells` holds the two rows, and `scores` the model's own for them."""
    scorer.admit(cells)
    count = int(np.count_nonzero(scorer.differing(cells[:1], cells[1:])))
    repeatable = agree(scorer.scores(cells), scores, MAGNIFIED_ROUNDING * np.abs(scores).max())
    values = _by_trees(scorer, cells, scores)
    if values is None and repeatable and count <= _MOST_ENUMERATED and 2**count <= scorer.budget:
        values = yield from _enumerated(scorer, cells)
    if values is not None:
        yield RowGap((values + _rounding(values, scores)).tolist(), 0, repeatable)
        return
    random, draws = np.random.default_rng(seed), np.empty((0, len(scorer.names)))
    for stage in (planned := [*stages(scorer, _MOST_WALKS)]):
        start, end = (np.tile(row, (stage.stop - stage.start, 1)) for row in cells)
        draws = np.vstack([draws, (yield from walked(scorer, start, end, random))])
        moves = _rounding(draws.mean(axis=0), scores)
        parts: list[Estimate | float] = [
            part._replace(low=part.low - abs(move), high=part.high + abs(move))
            for part, move in zip(means_of(draws + moves), moves.tolist(), strict=True)
        ]
        yield RowGap(parts, len(draws), repeatable, stage.stop / planned[-1].stop)


def _by_trees(scorer: Scorer, cells: Floats, scores: Floats) -> Floats | None:
    """Where trees add up in the score's own units, they are exact for any number of columns."""
    fast, output, _ = scorer.summands[0]
    trees = trees_for(fast, ShapSettings(), cells)
    if not trees or fast.model.raw_units != fast.model.units:
        return None
    values, _ = trees.shap(cells[1:], output, scorer.owners, cells[:1])
    return values[0] if adds_up(values, scores[0], scores[1:]) else None


def _enumerated(scorer: Scorer, cells: Floats) -> Generator[float, None, Floats]:
    active = np.flatnonzero(scorer.differing(cells[:1], cells[1:])[0])
    worths, values = np.empty(2 ** len(active)), np.zeros(len(scorer.names))
    for start in range(0, len(worths), step := scorer.batch):
        coalitions = np.arange(start, min(start + step, len(worths)))
        masks = np.zeros((len(coalitions), len(values)), bool)
        masks[:, active] = coalition_masks(coalitions, len(active))
        worths[coalitions] = scorer.scores(np.where(masks[:, scorer.owners], cells[1], cells[0]))
        yield start / len(worths)
    values[active] = shapley_values(worths - worths[0])
    return np.where(np.abs(values) > 1e-12 * np.abs(worths).max(), values, 0.0)


def _rounding(values: Floats, scores: Floats) -> Floats:
    """A copy does not round as the model does. What that leaves over is shared out by size."""
    sizes = np.abs(values)
    return (scores[1] - scores[0] - values.sum()) * sizes / (sizes.sum() or 1)
