"""A stand-in model for a table that came without one."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder
from threadpoolctl import threadpool_limits

from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.data.roles import MOST_CLASSES, unfit_reason
from xai_desktop.engine.protocols import UserValue
from xai_desktop.errors import XaiError
from xai_desktop.examples import Example, Remark
from xai_desktop.examples.holdout import held_out_scores, split
from xai_desktop.examples.stand_in import StandIn
from xai_desktop.messages import Phrase, tr
from xai_desktop.wording import listing

_FEWEST_ROWS = 12
_MOST_ROWS = 50_000
_MOST_CELLS = 3_000_000  # of the encoded training matrix, times the trees grown in each round
_MOST_LEVELS = 40  # a column's rarer categories are treated alike


def train_baseline(table: pd.DataFrame, outcome: UserValue) -> Example:
    """Boosted trees that predict `outcome`. The example's rows are all of `table`, in order."""
    outcome = find_column(table, outcome)
    rows = pd.DataFrame({key: _plain(table[key]) for key in table.columns}, copy=False)
    known = known_outcomes(rows[outcome])
    classify = _is_class(known)
    labels = class_labels(known) if classify else known.astype(np.float64)
    reasons = {key: unfit_reason(rows[key]) for key in rows.columns if key != outcome}
    left_out = listing((f"{key} ({why.words})" for key, why in reasons.items() if why), most=12)
    inputs = [key for key, why in reasons.items() if not why]
    if not inputs:
        raise XaiError(
            "No column can be used to predict “{outcome}”: {left_out}. Add columns of numbers or "
            "categories."
            if left_out
            else "No column can be used to predict “{outcome}”. Add columns of numbers or "
            "categories.",
            outcome=outcome,
            left_out=left_out,
        )

    pipeline, most_rows = _new_pipeline(rows[inputs], labels, classify)
    parts = split(labels if classify else np.zeros(len(labels)), most_rows)
    trained, held = (labels.iloc[part] for part in parts)
    # OpenMP's threads spin while they wait, which makes them slower than one on a busy laptop.
    with threadpool_limits(1, user_api="openmp"):
        pipeline.fit(rows[inputs].iloc[trained.index], trained)
        scores = held_out_scores(pipeline, rows[inputs].iloc[held.index], held)
    remarks = [rows_remark(len(trained), len(held), len(rows) - len(known))]
    if left_out:
        remarks.append((Phrase("Left out"), left_out))
    model = StandIn.of(as_model(pipeline), held.index, name="Stand-in boosted trees")
    return Example(
        name="baseline",
        title=tr("Stand-in for {outcome}", outcome=str(outcome)),
        kind="table",
        model=model,
        rows=rows,
        outcome=outcome,
        scores=scores,
        remarks=remarks,
    )


def find_column(table: pd.DataFrame, name: UserValue) -> UserValue:
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()].unique()
        raise XaiError(
            "More than one column is called {repeated:quoted}. Rename them.", repeated=repeated
        )
    found = match_columns([name], table.columns)
    if not found:
        raise XaiError(
            "The table has no column “{name}”. Choose one of {columns:quoted,20,or}.",
            name=name,
            columns=table.columns,
        )
    return found[name]


def known_outcomes(outcome: pd.Series) -> pd.Series:
    """The outcomes that are filled in, indexed by position."""
    known = outcome.reset_index(drop=True).dropna()
    if len(known) < _FEWEST_ROWS:
        raise XaiError(
            "Only {count} rows have a value for “{name}”. Training a stand-in takes at least "
            "{fewest_rows}. Add rows, or open a model.",
            count=len(known),
            name=outcome.name,
            fewest_rows=_FEWEST_ROWS,
        )
    if known.nunique() == 1:
        raise XaiError(
            "“{name}” is “{value}” in every row, so there is nothing to learn. Choose another "
            "outcome column.",
            name=outcome.name,
            value=known.iloc[0],
        )
    return known


def class_labels(known: pd.Series) -> pd.Series:
    """Outcomes in a form that scikit-learn takes as classes."""
    counts = known.value_counts()
    if len(counts) > MOST_CLASSES or counts.iloc[0] < 3 or known.dtype.kind in "mM":
        raise XaiError(
            "“{name}” has {count:,} different values in {rows:,} rows. Choose an outcome "
            "column with up to {most_classes} classes that each have several rows.",
            name=known.name,
            count=len(counts),
            rows=len(known),
            most_classes=MOST_CLASSES,
        )
    known = known.infer_objects()
    if known.dtype.kind == "f":
        return known.astype(np.int64) if (known % 1 == 0).all() else known.astype(str)
    return known


def rows_remark(trained: int, held: int, unlabelled: int = 0) -> Remark:
    rows = Phrase("Trained on {trained:,}, scored on {held:,} others", trained=trained, held=held)
    if unlabelled:
        rows = Phrase("{rows}; {count:,} have no outcome", rows=rows, count=unlabelled)
    return Phrase("Rows"), rows


def _is_class(known: pd.Series) -> bool:
    if known.dtype.kind not in "iuf":
        return True
    distinct = known.nunique()
    return bool((known % 1 == 0).all() and distinct <= max(2, min(10, len(known) / 5)))


def _plain(values: pd.Series) -> pd.Series:
    """The column with NaN for every gap, and one type of value, as encoders need."""
    if values.dtype.kind in "mM" or values.dtype == "str":
        return values
    if not isinstance(values.dtype, np.dtype) or values.dtype == object:
        values = values.astype(object).where(values.notna(), np.nan).infer_objects()
    if values.dtype.kind == "f" and np.isinf(values).any():
        return values.where(np.isfinite(values))
    if values.dtype == object and pd.api.types.infer_dtype(values) != "boolean":
        return values.astype("str")
    return values


def _new_pipeline(inputs: pd.DataFrame, labels: pd.Series, classify: bool) -> tuple[Pipeline, int]:
    """An unfitted pipeline, and how many rows it can learn from in a few seconds."""
    texts = [at for at, dtype in enumerate(inputs.dtypes) if dtype == "str"]
    levels = [_common_levels(inputs.iloc[:, at]) for at in texts]
    numbers = [at for at in range(inputs.shape[1]) if at not in texts]
    one_hot = OneHotEncoder(categories=levels, handle_unknown="ignore", sparse_output=False)
    encode = ColumnTransformer([("numbers", "passthrough", numbers), ("levels", one_hot, texts)])
    trees_a_round = labels.nunique() if classify and labels.nunique() > 2 else 1
    width = len(numbers) + sum(map(len, levels))
    trees = (HistGradientBoostingClassifier if classify else HistGradientBoostingRegressor)(
        max_iter=100 if trees_a_round <= 10 else 40,
        learning_rate=0.1 if len(labels) > 2000 else 0.06,
        max_depth=5 if len(labels) > 2000 else 3,
        min_samples_leaf=int(np.clip(len(labels) // 20, 2, 20)),
        l2_regularization=1.0,
        early_stopping=False,
        random_state=0,
    )
    most_rows = int(np.clip(_MOST_CELLS // (width * trees_a_round), 2000, _MOST_ROWS))
    return make_pipeline(encode, trees), most_rows


def _common_levels(values: pd.Series) -> list[UserValue]:
    common = sorted(values.value_counts().index[:_MOST_LEVELS])
    return [*common, np.nan] if values.hasnans else common
