"""Fits the surrogate, and refits it without each block for its errors and its R²."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.lime.samples import Moments, SampleBlock
from xai_desktop.engine.lime.selection import select
from xai_desktop.engine.lime.settings import LimeSettings
from xai_desktop.engine.lime.surrogates import Surrogate, fit_linear, fit_tree


@dataclass(frozen=True)
class SurrogateFit:
    surrogate: Surrogate
    chosen: Ints
    stderr: Floats
    r2: float
    flat: bool  # the model gave the instance's own output for every sample


def errors_in_margin(blocks: Sequence[SampleBlock]) -> float:
    """Student's quantile for a 95 % interval, since so few blocks judge the error."""
    return float(stdtrit(len(blocks) - 1, 0.975))


def fit(blocks: Sequence[SampleBlock], origin: Floats, settings: LimeSettings) -> SurrogateFit:
    def fitted(some: Sequence[SampleBlock], moments: Moments, chosen: Ints) -> Surrogate:
        if settings.surrogate == "tree" and len(chosen):
            return fit_tree(some, chosen, origin)
        return fit_linear(moments, chosen, settings.penalty)

    moments = Moments(blocks)
    chosen = select(moments, settings.features, settings.selection)
    replicates, missed, spread = [], 0.0, 0.0
    for held_out in blocks:
        rest = [block for block in blocks if block is not held_out]
        rest_moments = Moments(rest)
        blind = fitted(rest, rest_moments, chosen)
        replicates.append(blind.weights)
        # The held-out block must have no say in the choice of features either.
        blind_choice = select(rest_moments, settings.features, settings.selection)
        if set(blind_choice) != set(chosen):
            blind = fitted(rest, rest_moments, blind_choice)
        missed += held_out.squared_error(blind.predict(held_out.features))
        spread += held_out.squared_error(moments.output_mean)
    flat = not any(block.outputs.any() for block in blocks)
    stderr = np.sqrt((len(blocks) - 1) * np.var(replicates, axis=0))
    # Samples that all agree with each other, but not with the instance, explain nothing of it.
    constant = all((block.outputs == blocks[0].outputs[0]).all() for block in blocks)
    r2 = float(flat) if constant or spread == 0 else 1 - missed / spread
    return SurrogateFit(fitted(blocks, moments, chosen), chosen, stderr, r2, flat)
