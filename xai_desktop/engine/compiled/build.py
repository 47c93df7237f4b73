"""Making a fast copy of a model: reading it, finding where it holds, and checking it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from xai_desktop.engine.adapters.steps import library_of, transformed, unwrap
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.domain import find_domain
from xai_desktop.engine.compiled.encoding import Encoding
from xai_desktop.engine.compiled.ensembles import check_readable, read_model
from xai_desktop.engine.compiled.estimators import Features
from xai_desktop.engine.compiled.formulas import BehindFormulas, Unfolded, tied_columns
from xai_desktop.engine.compiled.graph import Layers, Learner, Unreadable, walk
from xai_desktop.engine.compiled.model_copy import LINK_TOLERANCE, Compiled, ModelCopy, Plan
from xai_desktop.engine.compiled.origins import UNTRACED, FeatureOrigin, Opaque, Shape, origins_of
from xai_desktop.engine.compiled.probe import agree, probe_rows
from xai_desktop.engine.compiled.tracing import traced, varied_rows
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation.handover import Handover
from xai_desktop.engine.protocols import Batch
from xai_desktop.engine.trees.forest import Mismatch
from xai_desktop.errors import XaiError

_SAMPLE_ROWS, _PARTNERS = 32, 512


def compile_model(model: Model, schema: Schema, cells: Floats) -> Compiled | None:
    """None for a kind of model that has no fast path. `cells` are the reference rows."""
    if model.estimator is None or not len(cells):
        return None
    try:
        with _copying():
            return (_behind_formulas if tied_columns(model) else _compile)(model, schema, cells)
    except Unreadable:
        return None


def widened(compiled: Compiled, cells: Floats) -> Compiled:
    """The copy, made to hold for the numbers in `cells` too where that can be done."""
    with _copying():
        return compiled.including(cells)


@contextmanager
def _copying() -> Iterator[None]:
    # Odd values are tried on purpose, and what libraries say about them is not the user's concern.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        try:
            yield
        except (Unreadable, Mismatch):
            raise
        except Exception as error:  # the user's own steps run here, and other versions' formats
            raise Mismatch(f"it could not be copied ({type(error).__name__}: {error})") from error


def _behind_formulas(model: Model, schema: Schema, cells: Floats) -> Compiled:
    unfolded = Unfolded(model, schema)
    inner = _compile(unfolded.model, unfolded.schema, unfolded.cells(cells))
    some = cells[:: len(cells) // 256 + 1]
    some = some[[inner.accepts(row[None]) for row in unfolded.cells(some)]]
    if not agree(inner.raw(unfolded.cells(some)), model.raw(schema.decode(some)), LINK_TOLERANCE):
        raise Mismatch("its copy gave other answers on the reference rows")
    return BehindFormulas(inner, unfolded)


def _compile(model: Model, schema: Schema, cells: Floats) -> Compiled:
    steps = unwrap(model.estimator)
    check_readable(steps.final)
    # A booster on its own reads tables itself, to find their categories.
    reads_tables = not steps.transformers and library_of(steps.final) not in ("sklearn", None)
    as_given = [Handover()] * (model.column_count is not None and not reads_tables)
    sample = _sample(model, schema, cells)
    features = Features((), schema.decode(sample)).through(*as_given, *steps.transformers)
    raw, scores = read_model(model, steps.final, features)
    learners = [node for node in walk(raw) if isinstance(node, Learner)]
    encodings = {learner: _encoding(learner, schema, sample[0]) for learner in learners}
    untraced = [learner for learner in learners if UNTRACED in encodings[learner].origins]
    try:
        encodings |= {learner: traced(encodings[learner], cells) for learner in untraced}
        partners = varied_rows(cells, _PARTNERS) if untraced else None
        plan = Plan(model, schema, raw, scores, encodings, partners)
        domain = find_domain(plan.ask, list(encodings.values()), cells)
        copy = ModelCopy(plan, domain)
        copy.check(probe_rows(sample[0], domain, cells, copy.cuts))
    except Exception as error:
        if untraced:  # nothing said that such a step could be copied
            raise Unreadable from error
        raise
    return copy


def _encoding(learner: Learner, schema: Schema, usual: Floats) -> Encoding:
    core = learner.core

    def transform(table: pd.DataFrame) -> Batch:
        encoded = transformed(learner.front, table)
        return encoded if isinstance(core, Layers) else core.prepare(encoded)

    count = len(core.weights) if isinstance(core, Layers) else core.feature_count
    try:
        origins = origins_of(
            learner.front, [FeatureOrigin(at) for at in range(len(schema.columns))]
        )
    except Opaque:
        origins = [UNTRACED] * count
    if len(origins) != count:
        raise Mismatch("it reads other features than its preprocessing makes")
    if isinstance(core, Layers):
        return Encoding(schema, transform, origins, usual)
    for feature in core.categorical:
        origins[feature] = origins[feature].then(Shape.UNKNOWN)
    absent = np.nan if core.absent_is_missing else 0.0
    return Encoding(schema, transform, origins, usual, absent, Shape.POSITIVE)


def _sample(model: Model, schema: Schema, cells: Floats) -> Floats:
    """A few rows that the model takes. The first has each column's median, if it takes that."""
    medians = np.nanquantile(cells, 0.5, axis=0, method="lower")
    spread = cells[:: len(cells) // _SAMPLE_ROWS + 1]
    *candidates, last = np.vstack([medians, spread]), medians[None], spread, *cells[:8, None]
    for rows in candidates:
        try:
            model.raw(schema.decode(rows))
        except XaiError:
            continue
        return rows
    model.raw(schema.decode(last))
    return last
