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

from xai_desktop.catalogue import localize_percent
from xai_desktop.engine.arrays import Pixels
from xai_desktop.errors import XaiError
from xai_desktop.files.models.onnx.sidecars import labels_in
from xai_desktop.files.models.preparation import (
    CHOICES,
    LARGEST_SIDE,
    NORMALISATIONS,
    ImagePreparation,
)
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.opening.question_dialog import QuestionDialog
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Label, Segmented, column, row
from xai_desktop.ui.widgets.chooser import offer_choices
from xai_desktop.ui.widgets.number_box import PointSpinBox

_WHY = "A network is only right if pictures are prepared as they were in training."
_PREVIEW_SIDE = 256
_MEANS = Phrase("Mean of red"), Phrase("Mean of green"), Phrase("Mean of blue")
_SPREADS = Phrase("Spread of red"), Phrase("Spread of green"), Phrase("Spread of blue")
_SWITCHES = {
    "layout": Phrase("Layout"),
    "colours": Phrase("Colours"),
    "smoothing": Phrase("Smoothing"),
}
# Of the choices and normalisations. The others are names.
_TITLES: dict[str, Phrase | str] = {
    "channels first": Phrase("Channels first"),
    "channels last": Phrase("Channels last"),
    "grey": Phrase("Grey"),
    "bilinear": Phrase("Bilinear"),
    "bicubic": Phrase("Bicubic"),
    "lanczos": "Lanczos",
    "nearest": Phrase("Nearest", context="smoothing of a picture"),
    "0 to 1": Phrase("0 to 1"),
    "0 to 255": Phrase("0 to 255"),
    "−1 to 1": Phrase("−1 to 1"),
}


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
        super().__init__(tr("Image preparation"), tr(_WHY), tr("Apply"), parent)
        small = Image.fromarray(image)
        small.thumbnail((1024, 1024))  # so that a photograph keeps up with typing
        self._image, self._classes = np.asarray(small), classes
        self._given = self.preparation = preparation
        self.switches = {name: _switch(name, getattr(preparation, name)) for name in CHOICES}
        self.sides = [
            _spin(tr("Width"), 1, LARGEST_SIDE, 0, preparation.width),
            _spin(tr("Height"), 1, LARGEST_SIDE, 0, preparation.height),
        ]
        fits = [(False, tr("Stretch")), (True, tr("Crop the centre"))]
        self.fit = Segmented(tr("Fit", context="of a picture to a size"), fits)
        self.fit.set_value(preparation.crop is not None)
        self.squash = QCheckBox(tr("Stretch before cropping"))
        self.squash.setChecked(preparation.squash)
        self.crop = _spin(tr("Share kept"), 10, 100, 1, 100 * (preparation.crop or 1))
        self.crop.setSuffix(localize_percent(""))
        self.preset = QComboBox()
        self.preset.setAccessibleName(tr("Normalisation"))
        presets = [(name, _title(name)) for name in NORMALISATIONS]
        offer_choices(self.preset, [*presets, ("", tr("Custom"))], "")
        self.divisor = _spin(tr("Divide pixels by"), 0.001, 65535, 3, 1 / preparation.scale)
        self.mean = [
            _spin(name.text, -999, 999, 4, value)
            for name, value in zip(_MEANS, preparation.mean, strict=True)
        ]
        self.std = [
            _spin(name.text, 0.0001, 999, 4, value)
            for name, value in zip(_SPREADS, preparation.std, strict=True)
        ]
        self.labels = QPlainTextEdit(
            placeholderText=tr("{count} names, one a line, in the model's order", count=classes)
        )
        self.labels.setPlainText("\n".join(preparation.labels))
        self.labels.setAccessibleName(tr("Class labels"))
        self.labels.setTabChangesFocus(True)
        self.labels.setFixedHeight(11 * GRID)
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName(tr("What the model sees"))
        self.preview.setFixedSize(_PREVIEW_SIDE, _PREVIEW_SIDE)
        self.caption = Label("", "small", "muted")
        side = column(Label(tr("What the model sees"), "strong"), self.preview, self.caption, None)
        self.set_content(row(self._form(), side, spacing=3 * GRID), 780)

        for spin in (*self.sides, self.crop, self.divisor, *self.mean, *self.std):
            spin.valueChanged.connect(self._update)
        for switch in (*self.switches.values(), self.fit):
            switch.changed.connect(self._update)
        self.squash.toggled.connect(self._update)
        self.labels.textChanged.connect(self._update)
        self.preset.activated.connect(self._use_preset)
        self.accepted.connect(self._choose)
        self._update()

    def _form(self) -> QFormLayout:
        width, height = self.sides
        rows: dict[str, QWidget | QLayout] = {
            tr("Size"): row(
                width, Label("×", tone="muted"), height, Label(tr("pixels"), tone="muted"), None
            ),
            tr("Fit", context="of a picture to a size"): row(self.fit, self.crop, None),
            "": row(self.squash, None),
            tr("Smoothing"): self.switches["smoothing"],
            tr("Colours"): self.switches["colours"],
            tr("Layout"): self.switches["layout"],
            tr("Normalisation"): self.preset,
            tr("Divide pixels by"): row(self.divisor, None),
            tr("Mean (R, G, B)"): row(*self.mean, None),
            tr("Spread (R, G, B)"): row(*self.std, None),
            tr("Labels"): self.labels,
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
        self.preset.setCurrentIndex(self.preset.findData(next(named, "")))
        values = now.tensor(self._image[None])
        self.caption.setText(
            tr(
                "{shape} values, {colours}\nfrom {least:number,3} to {most:number,3}",
                shape=" × ".join(map(str, values.shape[1:])),
                colours=tr("grey") if now.colours == "grey" else now.colours,
                least=values.min(),
                most=values.max(),
            )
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

    def _use_preset(self, at: int) -> None:
        if preset := NORMALISATIONS.get(self.preset.itemData(at)):
            values = (1 / preset["scale"], *preset["mean"], *preset["std"])
            for spin, value in zip((self.divisor, *self.mean, *self.std), values, strict=True):
                spin.setValue(value)

    def _choose(self) -> None:
        self.chosen.emit(self.preparation)


def _title(choice: str) -> str:
    return str(_TITLES.get(choice, choice))


def _switch(name: str, value: str) -> Segmented:
    switch = Segmented(_SWITCHES[name].text, [(each, _title(each)) for each in CHOICES[name]])
    switch.set_value(value)
    return switch


def _spin(name: str, least: float, most: float, decimals: int, value: float) -> QDoubleSpinBox:
    spin = PointSpinBox(decimals=decimals)
    spin.setRange(least, most)
    spin.setValue(value)
    spin.setSingleStep(0.01 if decimals == 4 else 1)
    spin.setAccessibleName(name)
    spin.setFixedWidth(13 * GRID)
    return spin


def _exact(spin: QDoubleSpinBox, given: float) -> float:
    """A number that the user left alone keeps the digits that its box cannot show."""
    return given if abs(spin.value() - given) <= 0.5 * 10 ** -spin.decimals() else spin.value()
