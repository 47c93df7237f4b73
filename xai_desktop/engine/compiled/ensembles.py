"""Reading a whole model: estimators within pipelines, calibration, votes, stacks and bags."""

from collections.abc import Sequence

import numpy as np

from xai_desktop.engine.adapters import has_linear_scores
from xai_desktop.engine.adapters.steps import as_array, has_own_prediction, is_a, library_of, unwrap
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.calibration import read_calibrated
from xai_desktop.engine.compiled.estimators import (
    Features,
    dense,
    is_copyable,
    read_member,
    read_raw,
)
from xai_desktop.engine.compiled.graph import (
    Combined,
    Layers,
    Learner,
    Node,
    Unreadable,
    as_outputs,
    for_each_class,
    same,
    weighted_sum,
)
from xai_desktop.engine.compiled.links import logistic, softmax
from xai_desktop.engine.compiled.support_vectors import read_support_vectors
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation.handover import Handover
from xai_desktop.engine.protocols import Estimator
from xai_desktop.engine.regressions.estimators import Linked
from xai_desktop.engine.trees.readers.sklearn import holds_only_trees

_MOST_PASSED_THROUGH = 500
_ASKED_SECONDS = 5e-6  # nominal, for a row of a last step that has no copy
_WITH_PARTS = (
    *("_BaseVoting", "_BaseStacking", "BaseWeightBoosting", "BaseBagging"),
    *("CalibratedClassifierCV", "OneVsRestClassifier", "BaseLibSVM"),
)


def read_model(model: Model, final: Estimator, features: Features) -> tuple[Node, Node]:
    """What gives `model.raw`, and what gives `model.scores`."""
    if not _has_parts(final):
        learner, link = read_raw(final, features)
        scores = learner if link is same else Combined(link, [learner])
        if model.margin is not None or is_copyable(final):
            return (scores if model.margin is None else learner), scores
        return learner, learner
    if model.margin is not None:  # AdaBoost
        raw, classes = _read(final, "decision_function", features), len(final.classes_)
        return raw, Combined(lambda votes: _adaboost_shares(votes, classes), [raw])
    if model.output == "probability" and not hasattr(final, "predict_proba"):
        chosen = _chosen(final, features)
        return chosen, chosen
    methods = {"probability": "predict_proba", "margin": "decision_function", "value": "predict"}
    node = _read(final, methods[model.units], features)
    return node, node


def check_readable(final: Estimator) -> None:
    if isinstance(final, Linked) or (is_copyable(final) and not _has_parts(final)):
        return
    if has_own_prediction(final) or not library_of(final) or is_a(final, "OutlierMixin"):
        raise Unreadable


def _has_parts(final: Estimator) -> bool:
    return is_a(final, *_WITH_PARTS) and not holds_only_trees(final)


def _read(estimator: Estimator, method: str, features: Features) -> Node:
    """A classifier's `predict` is read as 1 for the class that it chooses, and 0 for the others."""
    steps = unwrap(estimator)
    final, features = steps.final, features.through(*steps.transformers)
    check_readable(final)
    if method == "predict" and hasattr(final, "classes_"):
        if steps.threshold is not None:
            raise Unreadable
        return _chosen(final, features)
    if not _has_parts(final):
        return read_member(final, method, features)
    if is_a(final, "BaseLibSVM"):
        return read_support_vectors(final, method, features)
    if is_a(final, "CalibratedClassifierCV"):
        return read_calibrated(final, features, _read)
    if is_a(final, "_BaseVoting"):
        members = [_read(member, method, features) for member in final.estimators_]
        return _mean(members, final._weights_not_none)
    if is_a(final, "_BaseStacking"):
        return _stack(final, method, features)
    if is_a(final, "OneVsRestClassifier"):
        return _one_against_rest(final, method, features)
    return (_bag if is_a(final, "BaseBagging") else _boosted)(final, method, features)


def _mean(members: Sequence[Node], weights: Sequence[float] | None = None) -> Node:
    factors = np.ones(len(members)) if weights is None else np.array(weights, dtype=np.float64)
    return weighted_sum(members, factors / factors.sum())


def _chosen(final: Estimator, features: Features) -> Node:
    classes, total = len(final.classes_), 1.0
    if is_a(final, "BaseLibSVM"):
        scores, total = read_support_vectors(final, "predict", features), 0.0
    elif is_a(final, "VotingClassifier") and final.voting == "hard":
        votes = [_read(member, "predict", features) for member in final.estimators_]
        scores = _mean(votes, final._weights_not_none)
    elif hasattr(final, "predict_proba"):
        scores = _read(final, "predict_proba", features)
    else:
        scores, total = _read(final, "decision_function", features), 0.0

    def choose(outputs: Floats) -> Floats:
        # Rounded, so that a tie goes to the first class here as it does there.
        best = for_each_class(outputs, total).round(12).argmax(axis=0)
        return (best == np.arange(classes == 2, classes)[:, None]).astype(np.float64)

    return Combined(choose, [scores], 1e-8 * classes)


def _stack(final: Estimator, method: str, features: Features) -> Node:
    methods = [each for each in final.stack_method_ if each is not None]
    members = []
    for member, each in zip(final.estimators_, methods, strict=True):
        members.append(_read(member, each, features))
        if each == "predict" and hasattr(member, "classes_"):  # the class's number is passed on
            members[-1] = Combined(_class_number, members[-1:])
    if final.passthrough:
        members.append(_passed_through(features))
    last = final.final_estimator_
    total = 1.0 if method == "predict_proba" else None
    if has_own_prediction(last) or not has_linear_scores(last):

        def ask(*outputs: Floats) -> Floats:
            return as_outputs(getattr(last, method)(np.vstack(outputs).T), total)

        return Combined(ask, members, _ASKED_SECONDS)
    learner = read_member(last, method, Features((), final.transform(features.sample)))
    layers = learner.core
    assert isinstance(layers, Layers)
    if learner.link is same and layers.weights.shape == (len(members), 1):
        return weighted_sum(members, layers.weights[:, 0], layers.intercepts[0])

    def combine(*outputs: Floats) -> Floats:
        return learner.link(layers.weights.T @ np.vstack(outputs) + layers.intercepts[:, None])

    return Combined(combine, members, 1e-8 + 1e-9 * layers.weights.size)


def _class_number(chosen: Floats) -> Floats:
    return chosen if len(chosen) == 1 else chosen.argmax(axis=0)[None].astype(np.float64)


def _passed_through(features: Features) -> Learner:
    count = features.sample.shape[1]
    if count > _MOST_PASSED_THROUGH or np.isnan(dense(as_array(features.sample))).any():
        raise Unreadable
    layers = Layers(np.eye(count), np.zeros(count))
    return Learner(features.front, layers, lambda given: dense(as_array(given)))


def _one_against_rest(final: Estimator, method: str, features: Features) -> Node:
    members = [_read(member, method, features) for member in final.estimators_]

    def join(*outputs: Floats) -> Floats:
        scores = np.vstack(outputs)
        return scores / scores.sum(axis=0) if method == "predict_proba" else scores

    return Combined(join, members) if members[1:] else members[0]


def _bag(final: Estimator, method: str, features: Features) -> Node:
    members = []
    for member, chosen in zip(final.estimators_, final.estimators_features_, strict=True):
        if len(getattr(member, "classes_", ())) != len(getattr(final, "classes_", ())):
            raise Unreadable
        own = features.through(Handover(order=tuple(chosen.tolist()), dense=True))
        members.append(_read(member, method if hasattr(member, method) else "predict", own))
    return _mean(members)


def _boosted(final: Estimator, method: str, features: Features) -> Node:
    features = features.through(Handover())
    if method == "predict_proba":
        votes = _boosted(final, "decision_function", features)
        return Combined(lambda each: _adaboost_shares(each, len(final.classes_)), [votes])
    members = [_read(member, "predict", features) for member in final.estimators_]
    weights = final.estimator_weights_[: len(members)]
    if method == "predict":
        return Combined(
            lambda *each: _median(np.vstack(each), weights), members, 2e-8 * len(weights)
        )
    # A member votes for its class, and evenly against the others.
    classes, shares = len(final.classes_), weights / final.estimator_weights_.sum()
    against = 2.0 if classes == 2 else 1 / (classes - 1)
    span = 4.0 if classes == 2 else 1 + against
    return weighted_sum(members, span * shares, -against * shares.sum())


def _adaboost_shares(votes: Floats, classes: int) -> Floats:
    return logistic(votes) if classes == 2 else softmax(votes / (classes - 1))


def _median(outputs: Floats, weights: Floats) -> Floats:
    rows = np.ascontiguousarray(outputs.T)
    order = rows.argsort(axis=1)
    below = weights[order].cumsum(axis=1)
    middle = (below >= below[:, -1:] / 2).argmax(axis=1, keepdims=True)
    return np.take_along_axis(rows, np.take_along_axis(order, middle, 1), 1).T
