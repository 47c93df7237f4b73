"""The changes that were found. Their fields' names are the keys of saved work, and must stay."""

from dataclasses import dataclass
from typing import Annotated, Any

from xai_desktop.engine.constraints import Amount, Cell, Holds
from xai_desktop.engine.results import Part, Prediction, Result
from xai_desktop.messages import Phrase
from xai_desktop.wording import cell, plain, score


@dataclass(frozen=True, kw_only=True)
class Alteration:
    """A column's new value, or a part of a text that is removed."""

    part: Part  # as it is in the instance
    value: Cell = None
    before: str = ""  # both as people read them
    after: str = ""

    @property
    def text(self) -> str:
        if self.part.spans:
            return Phrase("remove “{words}”", words=self.part.name).text
        return f"{self.part.name}: {self.before} → {self.after}"


@dataclass(frozen=True, kw_only=True)
class Counterfactual:
    alterations: Annotated[tuple[Alteration, ...], Holds(len)]
    outcome: Prediction  # the model's own, never a copy's
    distance: Amount  # the sum of the changes, in standard deviations; a category or word counts 1
    remains: str | None = None  # of a text

    @property
    def changes(self) -> dict[str, Any]:
        """A word that is removed has None."""
        return {each.part.name: each.value for each in self.alterations}

    @property
    def prediction(self) -> Any:
        """The class, or the number."""
        return plain(self.outcome.label) if self.outcome.classes else self.score

    @property
    def score(self) -> float:
        return self.outcome.score

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    def to_dict(self) -> dict[str, Any]:
        keys = {"changes": self.changes, "prediction": self.prediction, "score": self.score}
        if self.remains is not None:
            removed = [each.part.locator() for each in self.alterations]
            keys |= {"removed": removed, "text": self.remains}
        return keys


def _is_target(target: Any) -> bool:
    if not isinstance(target, tuple):
        return not isinstance(target, dict)
    ends = [end for end in target if end is not None]
    return len(target) == 2 and bool(ends) and all(type(end) in (int, float) for end in ends)


@dataclass(frozen=True, kw_only=True)
class CounterfactualResult(Result):
    method = "counterfactual"
    # A class; None for any other than the predicted one; or (low, high), with None for an open end.
    target: Annotated[Any, Holds(_is_target)]
    now: Prediction
    options: tuple[Counterfactual, ...] = ()  # the fewest changes first
    # Whether every set of fewer changes than the first option's, or any at all if there is none,
    # was tried with all the values that are offered.
    fewest: bool = False

    @property
    def locked(self) -> tuple[str, ...]:
        names = self.settings.get("locked")
        return tuple(map(str, names)) if isinstance(names, tuple) else ()

    @property
    def aim(self) -> Phrase:
        """The target, to follow "to get"."""
        if self.target is None:
            return Phrase("any other class")
        if not isinstance(self.target, tuple):
            return Phrase("“{name}”", name=cell(self.called(self.target)))
        low, high = self.target
        if low is None:
            return Phrase("at most {high:exact_number}", high=high)
        if high is None:
            return Phrase("at least {low:exact_number}", low=low)
        return Phrase("{low:exact_number} to {high:exact_number}", low=low, high=high)

    def to_dict(self) -> dict[str, Any]:
        options = [option.to_dict() for option in self.options]
        keys = {"units": self.now.units, "options": options, "fewest": self.fewest}
        return super().to_dict() | keys


def outcome_text(prediction: Prediction) -> str:
    amount = score(prediction.score, prediction.units)
    return f"{prediction.name} ({amount})" if prediction.classes else amount
