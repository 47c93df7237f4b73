"""Columns that move together, and the credit that they share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from xai_desktop.engine.data.reference import Reference
from xai_desktop.engine.overview.effects import Effects

_ROWS = 4000


@dataclass(frozen=True)
class Cluster:
    columns: tuple[str, ...]
    players: tuple[int, ...]  # the strongest first
    correlation: float | None  # the mean absolute rank correlation of its pairs; None if alone
    strength: float  # mean |summed SHAP|, in which opposite pushes cancel

    @property
    def joined(self) -> bool:
        return len(self.players) < len(self.columns) and len(self.players) == 1


def clusters(reference: Reference, effects: Effects) -> list[Cluster]:
    """Every player once, the strongest cluster first."""
    sets = [set(group) for group in effects.groups]
    for linked in map(set, reference.correlated_groups):
        merged = linked.union(*(each for each in sets if each & linked))
        sets = [each for each in sets if not each & linked] + [merged]
    found, order, names = [], effects.order, effects.schema.names
    for members in map(sorted, sets):
        players = [at for at in order if effects.groups[at][0] in members]
        found.append(
            Cluster(
                tuple(names[at] for at in members),
                tuple(players),
                _correlation(reference, members) if members[1:] else None,
                float(np.abs(effects.values[:, players].sum(axis=1)).mean()),
            )
        )
    return sorted(found, key=lambda cluster: -cluster.strength)


def _correlation(reference: Reference, members: list[int]) -> float:
    cells = reference.cells[:: -(-reference.count // _ROWS), members]
    matrix = pd.DataFrame(cells).corr("spearman").abs().fillna(0).to_numpy()
    return float(matrix[np.triu_indices(len(members), 1)].mean())
