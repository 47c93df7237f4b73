"""scikit-learn's trees, forests and both of its boostings."""

import numpy as np

from xai_desktop.engine.adapters.steps import has_own_prediction, is_a
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.protocols import Estimator
from xai_desktop.engine.trees.forest import Forest, Tree, float32_threshold, set_bits


def read_sklearn(final: Estimator) -> Forest | None:
    if is_a(final, "BaseDecisionTree"):
        return _average([final])
    if is_a(final, "ForestClassifier", "ForestRegressor"):
        return _average(final.estimators_)
    if holds_only_trees(final):
        return _bagging(final) if is_a(final, "BaseBagging") else _votes(final)
    if is_a(final, "BaseGradientBoosting"):
        return _boosting(final)
    return _histogram_boosting(final) if is_a(final, "BaseHistGradientBoosting") else None


def holds_only_trees(final: Estimator) -> bool:
    """Whether it is a bag, or a vote of AdaBoost's, that is one sum of trees."""
    return is_a(final, "BaggingClassifier", "BaggingRegressor", "AdaBoostClassifier") and all(
        is_a(member, "BaseDecisionTree")
        and not has_own_prediction(member)
        and member.tree_.max_n_classes == getattr(final, "n_classes_", 1)
        for member in final.estimators_
    )


def _average(members: list[Estimator]) -> Forest:
    trees = [_tree(member.tree_, 1 / len(members)) for member in members]
    intercepts = np.zeros(trees[0].values.shape[1])
    return Forest(trees=trees, intercepts=intercepts, feature_count=members[0].n_features_in_)


def _bagging(final: Estimator) -> Forest:
    """Each member has its own choice of the features."""
    forest = _average(final.estimators_)
    for tree, features in zip(forest.trees, final.estimators_features_, strict=True):
        tree.feature = features[np.where(tree.left < 0, 0, tree.feature)]
    forest.feature_count = final.n_features_in_
    return forest


def _votes(final: Estimator) -> Forest:
    """AdaBoost: a leaf votes for its likeliest class, and evenly against the others."""
    classes, weights = len(final.classes_), final.estimator_weights_

    def votes_for(shares: Floats, weight: float) -> Floats:
        chosen = shares.argmax(axis=1)[:, None] == np.arange(classes)
        return np.where(chosen, weight, -weight / (classes - 1))

    trees = []
    for member, weight in zip(final.estimators_, weights, strict=False):
        # One that was rebuilt from an earlier release's file votes in that release's way.
        vote = getattr(final, "votes_for", votes_for)
        votes = vote(member.tree_.value[:, 0], weight) / weights.sum()
        trees.append(_tree(member.tree_, 1.0))
        trees[-1].values = votes[:, 1:] - votes[:, :1] if classes == 2 else votes
    intercepts = np.zeros(trees[0].values.shape[1])
    return Forest(trees=trees, intercepts=intercepts, feature_count=final.n_features_in_)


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
