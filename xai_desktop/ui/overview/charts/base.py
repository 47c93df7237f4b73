"""What the Overview's charts have in common: links, and the words that state their sample."""

from typing import ClassVar

from PySide6.QtCore import Signal

from xai_desktop.engine.overview.effects import Effects
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.ui.charts.labels import class_name
from xai_desktop.ui.charts.linked import LinkedChart
from xai_desktop.ui.theme import Palette
from xai_desktop.wording import number, percent


class OverviewChart(LinkedChart):
    """A subclass writes `lay_out`, `note` and `table`. All that it shows is in its result."""

    title: ClassVar[str]
    term: ClassVar[str]  # the glossary's entry that explains it
    only_for: ClassVar[str | None] = None  # a kind of input, where its page takes others too
    row_chosen = Signal(int)
    players_chosen = Signal(int, object)  # one to plot, and one to colour by or None

    def __init__(self, result: object = None, palette: Palette | None = None) -> None:
        super().__init__(self.title, result, palette)

    def note(self) -> str:
        """What the chart rests on: rows, units, background and seed."""
        raise NotImplementedError

    def heading(self) -> tuple[str, str]:
        return self.title, self.note()

    def clear(self) -> None:
        self.show_result(None)


def rows_said(used: int, total: int, noun: str = "rows") -> str:
    return f"all {total:,} {noun}" if used == total else f"a sample of {used:,} of {total:,} {noun}"


def units_said(effects: Effects) -> str:
    if effects.target is None:
        return f"predicted {effects.units}"
    return f"{effects.units} of {class_name(effects.target)}"


def effects_said(effects: Effects) -> str:
    unsampled = "Worked out" if effects.doubtful else "Exact"
    kind = unsampled if effects.stderr is None else "Estimated"
    background = rows_said(effects.background_rows, effects.reference_rows, "background rows")
    if effects.background_rows < effects.reference_rows and effects.values.ndim == 2:
        background += ", whose error is in the intervals"
    return (
        f"{kind} for {rows_said(len(effects.rows), effects.total)}, in {units_said(effects)}, "
        f"against {background}; seed {effects.settings.seed}."
    )


def amount(value: float, is_share: bool) -> str:
    return percent(value) if is_share else number(value, 3)


def with_interval(found: Estimate | None, is_share: bool = True) -> str:
    if found is None:
        return "too few rows"
    value, low, high = (amount(each, is_share) for each in found[:3])
    return f"{value} (95 % interval {low} to {high})"
