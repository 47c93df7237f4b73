"""What the Overview's charts have in common: links, and the words that state their sample."""

from typing import ClassVar

from PySide6.QtCore import Signal

from xai_desktop.engine.overview.effects import Effects
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.messages import Message, joined, tr
from xai_desktop.ui.charts.labels import class_name
from xai_desktop.ui.charts.linked import LinkedChart
from xai_desktop.ui.theme import Palette
from xai_desktop.wording import number, percent


class OverviewChart(LinkedChart):
    """A subclass writes `lay_out`, `note` and `table`. All that it shows is in its result."""

    title: ClassVar[Message]
    term: ClassVar[str]  # the glossary's entry that explains it
    only_for: ClassVar[str | None] = None  # a kind of input, where its page takes others too
    row_chosen = Signal(int)
    players_chosen = Signal(int, object)  # one to plot, and one to colour by or None

    def __init__(self, result: object = None, palette: Palette | None = None) -> None:
        super().__init__(self.title.text, result, palette)

    def note(self) -> str:
        """What the chart rests on: rows, units, background and seed."""
        raise NotImplementedError

    def heading(self) -> tuple[str, str]:
        return self.title.text, self.note()

    def clear(self) -> None:
        self.show_result(None)


def sentences(*parts: Message | str | None) -> str:
    return joined(*parts).text


def click_to_explain(row: int) -> str:
    return tr("Click to explain row {row}.", row=row)


def rows_counted(count: int) -> str:
    return tr(("{count:,} row", "{count:,} rows"), count=count)


def rows_said(used: int, total: int) -> str:
    if used == total:
        return tr("all {total:,} rows", total=total)
    return tr("a sample of {used:,} of {total:,} rows", used=used, total=total)


def pictures_said(used: int, total: int) -> str:
    if used == total:
        return tr("all {total:,} pictures", total=total)
    return tr("a sample of {used:,} of {total:,} pictures; seed 0", used=used, total=total)


def units_said(effects: Effects) -> str:
    units = units_words(effects.units)
    if effects.target is None:
        return tr("predicted {units}", units=units)
    return tr("{units} of {label}", units=units, label=class_name(effects.target))


def effects_said(effects: Effects) -> str:
    values = {
        "rows": rows_said(len(effects.rows), effects.total),
        "units": units_said(effects),
        "background": _background_said(effects),
        "seed": effects.settings.seed,
    }
    if effects.stderr is not None:
        return tr("Estimated for {rows}, in {units}, against {background}; seed {seed}.", **values)
    if effects.doubtful:
        return tr("Worked out for {rows}, in {units}, against {background}; seed {seed}.", **values)
    return tr("Exact for {rows}, in {units}, against {background}; seed {seed}.", **values)


def _background_said(effects: Effects) -> str:
    used, total = effects.background_rows, effects.reference_rows
    if used == total:
        return tr("all {total:,} background rows", total=total)
    if used < total and effects.values.ndim == 2:
        return tr(
            "a sample of {used:,} of {total:,} background rows, whose error is in the intervals",
            used=used,
            total=total,
        )
    return tr("a sample of {used:,} of {total:,} background rows", used=used, total=total)


def amount(value: float, is_share: bool) -> str:
    return percent(value) if is_share else number(value, 3)


def with_interval(found: Estimate | None, is_share: bool = True) -> str:
    if found is None:
        return tr("too few rows")
    value, low, high = (amount(each, is_share) for each in found[:3])
    return tr("{value} (95 % interval {low} to {high})", value=value, low=low, high=high)
