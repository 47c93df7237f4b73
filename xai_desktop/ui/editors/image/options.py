"""Behind a button above the picture: how it is split, and how hidden regions are filled."""

from collections.abc import Hashable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from xai_desktop.engine.input_settings import FILL_NAMES, SPLIT_NAMES
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.editors.image.painter import slider
from xai_desktop.ui.theme import GRID, font
from xai_desktop.ui.widgets import Label, Popover, button, row, tooltip

_ABOUT_METHODS = (
    "How the picture is split: into compact patches (SLIC), by colour (quickshift), along edges "
    "(Felzenszwalb) or into squares. Changing it clears the paint."
)
_LEAST_DETAIL, _MOST_DETAIL = 4, 200


class Options(QWidget):
    split_chosen = Signal(object, object)  # {"method": …} or {"detail": …}, and the gesture
    fill_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._gesture: Hashable = None
        self.method = _menu(tr(_ABOUT_METHODS), SPLIT_NAMES)
        self.fill = _menu(tr("What the model is shown in place of a hidden region."), FILL_NAMES)
        self.detail = slider(tr("Number of regions"), _LEAST_DETAIL, _MOST_DETAIL, _LEAST_DETAIL)
        self.count = Label("", "small", "muted")
        self.count.setMinimumWidth(22)
        self.detail.setMinimumWidth(140)
        self.button = button(tr("Regions"), kind="quiet", icon_name="sliders-horizontal")
        self.button.setToolTip(
            tooltip(tr("How the picture is split, and what fills a hidden region"))
        )
        self.popover = Popover(self, self.button)
        self.button.clicked.connect(self.popover.open)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(GRID)
        grid.setVerticalSpacing(4)
        for at, (name, menu) in enumerate(
            ((tr("Regions"), self.method), (tr("Fill", context="noun"), self.fill))
        ):
            menu.setAccessibleName(name)
            grid.addWidget(Label(name, "small", "muted"), at, 0)
            grid.addWidget(menu, at, 1)
        grid.addLayout(row(self.detail, self.count, spacing=6), 0, 2)
        grid.setColumnStretch(2, 1)
        self.method.activated.connect(self._choose_method)
        self.fill.activated.connect(lambda: self.fill_chosen.emit(self.fill.currentData()))
        self.detail.sliderPressed.connect(self._grab)
        self.detail.valueChanged.connect(self._choose_detail)

    def show_edits(self, edits: Mapping[str, Any], usual_detail: int) -> None:
        self.method.setCurrentIndex(self.method.findData(edits.get("method", "slic")))
        self.fill.setCurrentIndex(self.fill.findData(edits.get("fill", "grey")))
        with QSignalBlocker(self.detail):
            self.detail.setValue(edits.get("detail", usual_detail))

    def show_count(self, regions: int | None) -> None:
        self.count.setText("" if regions is None else str(regions))
        self.button.setText(
            tr("Regions")
            if regions is None
            else tr(("{count:,} region", "{count:,} regions"), count=regions)
        )
        for control in (self.method, self.detail, self.fill):
            control.setEnabled(regions is not None)

    def _grab(self) -> None:
        self._gesture = object()

    def _choose_method(self) -> None:
        method = self.method.currentData()
        self.split_chosen.emit({"method": None if method == "slic" else method}, None)

    def _choose_detail(self, detail: int) -> None:
        gesture = self._gesture if self.detail.isSliderDown() else "detail"
        self.split_chosen.emit({"detail": detail}, gesture)


def _menu(about: str, choices: Mapping[str, Phrase]) -> QComboBox:
    menu = QComboBox()
    menu.setProperty("kind", "compact")
    menu.setFont(font("small"))
    menu.setToolTip(tooltip(about))
    for value, text in choices.items():
        menu.addItem(tr(text), value)
    return menu
