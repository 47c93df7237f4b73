"""The right of a step: the controls, and what the engine makes of them."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from xai_desktop.lessons.scenes import Scene
from xai_desktop.lessons.steps import Step, Values
from xai_desktop.ui.charts.figures import Figure
from xai_desktop.ui.lessons.controls import SliderWidget, widget_for
from xai_desktop.ui.lessons.guide import stage_name
from xai_desktop.ui.lessons.panels import FigureStrip, PanelBox, figures_of, stacks
from xai_desktop.ui.theme import GRID, icon
from xai_desktop.ui.widgets import InlineMessage, Label, button, column, no_mnemonic, row
from xai_desktop.ui.widgets.prose import Prose, magnify


class Stage(QFrame):
    moved = Signal(str, object)

    def __init__(self, step: Step, move: str, labels: Mapping[str, str], scale: float) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self._labels, self._scale = labels, scale
        self.boxes: list[PanelBox] = []
        self.message, self.figures = InlineMessage(), FigureStrip(scale)
        self.instruction = Prose(move)
        self.play, self.step, self.reset = (
            button(labels[name], kind="quiet", icon_name=picture)
            for name, picture in (
                ("play", "play"),
                ("step", "skip-forward"),
                ("reset", "arrow-counter-clockwise"),
            )
        )
        made = (widget_for(control, labels) for control in step.controls)
        self.controls = {widget.control.name: widget for widget in made if widget}
        knobs = row(spacing=3 * GRID)
        for widget in self.controls.values():
            widget.moved.connect(self.moved)
            knobs.addWidget(widget, int(isinstance(widget, SliderWidget)))
        self._waiting = Label(labels["preparing"], tone="faint")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._panels = row(self._waiting, spacing=3 * GRID)
        rule = QFrame()
        rule.setFixedHeight(1)
        rule.setProperty("kind", "rule")
        heading = row(stage_name(2, labels["try"]), None, self.play, self.step, self.reset)
        top = column(heading, self.instruction, spacing=0)
        layout = column(top, knobs, rule, self.message, spacing=10, margins=(16, GRID, 16, 14))
        layout.addLayout(self._panels, 1)
        layout.addWidget(self.figures)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.figures.hide()

    def first_control(self) -> QWidget | None:
        """A slider or a choice, or else the panel that is itself moved."""
        panels = [box for box in self.boxes if box.panel.control]
        holders = [*self.controls.values(), *panels]
        inside = (each for holder in holders for each in holder.findChildren(QWidget))
        tabbed = (each for each in inside if each.focusPolicy() & Qt.FocusPolicy.TabFocus)
        return next((each for each in tabbed if each.isVisible()), None)

    def show_values(self, values: Values) -> None:
        for name, widget in self.controls.items():
            widget.set_value(values[name])

    def show_playing(self, playing: bool) -> None:
        name = "pause" if playing else "play"
        self.play.setText(no_mnemonic(self._labels[name]))
        self.play.setIcon(icon(name, "accent"))

    def show_scene(self, scene: Scene, veiled: Collection[int], hides_figures: bool) -> None:
        """Every scene of a step has the same kinds of panel."""
        self.message.clear()
        if not self.boxes:
            self._waiting.hide()
            for stack in stacks(scene.panels):
                self._panels.addLayout(layout := column(spacing=12), stack[0].span)
                for panel in stack:
                    self.boxes.append(box := PanelBox(panel, self._scale, self._labels["veiled"]))
                    box.moved.connect(self.moved)
                    box.failed.connect(self.show_error)
                    layout.addWidget(box, panel.height)
            magnify(self, self._scale)
        for at, (box, panel) in enumerate(zip(self.boxes, scene.panels, strict=True)):
            box.show_panel(panel)
            box.set_veiled(at in veiled)
        figures = figures_of(scene, self._labels)
        if hides_figures:
            figures = [Figure(each.name, "?", "") for each in figures]
        self.figures.show_result(figures or None)
        self.figures.setVisible(bool(scene.figures))

    def show_error(self, text: str) -> None:
        self.message.show_message(text, "error")
