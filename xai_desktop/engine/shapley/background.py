"""The rows that a saved result was compared with. A file holds only their number and its seed."""

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Ints
from xai_desktop.engine.checks import whole
from xai_desktop.engine.neighborhoods.base import Neighborhood
from xai_desktop.engine.neighborhoods.table import TableNeighborhood


def format_draw(rows: int, count: int, seed: int) -> Ints:
    """Part of the file format, so it never changes, however the engine comes to draw."""
    if count >= rows:
        return np.arange(rows)
    return np.random.Generator(np.random.PCG64(seed)).choice(rows, count, replace=False)


def backgrounds(neighborhood: Neighborhood, count: int, seed: int) -> list[pd.DataFrame]:
    """The format's draw, then the engine's if that is another. Texts and pictures have none."""
    if not isinstance(neighborhood, TableNeighborhood):
        return []
    whole("background", count, 1)
    whole("seed", seed, 0)
    domain, schema = neighborhood.domain, neighborhood.schema
    drawn = [domain.cells[format_draw(len(domain.cells), count, seed)]]
    if not np.array_equal(drawn[0], today := domain.background(count, seed, schema), True):
        drawn.append(today)
    return list(map(schema.decode, drawn))
