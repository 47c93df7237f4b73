"""Correcting how pictures are prepared for a network, beside a view of what it then sees."""

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLabel,
    QLayout,
    QPlainTextEdit,
    QWidget,
)

from xai_desktop.engine.arrays import Pixels
from xai_desktop.errors import XaiError
from xai_desktop.files.models.onnx.sidecars import labels_in
from xai_desktop.files.models.preparation import (
    CHOICES,
    LARGEST_SIDE,
    NORMALISATIONS,
    ImagePreparation,
)
from xai_desktop.ui.opening.question_dialog import QuestionDialog
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Label, Segmented, column, row
from xai_desktop.wording import number

_WHY = "A network is only right if pictures are prepared as they were in training."
_CUSTOM = "Custom"
_PREVIEW_SIDE = 256
_RGB = ("red", "green", "blue")


class ImagePreparationDialog(QuestionDialog):
    """`classes` is how many labels the model needs; `image` is any picture to preview."""

    chosen = Signal(object)  # an ImagePreparation, for `ImageModel.with_preparation`

    def __init__(
        self,
        preparation: ImagePreparation,
        image: Pixels,
        classes: int,
        parent: QWidget | None = None,
    ) -> None:
        super().__init__("Image preparation", _WHY, "Apply", parent)
        small = Image.fromarray(image)
        small.thumbnail((1024, 1024))  # so that a photograph keeps up with typing
        self._image, self._classes = np.asarray(small), classes
        self._given = self.preparation = preparation
        self.switches = {name: _switch(name, getattr(preparation, name)) for name in CHOICES}
        self.sides = [
            _spin(name, 1, LARGEST_SIDE, 0, getattr(preparation, name))
            for name in ("width", "height")
        ]
        self.fit = Segmented("Fit", [(False, "Stretch"), (True, "Crop the centre")])
        self.fit.set_value(preparation.crop is not None)
        self.squash = QCheckBox("Stretch before cropping")
        self.squash.setChecked(preparation.squash)
        self.crop = _spin("share kept", 10, 100, 1, 100 * (preparation.crop or 1))
        self.crop.setSuffix(" %")
        self.preset = QComboBox()
        self.preset.setAccessibleName("Normalisation")
        self.preset.addItems([*NORMALISATIONS, _CUSTOM])
        self.divisor = _spin("divide pixels by", 0.001, 65535, 3, 1 / preparation.scale)
        self.mean = [
            _spin(f"mean of {name}", -999, 999, 4, value)
            for name, value in zip(_RGB, preparation.mean, strict=True)
        ]
        self.std = [
            _spin(f"spread of {name}", 0.0001, 999, 4, value)
            for name, value in zip(_RGB, preparation.std, strict=True)
        ]
        self.labels = QPlainTextEdit(
            placeholderText=f"{classes} names, one a line, in the model's order"
        )
        self.labels.setPlainText("\n".join(preparation.labels))
        self.labels.setAccessibleName("Class labels")
        self.labels.setTabChangesFocus(True)
        self.labels.setFixedHeight(11 * GRID)
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName("What the model sees")
        self.preview.setFixedSize(_PREVIEW_SIDE, _PREVIEW_SIDE)
        self.caption = Label("", "small", "muted")
        side = column(Label("What the model sees", "strong"), self.preview, self.caption, None)
        self.set_content(row(self._form(), side, spacing=3 * GRID), 780)

        for spin in (*self.sides, self.crop, self.divisor, *self.mean, *self.std):
            spin.valueChanged.connect(self._update)
        for switch in (*self.switches.values(), self.fit):
            switch.changed.connect(self._update)
        self.squash.toggled.connect(self._update)
        self.labels.textChanged.connect(self._update)
        self.preset.textActivated.connect(self._use_preset)
        self.accepted.connect(self._choose)
        self._update()

    def _form(self) -> QFormLayout:
        width, height = self.sides
        rows: dict[str, QWidget | QLayout] = {
            "Size": row(
                width, Label("×", tone="muted"), height, Label("pixels", tone="muted"), None
            ),
            "Fit": row(self.fit, self.crop, None),
            "": row(self.squash, None),
            "Smoothing": self.switches["smoothing"],
            "Colours": self.switches["colours"],
            "Layout": self.switches["layout"],
            "Normalisation": self.preset,
            "Divide pixels by": row(self.divisor, None),
            "Mean (R, G, B)": row(*self.mean, None),
            "Spread (R, G, B)": row(*self.std, None),
            "Labels": self.labels,
        }
        form = QFormLayout(horizontalSpacing=2 * GRID, verticalSpacing=GRID)
        for name, field in rows.items():
            label = Label(name, tone="muted")
            label.setMinimumHeight(width.sizeHint().height())
            form.addRow(label, field)
        return form

    def _edited(self) -> ImagePreparation:
        given, text = self._given, self.labels.toPlainText()
        labels = given.labels if text == "\n".join(given.labels) else labels_in(text)
        if labels and len(labels) != self._classes:
            raise XaiError(
                "The model has {classes} classes, but the list has {count}. Give one label a line, "
                "or none.",
                classes=self._classes,
                count=len(labels),
            )
        return ImagePreparation(
            **{name: switch.value() for name, switch in self.switches.items()},
            width=round(self.sides[0].value()),
            height=round(self.sides[1].value()),
            crop=_exact(self.crop, 100 * (given.crop or 1)) / 100 if self.fit.value() else None,
            squash=self.fit.value() and self.squash.isChecked(),
            rounding=given.rounding,
            scale=1 / _exact(self.divisor, 1 / given.scale),
            mean=tuple(map(_exact, self.mean, given.mean)),
            std=tuple(map(_exact, self.std, given.std)),
            labels=labels,
        )

    def _update(self) -> None:
        self.crop.setEnabled(self.fit.value())
        self.squash.setEnabled(self.fit.value())
        try:
            self.preparation = now = self._edited()
        except XaiError as error:
            self.message.show_message(str(error), "error")
            self.confirm.setEnabled(False)
            return
        self.message.clear()
        self.confirm.setEnabled(True)
        numbers = {"scale": now.scale, "mean": now.mean, "std": now.std}
        named = (name for name, preset in NORMALISATIONS.items() if preset == numbers)
        self.preset.setCurrentText(next(named, _CUSTOM))
        values = now.tensor(self._image[None])
        self.caption.setText(
            f"{' × '.join(map(str, values.shape[1:]))} values, {now.colours}\n"
            f"from {number(float(values.min()), 3)} to {number(float(values.max()), 3)}"
        )
        self._show(now.preview(self._image))

    def _show(self, seen: Pixels) -> None:
        height, width, _ = seen.shape
        picture = QImage(seen.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888)
        ratio = self.devicePixelRatioF()
        side = round(_PREVIEW_SIDE * ratio)
        # A small input is shown with its real pixels.
        modes = Qt.TransformationMode
        mode = modes.FastTransformation if width * 2 <= side else modes.SmoothTransformation
        shown = QPixmap.fromImage(picture).scaled(
            side, side, Qt.AspectRatioMode.KeepAspectRatio, mode
        )
        shown.setDevicePixelRatio(ratio)
        self.preview.setPixmap(shown)

    def _use_preset(self, name: str) -> None:
        if preset := NORMALISATIONS.get(name):
            values = (1 / preset["scale"], *preset["mean"], *preset["std"])
            for spin, value in zip((self.divisor, *self.mean, *self.std), values, strict=True):
                spin.setValue(value)

    def _choose(self) -> None:
        self.chosen.emit(self.preparation)


def _switch(name: str, value: str) -> Segmented:
    choices = [(choice, choice[0].upper() + choice[1:]) for choice in CHOICES[name]]
    switch = Segmented(name.capitalize(), choices)
    switch.set_value(value)
    return switch


def _spin(name: str, least: float, most: float, decimals: int, value: float) -> QDoubleSpinBox:
    spin = QDoubleSpinBox(decimals=decimals)
    spin.setRange(least, most)
    spin.setValue(value)
    spin.setSingleStep(0.01 if decimals == 4 else 1)
    spin.setAccessibleName(name.capitalize())
    spin.setFixedWidth(13 * GRID)
    return spin


def _exact(spin: QDoubleSpinBox, given: float) -> float:
    """A number that the user left alone keeps the digits that its box cannot show."""
    return given if abs(spin.value() - given) <= 0.5 * 10 ** -spin.decimals() else spin.value()
