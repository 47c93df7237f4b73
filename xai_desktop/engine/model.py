"""Checked, batched prediction: the only way that the engine reaches a user's model."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.batches import Growth
from xai_desktop.engine.model_names import kind_words
from xai_desktop.engine.protocols import Batch, Estimator, UserValue
from xai_desktop.engine.results import Notice, Prediction, Units
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase
from xai_desktop.wording import cell_key, plain

if TYPE_CHECKING:
    from xai_desktop.engine.feeding.verdict import Feeding
    from xai_desktop.engine.preparation.companions import Companion

Kind = Literal["table", "text", "image"]
Differentiator = Callable[..., Mapping[str, Any]]

# Unless the model is slow. How rows are split over calls never changes which rows are asked about.
_BATCH_ROWS = {"table": 4096, "text": 512, "image": 32}
_SUM_TOLERANCE = 1e-2  # lets half-precision networks through


@dataclass(eq=False, kw_only=True)
class Model:
    """A predictor and what is known about it. Never called from two threads at once."""

    # Gives n × k class scores in `output` units, or n values.
    predict: Callable[[Batch], ArrayLike]
    name: str = "Function"
    # Left None for a function, whose first answer settles them.
    output: Literal["probability", "margin", "value"] | None = None
    classes: tuple[UserValue, ...] | None = None
    # The scale on which the model adds up, if `predict` is on another. With two classes, either
    # callable may give just the second class's column.
    margin: Callable[[Batch], ArrayLike] | None = None
    margin_units: Units = "log-odds"
    cutoff: float | None = None  # the class at `event` is predicted from this score upward
    event: int = 1
    renamed: Mapping[str, str] = field(default_factory=dict)  # the user's names for classes
    kind: Kind | None = None
    columns: tuple[UserValue, ...] | None = None  # the names that it was trained on, in order
    column_count: int | None = None  # for a model that was trained without names
    # The categories that it knows, by column name, or by position if it has no names.
    levels: Mapping[UserValue, tuple[UserValue, ...]] = field(default_factory=dict)
    hashed: Collection[UserValue] = ()  # the columns whose categories it knows only by their hashes
    # The position of the class that other words stand for, such as the outcome's "Yes" for 1.
    aliases: Mapping[str, int] = field(default_factory=dict)
    outcome_scale: str | None = None  # "log", if it predicts the log of the outcome
    companions: "tuple[Companion, ...]" = ()  # what was saved with it, and is not yet in front
    feeding: "Feeding | None" = None  # once it has been checked with a table
    # SHA-256 of the bytes that were loaded, by path: the model's own file, then its companions.
    hashes: Mapping[str, str] = field(default_factory=dict)
    # Likewise by name, of the files that a network's own is read with: its tokenizer, its labels.
    beside: Mapping[str, str] = field(default_factory=dict)
    # A network is dear to ask, and adds up in log-odds. None for a function, which may be one.
    network: bool | None = False
    image_size: tuple[int, int] | None = None  # height and width that it really sees
    # From a picture's height and width to the left, top, right and bottom of its crop, from 0 to 1.
    crop_box: Callable[[int, int], Sequence[float]] | None = None
    # Networks: images to n × channels × height × width activations of the last spatial layer.
    activations: Callable[[Batch], ArrayLike] | None = None
    # A picture and a class's position, to Grad-CAM's signed `cells`, the `box` that they fill, the
    # `output` that was differentiated, and the `scores`.
    gradcam: Differentiator | None = None
    # A picture and its fill, or a text and the spans that fade; a class's position; and points on
    # the way from 0 to 1. To each point's `slopes` by pixel or token, `outputs` and `scores`; with
    # the pixels' `box`, or the tokens' `offsets` and their `baseline`.
    path_slopes: Differentiator | None = None
    estimator: Estimator | None = (
        None  # the fitted object, if it lives in this process, for fast paths
    )
    batch_rows: int | None = None
    notices: tuple[Notice, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()  # for the model pane: ("Library", "XGBoost 3.2")
    runtime: object = None  # as text, what runs a network just now: a faster copy may take over
    close: Callable[[], None] | None = None  # frees a child process
    _lock: threading.RLock = field(default_factory=threading.RLock, repr=False)
    _growth: Growth = field(default_factory=Growth, repr=False)

    @property
    def title(self) -> str:
        """Its `name`, as it is shown."""
        return str(kind_words(self.name))

    @property
    def units(self) -> Units:
        return self.output or "value"

    @property
    def raw_units(self) -> Units:
        if self.margin:
            return self.margin_units
        return "log-odds" if self.network and self.units == "probability" else self.units

    @property
    def class_words(self) -> dict[str, str]:
        """The user's names or, for bare codes, the one word of the outcome that stands for each."""
        words = {at: word for word, at in self.aliases.items() if any(map(str.isalpha, word))}
        coded = all(type(one) in (int, float) or str(one).isdigit() for one in self.classes or ())
        if not coded or not len(words) == len(self.aliases) == len(self.classes or ()):
            return dict(self.renamed)
        found = {cell_key(label): words[at] for at, label in enumerate(self.classes or ())}
        return found | dict(self.renamed)

    @property
    def class_names(self) -> tuple[UserValue, ...]:
        """The classes as they are shown."""
        words = self.class_words
        return tuple(words.get(cell_key(label), label) for label in self.classes or ())

    @property
    def outcome_names(self) -> tuple[UserValue, ...]:
        """`class_names`, but a bare code is the outcome's own, whose 1 and 2 may be 0 and 1."""
        codes = {at: code for code, at in self.aliases.items()}
        if not len(codes) == len(self.aliases) == len(self.classes or ()):
            return self.class_names
        return tuple(
            name if any(map(str.isalpha, cell_key(name))) else codes[at]
            for at, name in enumerate(self.class_names)
        )

    def scores(self, batch: Batch) -> Floats:
        """n × k class scores, or n × 1 values."""
        answer = self._ask(self.predict, batch)
        self._settle(answer)
        if self.output == "probability":
            answer = self._one_per_class(answer, lambda second: 1 - second)
            _check_probabilities(answer)
            return answer
        return self._one_per_class(answer, np.negative)

    def raw(self, batch: Batch) -> Floats:
        """The same shape as `scores`, in `raw_units`."""
        if self.margin is None:
            return self.scores(batch)
        return self._one_per_class(self._ask(self.margin, batch), np.negative)

    def feature_maps(self, pictures: Batch) -> Floats:
        """A network's last spatial layer: n × channels × height × width."""
        assert self.activations is not None
        return np.asarray(self._guarded(self.activations, pictures), dtype=np.float64)

    def differentiate(self, function: Differentiator, *arguments: object) -> Mapping[str, Any]:
        """Calls its `gradcam` or `path_slopes`."""
        return cast(Mapping[str, Any], self._guarded(lambda given: function(*given), arguments))

    def predicted(self, scores: Floats) -> Ints:
        """The position of each row's predicted class."""
        if self.cutoff is None:
            return scores.argmax(axis=1)
        others = np.delete(np.arange(scores.shape[1]), self.event)
        runner_up = others[scores[:, others].argmax(axis=1)] if others[1:].size else others[0]
        return np.where(scores[:, self.event] >= self.cutoff, self.event, runner_up)

    def cutoff_for(self, event: int) -> float | None:
        """From this score upward that class is predicted. None where the highest of several is."""
        if self.cutoff is not None and self.event == event:
            return self.cutoff
        if len(self.classes or ()) != 2:
            return None
        middle = 0.5 if self.units == "probability" else 0.0
        if self.cutoff is None:
            return middle
        return float(np.nextafter(2 * middle - self.cutoff, np.inf))  # a tie goes to the other

    def prediction(self, scores: Floats) -> Prediction:
        """The first row of `scores`, with its class."""
        index = int(self.predicted(scores[:1])[0])
        row = tuple(scores[0].tolist())
        return Prediction(
            classes=self.classes,
            scores=row,
            index=index,
            units=self.units,
            class_words=self.class_words,
        )

    def class_index(self, target: UserValue) -> int:
        """The position of a class label, also when it was typed as text."""
        if self.classes is None:
            raise XaiError("This model predicts a number, so it has no class to choose as target.")
        for spelling in (plain, cell_key):
            known = [spelling(label) for label in self.classes]
            if spelling(target) in known:
                return known.index(spelling(target))
        if cell_key(target) in self.aliases:
            return self.aliases[cell_key(target)]
        raise XaiError(
            "The model has no class “{target}”. Its classes: {classes:quoted}.",
            target=target,
            classes=self.classes,
        )

    def rows_per_call(self, kind: Kind) -> int:
        grown = self._growth.rows if kind == "table" else 0
        return self.batch_rows or max(_BATCH_ROWS[kind], grown)

    def _ask(self, function: Callable[[Batch], ArrayLike], batch: Batch) -> Floats:
        step = self.rows_per_call(_kind_of(batch))
        if len(batch) <= step:
            return self._call(function, batch)
        rows = batch.iloc if isinstance(batch, pd.DataFrame) else batch
        starts = range(0, len(batch), step)
        return np.concatenate([self._call(function, rows[at : at + step]) for at in starts])

    def _call(self, function: Callable[[Batch], ArrayLike], batch: Batch) -> Floats:
        with self._lock:
            started = perf_counter()
            answer = _as_numbers(self._guarded(function, batch), len(batch))
            is_full = 2 * len(batch) > _BATCH_ROWS["table"]
            self._growth.note(len(batch), perf_counter() - started, is_full)
        return answer

    def _guarded(self, function: Callable[[Batch], object], batch: Batch) -> object:
        try:
            with self._lock:
                return function(batch)
        except XaiError:
            raise
        except (Exception, SystemExit) as error:
            raise XaiError(
                "The model failed while predicting ({kind}: {error}). Check that the input is like "
                "the data that it was trained on.",
                kind=type(error).__name__,
                error=error,
            ) from error

    def _settle(self, answer: Floats) -> None:
        if self.output is not None:
            return
        if self.classes is None and answer.shape[1] == 1:
            self.output = "value"
            return
        self.classes = self.classes or tuple(range(answer.shape[1]))
        self.output = "probability"

    def _one_per_class(self, answer: Floats, first: Callable[[Floats], Floats]) -> Floats:
        wanted = len(self.classes) if self.classes else 1
        if wanted == 2 and answer.shape[1] == 1:
            return np.hstack([first(answer), answer])
        if answer.shape[1] != wanted:
            expected = (
                Phrase("one for each of its {count} classes", count=wanted)
                if self.classes
                else Phrase("one")
            )
            raise XaiError(
                "The model returned {count} numbers a row, where {expected} was expected. Check "
                "its classes, and that it predicts a single outcome.",
                count=answer.shape[1],
                expected=expected,
            )
        return answer


def _kind_of(batch: Batch) -> Kind:
    if isinstance(batch, pd.DataFrame):
        return "table"
    return "text" if isinstance(batch, list) else "image"


def _as_numbers(answer: object, rows: int) -> Floats:
    try:
        numbers = np.array(answer, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise XaiError(
            "The model returned something other than numbers. It must return class "
            "probabilities (rows × classes) or one number a row."
        ) from error
    if numbers.ndim not in (1, 2) or len(numbers) != rows or numbers.size == 0:
        raise XaiError(
            "The model returned an array of shape {shape} for {rows} inputs. It must return class "
            "probabilities (rows × classes) or one number a row.",
            shape=numbers.shape,
            rows=rows,
        )
    if not np.isfinite(numbers).all():
        raise XaiError(
            "The model returned NaN or infinity instead of a prediction. "
            "Check whether it can handle missing or unusual values."
        )
    return numbers.reshape(rows, -1)


def _check_probabilities(scores: Floats) -> None:
    low, high = scores.min(), scores.max()
    totals = scores.sum(axis=1)
    worst_total = totals[np.abs(totals - 1).argmax()]
    if low < -1e-6 or high > 1 + 1e-6 or abs(worst_total - 1) > _SUM_TOLERANCE:
        raise XaiError(
            "The model's outputs are not probabilities: they run from {low:number} to "
            "{high:number}, and a row adds up to {worst_total:number}. Each row must hold one "
            "probability a class, adding up to 1.",
            low=low,
            high=high,
            worst_total=worst_total,
        )
