"""The widget for each kind of control. Only the user's own move emits `moved`."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QSlider, QWidget

from xai_desktop.lessons.steps import ChoiceControl, Control, Order, Slider
from xai_desktop.ui.widgets import Label, button, column, row


class ControlWidget(QWidget):
    moved = Signal(str, object)

    def __init__(self, control: Any, labels: Mapping[str, str]) -> None:
        super().__init__()
        self.control, self.labels = control, labels
        self.name = Label(labels[control.name], "small", "muted", elide=True)

    def set_value(self, value: Any) -> None:
        raise NotImplementedError

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """One arrow too many, at the last choice, must not turn the step."""
        event.setAccepted(event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right))


class SliderWidget(ControlWidget):
    def __init__(self, control: Slider, labels: Mapping[str, str]) -> None:
        super().__init__(control, labels)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(len(control.stops) - 1)
        self.slider.setPageStep(1)
        self.slider.setAccessibleName(self.name.text())
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # arrow keys go on turning the steps
        self.slider.valueChanged.connect(self._move)
        self._reading = Label("", "strong")
        heading = row(self.name, self._reading)
        heading.setStretch(0, 1)
        self.setLayout(column(heading, self.slider, spacing=2))

    def set_value(self, value: Any) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(self.control.stops.index(value))
        self._reading.setText(self.labels["any"] if value is None else self.control.show(value))
        self.slider.setAccessibleDescription(self._reading.text())

    def _move(self, position: int) -> None:
        self.moved.emit(self.control.name, self.control.stops[position])


class ChoiceWidget(ControlWidget):
    def __init__(self, control: ChoiceControl, labels: Mapping[str, str]) -> None:
        super().__init__(control, labels)
        self.buttons = [button(labels[option]) for option in control.options]
        self._group = QButtonGroup(self)
        for position, each in enumerate(self.buttons):
            each.setCheckable(True)
            self._group.addButton(each, position)
        self._group.idClicked.connect(self._choose)
        # The look of `Segmented`, which would cut these names short at a projector's size.
        track = QFrame()
        track.setAccessibleName(self.name.text())
        track.setProperty("kind", "segmented")
        track.setLayout(row(*self.buttons, spacing=0, margins=2))
        self.setLayout(column(self.name, row(track, None), spacing=2))

    def set_value(self, value: str) -> None:
        self.buttons[self.control.options.index(value)].setChecked(True)

    def _choose(self, position: int) -> None:
        self.moved.emit(self.control.name, self.control.options[position])


class OrderWidget(ControlWidget):
    """A click sends an item to the front."""

    def __init__(self, control: Order, labels: Mapping[str, str]) -> None:
        super().__init__(control, labels)
        self._order: tuple[str, ...] = control.start
        self.buttons = [button("", partial(self._promote, at)) for at in range(len(self._order))]
        for each in self.buttons:
            each.setStyleSheet("padding: 2px 7px;")
        self.setLayout(column(self.name, row(*self.buttons, None, spacing=4), spacing=2))

    def set_value(self, value: tuple[str, ...]) -> None:
        self._order = value
        for each, key in zip(self.buttons, value, strict=True):
            each.setText(self.labels[key].replace("&", "&&"))

    def _promote(self, at: int) -> None:
        order = self._order
        self.moved.emit(self.control.name, (order[at], *order[:at], *order[at + 1 :]))


def widget_for(control: Control, labels: Mapping[str, str]) -> ControlWidget | None:
    """None for a control that is moved on a panel."""
    kinds: dict[type, Any] = {Slider: SliderWidget, ChoiceControl: ChoiceWidget, Order: OrderWidget}
    return kinds[type(control)](control, labels) if type(control) in kinds else None
