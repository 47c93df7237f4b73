"""Support vectors, neighbours, naive Bayes, perceptrons, clusters and baselines."""

from importlib import import_module

import numpy as np

from xai_desktop.engine.protocols import Batch, Estimator
from xai_desktop.files.models.records.registry import rebuilds
from xai_desktop.files.models.records.saved import Saved, copied
from xai_desktop.files.models.soundness.indices import require, within

_BAYES = "sklearn.naive_bayes"
_COUNTS = "classes_ class_log_prior_ feature_log_prob_"
_METRICS = ("minkowski", "euclidean", "manhattan", "chebyshev", "cosine", "l1", "l2", "cityblock")

rebuilds(_BAYES, "MultinomialNB BernoulliNB ComplementNB")(copied(_COUNTS, "feature_log_prob_"))
rebuilds("sklearn.discriminant_analysis", "QuadraticDiscriminantAnalysis")(
    copied("classes_ priors_ means_ rotations_ scalings_", width="means_")
)


@rebuilds(_BAYES, "GaussianNB")
def _gaussian(saved: Saved) -> Estimator:
    made = copied("classes_ class_prior_ theta_", width="theta_")(saved)
    made.var_ = saved.get("var_", "sigma_")
    return made


@rebuilds(_BAYES, "CategoricalNB")
def _categorical(saved: Saved) -> Estimator:
    made = saved.new(width=len(saved.state["feature_log_prob_"]))
    return saved.copy(made, f"{_COUNTS} category_count_", numbers=True)


@rebuilds("sklearn.svm", "SVC NuSVC SVR NuSVR OneClassSVM")
def _support_vectors(saved: Saved) -> Estimator:
    saved.choice("kernel", ("linear", "poly", "rbf", "sigmoid"))
    made = saved.new(width=saved["shape_fit_"][1])
    saved.copy(made, "support_ support_vectors_ dual_coef_ intercept_ shape_fit_ fit_status_")
    saved.copy(made, "_dual_coef_ _intercept_ _n_support _gamma")
    made._probA, made._probB = saved.get("_probA", "probA_"), saved.get("_probB", "probB_")
    made._sparse = not isinstance(made.support_vectors_, np.ndarray)
    made._effective_probability = saved.name.endswith("SVC") and len(made._probA) > 0
    if saved.name.endswith("SVC"):
        made.probability = made._effective_probability
        return saved.copy(made, "classes_")
    made._n_support = np.full(2, len(made.support_), dtype=np.int32)  # old releases left it unset
    return saved.copy(made, "offset_") if saved.name == "OneClassSVM" else made


@rebuilds("sklearn.neighbors", "KNeighborsClassifier KNeighborsRegressor")
def _neighbours(saved: Saved) -> Estimator:
    saved.choice("metric", _METRICS)
    saved.choice("weights", ("uniform", "distance"))
    if saved["metric_params"]:
        raise saved.outside("metric_params")
    rows, outcomes = saved["_fit_X"], saved["_y"]
    if saved.name == "KNeighborsClassifier":
        saved.choice("outputs_2d_", (False,))
        require(within(outcomes, len(saved["classes_"])), "a row points outside the classes")
        outcomes = saved["classes_"][outcomes]
    method = saved.choice("_fit_method", ("brute", "kd_tree", "ball_tree"))
    former = _former_search(saved, rows) if method == "brute" else None
    kind = getattr(import_module(".former_neighbours", __package__), saved.name) if former else None
    named = saved.new(width=rows.shape[1])
    made = saved.new(kind, algorithm=method).fit(rows, outcomes)
    made._fit_method = former or method  # as "brute", prediction would go past `kneighbors`
    if hasattr(named, "feature_names_in_"):
        made.feature_names_in_ = named.feature_names_in_
    if method != "brute":  # the saved order of the rows decides between equally near ones
        stored = saved.state["_tree"].state[1:4]
        for fresh, old in zip(made._tree.get_arrays()[1:], stored, strict=True):
            require(fresh.shape == old.shape, "a tree points outside its rows")
            np.asarray(fresh)[:] = old
    return made


def _former_search(saved: Saved, rows: Batch) -> str | None:
    """How it chose among equally near rows, where today's classes would choose otherwise."""
    metric, sparse = saved["effective_metric_"], not isinstance(rows, np.ndarray)
    heap = (
        saved.release >= (1, 2 if sparse else 1) and rows.dtype.kind == "f" and metric != "cosine"
    )
    if heap and not (sparse and metric == "euclidean"):
        return None
    if heap and saved.release < (1, 4, 1):
        return "heap"
    return "partition" if saved.release < (1, 6) else None  # later ones ran beside numpy 2


@rebuilds("sklearn.neural_network", "MLPClassifier MLPRegressor")
def _perceptron(saved: Saved) -> Estimator:
    saved.choice("activation", ("relu", "tanh", "logistic", "identity"))
    saved.choice("out_activation_", ("logistic", "softmax", "identity", "exp"))
    made = saved.new(width=len(saved["coefs_"][0]))
    saved.copy(made, "coefs_ intercepts_ out_activation_ n_outputs_ n_layers_", numbers=True)
    if saved.name == "MLPClassifier":
        made._label_binarizer = saved.part("_label_binarizer")
        saved.copy(made, "classes_")
    return made


@rebuilds("sklearn.cluster", "KMeans MiniBatchKMeans")
def _clusters(saved: Saved) -> Estimator:
    made = copied("cluster_centers_", width="cluster_centers_")(saved)
    made.cluster_centers_ = np.ascontiguousarray(made.cluster_centers_)
    made._n_threads, made._n_features_out = 1, len(made.cluster_centers_)
    return made


@rebuilds("sklearn.mixture", "GaussianMixture")
def _mixture(saved: Saved) -> Estimator:
    saved.choice("covariance_type", ("full", "tied", "diag", "spherical"))
    return copied("weights_ means_ precisions_cholesky_", width="means_")(saved)


@rebuilds("sklearn.kernel_ridge", "KernelRidge")
def _kernel_ridge(saved: Saved) -> Estimator:
    saved.choice("kernel", ("linear", "poly", "polynomial", "rbf", "laplacian"))
    return copied("X_fit_ dual_coef_", width="X_fit_")(saved)


@rebuilds("sklearn.dummy", "DummyClassifier")
def _likeliest(saved: Saved) -> Estimator:
    saved.choice("n_outputs_", (1,))
    made = saved.copy(saved.new(), "classes_ n_classes_ class_prior_ n_outputs_")
    made._strategy = saved.choice("strategy", ("prior", "most_frequent"))
    made.sparse_output_ = False
    return made


@rebuilds("sklearn.dummy", "DummyRegressor")
def _constant(saved: Saved) -> Estimator:
    saved.choice("n_outputs_", (1,))
    return saved.copy(saved.new(), "constant_ n_outputs_")


@rebuilds("sklearn.isotonic", "IsotonicRegression")
def _isotonic(saved: Saved) -> Estimator:
    made = saved.copy(saved.new(), "X_min_ X_max_ increasing_")
    made.X_thresholds_ = saved.get("X_thresholds_", "_necessary_X_")
    made.y_thresholds_ = saved.get("y_thresholds_", "_necessary_y_")
    made._build_f(made.X_thresholds_, made.y_thresholds_)
    return made
