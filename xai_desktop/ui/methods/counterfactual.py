"""What would change it: the options, each of which one click makes the case."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QAbstractButton, QWidget

from xai_desktop.engine.counterfactuals.result import CounterfactualResult
from xai_desktop.engine.results import Prediction
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.charts.counterfactuals import CounterfactualTiles, option_text
from xai_desktop.ui.charts.thumbnails import Thumbnails
from xai_desktop.ui.methods.card import MethodCard
from xai_desktop.ui.methods.goal_bar import LockChooser, TargetChooser
from xai_desktop.ui.widgets import IconButton, Label, button, row

_CAVEAT = "What the model responds to, and not what would happen in the world."


class CounterfactualPane(MethodCard):
    """It only shows a result until `offer` is called."""

    option_taken = Signal(object)  # a Counterfactual
    closed = Signal()

    name, heading, chart_type = (
        "counterfactual",
        Phrase("What would change it"),
        CounterfactualTiles,
    )
    purpose = Phrase("The smallest changes to this case that give another prediction.")
    chart: CounterfactualTiles

    def __init__(self) -> None:
        super().__init__()
        self.target, self.locks = TargetChooser(), LockChooser()
        self.close_button = IconButton("x", tr("Close"), self.closed.emit)
        self.header.addWidget(self.close_button)
        self.apply_buttons: list[QAbstractButton] = []
        self.lock_buttons: list[IconButton] = []
        self._lockable: list[str] = []  # the column of each lock button
        self._aim, self._bar = Label("", "small", "muted", elide=True), QWidget()
        self._bar.setLayout(row(self.target, None, self.locks, margins=(0, 0, 0, 4)))
        self.body.insertWidget(0, self._aim)
        self.body.insertWidget(0, self._bar)
        self.body.addWidget(Label(tr(_CAVEAT), "caption", "faint", elide=True))
        for control in (self._bar, self.close_button):
            control.hide()
        self.chart.drawn.connect(self._place_buttons)
        self.target.changed.connect(self._edited)
        self.locks.changed.connect(self.options_changed)

    def offer(self, columns: Sequence[str]) -> None:
        """The controls, with these columns to lock."""
        self.chart.has_buttons = True
        self._aim.hide()
        self._bar.show()
        self.close_button.show()
        self.locks.set_columns(columns)
        self.locks.setVisible(bool(columns))

    def set_context(self, kind: str, prediction: Prediction) -> None:
        super().set_context(kind, prediction)
        self.target.set_prediction(prediction)

    def options(self) -> dict[str, Any]:
        own = {"reach": self.target.value, "locked": self.locks.value or None}
        return super().options() | {key: value for key, value in own.items() if value is not None}

    def set_options(self, options: Mapping[str, Any]) -> None:
        super().set_options(options)
        self.target.set_value(options.get("reach"))
        self.locks.set_value(options.get("locked"))

    def show_result(
        self, result: CounterfactualResult, thumbnails: Thumbnails | None = None
    ) -> None:
        super().show_result(result, thumbnails)
        self._show_range(result)
        if result.done and not result.options:  # the chart says why
            self.notices.set_notices(() if result.doubtful else result.notices[1:])

    def _can_draw(self, result: CounterfactualResult) -> bool:
        return False  # nothing is shown before the model has confirmed it

    def _present(self, result: CounterfactualResult) -> None:
        self._aim.setText(tr("To get {aim}", aim=result.aim))
        fewest = (
            tr("No fewer changes do it, among the values that are tried.")
            if result.fewest
            else tr("These are the fewest changes found; fewer may be possible.")
        )
        tip = joined(tr("The model itself was asked about each option."), fewest).text
        self.badge.set(tr("confirmed") if result.options else "", "good", tip)

    def _show_range(self, result: CounterfactualResult | None) -> None:
        if result and isinstance(result.target, tuple):
            self.target.show_range(result.target)

    def _edited(self) -> None:
        self.options_changed.emit()
        if not self.stale:  # fields that were emptied show the search's own choice again
            self._show_range(self.result)

    def _place_buttons(self) -> None:
        places = self.chart.places if self.chart.has_buttons else []
        lines = [line for place in places for line in place.lines]
        self._lockable = [name for name, _ in lines]
        for at in range(len(self.apply_buttons), len(places)):
            self.apply_buttons.append(button(tr("Apply"), partial(self._take, at)))
        for at in range(len(self.lock_buttons), len(lines)):
            self.lock_buttons.append(IconButton("lock-simple-open", "", partial(self._lock, at)))
        for at, (apply, place) in enumerate(zip(self.apply_buttons, places, strict=False)):
            apply.setAccessibleName(
                tr("Apply: {option}", option=option_text(self.result.options[at]))
            )
            self._put(apply, place.foot.right(), place.foot.center().y())
        for lock, (name, line) in zip(self.lock_buttons, lines, strict=False):
            lock.set_face("lock-simple-open", tr("Lock {name}, and find another way", name=name))
            self._put(lock, line.right() + 4, line.center().y())
        for spare in (*self.apply_buttons[len(places) :], *self.lock_buttons[len(lines) :]):
            spare.hide()

    def _put(self, control: QAbstractButton, right: float, middle: float) -> None:
        if control.parent() is None:
            control.setParent(self.chart)
            control.adjustSize()
        control.move(QPoint(round(right - control.width()), round(middle - control.height() / 2)))
        control.show()

    def _take(self, at: int) -> None:
        if not self.stale:  # else it is an option of the case as it was
            self.option_taken.emit(self.result.options[at])

    def _lock(self, at: int) -> None:
        self.locks.lock(self._lockable[at])


PANE = CounterfactualPane
