"""An option on sliders. What is tried here never reaches a letter or a record."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QSlider, QWidget

from xai_desktop.engine.data.columns import DateColumn
from xai_desktop.lending.decider import Trial
from xai_desktop.lending.decision import Decision, Option
from xai_desktop.messages import tr
from xai_desktop.ui.customer.parts import CutoffMeter, panel, words
from xai_desktop.ui.widgets import Badge, Label, button, column, isolate, row


class WhatIf(QWidget):
    moved = Signal(object)  # {column: value}

    def __init__(
        self,
        decision: Decision,
        limit: float,
        choices: Mapping[str, Sequence[tuple[Any, str]]],
        option: Option,
        size: float,
    ) -> None:
        super().__init__()
        self._decision, self._choices, self._chosen = decision, choices, dict(option.chosen)
        self._limit = limit  # a risk below it passes
        self.controls: dict[str, QSlider | QComboBox] = {}
        self._readings: dict[str, Label] = {}
        self.verdict = words("", 1.15 * size, "strong")
        self._linked = words("", size, tone="muted")
        assert decision.score is not None  # it has an option
        self._meter = CutoffMeter(limit, decision.score, size)
        self.back = button(tr("Back to the options"), kind="quiet", icon_name="arrow-left")
        badge = Badge(tr("WHAT-IF · NOT YOUR APPLICATION"), "warn")
        result = panel(self.verdict, self._meter, kind="well", spacing=6, margins=14)
        controls = [self._control(name, size) for name in choices]
        head = row(badge, None, self.back)
        self.setLayout(column(head, result, *controls, self._linked, spacing=12))
        self.show_trial(Trial(option, True))

    def show_trial(self, trial: Trial) -> None:
        if trial.option.chosen != self._chosen:
            return
        passes, option = trial.approved, trial.option
        self.verdict.setText(
            tr(
                "With these values it would pass"
                if passes
                else "With these values it would still not pass"
            )
        )
        self.verdict.set_tone("good" if passes else "text")
        self._meter.show_score(option.score if passes else max(option.score, self._limit))
        self._linked.setText(
            "\n".join(
                tr(
                    "As a result · {label}: {new}",
                    label=isolate(self._decision.fact(name).label),
                    new=isolate(new),
                )
                for name, new in option.shown.items()
                if option.changes[name] != self._chosen.get(name)
            )
        )

    def _control(self, name: str, size: float) -> QWidget:
        fact, choices = self._decision.fact(name), self._choices[name]
        is_dated = all(DateColumn.parse(str(value)) == value for value, _ in choices)
        place = [value for value, _ in choices].index(self._chosen.get(name, fact.value))
        reading = self._readings[name] = words(choices[place][1], 1.1 * size, "strong", "accent")
        reading.setWordWrap(False)
        reading.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        control: QSlider | QComboBox
        if isinstance(fact.value, bool | str) and not is_dated:
            control = QComboBox()
            control.addItems([text for _, text in choices])
            control.setCurrentIndex(place)
            control.currentIndexChanged.connect(partial(self._move, name))
            reading.hide()
        else:
            control = QSlider(Qt.Orientation.Horizontal)
            control.setRange(0, len(choices) - 1)
            control.setValue(place)
            control.valueChanged.connect(partial(self._move, name))
        control.setAccessibleName(tr("What if: {label}", label=fact.label))
        self.controls[name] = control
        now = tr("{label} (now {value})", label=isolate(fact.label), value=isolate(fact.shown))
        title = row(words(now, size), reading)
        title.setStretch(0, 1)
        line = QWidget()
        line.setLayout(column(title, control, spacing=4))
        return line

    def _move(self, name: str, place: int) -> None:
        value, text = self._choices[name][place]
        self._readings[name].setText(text)
        self._chosen = self._chosen | {name: value}
        self.verdict.set_tone("faint")  # until the model has answered
        self.moved.emit(self._chosen)
