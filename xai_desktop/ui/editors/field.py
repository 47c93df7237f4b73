"""One column in the row editor: its name, its value and its distribution."""

import math

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor, QEnterEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from xai_desktop.engine.data.columns import Column
from xai_desktop.errors import XaiError
from xai_desktop.messages import tr
from xai_desktop.ui.editors.inputs import ChoiceInput, OrderedInput, input_for
from xai_desktop.ui.editors.strip import Strip
from xai_desktop.ui.theme import font, restyle, theme
from xai_desktop.ui.widgets import Label, button, column, isolate, no_mnemonic, row, tooltip
from xai_desktop.wording import cell
from xai_desktop.workspace.tables.profile import Profile

_WIDEST_OLD_VALUE = 80


class ValueField(QWidget):
    edited = Signal(object, object)  # the value, and the gesture that it belongs to
    ticked = Signal(bool)
    hovered = Signal(bool)

    def __init__(self, of: Column, profile: Profile, roomy: bool) -> None:
        super().__init__()
        self.column = of
        self.lit = False
        self._shown: tuple[object, object] | None = None  # the value, and the row's own
        self._drag, self._roomy = object(), roomy
        self.tick = QCheckBox()
        self.tick.hide()
        self.tick.setAccessibleName(tr("Use {name} in the rule", name=of.name))
        self.revert = button("", self._restore, kind="quiet")
        self.revert.setAccessibleName(tr("Restore {name}", name=of.name))
        self.revert.setStyleSheet("padding: 0 4px; min-height: 14px; font-weight: 400;")
        self.revert.setFont(font("caption"))
        self.revert.hide()
        self.input = input_for(of, profile)
        self.input.setAccessibleName(of.name)
        self.strip = Strip(of, profile)
        self._lay_out()

        self.tick.clicked.connect(self.ticked)
        self.input.edited.connect(lambda value: self.edited.emit(value, self._typing_gesture()))
        self.strip.grabbed.connect(self._new_gesture)
        self.strip.dragged.connect(lambda at: self.edited.emit(of.value(at), self._drag))

    def show_value(self, value: object, original: object) -> None:
        if (value, original) == self._shown:
            return
        self._shown = (value, original)
        changed = value != original
        self.input.show_value(value)
        self._fit_input()
        self.strip.show_cell(self._cell(value), self._cell(original))
        if changed != bool(self.input.property("changed")):
            restyle(self.input, changed=changed)
        if changed:
            metrics = self.revert.fontMetrics()
            old = metrics.elidedText(cell(original), Qt.TextElideMode.ElideRight, _WIDEST_OLD_VALUE)
            self.revert.setText(no_mnemonic(tr("was {value}", value=isolate(old))))
            self.revert.setToolTip(tooltip(tr("Restore {value}", value=cell(original))))
        self.revert.setVisible(changed)

    def set_lit(self, lit: bool) -> None:
        if lit != self.lit:
            self.lit = lit
            self.update()

    def enterEvent(self, event: QEnterEvent) -> None:
        self.hovered.emit(True)

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.lit:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme().palette.accent_soft))
                painter.drawRoundedRect(self.rect(), 8, 8)

    def _lay_out(self) -> None:
        name = Label(self.column.name, "body" if self._roomy else "small", elide=True)
        name.setMinimumHeight(16)
        title = row(self.tick, (name, 1), self.revert, spacing=2)
        self._fit_input()
        if self._roomy:
            title.addWidget(self.input)
            self.strip.setMinimumHeight(36)
            self.setMaximumHeight(116)
            self.setLayout(column(title, (self.strip, 1), spacing=4, margins=6))
        else:
            self.strip.setFixedHeight(28)
            self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            below = row(self.input, self.strip, spacing=4)
            self.setLayout(column(title, below, spacing=2, margins=(6, 5, 2, 4)))
        listed = isinstance(self.input, ChoiceInput) and self.column.levels
        if not (listed or isinstance(self.input, OrderedInput)):
            self.strip.hide()

    def _fit_input(self) -> None:
        """As narrow as the value allows, which leaves the name more room."""
        if isinstance(self.input, OrderedInput):
            needed = self.input.fontMetrics().horizontalAdvance(self.input.text()) + 22
            self.input.setFixedWidth(min(max(needed, 68 if self._roomy else 132), 160))
        else:
            self.input.setFixedWidth(128 if self._roomy else 132)

    def _cell(self, value: object) -> float:
        try:
            return self.column.encode_one(value)[1]
        except XaiError:  # the prediction reports it
            return math.nan

    def _typing_gesture(self) -> object:
        """Keystrokes in one field are one undo step; each pick from a list is its own."""
        return self.column.name if isinstance(self.input, OrderedInput) else None

    def _new_gesture(self) -> None:
        self._drag = object()

    def _restore(self) -> None:
        assert self._shown is not None
        self.input.setFocus()
        self.edited.emit(self._shown[1], None)
