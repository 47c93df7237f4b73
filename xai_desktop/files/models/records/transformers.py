"""Scalers, imputers, selectors and other transformers of numbers."""

from importlib import import_module
from typing import Any

import numpy as np

from xai_desktop.engine.protocols import Estimator
from xai_desktop.files.models.records.record import Name, Record, uses
from xai_desktop.files.models.records.registry import rebuilds
from xai_desktop.files.models.records.saved import Saved, copied
from xai_desktop.files.models.soundness.indices import MOST, require

_PREPROCESSING, _SELECTION = "sklearn.preprocessing", "sklearn.feature_selection"
FUNCTIONS = {
    function.__name__: function
    for function in (
        *(np.log, np.log1p, np.log2, np.log10, np.exp, np.expm1),
        *(np.sqrt, np.cbrt, np.square, np.absolute, np.reciprocal),
    )
}

rebuilds(_PREPROCESSING, "MinMaxScaler")(copied("scale_ min_ data_min_ data_max_", "scale_"))
rebuilds(_PREPROCESSING, "MaxAbsScaler")(copied("scale_ max_abs_", "scale_"))
rebuilds(_PREPROCESSING, "QuantileTransformer")(copied("quantiles_ references_", "quantiles_"))
rebuilds(_PREPROCESSING, "Binarizer", learns=False)(copied(""))
rebuilds("sklearn.decomposition", "PCA")(copied("components_ mean_ explained_variance_", "mean_"))
rebuilds("sklearn.decomposition", "TruncatedSVD")(copied("components_", "components_"))
rebuilds(_SELECTION, "SelectKBest SelectPercentile SelectFpr SelectFdr SelectFwe")(
    copied("scores_ pvalues_", "scores_")
)
rebuilds(_SELECTION, "VarianceThreshold")(copied("variances_", "variances_"))


@rebuilds(_PREPROCESSING, "StandardScaler RobustScaler")
def _scaler(saved: Saved) -> Estimator:
    keys = "mean_ var_ scale_" if saved.name == "StandardScaler" else "center_ scale_"
    width = next((key for key in keys.split() if saved[key] is not None), None)
    return copied(keys, width)(saved)


@rebuilds(_PREPROCESSING, "Normalizer", learns=False)
def _normalizer(saved: Saved) -> Estimator:
    # Before 0.23, "max" went by the sign too.
    saved.choice("norm", ("l1", "l2", "max") if saved.release >= (0, 23) else ("l1", "l2"))
    return saved.new()


@rebuilds(_PREPROCESSING, "PowerTransformer")
def _power(saved: Saved) -> Estimator:
    made = copied("lambdas_", width="lambdas_")(saved)
    if made.standardize:
        made._scaler = saved.part("_scaler")
    return made


@rebuilds(_PREPROCESSING, "PolynomialFeatures")
def _polynomial(saved: Saved) -> Estimator:
    made = saved.new(width=saved.get("n_features_in_", "n_input_features_"))
    require(np.max(made.degree) < 100, "its degree is impossible")
    fresh = saved.new().fit(np.zeros((1, made.n_features_in_)))
    agree = fresh.n_output_features_ == saved["n_output_features_"]
    require(agree and fresh._n_out_full < MOST, "its degree is impossible")
    vars(made).update(vars(fresh))
    return made


@rebuilds(_PREPROCESSING, "KBinsDiscretizer")
def _bins(saved: Saved) -> Estimator:
    made = saved.new(width=len(saved["n_bins_"]), dtype=saved.number_type())
    saved.copy(made, "n_bins_ bin_edges_")
    if saved.release < (1, 1):  # these moved each value up a little, which is moving edges down
        for at, edges in enumerate(made.bin_edges_):
            made.bin_edges_[at] = (edges - 1e-8) / (1 + 1e-5 * np.sign(edges - 1e-8))
    if saved.choice("encode", ("ordinal", "onehot", "onehot-dense")) != "ordinal":
        made._encoder = saved.part("_encoder")
    return made


@rebuilds(_PREPROCESSING, "FunctionTransformer", learns=False)
def _function(saved: Saved) -> Estimator:
    if saved["kw_args"] or saved["inv_kw_args"]:
        raise saved.outside("kw_args")
    saved.choice("feature_names_out", (None, "one-to-one"))
    return saved.new(**{key: _known_function(saved.state[key]) for key in ("func", "inverse_func")})


def _known_function(named: Any) -> Any:
    if named is None:
        return None
    if type(named) is Record and (named.library, named.name) == ("numpy", "_ufunc_reconstruct"):
        named = Name(*named.args)
    if type(named) is not Name or named.module.partition(".")[0] != "numpy":
        raise uses(named)
    if named.name not in FUNCTIONS or not named.module.endswith(("numpy", "umath")):
        raise uses(named)
    return FUNCTIONS[named.name]


def _gap_marker(saved: Saved) -> Estimator:
    marker = saved.state["missing_values"]
    if type(marker) is Name and marker.module.startswith("pandas") and marker.name == "NA":
        import pandas as pd

        return pd.NA
    return saved["missing_values"]


@rebuilds("sklearn.impute", "MissingIndicator")
def _indicator(saved: Saved) -> Estimator:
    made = saved.new(width=saved["_n_features"], missing_values=_gap_marker(saved))
    made._precomputed = False
    return saved.copy(made, "features_ _n_features")


def _imputer(saved: Saved, width: int) -> Estimator:
    made = saved.new(width=width, missing_values=_gap_marker(saved))
    made.indicator_ = saved.part("indicator_") if made.add_indicator else None
    if made.add_indicator:  # it is given the mask, and not the values
        made.indicator_._precomputed = True
    return made


@rebuilds("sklearn.impute", "SimpleImputer")
def _simple_imputer(saved: Saved) -> Estimator:
    strategy = saved.choice("strategy", ("mean", "median", "most_frequent", "constant"))
    made = saved.copy(_imputer(saved, len(saved["statistics_"])), "statistics_")
    made._fit_dtype = np.dtype(saved.get("_fit_dtype", default=made.statistics_.dtype))
    made._fill_dtype = np.dtype(saved.get("_fill_dtype", default=made.statistics_.dtype))
    if strategy == "constant" and saved.release < (1, 8):
        made.keep_empty_features, made._fill_dtype = True, made._fit_dtype
    return made


@rebuilds("sklearn.impute", "KNNImputer")
def _neighbours_imputer(saved: Saved) -> Estimator:
    saved.choice("metric", ("nan_euclidean",))
    saved.choice("weights", ("uniform", "distance"))
    made = saved.copy(_imputer(saved, saved["_fit_X"].shape[1]), "_fit_X _mask_fit_X")
    made._valid_mask = ~made._mask_fit_X.all(axis=0)
    return made


@rebuilds("sklearn.impute", "IterativeImputer")
def _iterative_imputer(saved: Saved) -> Estimator:
    import_module("sklearn.experimental.enable_iterative_imputer")
    from sklearn.impute._iterative import _ImputerTriplet

    saved.choice("sample_posterior", (False,))  # which answers at random
    saved.choice("initial_strategy", ("mean", "median", "most_frequent"))
    first, rebuilding = saved.part("initial_imputer_"), saved.rebuilding
    if np.isnan(first.statistics_).any() or saved.get("keep_empty_features"):
        raise saved.outside("an empty column")
    width = first.n_features_in_
    made = saved.copy(_imputer(saved, width), "n_iter_")
    made.initial_imputer_, made._is_empty_feature = first, np.zeros(width, dtype=bool)
    made.imputation_sequence_ = [
        _ImputerTriplet(*rebuilding.data(each.args[:2]), rebuilding.estimator(each.args[2]))
        for each in saved.state["imputation_sequence_"]
    ]
    for key in ("_min_value", "_max_value"):  # single numbers before 0.23
        setattr(made, key, np.broadcast_to(saved[key], width))
    return made


@rebuilds(_SELECTION, "SequentialFeatureSelector")
def _stepwise(saved: Saved) -> Estimator:
    made = saved.new(width=len(saved["support_"]), estimator=saved.part("estimator"))
    return saved.copy(made, "support_ n_features_to_select_")


@rebuilds(_SELECTION, "RFE RFECV")
def _elimination(saved: Saved) -> Estimator:
    inner = saved.part("estimator_")
    made = saved.new(width=len(saved["support_"]), estimator=inner, importance_getter="auto")
    made.estimator_ = inner
    return saved.copy(made, "support_ ranking_ n_features_")


@rebuilds(_SELECTION, "SelectFromModel", learns=False)
def _by_importance(saved: Saved) -> Estimator:
    """It chooses its columns anew at each call, by rules that have grown."""
    saved.choice("importance_getter", ("auto",), "auto")
    if not saved.choice("prefit", (False, True)) and not saved.fitted:
        return saved.today(saved.part("estimator"))
    record = saved.state.get("estimator_") or saved.state["estimator"]
    if record.library != "sklearn":
        raise saved.outside("a booster's importances")
    threshold = saved["threshold"]
    if threshold is None:
        sparse = record.state.get("penalty") == "l1" or "Lasso" in record.name
        ratios = saved.rebuilding.data(record.state.get("l1_ratio_", record.state.get("l1_ratio")))
        if not sparse and np.isclose(np.array(ratios, dtype=float), 1).any():
            raise saved.outside("an l1_ratio of 1 and no threshold")
        threshold = 1e-5 if sparse else "mean"
    made = saved.new(estimator=saved.rebuilding.estimator(record), threshold=threshold)
    made.estimator_ = made.estimator
    return made
