"""Encoders of categories and labels."""

from numbers import Real

import numpy as np

from xai_desktop.engine.protocols import Estimator
from xai_desktop.files.models.records.registry import rebuilds
from xai_desktop.files.models.records.saved import Saved, copied
from xai_desktop.files.models.soundness.indices import check_lengths, require, within

_PACKAGE = "sklearn.preprocessing"
_OUTSIDE = "an encoder points outside its categories"

rebuilds(_PACKAGE, "LabelEncoder")(copied("classes_"))
rebuilds(_PACKAGE, "LabelBinarizer")(copied("classes_ y_type_ sparse_input_"))


@rebuilds(_PACKAGE, "MultiLabelBinarizer")
def _sets_of_labels(saved: Saved) -> Estimator:
    made = saved.copy(saved.new(), "classes_")
    made._cached_dict = None
    return made


def _encoder(saved: Saved, **settings: object) -> Estimator:
    made = saved.copy(saved.new(width=len(saved.state["categories_"]), **settings), "categories_")
    require(all(levels.ndim == 1 and len(levels) for levels in made.categories_), _OUTSIDE)
    made._infrequent_enabled = bool(saved.get("_infrequent_enabled"))
    if made._infrequent_enabled:
        saved.copy(made, "_infrequent_indices _default_to_infrequent_mappings")
    return made


@rebuilds(_PACKAGE, "OneHotEncoder")
def _one_hot(saved: Saved) -> Estimator:
    saved.choice("feature_name_combiner", ("concat",), "concat")
    sparse = saved.get("sparse_output", "sparse")
    made = _encoder(saved, sparse_output=sparse, dtype=saved.number_type())
    # What "warn" does with rare categories has changed.
    ways = ("error", "ignore", "infrequent_if_exist", *["warn"] * (not made._infrequent_enabled))
    saved.choice("handle_unknown", ways)
    made.drop_idx_ = saved["drop_idx_"]
    dropped = saved.get("_drop_idx_after_grouping", "drop_idx_")
    made._drop_idx_after_grouping = None if dropped is None else dropped.astype(object)
    made._n_features_outs = made._compute_n_features_outs()
    _check_columns(saved, made)
    return made


def _check_columns(saved: Saved, made: Estimator) -> None:
    """Its codes become the indices of a sparse matrix."""
    count = made.n_features_in_
    mappings = getattr(made, "_default_to_infrequent_mappings", [None] * count)
    dropped = [None] * count if made.drop_idx_ is None else made._drop_idx_after_grouping
    require((made.drop_idx_ is None) == (made._drop_idx_after_grouping is None), _OUTSIDE)
    check_lengths(count, mappings, dropped)
    for at, levels in enumerate(made.categories_):
        size = made._n_features_outs[at] + (dropped[at] is not None)
        codes = np.arange(len(levels)) if mappings[at] is None else mappings[at]
        require(within(codes, size) and within(dropped[at] or 0, size), _OUTSIDE)
        numbers = [level for level in levels if isinstance(level, Real) and level == level]
        if numbers != sorted(numbers):  # they are found by bisection
            raise saved.outside("numbers that are out of order")


@rebuilds(_PACKAGE, "OrdinalEncoder")
def _ordinal(saved: Saved) -> Estimator:
    saved.choice("handle_unknown", ("error", "use_encoded_value"), "error")
    made = _encoder(saved, dtype=saved.number_type())
    made._missing_indices = saved.get("_missing_indices", default={})
    return made


@rebuilds(_PACKAGE, "TargetEncoder")
def _target(saved: Saved) -> Estimator:
    made = saved.copy(_encoder(saved), "encodings_ target_mean_ target_type_")
    made.classes_ = saved.get("classes_")
    return made
