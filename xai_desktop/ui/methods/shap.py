"""What pushed the prediction: the SHAP waterfall and its switches."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from xai_desktop.engine.methods.shap import game_name, sample_caveat
from xai_desktop.engine.results import Prediction, ShapResult
from xai_desktop.ui.charts.waterfall import Waterfall
from xai_desktop.ui.methods.card import MethodCard
from xai_desktop.ui.widgets import Segmented, isolate, row, tooltip
from xai_desktop.ui.widgets.chooser import chooser
from xai_desktop.wording import cell

_MOST_CLASSES = 5
_GAMES = {
    "interventional": "Interventional: this case is compared with background rows from your data.",
    "path": "Path-dependent: this case is compared with the rows that the trees were trained on.",
}


class ShapPane(MethodCard):
    target_changed = Signal(object)  # a class label, or None for whichever is predicted

    name, heading, chart_type, has_controls_for = "shap", "What pushed it", Waterfall, ("units",)
    purpose = "How far each part of this case moves the prediction from where it starts."

    def __init__(self) -> None:
        classes = chooser("Class to explain", 220)
        units, switches = Segmented("Units"), QWidget()
        switches.setLayout(row(classes, units, spacing=4, margins=(0, 0, 4, 0)))
        super().__init__([switches])
        self.target: Any = None
        self.classes, self.units = classes, units
        self._targets: list[Any] = []
        self._prediction: Prediction | None = None
        self._tabular = True  # only tables have a choice of game
        self._raw_units = "raw"  # by name, once a result has told it
        classes.setToolTip(tooltip("The class to explain"))
        classes.activated.connect(self._choose_target)
        classes.hide()
        units.changed.connect(self.options_changed)
        self._offer_units()

    def set_context(self, kind: str, prediction: Prediction) -> None:
        super().set_context(kind, prediction)
        self._prediction, self._tabular = prediction, kind == "table"
        self._offer_units()
        self.set_target(self.target)

    def forget_model(self) -> None:
        self._prediction = self.target = None
        self.classes.hide()

    def set_target(self, target: Any) -> None:
        """Choose a class without emitting `target_changed`; one the model lacks means None."""
        prediction = self._prediction
        self.target = target
        if prediction is None:
            return
        labels = prediction.classes or ()
        self.target = target if target in labels else None
        self.classes.setVisible(bool(labels))
        likeliest = sorted(range(len(labels)), key=lambda at: -prediction.scores[at])[
            :_MOST_CLASSES
        ]
        offered = [each for at, each in enumerate(labels) if at in likeliest or each == self.target]
        self._targets = [None, *offered]
        names = [isolate(cell(prediction.called(each))) for each in (prediction.label, *offered)]
        names[0] = f"Predicted: {names[0]}"
        if names != [self.classes.itemText(at) for at in range(self.classes.count())]:
            self.classes.clear()
            self.classes.addItems(names)
        self.classes.setCurrentIndex(self._targets.index(self.target))

    def options(self) -> dict[str, Any]:
        chosen = self.units.value() == "probability" and self._has_probabilities()
        return super().options() | ({"units": "probability"} if chosen else {})

    def set_options(self, options: Mapping[str, Any]) -> None:
        super().set_options(options)
        self.units.set_value(options.get("units", "raw"))
        self._offer_units()

    def clear(self) -> None:
        super().clear()
        self.method.setText("SHAP")
        self._raw_units = "raw"
        self._offer_units()

    def _present(self, result: ShapResult) -> None:
        self.method.setText(f"SHAP, {game_name(result)}" if self._tabular else "SHAP")
        self.method.setToolTip(tooltip(_GAMES[result.mode] if self._tabular else ""))
        caveat = sample_caveat(result)
        if caveat and result.done:
            self.badge.set(f"sample of {result.background_rows:,}", "muted", caveat.text)
        elif result.exact:
            tip = f"Computed exactly ({result.algorithm}). The steps add up to the prediction."
            self.badge.set("exact", "good", tip)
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
        self.units.set_choices(
            [("raw", self._raw_units.capitalize()), ("probability", "Probability")]
        )
        self.units.set_value(chosen)
        unknown = self._raw_units == "raw" and chosen == "raw"
        differ = self._raw_units != "probability" and not unknown
        self.units.setVisible(differ and self._has_probabilities())

    def _choose_target(self, position: int) -> None:
        if self._targets[position] != self.target:
            self.target = self._targets[position]
            self.target_changed.emit(self.target)


PANE = ShapPane
