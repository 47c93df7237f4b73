"""How charts name parts, classes and amounts."""

import math
import re
from dataclasses import dataclass

from xai_desktop.catalogue import in_english, localize_digits, localize_percent
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.model import Model
from xai_desktop.engine.results import Attribution, Part, Result, ShapResult
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.canvas import Run
from xai_desktop.wording import cell, number, percent, quoted

_UNIT_TITLES = {
    "probability": Phrase("Probability"),
    "log-odds": Phrase("Log-odds"),
    "margin": Phrase("Margin", context="a model's raw score"),
    "value": Phrase("Value"),
    "log value": Phrase("Log value"),
}
_PREDICTED = {
    "probability": Phrase("Predicted probability"),
    "log-odds": Phrase("Predicted log-odds"),
    "margin": Phrase("Predicted margin"),
    "value": Phrase("Predicted value"),
    "log value": Phrase("Predicted log value"),
}


def units_title(units: str) -> str:
    return tr(_UNIT_TITLES[units])


def weighing_methods(kind: str, model: Model | None = None) -> dict[str, str]:
    """The titles, by name, of the methods that give a weight to each part of such an input."""
    return {
        name: method.title
        for name, method in METHODS.items()
        if issubclass(method.result, Attribution) and kind in method.kinds
        if (method.suits(model) if model else not method.needs)
    }


def same_part(one: Part | None, other: Part | None) -> bool:
    """Whether two results' parts overlap. Their indexes can differ, since SHAP may join columns."""
    if one is None or other is None:
        return False
    return (
        not set(one.columns).isdisjoint(other.columns)
        or any(a < d and c < b for a, b in one.spans for c, d in other.spans)
        or (one.segment is not None and one.segment == other.segment)
    )


def label_runs(label: str, name: str) -> tuple[Run, ...]:
    """A label such as "28 < age ≤ 37" in pieces, with the name standing out."""
    before, found, after = label.partition(name) if name else ("", "", "")
    if not found:
        return (Run(label),)
    rest = [Run(piece, "muted") for piece in re.split(r"^( [=<>≤≥] )", after)]
    return tuple(run for run in (Run(before, "muted"), Run(name), *rest) if run.text)


def class_name(label: object) -> str:
    """A class as it reads inside a sentence."""
    return quoted([label]) if isinstance(label, str) else tr("class {label}", label=cell(label))


def rival(result: Result) -> str:
    """The class that the target is set against, if there is one."""
    versus = result.versus if isinstance(result, ShapResult) else None
    return "" if versus is None else class_name(result.called(versus))


def subject(result: Result) -> str:
    return (
        tr("the prediction") if result.target is None else class_name(result.called(result.target))
    )


def quantity(result: Attribution) -> str:
    """What the numbers measure: "Log-odds of “default”"."""
    if result.target is None:
        return tr(_PREDICTED[result.units])
    units, target = units_title(result.units), subject(result)
    if not (other := rival(result)):
        return tr("{units} of {target}", units=units, target=target)
    return tr(
        "{units} of {target} against {rival}"
        if result.units == "log-odds"
        else "{units} of {target} minus {rival}",
        units=units,
        target=target,
        rival=other,
    )


def pull(result: Result, up: bool) -> str:
    """Which way a weight of a class's score points."""
    if other := rival(result):
        return tr("toward {target}", target=subject(result) if up else other)
    return tr("toward {target}" if up else "away from {target}", target=subject(result))


def direction(weight: float) -> str:
    """The palette's name for the colour of a weight."""
    return "toward" if weight > 0 else "away" if weight < 0 else "faint"


def share_tick(share: float) -> str:
    with in_english():
        digits = number(round(share * 100, 10), 8)
    return localize_percent(digits)


@dataclass(frozen=True)
class Amounts:
    """Writes all of a result's numbers with the same decimals, so that they line up and add up."""

    is_probability: bool
    decimals: int
    is_difference: bool = False  # of two classes' scores

    @classmethod
    def of(cls, result: Attribution) -> "Amounts":
        is_probability, is_difference = result.units == "probability", bool(rival(result))
        largest = max((abs(part.weight) for part in result.parts), default=0.0)
        if largest < 1e-12:
            return cls(is_probability, 1 if is_probability else 2, is_difference)
        magnitude = math.floor(math.log10(largest * (100 if is_probability else 1)))
        # Three digits from 1 upward, two below it.
        decimals = max(1 - magnitude, 1) if is_probability else 2 - magnitude - (magnitude < 0)
        return cls(is_probability, max(decimals, 0), is_difference)

    @property
    def unit(self) -> str:
        """Of a weight: a difference of two percentages is in points."""
        return " " + tr("pts") if self.is_probability else ""

    def level(self, value: float) -> str:
        if not self.is_probability:
            return ("−" if round(value, self.decimals) < 0 else "") + self.size(value)
        if self.is_difference:
            return self.weight(value) + self.unit
        if 0 <= value <= 1:
            return percent(value, self.decimals)
        # A linear fit can overshoot.
        return "−" * (value < 0) + localize_percent(self._digits(value))

    def weight(self, value: float) -> str:
        if not self.shows(value):
            return self.size(value) if value else "0"
        return ("+" if value > 0 else "−") + self.size(value)

    def shows(self, value: float) -> bool:
        """What rounds to nothing gets no sign and no colour."""
        return self.size(value) != self.size(0)

    def tone(self, value: float) -> str:
        return direction(value * self.shows(value))

    def margin(self, value: float) -> str:
        """Rounded up, so that an estimate never looks exact."""
        step = 10.0**-self.decimals / (100 if self.is_probability else 1)
        return f"± {self.size(math.ceil(value / step - 1e-9) * step)}"

    def estimate(self, part: Part) -> str:
        margin = f" {self.margin(part.margin)}" if has_margin(part) else ""
        return f"{self.weight(part.weight)}{margin}{self.unit}"

    def size(self, value: float) -> str:
        return localize_digits(self._digits(value))

    def _digits(self, value: float) -> str:
        return f"{abs(value) * (100 if self.is_probability else 1):,.{self.decimals}f}"


def has_margin(part: Part) -> bool:
    return 1e-12 < part.margin < math.inf


def describe(part: Part, result: Attribution, amounts: Amounts) -> str:
    """A tooltip's sentence about one weight."""
    if not part.weight:
        return f"{part.label}\n" + tr("No effect")
    if result.target is None:
        effect = tr("raises the prediction") if part.weight > 0 else tr("lowers the prediction")
    else:
        effect = pull(result, part.weight > 0)
    units = "" if result.units in ("probability", "value") else f" {units_words(result.units)}"
    places = [at for at, each in enumerate(result.parts) if each == part]
    ties = [
        result.parts[other].shown_name
        for at in places
        for other in (at - 1, at + 1)
        if 0 <= other < len(result.parts) and result.parts[min(at, other)].tied
    ]
    lines = [
        part.label,
        tr("{weight}, {effect}", weight=amounts.estimate(part) + units, effect=effect),
    ]
    if ties:
        lines.append(tr("Tied with {parts:listing}: the order is not settled", parts=ties))
    return "\n".join(lines)


def weight_rows(result: Attribution, amounts: Amounts) -> list[list[str]]:
    """A header and one row a part, for reading a chart as a table."""

    otherwise = tr("exact") if result.exact else "" if result.estimated else tr("not sampled")
    if isinstance(result, ShapResult) and result.of_unmeasured_sample and result.exact:
        otherwise = tr("not measured")

    def margin(part: Part, tied: bool) -> str:
        interval = amounts.margin(part.margin) if has_margin(part) else otherwise
        if tied and interval:
            return tr("{interval}, tied with the one above", interval=interval)
        return tr("tied with the one above") if tied else interval

    rows = [
        [part.label, amounts.weight(part.weight) + amounts.unit, margin(part, tied)]
        for part, tied in zip(result.parts, result.tied_with_last, strict=True)
    ]
    return [[tr("Part"), quantity(result), tr("95 % interval")], *rows]
