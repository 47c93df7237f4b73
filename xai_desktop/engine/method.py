"""What a method of explanation declares. Each is a module of `engine.methods`."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Container, Hashable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from itertools import chain, count
from math import hypot
from typing import Any, ClassVar, NamedTuple

from xai_desktop.catalogue import ENGLISH, current_language
from xai_desktop.engine.agreement import (
    BEYOND_CHANCE,
    Measurement,
    Rerun,
    agree,
    disagreements,
    place_of,
)
from xai_desktop.engine.case import Case
from xai_desktop.engine.input_settings import INPUT_WORDS
from xai_desktop.engine.model import Model
from xai_desktop.engine.results import Attribution, Notice, Prediction, Result, rerun_error
from xai_desktop.engine.settings import ALL_KINDS, Choice, settings_of
from xai_desktop.engine.shapley.background import backgrounds
from xai_desktop.engine.steps import last
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.messages import ClassText, Message, Phrase, tr
from xai_desktop.wording import cell, number, signed

_MOST_NAMED = 3
_SAID_ELSEWHERE = ("units", "background", "mode", "seed", "algorithm")
_FIGURES = {
    "background_rows": Phrase("background rows"),
    "base": Phrase("base"),
    "coverage": Phrase("coverage"),
    "precision": Phrase("precision"),
    "prediction": Phrase("prediction"),
    "real_precision": Phrase("real precision"),
    "real_rows": Phrase("real rows"),
    "reference_rows": Phrase("reference rows"),
    "target": Phrase("target"),
    "trade_off": Phrase("trade off"),
    "units": Phrase("units"),
}


class Budget(NamedTuple):
    rows: float  # that the model is asked about
    options: Mapping[str, int] = {}  # that hold the method to so many


class Method(ABC):
    """Flags, the settings form, saving, verifying and the report all follow from this.

    The defaults suit any method whose result is an `Attribution`.
    """

    result: ClassVar[type[Result]]  # its `method` is the method's name
    settings: ClassVar[type]  # a dataclass of `setting` fields
    title: ClassVar[str | ClassText]
    doing: ClassVar[str | ClassText] = ClassText("Explaining")  # for the status line
    terms: ClassVar[tuple[str, ...]] = ()  # the glossary's entries that a report of it needs
    kinds: ClassVar[frozenset[str]] = ALL_KINDS  # of input
    order: ClassVar[int] = 100  # in the window and in reports
    takes_target: ClassVar[bool] = True  # whether `run` takes `target`, the class to explain
    takes_goal: ClassVar[bool] = False  # whether it takes `reach`, a target, and what is `locked`
    takes_rule: ClassVar[bool] = False  # whether it takes `rule`, one that was built by hand
    immediate: ClassVar[bool] = False  # begins at each keystroke, and not once typing pauses
    frugal: ClassVar[bool] = False  # needs the fewest calls, so a slow model begins with it
    on_request: ClassVar[bool] = False  # runs only while its pane is open, so most work lacks it
    instant: ClassVar[bool] = False  # takes a few passes at most, so it goes before all others
    needs: ClassVar[str | None] = None  # a field of `Model` that only some models have
    tolerance: ClassVar[float] = BEYOND_CHANCE  # of `verify`, in standard errors

    @property
    def name(self) -> str:
        return self.result.method

    def suits(self, model: Model) -> bool:
        return self.needs is None or getattr(model, self.needs) is not None

    def is_due(self, kind: str, asked: Container[str] = (), model: Model | None = None) -> bool:
        """Whether such an input gets it. `asked` names those that were requested, or saved."""
        if kind not in self.kinds or (model and not self.suits(model)):
            return False
        return self.name in asked or not (self.on_request or (self.needs and model is None))

    @abstractmethod
    def run(self, case: Case, **options: Any) -> Iterator[Result]:
        """A snapshot after each model batch; the last is the result."""

    def budget(self, case: Case, affordable: float | None = None) -> Budget:
        """What it costs by default or, for a slow model, if held to about `affordable` rows."""
        return Budget(len(case.parts))

    def stopped(self, snapshot: Result) -> Result | None:
        """An unfinished snapshot as a final result, if it has found anything yet."""
        if not isinstance(snapshot, Attribution) or not snapshot.parts:
            return None
        notice = Notice(
            "stopped", "This was stopped early, so its error bars are wider than usual."
        )
        return replace(snapshot, done=True, notices=(notice, *snapshot.notices))

    def applicable(self, options: Mapping[str, Any], cases: frozenset[str]) -> dict[str, Any]:
        """Those of a form's `options` that apply to such a case. See `SettingControl.cases`."""
        return {
            key: options[key]
            for key, _, control, _ in settings_of(self.settings)
            if key in options and control.cases & cases
            if not isinstance(control, Choice) or str(options[key]) in control.choices
        }

    def suited(
        self, options: Mapping[str, Any], model: Model, columns: Collection[str]
    ) -> dict[str, Any]:
        """Without what names another model's classes or columns: options outlast a model."""
        return dict(options)

    def verify(self, case: Case, saved: Result) -> Iterator[Message]:
        """How `saved` is untrue of the model. A `Notice` is no fault, but a limit of the check.

        It depends neither on the words in `saved`, nor on the random draws behind it.
        """
        assert isinstance(saved, Attribution)
        options = self.options_of(saved)
        rows = options.get("background")
        drawn = (
            backgrounds(case.neighborhood, rows, saved.seed) if rows not in (None, 0, "all") else []
        )
        refutations = []
        for trial in [options | {"background": each} for each in drawn] or [options]:
            if not (found := list(self._refuted(saved, self._reruns(case, saved.seed, trial)))):
                return
            refutations.append(found)
        yield from min(refutations, key=len)

    def options_of(self, saved: Result) -> dict[str, Any]:
        """The keywords of `run` that estimate the same thing again."""
        known = {each.name for each in fields(self.settings)}
        options = {key: value for key, value in saved.settings.items() if key in known}
        return options | ({"target": saved.target} if self.takes_target else {})

    def figures(self, result: Attribution) -> dict[str, Measurement]:
        """What is verified besides the weights, by attribute."""
        base = Measurement(
            result.base,
            hypot(*(rerun_error(part.stderr, part.background_stderr) for part in result.parts)),
        )
        return {"base": base}

    def describe(self, prediction: Prediction, result: Result) -> Sequence[str]:
        """Lines for a terminal, to follow that of the prediction."""
        assert isinstance(result, Attribution)
        return ["", self.heading(result), *weight_lines(result)]

    def heading(self, result: Attribution) -> str:
        values = {"title": self.title, "units": units_words(result.units)}
        if result.target is None:
            in_units = Phrase("{title}, in {units}", **values)
            return self.title if result.units == "value" else in_units.text
        target = result.called(result.target)
        return Phrase("{title} for “{target:cell}”, in {units}", target=target, **values).text

    def how(self, result: Result) -> Iterator[tuple[str, str]]:
        """Rows of a report's table on how the result was worked out."""
        text = "; ".join(self.particulars(result))
        yield self.title, text[0].upper() + text[1:]

    def particulars(self, result: Result) -> list[str]:
        said = [Phrase("seed {seed}", seed=result.seed)]
        if isinstance(result, Attribution):
            said.insert(0, Phrase("units: {units}", units=units_words(result.units)))
        if result.model_rows > 1:  # trees are read, and not asked
            said.append(Phrase("variations tried {rows:,}", rows=result.model_rows))
        return [each.text for each in said] + [
            self._setting_text(key, value)
            for key, value in result.settings.items()
            if value not in (None, (), []) and key not in _SAID_ELSEWHERE
        ]

    def _setting_text(self, key: str, value: object) -> str:
        """In English by its keyword. Any other language has only the form's words for it."""
        words = INPUT_WORDS | {
            each.key: (each.control.label, getattr(each.control, "choices", {}))
            for each in settings_of(self.settings)
        }
        if key not in words or current_language() is ENGLISH:
            return f"{key} {cell(value)}"
        label, choices = words[key]
        return tr("{label}: {value}", label=label, value=choices.get(str(value), cell(value)))

    def _reruns(self, case: Case, seed: int, options: Mapping[str, Any]) -> Iterator[Attribution]:
        for each in count(seed):
            seeded = {**options, "seed": each} if "seed" in options else options
            result = last(self.run(case, **seeded))
            assert isinstance(result, Attribution)
            yield result

    def _refuted(self, saved: Attribution, reruns: Iterator[Attribution]) -> Iterator[Message]:
        def figures(result: Attribution) -> dict[Hashable, Measurement]:
            weights = {
                place_of(part): Measurement(
                    part.weight, rerun_error(part.stderr, part.background_stderr)
                )
                for part in result.parts
            }
            return dict(chain(weights.items(), self.figures(result).items()))

        now = next(reruns)
        scale = max((abs(part.weight) for part in now.parts), default=0.0)
        if now.units != saved.units:
            yield changed("units", now.units, saved.units)
        if not agree(saved.prediction, now.prediction, scale):
            yield changed("prediction", now.prediction, saved.prediction)
        # A part that the file leaves out is said to weigh nothing.
        labels = {place_of(part): part.label for part in (*now.parts, *saved.parts)}
        then = dict.fromkeys(labels, Measurement(0.0)) | figures(saved)
        runs = (Rerun(figures(one), one.estimated) for one in chain([now], reruns))
        found = disagreements(then, runs, scale, self.tolerance)
        weights = [place for place in found if place in labels]
        for place in weights[:_MOST_NAMED]:
            yield Message(
                "weight",
                "“{label}” now weighs {now:number}; the file says {then:number}.",
                label=labels[place],
                now=found[place],
                then=then[place].value,
            )
        if more := len(weights[_MOST_NAMED:]):
            yield Message("weight", "{more} more of the weights differ.", more=more)
        for name, figure in self.figures(saved).items():
            if name in found:
                yield changed(name, found[name], figure.value)


def changed(name: str, now: object, then: object) -> Message:
    """That a result's attribute `name` is not what the file says."""
    return Message(
        name,
        "{name} is now {now:cell}; the file says {then:cell}.",
        name=_FIGURES.get(name, name.replace("_", " ")),
        now=now,
        then=then,
    )


def unless_sum(terms: Sequence[float], total: float) -> Iterator[Message]:
    if not agree(sum(terms), total, sum(map(abs, terms))):
        yield Message(
            "sum",
            "the base and the weights add up to {found:number}, and not to {total:number}.",
            found=sum(terms),
            total=total,
        )


def weight_lines(result: Attribution) -> list[str]:
    amounts = [
        signed(part.weight) + f" ± {number(part.margin, 2)}" * result.estimated
        for part in result.parts
    ]
    width = max(map(len, amounts), default=0)
    lines = [
        f"{'≈' if tied else ' '} {amount:<{width}}  {part.label}"
        for amount, part, tied in zip(amounts, result.parts, result.tied_with_last, strict=True)
    ]
    if result.estimated:
        lines.append(Phrase("± gives the 95 % interval.").text)
    if any(result.tied_with_last):
        lines.append(Phrase("≈ marks a tie with the line above: either may be the larger.").text)
    return lines


def distinct_variations(case: Case) -> float:
    """A few words or regions have few, and none is asked about twice."""
    return 2.0 ** min(len(case.parts), 64) if case.neighborhood.masked else float("inf")


def power_of_two(wanted: float, least: int, most: int) -> int:
    """Coarse steps, so that the noise in a timing seldom changes a setting."""
    return min(max(1 << max(int(wanted).bit_length() - 1, 0), least), most)
