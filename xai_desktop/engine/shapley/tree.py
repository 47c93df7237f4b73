"""When the compiled tree algorithm may answer, and the check that its answer adds up."""

from collections.abc import Callable
from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.domains.fast_path import FastPath, agree
from xai_desktop.engine.shapley.contrast import ClassContrast, Output
from xai_desktop.engine.shapley.sample import BackgroundSample
from xai_desktop.engine.shapley.settings import ShapSettings
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase

_FEW_ROWS = 16


def trees_for(fast: FastPath | None, settings: ShapSettings, *cells: Floats | None) -> Any:
    """The compiled trees if they can give what `settings` ask for on these cells, else None."""
    compiled = fast.compiled if fast else None
    if settings.algorithm not in ("auto", "tree"):
        return None
    if not fast or not compiled or not compiled.trees:
        obstacle = Phrase("this model cannot be read as trees over the columns of a table")
    elif settings.units_of(fast.model) != fast.model.raw_units:
        obstacle = Phrase(
            "these trees add up in {units}, not in probability",
            units=units_words(fast.model.raw_units),
        )
    elif settings.mode == "path" and not compiled.trees.has_path_mode:
        obstacle = Phrase(
            "the trees' counts say nothing of the single columns in a formula, a combination or a "
            "vote"
        )
    elif not all(rows is None or compiled.accepts(rows) for rows in cells):
        obstacle = Phrase("a value here is one that the trees cannot be checked on")
    else:
        return compiled.trees
    if settings.needs_trees:
        raise XaiError(
            "The tree algorithm and path mode are not available: {obstacle}. Use the algorithm "
            "“auto” in interventional mode.",
            obstacle=obstacle,
        )
    return None


def tree_values(
    trees: Any,
    cells: Floats,
    output: Output,
    owners: Ints,
    background: Floats | None,
    threads: int = 1,
) -> tuple[Floats, float]:
    """rows × players, and the base."""
    if not isinstance(output, ClassContrast):
        return trees.shap(cells, output, owners, background, threads)
    first, second = (trees.shap(cells, at, owners, background, threads) for at in output)
    return first[0] - second[0], first[1] - second[1]


def against_each(
    trees: Any,
    cells: Floats,
    output: Output,
    owners: Ints,
    sample: BackgroundSample,
    threads: int = 1,
) -> tuple[Floats, Ints]:
    """rows × players × bands of witnesses: the values against each alone. And the bands' sizes."""
    witnesses = sample.witnesses
    if len(cells) > _FEW_ROWS or len(witnesses) > (trees.most_rows or len(witnesses)):
        return in_bands(
            lambda band: tree_values(trees, cells, output, owners, band, threads)[0], sample
        )
    # A row's values against a witness are the opposite of the witness's against the row.
    against = [-tree_values(trees, witnesses, output, owners, row[None])[0].T for row in cells]
    return np.array(against), np.ones(len(witnesses), np.intp)


def in_bands(solve: Callable[[Floats], Floats], sample: BackgroundSample) -> tuple[Floats, Ints]:
    """What `solve` gives against each band of witnesses, on the last axis. And their sizes."""
    bands = sample.bands
    return np.stack([solve(band) for band in bands], axis=-1), np.array(list(map(len, bands)))


def adds_up(values: Floats, base: float, predictions: Floats) -> bool:
    """Whether each row's values lead from the base to the model's own output."""
    flat = values.reshape(len(predictions), -1)
    return agree(base + flat.sum(axis=1), predictions, abs(base) + np.abs(flat).sum(axis=1))
