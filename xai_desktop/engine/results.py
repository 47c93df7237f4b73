"""Frozen results. A method yields one after every model batch; the last has `done` set.

Their fields' names are the keys of saved work, and must stay.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import hypot, inf, sqrt
from typing import Annotated, Any, ClassVar, Literal

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.comparison_group import FilteredGroup
from xai_desktop.engine.constraints import Amount, Count, Holds, Json, Share, Span, Stored
from xai_desktop.engine.protocols import UserValue
from xai_desktop.engine.vocabulary import algorithm_words
from xai_desktop.messages import Message, tr
from xai_desktop.wording import cell, cell_key, plain

Units = Literal["probability", "log-odds", "margin", "value", "log value"]
DOUBTFUL = "doubtful-input"  # the notice on every result of a model that may be fed wrongly
Z95 = 1.96  # standard errors in half of a 95 % interval


class Notice(Message):
    """Something that the reader should know before trusting a result: cause and remedy."""


def doubt_in(notices: Iterable[Notice]) -> Notice | None:
    return next((notice for notice in notices if notice.code == DOUBTFUL), None)


@dataclass(frozen=True, kw_only=True)
class ClassWords:
    """The outcome column's own words for classes that the model knows only as codes."""

    # {"1": "Yes"}
    class_words: Annotated[Mapping[str, str], Stored.OPTIONAL] = field(
        default_factory=dict, hash=False
    )

    def called(self, label: UserValue) -> UserValue:
        """A class as it is shown. JSON and settings keep the model's own label."""
        return self.class_words.get(cell_key(label), label)


@dataclass(frozen=True, kw_only=True)
class Part:
    """A column, word or region of the instance."""

    index: Count  # position among the neighborhood's parts; links charts and editors
    name: str
    value: Json = None
    label: str  # for display: "income = 13,140", "28 < age ≤ 37", "bad"
    columns: tuple[Count, ...] = ()  # tables: positions in the schema; several when joined
    spans: tuple[Span, ...] = ()  # text: every place that the part stands for
    segment: int | None = None  # images: the region's number in the label map
    weight: Amount = 0.0
    stderr: float = 0.0
    margin: float = 0.0  # half the width of the 95 % interval
    # The part of `stderr` that comes of the background being a sample. They add as squares.
    background_stderr: Annotated[float, Stored.OPTIONAL] = 0.0
    tied: Annotated[bool, Stored.OPTIONAL] = False  # whether the next part may be the larger

    @property
    def span(self) -> tuple[int, int] | None:
        return self.spans[0] if self.spans else None

    @property
    def shown_name(self) -> str:
        """A region's `name` is English, since programs find it by that."""
        return self.name if self.segment is None else tr("region {number}", number=self.segment)

    def locator(self) -> dict[str, Any]:
        """The JSON keys that say which part this is."""
        keys: dict[str, Any] = {"name": self.name}
        if self.spans:
            keys["span"] = list(self.spans[0])
        if len(self.spans) > 1:
            keys["spans"] = [list(span) for span in self.spans]
        if self.segment is not None:
            keys["segment"] = self.segment
        return keys

    def to_dict(self) -> dict[str, Any]:
        numbers = {"weight": self.weight, "stderr": self.stderr}
        keys = {**self.locator(), "value": plain(self.value), **numbers, "label": self.label}
        return keys | {"tied": True} if self.tied else keys


def rerun_error(stderr: float, background_stderr: float) -> float:
    """The standard error between runs that are compared with the same background rows."""
    rest = stderr * stderr - background_stderr * background_stderr
    return 0.0 if rest <= 1e-12 * stderr * stderr < inf else sqrt(rest)


def weighted(
    parts: Sequence[Part],
    weights: Floats,
    stderr: Floats | None = None,
    errors_in_margin: float = 0.0,
) -> tuple[Part, ...]:
    """The parts with their weights, largest magnitude first."""
    errors = [0.0] * len(parts) if stderr is None else stderr.tolist()
    found = [
        replace(part, weight=weight + 0.0, stderr=error, margin=errors_in_margin * error)
        for part, weight, error in zip(parts, weights.tolist(), errors, strict=True)
    ]
    return tuple(sorted(found, key=lambda part: -abs(part.weight)))


@dataclass(frozen=True, kw_only=True)
class Result(ClassWords):
    method: ClassVar[str]
    target: UserValue  # the class label; None for regression
    seed: int
    model_rows: Count
    notices: tuple[Notice, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    predictor: str = "model"  # "model", or "compiled" when a checked copy of it answered
    done: Annotated[bool, Stored.NEVER] = True
    progress: Share = 1.0

    @property
    def doubtful(self) -> bool:
        return doubt_in(self.notices) is not None

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "target": plain(self.target),
            "seed": self.seed,
            "model_rows": self.model_rows,
            "notices": [notice.to_dict() for notice in self.notices],
            "settings": plain(dict(self.settings)),
            "predictor": self.predictor,
        }


@dataclass(frozen=True, kw_only=True)
class Attribution(Result):
    """Weights for parts, largest magnitude first. `parts` is empty until there is an estimate."""

    units: Units
    prediction: Amount
    base: Amount
    exact: bool
    parts: tuple[Part, ...]

    @property
    def estimated(self) -> bool:
        """Whether the weights have sampling error. In doubt, they may be neither that nor exact."""
        return not self.exact

    @property
    def tied_with_last(self) -> list[bool]:
        """For each part, whether its rank against the one before it is unsettled."""
        return [False, *(part.tied for part in self.parts)][: len(self.parts)]

    def to_dict(self) -> dict[str, Any]:
        return {
            **super().to_dict(),
            "units": self.units,
            "prediction": self.prediction,
            "base": self.base,
            "exact": self.exact,
            "parts": [part.to_dict() for part in self.parts],
        }


@dataclass(frozen=True, kw_only=True)
class ShapResult(Attribution):
    method = "shap"
    algorithm: str  # "exact", "tree", "linear", "additive" or "sampled"
    mode: Annotated[str, Holds(lambda mode: mode in ("interventional", "path"))] = "interventional"
    background_rows: Count = 0  # 0 where there is none: path mode, text and images
    sigmoid: bool = False  # whether the sigmoid of these units is the target's probability
    # The rows that the background was drawn from, or its own if it is whole. 0 in older files.
    reference_rows: Annotated[Count, Stored.OPTIONAL] = 0
    base_stderr: Annotated[float, Stored.OPTIONAL] = 0.0
    # The class whose output is taken from the target's, for "why this rather than that".
    versus: Annotated[UserValue, Stored.OPTIONAL] = None
    # The reference rows that the background is of, unless that is all of them.
    comparison: Annotated[FilteredGroup | None, Stored.OPTIONAL] = None
    # Of a table's estimated weights, by `Part.index`.
    covariance: Annotated[Any, Stored.NEVER] = field(default=None, compare=False, repr=False)

    @property
    def estimated(self) -> bool:
        if not self.doubtful:
            return not self.exact
        return self.algorithm == "sampled" or any(part.stderr for part in self.parts)

    @property
    def of_sample(self) -> bool:
        """Whether the background is a sample of the reference rows."""
        return self.background_rows < self.reference_rows

    @property
    def of_unmeasured_sample(self) -> bool:
        """Whether an older file drew a background, and left its error out of the intervals."""
        return not self.reference_rows and self.settings.get("background") == self.background_rows

    def margin_between(self, first: Part, second: Part) -> float:
        """Half the 95 % interval of the difference between two weights' magnitudes."""
        if self.covariance is None:
            return hypot(first.margin, second.margin)
        shared = self.covariance[first.index, second.index]
        shared *= 1 if first.weight * second.weight >= 0 else -1
        return Z95 * sqrt(max(first.stderr**2 + second.stderr**2 - 2 * shared, 0.0))

    @property
    def algorithm_name(self) -> str:
        if self.algorithm == "exact" and self.doubtful:
            return tr("every coalition")
        return str(algorithm_words(self.algorithm))

    def to_dict(self) -> dict[str, Any]:
        keys = {
            **super().to_dict(),
            "algorithm": self.algorithm,
            "mode": self.mode,
            "background_rows": self.background_rows,
            "reference_rows": self.reference_rows,
        }
        keys |= {} if self.versus is None else {"versus": plain(self.versus)}
        return keys | ({"comparison": self.comparison.text} if self.comparison else {})


@dataclass(frozen=True, kw_only=True)
class LimeResult(Attribution):
    method = "lime"
    r2: float  # on samples that were not used for the fit
    local_prediction: float
    rules: tuple[str, ...] = ()  # the tree surrogate's leaves, the instance's own first

    def to_dict(self) -> dict[str, Any]:
        keys = {**super().to_dict(), "r2": self.r2, "local_prediction": self.local_prediction}
        return {**keys, "rules": list(self.rules)} if self.rules else keys


@dataclass(frozen=True, kw_only=True)
class Prediction(ClassWords):
    """What the model says about one instance."""

    classes: tuple[UserValue, ...] | None  # None for regression
    scores: tuple[Amount, ...]  # one a class, or the predicted value alone
    index: Count  # of the predicted class
    units: Units
    # The position of the class that the window explains whatever is predicted, if there is one.
    event: Annotated[Count | None, Stored.OPTIONAL] = field(default=None, compare=False)

    @property
    def is_away(self) -> bool:
        """Whether another class than the event is predicted."""
        return self.event not in (None, self.index)

    def explained(self, target: UserValue = None) -> int:
        """The position of the class to explain. Only among several can a `target` be chosen."""
        if self.classes and self.classes[2:] and target in self.classes:
            return self.classes.index(target)
        return self.index if self.event is None else self.event

    @property
    def label(self) -> UserValue:
        return self.classes[self.index] if self.classes else None

    @property
    def name(self) -> str:
        return cell(self.called(self.label))

    def name_of(self, position: int) -> str:
        return cell(self.called((self.classes or ())[position]))

    @property
    def ranking(self) -> list[int]:
        """The classes' positions: the predicted one, then the others by falling score."""
        return sorted(range(len(self.scores)), key=lambda at: (at != self.index, -self.scores[at]))

    @property
    def score(self) -> float:
        return self.scores[self.index]
