"""scikit-learn's trees, forests and gradient boosting."""

from typing import Any

import numpy as np

from xai_desktop.engine.adapters.steps import is_a
from xai_desktop.engine.protocols import Batch, Estimator
from xai_desktop.files.models.records.record import Record
from xai_desktop.files.models.records.registry import rebuilds
from xai_desktop.files.models.records.saved import Saved
from xai_desktop.files.models.soundness.indices import check_tree, require

_ENSEMBLE = "sklearn.ensemble"
_FORESTS = "RandomForestClassifier RandomForestRegressor ExtraTreesClassifier ExtraTreesRegressor"
RENAMED = {
    **dict.fromkeys(("mse", "friedman_mse", "ls", "least_squares"), "squared_error"),
    **dict.fromkeys(("mae", "lad", "least_absolute_deviation"), "absolute_error"),
    **dict.fromkeys(("deviance", "auto"), "log_loss"),
    **dict.fromkeys(("binary_crossentropy", "categorical_crossentropy"), "log_loss"),
}


def width_of(saved: Saved) -> Any:
    return saved.get("n_features_in_", "n_features_")


@rebuilds("sklearn.tree", "DecisionTreeClassifier DecisionTreeRegressor")
@rebuilds("sklearn.tree", "ExtraTreeClassifier ExtraTreeRegressor")
def _decision_tree(saved: Saved) -> Estimator:
    made = _of_one_outcome(saved, saved.state["tree_"].args[0])
    made.tree_ = _tree(saved, made.n_features_in_, getattr(made, "n_classes_", None))
    saved.copy(made, "max_features_")
    if not _took_gaps(saved):  # today's trees would send every gap to the right
        made._support_missing_values = _never
    return made


def _of_one_outcome(saved: Saved, width: Any, kind: Any = None) -> Estimator:
    saved.choice("n_outputs_", (1,))
    if saved.get("is_categorical_") is not None:
        raise saved.outside("categorical_features")
    made = saved.new(kind, width, criterion=RENAMED.get(saved["criterion"], saved["criterion"]))
    made.n_outputs_, made.is_categorical_ = 1, None
    if saved.name.endswith("Classifier"):
        made.classes_ = saved["classes_"]
        made.n_classes_ = len(made.classes_)
    return made


def _tree(saved: Saved, width: int, classes: int | None) -> Any:
    from sklearn.tree._tree import NODE_DTYPE, Tree

    stored, values = (saved.state["tree_"].state[key] for key in ("nodes", "values"))
    require(values.shape == (len(stored), 1, classes or 1), "a tree's values do not match it")
    saved.rebuilding.spend(size=values.nbytes + NODE_DTYPE.itemsize * len(stored) + width)
    nodes = fields_as(stored, NODE_DTYPE)
    left, right, splits = nodes["left_child"], nodes["right_child"], nodes["left_child"] != -1
    check_tree(splits, left, right, nodes["feature"], width)
    in_order = (np.minimum(left, right) > np.arange(len(nodes)))[splits].all()
    require(in_order and (right[~splits] == -1).all(), "a tree's nodes are out of order")
    require(2 * splits.sum() + 1 == len(nodes), "a tree has nodes that it never reaches")
    values = np.array(values, dtype=np.float64, order="C")
    if classes and saved.release < (1, 4):  # counts, which prediction turned into shares
        totals = values.sum(axis=2, keepdims=True)
        values /= np.where(totals == 0, 1, totals)
    arguments = [width, np.array([classes or 1], dtype=np.intp), 1]
    if "split_kind" in NODE_DTYPE.names:  # since 1.10, which can split on categories too
        nodes["split_kind"] = np.where(splits, 0, -1)
        arguments.append(np.full(width, -1, dtype=np.intp))
    tree = Tree(*arguments)
    tree.__setstate__({"max_depth": 0, "node_count": len(nodes), "nodes": nodes, "values": values})
    tree.max_depth = tree.compute_node_depths().max() - 1
    return tree


def fields_as(stored: Any, dtype: Any) -> Any:
    """The same records in today's layout. A field that is new is zero."""
    nodes = np.zeros(len(stored), dtype)
    for field in set(dtype.names) & set(stored.dtype.names):
        nodes[field] = stored[field]
    return nodes


def _took_gaps(saved: Saved) -> bool:
    splitter, release = saved["splitter"], saved.release
    if saved.name.startswith("Extra") and splitter != "random":
        return release >= (1, 10)
    if release >= (1, 9):
        return True
    plain = saved.get("monotonic_cst") is None and saved["criterion"] != "absolute_error"
    return plain and release >= ((1, 3) if splitter == "best" else (1, 6))


def _never(rows: Batch) -> bool:
    return False


def _trees(saved: Saved, records: Any, width: int | None) -> list[Any]:
    members = [saved.rebuilding.estimator(record) for record in records]
    sound = (is_a(one, "BaseDecisionTree") and hasattr(one, "tree_") for one in members)
    require(members and all(sound), "a tree is missing")
    fitting = (width in (None, member.n_features_in_) for member in members)
    require(all(fitting), "a tree points outside its columns")
    return members


@rebuilds(_ENSEMBLE, _FORESTS)
def _forest(saved: Saved, kind: Any = None) -> Estimator:
    made = _of_one_outcome(saved, width_of(saved), kind)
    made.estimators_ = _trees(saved, saved.state["estimators_"], made.n_features_in_)
    made.estimator_, made.n_estimators = made.estimator, len(made.estimators_)
    release = Saved(saved.state["estimators_"][0], saved.rebuilding).release
    if release < (1, 4):  # a forest asks its first tree, and took gaps one release later than it
        made.estimators_[0]._support_missing_values = _never
    return made


@rebuilds("imblearn.ensemble", "BalancedRandomForestClassifier")
def _balanced_forest(saved: Saved) -> Estimator:
    from sklearn.ensemble import RandomForestClassifier

    return _forest(saved, RandomForestClassifier) if saved.fitted else RandomForestClassifier()


@rebuilds(_ENSEMBLE, "IsolationForest")
def _isolation(saved: Saved) -> Estimator:
    from sklearn.ensemble._iforest import _average_path_length

    from xai_desktop.files.models.records.former_ensembles import IsolationForest

    made = saved.new(IsolationForest if saved.release < (1, 6) else None, width_of(saved))
    saved.copy(made, "estimators_features_ offset_ max_samples_ _max_samples _max_features")
    made.estimators_ = _trees(saved, saved.state["estimators_"], made._max_features)
    trees = [member.tree_ for member in made.estimators_]
    made._average_path_length_per_tree = [_average_path_length(t.n_node_samples) for t in trees]
    made._decision_path_lengths = [tree.compute_node_depths() for tree in trees]
    return made


@rebuilds(_ENSEMBLE, "GradientBoostingClassifier GradientBoostingRegressor")
def _gradient_boosting(saved: Saved) -> Estimator:
    made = saved.new(width=width_of(saved), loss=RENAMED.get(saved["loss"], saved["loss"]))
    if type(saved.state["init"]) is Record:
        raise saved.outside("a model of its own to start from")
    made.init = saved.choice("init", (None, "zero"))
    made.init_ = made.init or saved.part("init_")
    constant = made.init or is_a(made.init_, "DummyClassifier", "DummyRegressor")
    require(constant, "its first stage is missing")
    outputs = 1
    if saved.name.endswith("Classifier"):
        made.classes_ = saved["classes_"]
        made.n_classes_ = len(made.classes_)
        outputs = made.n_classes_ if made.n_classes_ > 2 else 1
    stages = saved.state["estimators_"]
    require(stages.shape[1:] == (outputs,), "a tree is missing")
    members = _trees(saved, stages.flat, made.n_features_in_)
    made.estimators_ = np.fromiter(members, object).reshape(stages.shape)
    made.n_estimators_, made.n_trees_per_iteration_ = stages.shape
    made._loss = made._get_loss(None)
    if outputs > 1 and saved.release < (1, 4):
        from xai_desktop.files.models.records.former_ensembles import UncentredLogit

        made._loss.link = UncentredLogit()
    return made
