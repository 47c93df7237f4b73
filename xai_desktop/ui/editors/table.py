"""The editor for one row of a table."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from xai_desktop.engine.curves import Curve
from xai_desktop.engine.results import Part, Result
from xai_desktop.engine.rules import AnchorResult, Condition, with_condition, without_part
from xai_desktop.messages import tr
from xai_desktop.ui.editors import Editor
from xai_desktop.ui.editors.field import ValueField
from xai_desktop.ui.editors.strip import StripCurve
from xai_desktop.ui.jobs import later
from xai_desktop.ui.theme import Tone
from xai_desktop.ui.widgets import Label, column, isolate, row
from xai_desktop.ui.widgets.frames import scrolled
from xai_desktop.wording import cell, plain
from xai_desktop.workspace.state import CaseState
from xai_desktop.workspace.tables.pairing import TablePairing

_MOST_ROOMY = 7  # columns that fit a laptop's screen with a full-width strip each
_MOST_UNSEARCHED = 12
_FIELDS_A_TURN = 12  # built between two turns of the event loop
_STALE_MS = 200


class TableEditor(Editor):
    def __init__(self, pairing: TablePairing) -> None:
        super().__init__()
        self._pairing = pairing
        self.fields: list[ValueField] = []
        self._original = pairing.values(0)
        self._curves: dict[int, StripCurve] = {}
        self._conditions: dict[int, Condition] = {}
        self._study: tuple[list[Curve], int] | None = None
        self._drawn_output, self._dragging = 0, False
        self._is_pointed_at = False
        self.finder = QLineEdit(placeholderText=tr("Find a column"), clearButtonEnabled=True)
        self.finder.setAccessibleName(tr("Find a column"))
        self.finder.textChanged.connect(self._filter)
        self._curve_key = Label("", "caption", "toward", elide=True, wrap=True)
        self._rule_key = Label("", "caption", "good")
        self._list = column(None, spacing=0)
        self._scroll = scrolled(self._list)
        key = row((self._curve_key, 1), self._rule_key, margins=(6, 0, 6, 0))
        self.setLayout(column(row(self.finder, margins=(6, 0, 6, 0)), self._scroll, key, spacing=4))
        self.finder.setVisible(len(pairing.columns) > _MOST_UNSEARCHED)
        self._expiry = QTimer(self, singleShot=True, interval=_STALE_MS)
        self._expiry.timeout.connect(self._drop_curves)
        self._build_more()
        self.setFocusProxy(self.fields[0].input)

    def show_state(self, state: CaseState) -> None:
        if state.row != self.state.row:
            self._original = self._pairing.values(state.row)
        if (state.row, state.edits) != (self.state.row, self.state.edits):
            self._conditions, self._study = {}, None
            if not self._expiry.isActive():
                self._expiry.start()
        super().show_state(state)
        self._refresh()

    def show_study(self, study: list[Curve], output: int) -> None:
        self._expiry.stop()
        self._study = (study, output)
        model = self._pairing.model
        tone: Tone = "toward"
        # Of several classes, a new prediction must not turn the curve over under the hand.
        if self._dragging and output != self._drawn_output:
            output, tone = self._drawn_output, "muted"
        self._curve_key.set_tone(tone)
        self._drawn_output = output
        drawn = [curve for curve in study if len(curve.cells)]
        span = (
            min((curve.scores[:, output].min() for curve in drawn), default=0),
            max((curve.scores[:, output].max() for curve in drawn), default=1),
        )
        self._curves = {
            curve.column: StripCurve(curve.cells, curve.scores[:, output], span, model.units, tone)
            for curve in drawn
        }
        for at, field in enumerate(self.fields):
            field.strip.show_curve(self._curves.get(at))
        key = tr("Prediction as a value varies")
        if model.classes:
            name = isolate(cell(model.class_names[output]))
            key = tr("Score of “{name}” as a value varies", name=name)
        self._curve_key.setText(f"— {key}")

    def show_result(self, result: Result) -> None:
        if isinstance(result, AnchorResult) and (result.done or self.state.held is not None):
            self._conditions = {condition.part: condition for condition in result.conditions}
            self._refresh()

    def highlight(self, part: Part | None) -> None:
        columns = part.columns if part else ()
        for at, field in enumerate(self.fields):
            field.set_lit(at in columns)
        if columns and columns[0] < len(self.fields) and not self._is_pointed_at:
            self._scroll.ensureWidgetVisible(self.fields[columns[0]], 0, 8)

    def _build_more(self) -> None:
        columns, profiles, start = self._pairing.columns, self._pairing.profiles, len(self.fields)
        for at in range(start, min(start + _FIELDS_A_TURN, len(columns))):
            field = ValueField(columns[at], profiles[at], roomy=len(columns) <= _MOST_ROOMY)
            field.edited.connect(partial(self._edit, field.column.name))
            field.ticked.connect(partial(self._tick, at))
            field.hovered.connect(partial(self._hover, at))
            field.strip.grabbed.connect(self._grab)
            self._list.insertWidget(at, field, 1000)
            self.fields.append(field)
            field.strip.show_curve(self._curves.get(at))
        self._refresh(start)
        self._filter()
        if len(self.fields) < len(columns):
            later(self, self._build_more, 10)

    def _refresh(self, start: int = 0) -> None:
        edits, held = self.state.edits, self.state.held
        ticked = {condition.part for condition in held or ()}
        for at, field in enumerate(self.fields[start:], start):
            original = self._original[field.column.name]
            field.show_value(edits.get(field.column.name, original), original)
            field.tick.setVisible(held is not None)
            field.tick.setChecked(at in ticked)
            field.strip.show_condition(self._conditions.get(at))
        self._rule_key.setText("■ " + tr("Rule") if self._conditions else "")

    def _filter(self) -> None:
        wanted = self.finder.text().strip().casefold()
        for field in self.fields:
            field.setVisible(wanted in field.column.name.casefold())

    def _drop_curves(self) -> None:
        self._curves = {}
        self._curve_key.clear()
        for field in self.fields:
            field.strip.show_curve(None)

    def _grab(self, dragging: bool) -> None:
        self._dragging = dragging
        if self._study:
            self.show_study(*self._study)

    def _edit(self, name: str, value: object, gesture: Hashable) -> None:
        self.propose(self.state.with_edit(name, plain(value), self._original[name]), gesture)

    def _tick(self, at: int, ticked: bool) -> None:
        held = self.state.held or ()
        rule = with_condition(held, Condition(at)) if ticked else without_part(held, at)
        self.propose(replace(self.state, held=rule))

    def _hover(self, at: int, inside: bool) -> None:
        self._is_pointed_at = inside
        self.part_hovered.emit(self.parts[at] if inside and at < len(self.parts) else None)
