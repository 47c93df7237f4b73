"""Which source column each encoded feature comes from, read from the pipeline's structure."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from xai_desktop.engine.compiled.graph import Unreadable
from xai_desktop.engine.preparation import Input, Preparation
from xai_desktop.engine.preparation.cells import as_numbers
from xai_desktop.engine.preparation.formula import parsed
from xai_desktop.engine.preparation.handover import Handover, OnSome
from xai_desktop.engine.protocols import Estimator, UserValue

_MOST_MARKS = 256  # the search between them takes their square


class Shape(IntEnum):
    """How a feature follows a numeric column, between the marks. Later is weaker."""

    SAME = 0
    AFFINE = 1
    MONOTONE = 2
    POSITIVE = 3  # monotone, but it may be undefined below zero
    UNKNOWN = 4  # known only at the values that were tried


class FeatureOrigin(NamedTuple):
    column: int
    shape: Shape = Shape.SAME
    marks: tuple[float, ...] = ()  # source values at which the feature may jump

    def then(self, shape: Shape) -> "FeatureOrigin":
        return self._replace(shape=max(self.shape, shape))

    def jumping_at(
        self, values: Iterable[UserValue], shape: Shape = Shape.MONOTONE
    ) -> "FeatureOrigin":
        if self.shape > Shape.SAME:  # `values` are not in the source's units
            return self.then(Shape.UNKNOWN)
        numbers = [float(value) for value in values if isinstance(value, Real) and value == value]
        if len(numbers) > _MOST_MARKS:
            return self.then(Shape.UNKNOWN)
        return FeatureOrigin(self.column, shape, tuple(numbers))


UNTRACED = FeatureOrigin(-1, Shape.UNKNOWN)  # its column must be found by trying


class Entangled(Unreadable):
    """A step mixes columns."""


class Opaque(Entangled):
    """A step is someone's own, and may or may not mix columns."""


def origins_of(
    transformers: Iterable[Estimator], origins: list[FeatureOrigin]
) -> list[FeatureOrigin]:
    for step in transformers:
        origins = _through(step, origins)
    return origins


def _through(step: Estimator, inputs: list[FeatureOrigin]) -> list[FeatureOrigin]:
    if step is None or isinstance(step, str):
        return [] if step == "drop" else inputs
    if isinstance(step, Preparation):
        columns = dict(zip(step.columns, inputs, strict=True))
        return [_prepared(each, [columns[name] for name in each.columns]) for each in step.inputs]
    if isinstance(step, Handover):
        return [inputs[at] for at in step.order] or inputs
    if isinstance(step, OnSome):
        made = _through(step.step, [inputs[at] for at in step.positions])
        changed = dict(zip(step.positions, made, strict=True))
        return [changed.get(at, origin) for at, origin in enumerate(inputs)]
    # By exact class, since a subclass may transform in its own way.
    if type(step).__module__.startswith("sklearn."):
        if type(step).__name__ in _RULES:
            return _RULES[type(step).__name__](step, inputs)
        if hasattr(step, "get_support"):
            return [inputs[at] for at in step.get_support(indices=True)]
        raise Entangled
    raise Opaque


def _prepared(given: Input, read: list[FeatureOrigin]) -> FeatureOrigin:
    if len(read) > 1:
        raise Entangled
    if not read:  # a constant follows any column
        return FeatureOrigin(0, Shape.AFFINE)
    origin = read[0]
    if given.missing:
        origin = origin.jumping_at(as_numbers(pd.Series(given.missing)))
    if given.formula is not None:
        trends = {"straight": Shape.AFFINE, "monotone": Shape.POSITIVE}
        origin = origin.then(trends.get(parsed(given.formula).trend, Shape.UNKNOWN))
    if given.equals is not None or given.codes is not None:
        origin = origin.then(Shape.UNKNOWN)
    return origin.then(Shape.AFFINE) if given.is_scaled else origin


def _column_transformer(step: Estimator, inputs: list[FeatureOrigin]) -> list[FeatureOrigin]:
    outputs = []
    for name, branch, _ in step.transformers_:
        place = step.output_indices_[name]
        if place.stop == place.start:
            continue
        taken = [inputs[at] for at in step._transformer_to_input_indices[name]]
        try:
            made = _through(branch, taken)
        except Entangled as obstacle:
            several = len({origin.column for origin in taken}) > 1
            if several and not isinstance(obstacle, Opaque):
                raise
            origin = UNTRACED if several else FeatureOrigin(taken[0].column, Shape.UNKNOWN)
            made = [origin] * (place.stop - place.start)
        outputs += _weighted(step, name, made)
    return outputs


def _union(step: Estimator, inputs: list[FeatureOrigin]) -> list[FeatureOrigin]:
    branches = [_weighted(step, name, _through(one, inputs)) for name, one in step.transformer_list]
    return [origin for branch in branches for origin in branch]


def _weighted(step: Estimator, name: str, made: list[FeatureOrigin]) -> list[FeatureOrigin]:
    return _each(made, Shape.AFFINE) if name in (step.transformer_weights or ()) else made


def _imputer(step: Estimator, inputs: list[FeatureOrigin]) -> list[FeatureOrigin]:
    kept = [
        origin
        for origin, fill in zip(_blanked(step, inputs), step.statistics_, strict=True)
        if step.keep_empty_features or fill == fill
    ]
    return kept + (_indicator(step.indicator_, inputs) if step.add_indicator else [])


def _indicator(step: Estimator, inputs: list[FeatureOrigin]) -> list[FeatureOrigin]:
    blanked = _blanked(step, inputs)
    return [blanked[at].then(Shape.AFFINE) for at in step.features_]


def _blanked(step: Estimator, inputs: list[FeatureOrigin]) -> list[FeatureOrigin]:
    marker = step.missing_values
    if isinstance(marker, Real) and marker == marker:
        return [origin.jumping_at([marker]) for origin in inputs]
    return inputs


def _encoder(step: Estimator, inputs: list[FeatureOrigin]) -> list[FeatureOrigin]:
    if hasattr(step, "_n_features_outs"):
        widths = step._n_features_outs
    else:
        by_class = getattr(step, "target_type_", None) == "multiclass"
        widths = [len(step.classes_) if by_class else 1] * len(inputs)
    refuses = getattr(step, "handle_unknown", None) == "error"
    shape = Shape.UNKNOWN if refuses else Shape.MONOTONE
    features = zip(inputs, step.categories_, widths, strict=True)
    return [
        feature
        for origin, levels, width in features
        for feature in [origin.jumping_at(levels, shape)] * width
    ]


def _bins(step: Estimator, inputs: list[FeatureOrigin]) -> list[FeatureOrigin]:
    if step.encode == "ordinal":
        return _each(inputs, Shape.MONOTONE)
    return [
        feature
        for origin, edges, count in zip(inputs, step.bin_edges_, step.n_bins_, strict=True)
        for feature in [origin.jumping_at(edges[1:-1])] * count
    ]


def _function(step: Estimator, inputs: list[FeatureOrigin]) -> list[FeatureOrigin]:
    if step.func is None:
        return inputs
    if step.func in (np.log, np.log1p, np.log2, np.log10, np.sqrt):
        return _each(inputs, Shape.POSITIVE)
    if step.func in (np.cbrt, np.arcsinh, np.arctan, np.tanh):
        return _each(inputs, Shape.MONOTONE)
    if isinstance(step.func, np.ufunc) and step.func.signature is None:
        return _each(inputs, Shape.UNKNOWN)
    raise Opaque


def _scaler(step: Estimator, inputs: list[FeatureOrigin]) -> list[FeatureOrigin]:
    return _each(inputs, Shape.MONOTONE if getattr(step, "clip", False) else Shape.AFFINE)


def _splines(step: Estimator, inputs: list[FeatureOrigin]) -> list[FeatureOrigin]:
    width = step.n_features_out_ // len(inputs)
    return [origin.then(Shape.UNKNOWN) for origin in inputs for _ in range(width)]


def _each(inputs: list[FeatureOrigin], shape: Shape) -> list[FeatureOrigin]:
    return [origin.then(shape) for origin in inputs]


_RULES: dict[str, Callable[[Estimator, list[FeatureOrigin]], list[FeatureOrigin]]] = {
    "Pipeline": lambda step, inputs: origins_of((one for _, one in step.steps), inputs),
    "FrozenEstimator": lambda step, inputs: _through(step.estimator, inputs),
    "ColumnTransformer": _column_transformer,
    "FeatureUnion": _union,
    "SimpleImputer": _imputer,
    "MissingIndicator": _indicator,
    "KBinsDiscretizer": _bins,
    "FunctionTransformer": _function,
    "SplineTransformer": _splines,
    **dict.fromkeys(("OneHotEncoder", "OrdinalEncoder", "TargetEncoder"), _encoder),
    **dict.fromkeys(("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler"), _scaler),
    **dict.fromkeys(
        ("PowerTransformer", "QuantileTransformer", "Binarizer"),
        lambda _, inputs: _each(inputs, Shape.MONOTONE),
    ),
}
