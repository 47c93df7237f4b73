"""scikit-learn's trees, forests and both of its boostings."""

import numpy as np

from xai_desktop.engine.adapters.steps import is_a
from xai_desktop.engine.protocols import Estimator
from xai_desktop.engine.trees.forest import Forest, Tree, float32_threshold, set_bits


def read_sklearn(final: Estimator) -> Forest | None:
    if is_a(final, "BaseDecisionTree"):
        return _average([final])
    if is_a(final, "ForestClassifier", "ForestRegressor"):
        return _average(final.estimators_)
    if is_a(final, "BaseGradientBoosting"):
        return _boosting(final)
    return _histogram_boosting(final) if is_a(final, "BaseHistGradientBoosting") else None


def _average(members: list[Estimator]) -> Forest:
    trees = [_tree(member.tree_, 1 / len(members)) for member in members]
    intercepts = np.zeros(trees[0].values.shape[1])
    return Forest(trees=trees, intercepts=intercepts, feature_count=members[0].n_features_in_)


def _boosting(final: Estimator) -> Forest | None:
    constant = is_a(final.init_, "DummyClassifier", "DummyRegressor") or final.init_ == "zero"
    if not constant:
        return None
    trees = [
        _tree(member.tree_, final.learning_rate, output)
        for stage in final.estimators_
        for output, member in enumerate(stage)
    ]
    count = final.n_features_in_
    intercepts = final._raw_predict_init(np.zeros((1, count), dtype=np.float32))[0]
    return Forest(trees=trees, intercepts=intercepts, feature_count=count)


def _tree(tree: Estimator, scale: float, output: int = 0) -> Tree:
    left, right, cover = tree.children_left, tree.children_right, tree.weighted_n_node_samples
    values = tree.value[:, 0]
    impurity = tree.impurity * cover
    return Tree(
        left=left,
        right=right,
        feature=tree.feature,
        threshold=float32_threshold(tree.threshold),
        missing_left=tree.missing_go_to_left,
        cover=cover,
        values=scale * (values[:, 1:] if values.shape[1] == 2 else values),
        # Clipped, because the children are checked only when the trees are joined.
        gain=impurity - impurity.take(left, mode="clip") - impurity.take(right, mode="clip"),
        output=output,
    )


def _histogram_boosting(final: Estimator) -> Forest:
    count = final.n_features_in_
    native = np.zeros(count, dtype=bool) if final.is_categorical_ is None else final.is_categorical_
    inputs = np.argsort(~native, kind="stable")  # its own encoder moves categories to the front
    trees = [
        _histogram_tree(predictor, inputs, output)
        for stage in final._predictors
        for output, predictor in enumerate(stage)
    ]
    return Forest(
        trees=trees,
        intercepts=np.ravel(final._baseline_prediction),
        feature_count=count,
        prepare=lambda table: final._preprocess_X(table, reset=False)[:, np.argsort(inputs)],
        categorical=np.flatnonzero(native).tolist(),
    )


def _histogram_tree(predictor: Estimator, inputs: np.ndarray, output: int) -> Tree:
    nodes = predictor.nodes
    return Tree(
        left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.intp)),
        right=nodes["right"],
        feature=inputs[nodes["feature_idx"]],
        threshold=nodes["num_threshold"],
        missing_left=nodes["missing_go_to_left"],
        cover=nodes["count"],
        values=nodes["value"][:, None],
        gain=nodes["gain"],
        output=output,
        left_codes={
            int(node): set_bits(predictor.raw_left_cat_bitsets[nodes["bitset_idx"][node]])
            for node in np.flatnonzero(nodes["is_categorical"])
        },
    )
