"""Estimators that hold other estimators: ensembles, searches and thresholds."""

from importlib import import_module
from typing import Any

from xai_desktop.engine.protocols import Estimator
from xai_desktop.files.models.records.record import Name
from xai_desktop.files.models.records.registry import rebuilds
from xai_desktop.files.models.records.saved import Saved
from xai_desktop.files.models.records.trees import width_of

_ENSEMBLE, _SELECTION = "sklearn.ensemble", "sklearn.model_selection"
_RESPONSES = ("auto", "predict_proba", "decision_function")
# The scores whose positive class is 1 unless they are told otherwise.
_OF_CLASS_ONE = ("f1", "fbeta", "precision", "recall", "jaccard", "average_precision")


def _ensemble(saved: Saved, keys: str, kind: Any = None, width: Any = None) -> Estimator:
    members = saved.parts("estimators_")
    width = width or getattr(members[0], "n_features_in_", None)
    made = saved.new(kind, width, estimator=members[0], n_estimators=len(members))
    made.estimators_, made.estimator_ = members, members[0]
    return saved.copy(made, keys + " classes_ n_classes_" * saved.name.endswith("Classifier"))


@rebuilds(_ENSEMBLE, "BaggingClassifier BaggingRegressor")
def _bagging(saved: Saved) -> Estimator:
    return _ensemble(saved, "estimators_features_", width=width_of(saved))


@rebuilds("imblearn.ensemble", "BalancedBaggingClassifier EasyEnsembleClassifier")
def _balanced_bagging(saved: Saved) -> Estimator:
    from sklearn.ensemble import BaggingClassifier

    if not saved.fitted:
        return BaggingClassifier()
    return _ensemble(saved, "estimators_features_", BaggingClassifier, width_of(saved))


@rebuilds(_ENSEMBLE, "AdaBoostClassifier AdaBoostRegressor")
def _adaboost(saved: Saved) -> Estimator:
    real = saved.choice("algorithm", ("SAMME.R", "SAMME", "deprecated", None)) == "SAMME.R"
    keys = "estimator_weights_ estimator_errors_"
    if saved.name == "AdaBoostRegressor" or not (real or saved.release < (1, 3, 1)):
        return _ensemble(saved, keys)
    from xai_desktop.files.models.records.former_ensembles import AdaBoostClassifier

    made = _ensemble(saved, keys, AdaBoostClassifier)
    made.real = real
    return made


def _committee(saved: Saved, **settings: object) -> Estimator:
    from sklearn.utils import Bunch

    members = saved.parts("estimators_")
    waiting = members[::-1]
    named = [
        (str.__str__(name), "drop" if member is None or isinstance(member, str) else waiting.pop())
        for name, member in saved.state["estimators"]
    ]
    made = saved.new(estimators=named, **settings)
    made.estimators_, made.named_estimators_ = members, Bunch(**dict(named))
    return made


@rebuilds(_ENSEMBLE, "VotingClassifier VotingRegressor")
def _voting(saved: Saved) -> Estimator:
    made = _committee(saved)
    if saved.name == "VotingClassifier":
        saved.choice("voting", ("hard", "soft"))
        made.le_, made.classes_ = saved.part("le_"), saved["classes_"]
    return made


@rebuilds(_ENSEMBLE, "StackingClassifier StackingRegressor")
def _stacking(saved: Saved) -> Estimator:
    final = saved.part("final_estimator_")
    made = _committee(saved, final_estimator=final)
    made.final_estimator_, made.stack_method_ = final, saved["stack_method_"]
    if not set(made.stack_method_) <= {"predict_proba", "decision_function", "predict", None}:
        raise saved.outside("another stack_method")
    if saved.name == "StackingClassifier":
        made._label_encoder, made.classes_ = saved.part("_label_encoder", "_le"), saved["classes_"]
    return made


@rebuilds("sklearn.multiclass", "OneVsRestClassifier")
def _one_against_rest(saved: Saved) -> Estimator:
    members = saved.parts("estimators_")
    made = saved.new(width=getattr(members[0], "n_features_in_", None), estimator=members[0])
    made.estimators_, made.label_binarizer_ = members, saved.part("label_binarizer_")
    return saved.copy(made, "classes_")


@rebuilds("sklearn.multiclass", "OneVsOneClassifier")
def _one_against_one(saved: Saved) -> Estimator:
    members = saved.parts("estimators_")
    if (
        len(members) == 1
        and saved.release < (1, 1)
        and not hasattr(members[0], "decision_function")
    ):
        raise saved.outside("two classes and no margin")  # it compared a probability with 0
    made = saved.new(width=getattr(members[0], "n_features_in_", None), estimator=members[0])
    made.estimators_, made.pairwise_indices_ = members, saved.choice("pairwise_indices_", (None,))
    return saved.copy(made, "classes_")


@rebuilds("sklearn.compose", "TransformedTargetRegressor")
def _transformed_outcome(saved: Saved) -> Estimator:
    inner, outer = saved.part("regressor_"), saved.part("transformer_")
    made = saved.new(regressor=inner, transformer=outer, func=None, inverse_func=None)
    made.regressor_, made.transformer_ = inner, outer
    return saved.copy(made, "_training_dim")


@rebuilds(_SELECTION, "GridSearchCV RandomizedSearchCV", learns=False)
@rebuilds(_SELECTION, "HalvingGridSearchCV HalvingRandomSearchCV", learns=False)
def _search(saved: Saved) -> Estimator:
    if saved.name.startswith("Halving"):
        import_module("sklearn.experimental.enable_halving_search_cv")
    if "best_estimator_" not in saved.state:
        return saved.new(estimator=saved.part("estimator"))
    best = saved.part("best_estimator_")
    made = saved.new(estimator=best)
    made.best_estimator_ = best
    return saved.copy(made, numbers=True)


@rebuilds("sklearn.frozen", "FrozenEstimator", learns=False)
def _frozen(saved: Saved) -> Estimator:
    return saved.today(saved.part("estimator"))


@rebuilds(_SELECTION, "FixedThresholdClassifier", learns=False)
def _fixed_threshold(saved: Saved) -> Estimator:
    saved.choice("response_method", _RESPONSES)
    made = saved.new(estimator=saved.part("estimator_", "estimator"))
    made.estimator_ = made.estimator
    return made


@rebuilds(_SELECTION, "TunedThresholdClassifierCV")
def _tuned_threshold(saved: Saved) -> Estimator:
    from sklearn.metrics import f1_score, make_scorer

    made = saved.copy(_fixed_threshold(saved), "best_threshold_")
    scorer = saved.state["_curve_scorer"].state
    score, positive = scorer["_score_func"], scorer["_kwargs"].get("pos_label")
    if "pos_label" not in scorer["_kwargs"]:
        if type(score) is not Name or not score.module.startswith("sklearn.metrics."):
            raise saved.outside("a score of its own")
        positive = 1 if score.name.removesuffix("_score") in _OF_CLASS_ONE else None
    # Only its positive class is ever asked for.
    made._curve_scorer = make_scorer(f1_score, pos_label=saved.rebuilding.data(positive))
    return made
