"""What a fitted model remembers of the values that it was trained on, for each of its inputs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from xai_desktop.engine.adapters.steps import has_own_prediction, is_a, library_of, unwrap
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.preparation.handover import Handover, OnSome
from xai_desktop.engine.protocols import Batch, Estimator
from xai_desktop.engine.trees.readers import read_forest

_MOST_TREES, _MOST_MEMBERS, _MOST_MARKS = 100, 50, 300
_SINGLE = 4e-7  # a few roundings in float32
TraceKind = Literal["moments", "quartiles", "range", "cuts", "rows"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Trace:
    kind: TraceKind
    # Mean and mean + deviation; median and median + quartile range; the ends; or sorted values.
    marks: Floats
    count: int = 0  # of training rows, or for cuts of splits
    slack: Any = 0.0  # how far rounding may have moved each mark
    on_grid: bool = True  # each mark is a training value or, for cuts, midway between two
    saw_gaps: bool = False
    saw_no_gaps: bool = False
    of_predictor: bool = False  # else of a step before it


class Route(NamedTuple):
    """A feature that equals (input − center) / scale."""

    input: int
    center: float = 0.0
    scale: float = 1.0
    imputer: Estimator | None = None  # that has filled its gaps

    def of(self, inputs: Floats) -> Floats:
        return (inputs - self.center) / self.scale

    def back(self, features: Any) -> Any:
        return self.center + self.scale * features


Routes = list[Route | None]


def traces_of(steps: Sequence[object], width: int) -> list[list[Trace]]:
    """For `steps` that run in turn on `width` inputs, in the inputs' own units."""
    found: list[list[Trace]] = [[] for _ in range(width)]
    # Evidence is optional: an object that is not as expected just gives less of it.
    with suppress(Exception):
        _Follower(found).through_all(steps, [Route(at) for at in range(width)])
    return found


def routed_steps(steps: Sequence[object], width: int) -> list[tuple[Estimator, list[Route]]]:
    """Those of `steps`, and their parts, whose features are all just inputs, perhaps scaled."""
    follower = _Follower(None)
    with suppress(Exception):
        follower.through_all(steps, [Route(at) for at in range(width)])
    return follower.routed


def affine_of(step: Estimator) -> tuple[Floats, Floats] | None:
    """A scaler's centers and scales."""
    if is_a(step, "MinMaxScaler"):
        return -step.min_ / step.scale_, 1 / step.scale_
    if not is_a(step, "StandardScaler", "RobustScaler", "MaxAbsScaler"):
        return None
    ones = np.ones(step.n_features_in_)
    center = step.mean_ if getattr(step, "with_mean", False) else getattr(step, "center_", None)
    return (0 if center is None else center) * ones, ones if step.scale_ is None else step.scale_


class _Follower:
    def __init__(self, found: list[list[Trace]] | None) -> None:
        self._found = found
        self.routed: list[tuple[Estimator, list[Route]]] = []

    def through_all(self, steps: Sequence[object], routes: Routes) -> Routes:
        """The routes of the features that come out; none once they cannot be told."""
        for step in steps:
            transformers, final, _ = unwrap(step)
            for each in (*transformers, final):
                routes = self._through(each, routes) if routes else []
        return routes

    def _through(self, step: Estimator, routes: Routes) -> Routes:
        if step is None or isinstance(step, str):
            return [] if step == "drop" else routes
        if isinstance(step, Handover):
            return [routes[at] for at in step.order] if step.order else routes
        if isinstance(step, OnSome):
            made = self.through_all([step.step], [routes[at] for at in step.positions])
            changed = dict(zip(step.positions, made or [None] * len(step.positions), strict=True))
            return [changed.get(at, route) for at, route in enumerate(routes)]
        if is_a(step, "ColumnTransformer"):
            return self._branches(step, routes)
        if has_own_prediction(step) or getattr(step, "n_features_in_", 0) not in (0, len(routes)):
            return []
        if all(routes):
            self.routed.append((step, list(filter(None, routes))))
        for at, trace in _remembered(step) if self._found else ():
            if self._found and (route := routes[at]):
                marks, slack = route.back(trace.marks), route.scale * trace.slack
                moved = replace(trace, marks=marks, slack=slack)
                if route.imputer is not None:  # all but the simplest invent values of their own
                    on_grid = trace.on_grid and is_a(route.imputer, "SimpleImputer")
                    moved = replace(moved, on_grid=on_grid, saw_no_gaps=False)
                self._found[route.input].append(moved)
        for member in _members(step)[:_MOST_MEMBERS]:
            self.through_all([member], routes)
        if affine := affine_of(step):
            return [
                route and route._replace(center=route.back(c), scale=route.scale * s)
                for route, c, s in zip(routes, *affine, strict=True)
            ]
        if hasattr(step, "get_support"):
            return [routes[at] for at in step.get_support(indices=True)]
        unchanged = is_a(step, "FunctionTransformer") and step.func is None
        if is_a(step, "_BaseImputer") and not step.add_indicator:
            unchanged = len(step.get_feature_names_out()) == len(routes)
            routes = [route and route._replace(imputer=step) for route in routes]
        return routes if unchanged else []

    def _branches(self, step: Estimator, routes: Routes) -> Routes:
        made: Routes = []
        for name, branch, _ in step.transformers_:
            place = step.output_indices_[name]
            taken = [routes[at] for at in step._transformer_to_input_indices[name]]
            if width := place.stop - place.start:
                passed = self.through_all([branch], taken)
                made += passed if len(passed) == width else [None] * width
        return made


def _members(step: Estimator) -> list[object]:
    """Parts that are each given all of the input. Of many alike, a few."""
    if is_a(step, "_BaseHeterogeneousEnsemble", "OneVsRestClassifier", "BaseWeightBoosting"):
        return list(step.estimators_)
    if is_a(step, "CalibratedClassifierCV"):
        return [getattr(step.calibrated_classifiers_[0], "estimator", None)]
    return [step.regressor_] if is_a(step, "TransformedTargetRegressor") else []


def _remembered(step: Estimator) -> Iterator[tuple[int, Trace]]:
    def pairs(
        kind: TraceKind, first: Floats, second: Floats, **rest: Any
    ) -> Iterator[tuple[int, Trace]]:
        for at, marks in enumerate(np.column_stack([first, second]).astype(np.float64)):
            if np.isfinite(marks).all():
                yield at, Trace(kind=kind, marks=marks, slack=_SINGLE * abs(marks), **rest)

    seen = int(np.max(getattr(step, "n_samples_seen_", 0)))
    if is_a(step, "StandardScaler") and step.var_ is not None:
        facts = {"count": seen, "saw_no_gaps": not np.ptp(step.n_samples_seen_)}
        yield from pairs("moments", step.mean_, step.mean_ + np.sqrt(step.var_), **facts)
    elif is_a(step, "MinMaxScaler"):
        yield from pairs("range", step.data_min_, step.data_max_, count=seen)
    elif is_a(step, "RobustScaler") and step.with_centering and step.with_scaling:
        spread = np.where(step.scale_ == 1, np.nan, step.scale_)  # 1 stands in for no spread
        yield from pairs("quartiles", step.center_, step.center_ + spread)
    elif is_a(step, "GaussianNB"):
        seen = int(step.class_count_.sum())
        mean = step.class_count_ @ step.theta_ / seen
        spread = step.class_count_ @ (step.var_ - step.epsilon_ + (step.theta_ - mean) ** 2) / seen
        yield from pairs("moments", mean, mean + np.sqrt(spread), count=seen, of_predictor=True)
    elif is_a(step, "BaseLibSVM", "NeighborsBase"):
        yield from _stored_rows(step.support_vectors_ if is_a(step, "BaseLibSVM") else step._fit_X)
    elif library_of(step) and hasattr(step, "predict"):
        yield from _cuts(step)


def _stored_rows(rows: Batch) -> Iterator[tuple[int, Trace]]:
    if sparse.issparse(rows) or not len(rows):
        return
    for at, values in enumerate(np.asarray(rows, np.float64).T):
        yield at, _marked("rows", values, count=len(values))


def _cuts(final: Estimator) -> Iterator[tuple[int, Trace]]:
    if (forest := read_forest(final)) is None:
        return
    trees = forest.trees[:_MOST_TREES]
    features, cuts, lefts = (
        np.concatenate([getattr(tree, name)[tree.left >= 0] for tree in trees])
        for name in ("feature", "threshold", "missing_left")
    )
    # XGBoost sends every gap one way unless training taught it otherwise.
    # A flag that is 1 or a gap is cut just above 2.
    taught = (lefts != (np.mean(lefts) > 0.98)) | (np.abs(cuts - 2.00001) < 2e-6)
    taught &= library_of(final) == "xgboost"
    random = type(final).__name__.startswith("ExtraTree") or is_a(final, "IsolationForest")
    for at in np.setdiff1d(features, forest.categorical).astype(int).tolist():
        splitting = (features == at) & (np.abs(cuts) < 1e30)
        if splitting.any():
            facts = {"count": int(splitting.sum()), "saw_gaps": bool(taught[splitting].any())}
            facts["saw_no_gaps"] = library_of(final) == "xgboost" and not taught.any()
            yield at, _marked("cuts", cuts[splitting], on_grid=not random, **facts)


def _marked(kind: TraceKind, values: Floats, **facts: Any) -> Trace:
    marks = np.unique(values)
    marks = marks[np.unique(np.linspace(0, len(marks) - 1, _MOST_MARKS).round().astype(int))]
    slack = _SINGLE * np.maximum(np.abs(marks), min(np.abs(marks).max(), 1)) + 1e-30
    return Trace(kind=kind, marks=marks, slack=slack, of_predictor=True, **facts)
