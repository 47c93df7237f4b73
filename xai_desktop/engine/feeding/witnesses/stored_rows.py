"""Neighbours and support vectors are training rows themselves."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.feeding.splits import Split
from xai_desktop.engine.feeding.witnesses.witness import Witness
from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.cells import spelled
from xai_desktop.messages import Phrase

_MOST_PAIRS = 50_000_000


class StoredRows(Witness):
    what = Phrase("the rows that the model stores")

    def __init__(self, stored: Floats, places: Ints, count: int) -> None:
        self._stored, self._places, self.count = np.asarray(stored, np.float64), places, count
        self._units = self._stored.std(axis=0) + 0.1 * np.abs(self._stored).mean(axis=0) + 1e-12

    def errors(self, features: Floats, rows: Ints) -> Floats:
        apart = np.nan_to_num(np.abs(features[self._places] - self._stored) / self._units, nan=9.0)
        return np.log1p(apart).mean(axis=0) + 1e-3 * (apart > 1e-5).any(axis=0)

    def located(self, features: Floats, splits: Iterable[Split]) -> tuple[list[Split], bool]:
        some = np.linspace(0, len(self._places) - 1, min(len(self._places), 200)).astype(int)
        stored = _standard(self._stored[some])
        stored = stored[:, (stored**4).mean(axis=0) < len(some) / 10]  # not one outlier's doing
        for split in splits:
            ours = _standard(np.nan_to_num(features[split.training[self._places[some]]]))
            if np.abs(ours.T @ stored).max(initial=0) > 0.98 * len(some):
                return [split], True
        return self._looked_up(features)

    def _looked_up(self, features: Floats) -> tuple[list[Split], bool]:
        """After a split with no seed, each stored row is found by its amounts."""
        amounts = np.array([len(np.unique(each)) > 10 for each in self._stored.T])
        if not amounts.any() or len(self._stored) * len(features) > _MOST_PAIRS:
            return [], False
        # The other features break ties, and a wrong one must not outweigh the amounts.
        weights = np.where(amounts, 1, 1e-3) / self._units
        ours, stored = np.nan_to_num(features) * weights, self._stored * weights
        _, rows = KDTree(ours).query(stored, p=1)
        same = (np.abs(ours[rows] - stored) < 1e-6)[:, amounts].all(axis=1)
        telling = len(np.unique(ours[:, amounts], axis=0)) > len(ours) / 2
        if same.mean() < 0.5 or not telling:
            return [], False
        training = np.resize(rows, self.count)
        training[self._places] = rows
        return [Split(training, np.arange(len(features)), by_likeness=True)], True

    def solved(
        self, feature: int, given: Input, cells: pd.Series, to_input: Callable[[Floats], Floats]
    ) -> list[Input]:
        cells = cells.iloc[self._places]
        stored = pd.Series(to_input(self._stored[:, feature]), cells.index)
        found = []
        if given.keeps_cells and cells.hasnans:
            found.append(replace(given, fill=float(f"{stored[cells.isna()].median():.12g}")))
        most = min(len(cells) / 5, 20 if cells.dtype.kind in "iuf" else 200)
        if given.equals is None and cells.nunique() <= most:
            codes = stored.groupby(cells.map(spelled).to_numpy()).median().round(9).to_dict()
            found.append(Input(name=given.name, column=str(cells.name), codes=codes))
        return found


def _standard(values: Floats) -> Floats:
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-300)
