"""What pushed the prediction: the SHAP waterfall and its switches."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from xai_desktop.engine.methods.shap import game_name, sample_caveat
from xai_desktop.engine.results import Prediction, ShapResult
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.labels import units_title
from xai_desktop.ui.charts.waterfall import Waterfall
from xai_desktop.ui.methods.card import MethodCard
from xai_desktop.ui.widgets import Label, Segmented, isolate, row, tooltip
from xai_desktop.ui.widgets.chooser import chooser, offer
from xai_desktop.ui.widgets.frames import holder

_MOST_CLASSES = 5
_GAMES = {
    "interventional": Phrase(
        "Interventional: this case is compared with background rows from your data."
    ),
    "path": Phrase(
        "Path-dependent: this case is compared with the rows that the trees were trained on."
    ),
}


class ShapPane(MethodCard):
    target_changed = Signal(object)  # a class label, or None for the usual one

    name, heading, chart_type, has_controls_for = (
        "shap",
        Phrase("What pushed it"),
        Waterfall,
        ("units",),
    )
    purpose = Phrase("How far each part of this case moves the prediction from where it starts.")

    def __init__(self) -> None:
        units, switches = Segmented(tr("Units")), row(spacing=4, margins=(0, 0, 4, 0))
        switches.addWidget(units)
        super().__init__([holder(switches)])
        self._under_title = row(None)
        self.body.insertLayout(0, self._under_title)
        self._is_narrow = False
        self.target: Any = None
        self.versus: Any = None  # the class that the target is set against
        self.units, self._switches = units, switches
        self.classes = chooser(tr("Class to explain"), 220)
        self.rivals = chooser(tr("Class to set it against"), 220)
        why, rather = (Label(text, "small", "muted") for text in (tr("Why"), tr("rather than")))
        self._question = holder(row(why, self.classes, rather, self.rivals, None, spacing=6))
        self.body.insertWidget(0, self._question)
        self.comparison: QWidget | None = None
        self._targets: list[Any] = []
        self._rivals: list[Any] = []
        self._prediction: Prediction | None = None
        self._tabular = True  # only tables have a choice of game
        self._raw_units = "raw"  # by name, once a result has told it
        self.classes.activated.connect(lambda at: self.ask(self._targets[at], self.versus))
        self.rivals.activated.connect(lambda at: self.ask(self.target, self._rivals[at]))
        self._question.hide()
        units.changed.connect(self.options_changed)
        self._offer_units()

    def add_comparison(self, comparison: QWidget) -> None:
        """The way to choose the comparison group, which only tables have."""
        self.comparison = comparison
        self._switches.insertWidget(0, comparison)
        comparison.hide()

    def set_narrow(self, narrow: bool) -> None:
        """Beside a photo, the units go under the title, and the classes have a pane."""
        self._is_narrow = narrow
        if narrow:
            self._under_title.insertWidget(0, self.units)
        else:
            self._switches.addWidget(self.units)
        self._offer_units()

    def set_context(self, kind: str, prediction: Prediction) -> None:
        super().set_context(kind, prediction)
        self._prediction, self._tabular = prediction, kind == "table"
        if self.comparison:
            self.comparison.setVisible(self._tabular)
        self._offer_units()
        self.set_target(self.target)

    def forget_model(self) -> None:
        self._prediction = self.target = None
        self._question.hide()

    def set_target(self, target: Any) -> None:
        """Choose a class without emitting `target_changed`; one the model lacks means None."""
        prediction = self._prediction
        self.target = target
        if prediction is None:
            return
        labels = prediction.classes or ()
        self.target = target if target in labels and labels[2:] else None
        self._question.setVisible(bool(labels[2:]) and not self._is_narrow)
        if labels[2:]:  # of two, the event is explained, and so the other is too
            self._offer_classes(prediction, labels)

    def ask(self, target: Any, versus: Any) -> None:
        """Why one class rather than another. The first then stays, whatever is predicted."""
        if (prediction := self._prediction) is None or prediction.classes is None:
            return
        first = prediction.classes[prediction.explained(target)]
        versus = None if versus == first else versus
        target = target if versus is None else first
        if target != self.target:
            self.set_target(target)
            self.target_changed.emit(target)
        if versus != self.versus:
            self.versus = versus
            self.set_target(target)
            self.options_changed.emit()

    def options(self) -> dict[str, Any]:
        chosen = self.units.value() == "probability" and self._has_probabilities()
        versus = {} if self.versus is None else {"versus": self.versus}
        return super().options() | ({"units": "probability"} if chosen else {}) | versus

    def set_options(self, options: Mapping[str, Any]) -> None:
        super().set_options(options)
        self.units.set_value(options.get("units", "raw"))
        self.versus = options.get("versus")
        self.set_target(self.target)
        self._offer_units()

    def clear(self) -> None:
        super().clear()
        self.method.setText("SHAP")
        self._raw_units = "raw"
        self._offer_units()

    def _present(self, result: ShapResult) -> None:
        self.method.setText(tr("SHAP, {mode}", mode=game_name(result)) if self._tabular else "SHAP")
        self.method.setToolTip(tooltip(tr(_GAMES[result.mode]) if self._tabular else ""))
        caveat = sample_caveat(result)
        if caveat and result.done:
            self.badge.set(
                tr("sample of {rows:,}", rows=result.background_rows), "muted", caveat.text
            )
        elif result.exact:
            tip = tr(
                "Computed exactly ({algorithm}). The steps add up to the prediction.",
                algorithm=result.algorithm_name,
            )
            self.badge.set(tr("exact"), "good", tip)
        else:
            super()._present(result)
        if result.settings.get("units", self.units.value()) == "raw":
            self._raw_units = result.units
            self._offer_units()

    def _has_probabilities(self) -> bool:
        return self._prediction is None or self._prediction.units == "probability"

    def _offer_units(self) -> None:
        """The switch is shown only where its two sides differ."""
        chosen = self.units.value() or "raw"
        raw = (
            tr("Raw", context="score") if self._raw_units == "raw" else units_title(self._raw_units)
        )
        self.units.set_choices([("raw", raw), ("probability", tr("Probability"))])
        self.units.set_value(chosen)
        unknown = self._raw_units == "raw" and chosen == "raw"
        differ = self._raw_units != "probability" and not unknown
        self.units.setVisible(differ and self._has_probabilities())

    def _offer_classes(self, prediction: Prediction, labels: tuple[Any, ...]) -> None:
        """The likeliest, and the chosen ones. The list of all scores leads to any other."""
        likeliest, chosen = prediction.ranking[:_MOST_CLASSES], (self.target, self.versus)
        offered = [at for at, label in enumerate(labels) if at in likeliest or label in chosen]
        rivals = [at for at in offered if at != prediction.explained(self.target)]
        usual = isolate(prediction.name_of(prediction.explained()))
        lead = (
            tr("Predicted: {name}", name=usual)
            if prediction.event is None
            else tr("Event: {name}", name=usual)
        )
        self._targets, self._rivals = (
            [None, *(labels[at] for at in each)] for each in (offered, rivals)
        )
        for box, first, places, known, choice in (
            (self.classes, lead, offered, self._targets, self.target),
            (self.rivals, tr("any other"), rivals, self._rivals, self.versus),
        ):
            names = [first, *(isolate(prediction.name_of(at)) for at in places)]
            offer(box, names, known.index(choice) if choice in known else 0)


PANE = ShapPane
