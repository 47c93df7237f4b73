"""What scikit-learn's compiled code follows, wherever it lies in an object that has been loaded."""

from numbers import Integral
from types import ModuleType
from typing import Any

import numpy as np

from xai_desktop.engine.adapters.steps import is_a, library_of, unwrap
from xai_desktop.engine.protocols import Estimator
from xai_desktop.files.models.soundness.indices import check_tree, require, within


def check_sklearn(model: Estimator) -> None:
    waiting: list[tuple[Any, Any]] = [(model, 0)]  # each with the number of columns it is given
    seen = {}  # holds the objects too, so that no id is used again
    while waiting:
        thing, width = waiting.pop()
        if isinstance(thing, str | int | float | ModuleType) or (id(thing), width) in seen:
            continue
        seen[id(thing), width] = thing
        if library_of(thing) == "sklearn":
            _check(thing, width)
        width = getattr(thing, "__dict__", {}).get("n_features_in_", width)
        waiting += [
            (member, int(width) if isinstance(width, Integral) else 0) for member in _members(thing)
        ]


def _members(thing: Estimator) -> list[Any]:
    if isinstance(thing, dict):
        return list(thing.values())
    if isinstance(thing, np.ndarray):
        return list(thing.flat) if thing.dtype == object else []
    if isinstance(thing, list | tuple | set):
        return list(thing)
    state = getattr(thing, "__dict__", None)
    members = list(state.values()) if isinstance(state, dict) else []
    if is_a(thing, "BaseGradientBoosting"):  # it walks its trees without asking their width
        members += [stage.tree_ for stage in np.ravel(getattr(thing, "estimators_", []))]
    return members


def _check(thing: Estimator, width: int) -> None:
    if is_a(thing, "Tree"):
        left = thing.children_left
        check_tree(left != -1, left, thing.children_right, thing.feature, width)
    elif is_a(thing, "TreePredictor"):
        _check_histogram_tree(thing, width)
    elif is_a(thing, "KDTree", "BallTree"):
        _check_search_tree(thing)
    elif is_a(thing, "BaseGradientBoosting") and hasattr(thing, "estimators_"):
        _check_start(thing)
    elif is_a(thing, "BaseLibSVM") and hasattr(thing, "support_"):
        _check_support_vectors(thing)
    elif is_a(thing, "_BaseKMeans") and hasattr(thing, "cluster_centers_"):
        count, columns = thing.cluster_centers_.shape
        require(count and columns == thing.n_features_in_, "its centres do not match its columns")
    elif is_a(thing, "CountVectorizer", "DictVectorizer") and hasattr(thing, "vocabulary_"):
        places = list(thing.vocabulary_.values())
        require(within(places, len(places)), "its vocabulary points outside its columns")
    elif is_a(thing, "MultiLabelBinarizer") and hasattr(thing, "classes_"):
        # It makes a column for each distinct label, and writes at the label's place in the list.
        require(len(set(thing.classes_)) == len(thing.classes_), "it lists a label twice")
    elif is_a(thing, "OneVsRestClassifier"):
        for member in getattr(thing, "estimators_", ()):
            _check_one_score(unwrap(member).final)


def _check_one_score(member: Estimator) -> None:
    """One-against-rest takes the places among a member's scores for rows."""
    state = getattr(member, "__dict__", {})
    scores = np.size(state.get("intercept_", 0)), *np.shape(state.get("coef_", 0))[:-1]
    require(set(scores) == {1}, "a class has several scores")


def _check_start(boosting: Estimator) -> None:
    """Each stage adds to the columns of the first guess."""
    outputs = boosting.estimators_.shape[1]
    if is_a(boosting.init_, "DummyClassifier"):
        fits = np.shape(boosting.init_.class_prior_) == (max(outputs, 2),)
        require(fits and boosting.init_.n_classes_ == max(outputs, 2), "a class has no first guess")
    elif is_a(boosting.init_, "DummyRegressor"):
        require(outputs == 1, "a class has no first guess")
    require(boosting.n_trees_per_iteration_ == outputs, "a class has no first guess")


def _check_support_vectors(machine: Estimator) -> None:
    count, classes = len(machine.support_), len(machine._n_support)
    pairs, weights = classes * (classes - 1) // 2, machine._dual_coef_
    sound = (
        classes >= 2
        and weights.shape == (classes - 1, count)
        and weights.size == (classes - 1) * count  # a sparse one stores its zeros too
        and machine._intercept_.shape == (pairs,)
        and machine._probA.shape == machine._probB.shape
        and machine._probA.shape in ((0,), (pairs,))
    )
    if isinstance(machine.kernel, str) and machine.kernel != "precomputed":
        sound = sound and machine.support_vectors_.shape == (count, machine.n_features_in_)
    if is_a(machine, "BaseSVC"):
        sizes = machine._n_support
        sound = sound and within(sizes, count + 1) and sizes.sum() == count
        sound = sound and classes == len(machine.classes_)
    require(sound, "its support vectors do not match their weights")


def _check_histogram_tree(tree: Estimator, width: int) -> None:
    nodes, bitsets = tree.nodes, tree.raw_left_cat_bitsets
    splits = nodes["is_leaf"] == 0
    check_tree(splits, nodes["left"], nodes["right"], nodes["feature_idx"], width)
    used = nodes["bitset_idx"][splits & (nodes["is_categorical"] != 0)]
    fits = bitsets.shape[1:] == (8,) and within(used, len(bitsets))
    require(fits, "a tree points outside its categories")


def _check_search_tree(tree: Estimator) -> None:
    data, order, nodes, bounds = map(np.asarray, tree.get_arrays())
    inner = np.flatnonzero(nodes["is_leaf"] == 0)
    layers = 2 if is_a(tree, "KDTree") else 1
    require(
        bounds.shape == (layers, len(nodes), data.shape[1])
        and within(np.append(2 * inner + 2, 0), len(nodes))
        and within(order, len(data))
        and within(np.append(nodes["idx_start"], nodes["idx_end"]), len(order) + 1),
        "a tree points outside its rows",
    )
