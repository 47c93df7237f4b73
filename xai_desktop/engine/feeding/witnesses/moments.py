"""A standard scaler keeps the mean and variance of its training rows."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.feeding.splits import Split
from xai_desktop.engine.feeding.witnesses.witness import Witness
from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.cells import spelled
from xai_desktop.engine.preparation.formula import bracketed
from xai_desktop.engine.protocols import Estimator
from xai_desktop.messages import Phrase

_MOST_ORDERED = 8  # levels


class ScalerMoments(Witness):
    what = Phrase("the scaler's means and variances")

    def __init__(self, scaler: Estimator) -> None:
        self.count = int(np.max(scaler.n_samples_seen_))
        self._means, self._spreads = scaler.mean_, np.sqrt(scaler.var_)
        self._units = self._spreads + 0.1 * np.abs(self._means) + 1e-12

    def errors(self, features: Floats, rows: Ints) -> Floats:
        mean, spread = (np.nanmean, np.nanstd) if np.isnan(features).any() else (np.mean, np.std)
        apart = np.abs(mean(features, 0) - self._means) + np.abs(
            spread(features, 0) - self._spreads
        )
        return np.nan_to_num(np.log1p(apart / self._units), nan=9.0)

    def located(self, features: Floats, splits: Iterable[Split]) -> tuple[list[Split], bool]:
        # A flag's mean is a count, which other rows often share.
        weights = np.array([min(len(np.unique(each[:500])), 20) for each in features.T]) - 1
        for split in splits:
            hit = np.abs(features[split.training].mean(axis=0) - self._means) < 2e-7 * self._units
            if weights @ hit >= min(15, 0.8 * weights.sum()):
                return [split], True
        return [], False

    def solved(
        self, feature: int, given: Input, cells: pd.Series, to_input: Callable[[Floats], Floats]
    ) -> list[Input]:
        mean = to_input(self._means[feature])
        spread = to_input(self._means[feature] + self._spreads[feature]) - mean
        if given.keeps_cells and cells.dtype.kind == "f" and cells.hasnans:
            fill = (mean * len(cells) - cells.sum()) / cells.isna().sum()
            return [replace(given, missing=(), fill=float(f"{fill:.10g}"))]
        if given.keeps_cells and cells.dtype.kind in "iuf":  # its largest values may be capped
            caps = np.sort(cells.to_numpy(np.float64))
            means = (caps.cumsum() + caps * np.arange(len(caps))[::-1]) / len(caps)
            formula = f"min({bracketed(cells.name)}, {np.interp(mean, means, caps):.10g})"
            return [Input(name=given.name, formula=formula)]
        if not given.codes or cells.hasnans or cells.nunique() > _MOST_ORDERED:
            return []
        shares = cells.value_counts(normalize=True)
        orders = np.array([*permutations(range(len(shares)))], np.float64)
        orders = np.vstack([orders, orders + 1])
        means, squares = orders @ shares.to_numpy(), orders**2 @ shares.to_numpy()
        hit = np.abs(means - mean) + np.abs(squares - means**2 - spread**2) < 1e-7
        levels = [*map(spelled, shares.index)]
        tables = (dict(zip(levels, order.tolist(), strict=True)) for order in orders[hit][:3])
        return [replace(given, codes=codes) for codes in tables]
