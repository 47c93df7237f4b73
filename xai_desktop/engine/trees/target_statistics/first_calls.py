"""One call of each kernel of the symmetric trees, which compiles or loads it."""

from collections.abc import Iterator

import numpy as np

from xai_desktop.engine.trees.target_statistics.background import GroupedBackground
from xai_desktop.engine.trees.target_statistics.sizes import Sizes
from xai_desktop.engine.trees.target_statistics.splits import (
    CombinationSplit,
    Element,
)
from xai_desktop.engine.trees.target_statistics.symmetric import SymmetricTrees
from xai_desktop.engine.trees.target_statistics.tables import write_tables


def target_statistics_calls() -> Iterator[object]:
    """Calls each kernel on a tree of one split."""
    split, of_codes = CombinationSplit.on(Element(0, threshold=0.0)), np.array([np.nan, 0, 1])
    tables = write_tables([split], [[0]], {0: (0, of_codes)})
    stump = SymmetricTrees([np.zeros(1)], tables, np.ones((2, 1)), np.zeros(1))
    cells = np.zeros((1, 1))
    yield stump.predict(cells)
    yield (background := GroupedBackground(stump, Sizes(stump), np.zeros(1, dtype=np.intp), cells))
    yield background.solve(cells, 0, pairs=False)
