"""Making a fast copy of a model, and checking it against the model itself."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.engine.adapters import is_linear
from xai_desktop.engine.adapters.steps import (
    Steps,
    as_array,
    has_own_prediction,
    library_of,
    transformed,
    unwrap,
)
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.domain import find_domain
from xai_desktop.engine.compiled.encoding import Encoding
from xai_desktop.engine.compiled.formulas import MOST_TIED, TiedShapley, Unfolded, tied_columns
from xai_desktop.engine.compiled.linear import Additive
from xai_desktop.engine.compiled.links import Link, links_for
from xai_desktop.engine.compiled.origins import Entangled, FeatureOrigin, Shape, origins_of
from xai_desktop.engine.compiled.probe import agree, probe_rows
from xai_desktop.engine.compiled.tree_copy import copy_trees
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.model import Model
from xai_desktop.engine.protocols import Batch, Estimator
from xai_desktop.engine.trees.exact import ExactShapley
from xai_desktop.engine.trees.forest import Forest, Mismatch
from xai_desktop.engine.trees.readers import read_forest
from xai_desktop.errors import XaiError

_DOUBLE_TOLERANCE, _SINGLE_TOLERANCE = 1e-9, 1e-5
_LINK_TOLERANCE = 1e-4  # the links differ from each other by far more


@dataclass(frozen=True, eq=False)
class Compiled:
    """A copy that has matched the model. It reads cells, and threads may share it."""

    raw: Callable[[Floats], Floats]  # as `Model.raw`
    accepts: Callable[[Floats], bool]  # False where only the model itself can say
    link: Link
    trees: ExactShapley | None

    def scores(self, cells: Floats) -> Floats:
        return self.link(self.raw(cells))


def compile_model(model: Model, schema: Schema, cells: Floats) -> Compiled | None:
    """None for a kind of model that has no fast path. `cells` are the reference rows."""
    if model.estimator is None or not len(cells):
        return None
    # Odd values are tried on purpose, and what libraries say about them is not the user's concern.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        try:
            return (_behind_formulas if tied_columns(model) else _compile)(model, schema, cells)
        except Entangled:
            return None
        except Mismatch:
            raise
        except Exception as error:  # the user's own steps run here, and other versions' formats
            raise Mismatch(f"it could not be copied ({type(error).__name__}: {error})") from error


def _behind_formulas(model: Model, schema: Schema, cells: Floats) -> Compiled | None:
    unfolded = Unfolded(model, schema)
    inner = _compile(unfolded.model, unfolded.schema, unfolded.cells(cells))
    if inner is None:
        return None
    some = cells[:: len(cells) // 256 + 1]
    some = some[[inner.accepts(row[None]) for row in unfolded.cells(some)]]
    if not agree(inner.raw(unfolded.cells(some)), model.raw(schema.decode(some)), _LINK_TOLERANCE):
        raise Mismatch("its copy gave other answers on the reference rows")
    settles = len(unfolded.tied) <= MOST_TIED and hasattr(inner.trees, "add_settled")
    plain: Any = inner.trees if settles else None
    return Compiled(
        lambda rows: inner.raw(unfolded.cells(rows)),
        lambda rows: inner.accepts(unfolded.cells(rows)),
        inner.link,
        plain and TiedShapley(plain, unfolded, inner.accepts),
    )


def _compile(model: Model, schema: Schema, cells: Floats) -> Compiled | None:
    steps = unwrap(model.estimator)
    if has_own_prediction(steps.final):
        return None
    origins = origins_of(
        steps.transformers, [FeatureOrigin(at) for at in range(len(schema.columns))]
    )
    forest = read_forest(steps.final)
    if forest is None and not (is_linear(model) and hasattr(steps.final, "coef_")):
        return None

    def ask(rows: Floats) -> Floats:
        return model.raw(schema.decode(rows))

    encoding = _encoding(model, schema, steps, forest, origins, _usual_row(ask, cells))
    # Two classes may share one output: the second's. The first's is what it leaves of the total.
    total = float(model.raw_units == "probability") if len(model.classes or ()) == 2 else None
    predict: Callable[[Floats], Floats]
    if forest is None:
        domain = find_domain(ask, encoding, cells, Shape.AFFINE)
        predict, cuts, trees = Additive(steps.final, encoding, domain, cells).predict, None, None
    else:
        domain = find_domain(ask, encoding, cells, Shape.POSITIVE)
        predict, cuts, trees, _ = copy_trees(forest, encoding, domain, total)

    def raw(rows: Floats) -> Floats:
        sums = predict(rows)
        return sums if total is None or sums.shape[1] > 1 else np.hstack([total - sums, sums])

    rows = probe_rows(encoding, domain, cells, cuts)
    real = ask(rows)
    if not agree(raw(rows), real, _tolerance(schema, steps.final, forest)):
        raise Mismatch("its copy gave other answers on the test rows")
    scores = real if model.margin is None else model.scores(schema.decode(rows))
    for link in links_for(model, forest.slope if forest else 1.0):
        if agree(link(real), scores, _LINK_TOLERANCE):
            return Compiled(raw, domain.accepts, link, trees)
    raise Mismatch("its predictions do not follow from its raw scores in a known way")


def _encoding(
    model: Model,
    schema: Schema,
    steps: Steps,
    forest: Forest | None,
    origins: list[FeatureOrigin],
    usual: Floats,
) -> Encoding:
    reads_tables = not steps.transformers and library_of(steps.final) != "sklearn"
    unnamed = model.column_count is not None and not reads_tables

    def transform(table: pd.DataFrame) -> Batch:
        encoded = transformed(steps.transformers, as_array(table) if unnamed else table)
        return forest.prepare(encoded) if forest else encoded

    if forest is None:
        return Encoding(schema, transform, origins, usual)
    if len(origins) != forest.feature_count:
        raise Mismatch("its trees read other features than its preprocessing makes")
    for feature in forest.categorical:
        origins[feature] = origins[feature].then(Shape.UNKNOWN)
    return Encoding(schema, transform, origins, usual, np.nan if forest.absent_is_missing else 0.0)


def _usual_row(ask: Callable[[Floats], Floats], cells: Floats) -> Floats:
    """Each column's median, or failing that one of the first rows, if the model takes it."""
    medians = np.nanquantile(cells, 0.5, axis=0, method="lower")
    *candidates, last = medians, *cells[:8]
    for row in candidates:
        try:
            ask(row[None])
        except XaiError:
            continue
        return row
    ask(last[None])
    return last


def _tolerance(schema: Schema, final: Estimator, forest: Forest | None) -> float:
    """What rounding in the model's own arithmetic can explain."""
    if forest is not None:
        single = max(_SINGLE_TOLERANCE, 2e-8 * len(forest.trees))
        return single if forest.single_precision else _DOUBLE_TOLERANCE
    dtypes = [final.coef_.dtype, *(column.dtype for column in schema.columns if column.numeric)]
    narrow = any(getattr(dtype, "itemsize", 8) < 8 for dtype in dtypes)
    return _SINGLE_TOLERANCE if narrow else _DOUBLE_TOLERANCE
