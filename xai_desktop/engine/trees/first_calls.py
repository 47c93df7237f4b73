"""One call of each of the trees' kernels, which compiles or loads it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xai_desktop.engine.trees.coalitions import coalition_outputs
from xai_desktop.engine.trees.flat import NODE, FlatTrees
from xai_desktop.engine.trees.shapley import TreeShapley


def tree_calls() -> Iterator[object]:
    """Calls each kernel on a tree of one split."""
    nodes = np.zeros(3, dtype=NODE)
    nodes[0] = (0, 0, 1, 0, 1, 2)
    stump = FlatTrees(
        cuts=[np.zeros(1)],
        nodes=nodes,
        lookups=np.zeros(1, dtype=np.uint8),
        starts=np.array([0, 3]),
        outputs=np.array([0]),
        values=np.ones((1, 3)),
        intercepts=np.zeros(1),
        cover=np.ones(3),
        gain=None,
    )
    cells, players, shapley = np.zeros((16, 1)), np.array([0]), TreeShapley(stump)
    yield shapley  # importing takes a while too
    yield stump.predict(cells)
    yield replace(stump, cuts=[np.arange(2.0**16)]).predict(cells)  # with nodes of twice the size
    for background in (np.zeros((1000, 1)), cells, None):
        yield shapley.shap(cells[:1], 0, players, background)
        yield shapley.shap(cells, 0, players, background)
        yield shapley.interactions(cells, 0, players, background)
    yield coalition_outputs(stump, cells[0], cells, players)
