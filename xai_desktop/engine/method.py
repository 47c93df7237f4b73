"""What a method of explanation declares. Each is a module of `engine.methods`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

from xai_desktop.engine.case import Case
from xai_desktop.engine.results import Attribution, Notice, Result
from xai_desktop.engine.settings import ALL_KINDS, Choice, settings_of


class Budget(NamedTuple):
    rows: float  # that the model is asked about
    options: Mapping[str, int] = {}  # that hold the method to so many


class Method(ABC):
    """Flags, the settings form, saving, verifying and the report all follow from this."""

    result: ClassVar[type[Result]]  # its `method` is the method's name
    settings: ClassVar[type]  # a dataclass of `setting` fields
    title: ClassVar[str]
    doing: ClassVar[str] = "Explaining"  # for the status line
    terms: ClassVar[tuple[str, ...]] = ()  # the glossary's entries that a report of it needs
    kinds: ClassVar[frozenset[str]] = ALL_KINDS  # of input
    order: ClassVar[int] = 100  # in the window and in reports
    takes_target: ClassVar[bool] = True  # whether `run` takes `target`, the class to explain
    takes_rule: ClassVar[bool] = False  # whether it takes `rule`, one that was built by hand
    immediate: ClassVar[bool] = False  # begins at each keystroke, and not once typing pauses
    frugal: ClassVar[bool] = False  # needs the fewest calls, so a slow model begins with it

    @property
    def name(self) -> str:
        return self.result.method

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
        """Those of a form's `options` that apply to such a case. See `Control.cases`."""
        return {
            key: options[key]
            for key, _, control, _ in settings_of(self.settings)
            if key in options and control.cases & cases
            if not isinstance(control, Choice) or options[key] in control.choices
        }


def distinct_variations(case: Case) -> float:
    """A few words or regions have few, and those are seldom asked about twice."""
    return 2.0 ** min(len(case.parts), 64) if case.neighborhood.masked else float("inf")


def power_of_two(wanted: float, least: int, most: int) -> int:
    """Coarse steps, so that the noise in a timing seldom changes a setting."""
    return min(max(1 << max(int(wanted).bit_length() - 1, 0), least), most)
