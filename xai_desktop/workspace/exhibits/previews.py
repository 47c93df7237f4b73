"""A first answer from a sample, for an exhibit that reads every cell of a large table."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.messages import Phrase, joined
from xai_desktop.workspace.exhibits.display import Display
from xai_desktop.workspace.exhibits.exhibit import Inquiry

ExhibitSteps = Callable[[Inquiry], Iterator[Display | float | None]]

_QUICK_CELLS, _SAMPLED_CELLS, _LEAST_ROWS = 1_500_000, 300_000, 500
_PROGRESS = 0.02


def previewed(steps: ExhibitSteps) -> ExhibitSteps:
    def with_preview(inquiry: Inquiry) -> Iterator[Display | float | None]:
        first, other, seed = inquiry.cohort, inquiry.other, inquiry.choices.seed
        assert other is not None
        width, rows = first.table.shape[1], max(len(first), len(other))
        count = max(_SAMPLED_CELLS // width, _LEAST_ROWS)
        if rows * width > _QUICK_CELLS and rows > 2 * count:
            sampled = Phrase("A first answer, from a random sample of the rows.")
            one, two = (_some(cohort, count, seed) for cohort in (first, other))
            for step in steps(inquiry._replace(cohort=one, other=two)):
                if isinstance(step, Display):
                    note = joined(sampled, step.note)
                    yield replace(step, note=note, json={}, progress=_PROGRESS)
                    break
                yield None
        yield from steps(inquiry)

    return with_preview


def _some(cohort: Cohort, count: int, seed: int) -> Cohort:
    """Of two cohorts of one length, the same positions."""
    random, share = np.random.default_rng(seed), min(count / len(cohort), 1)
    some = cohort.only(np.sort(random.choice(len(cohort), round(share * len(cohort)), False)))
    rest = cohort.unscored
    return replace(some, unscored=rest and rest.only(random.random(len(rest)) < share))
