"""The row of controls that says how a table file is read."""

import re
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from xai_desktop.files.tables import ImportOptions
from xai_desktop.files.tables.delimited import DELIMITERS, ENCODINGS
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.widgets import Label, column, row
from xai_desktop.ui.widgets.chooser import room_for

_AUTOMATIC = {Phrase("Automatic"): None}
_CHOICES: dict[str, tuple[Phrase, dict[Any, Any]]] = {
    "sheet": (Phrase("Sheet"), {}),
    "delimiter": (Phrase("Separator"), {**DELIMITERS, Phrase("Space", context="separator"): " "}),
    "encoding": (
        Phrase("Encoding", context="of a text file"),
        {title: codec for codec, title in ENCODINGS.items()},
    ),
    "decimal": (Phrase("Decimal mark"), {Phrase("Point (1.5)"): ".", Phrase("Comma (1,5)"): ","}),
    "dayfirst": (Phrase("Dates"), {Phrase("Day first"): True, Phrase("Month first"): False}),
}


class ImportSettings(QWidget):
    """Shows options, and reports each of the user's changes as (field, value)."""

    changed = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self._shown = ImportOptions()
        self.choices = {field: QComboBox() for field in _CHOICES}
        for choice in self.choices.values():
            choice.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            choice.activated.connect(self._report)
        prefix, _, suffix = tr("On line {line}", line="\0").partition("\0")
        self.header = QSpinBox(minimum=0, maximum=9999, prefix=prefix, suffix=suffix)
        self.header.setKeyboardTracking(False)
        self.header.setStyleSheet("max-height: 18px;")  # as high as the boxes beside it
        self.header.setSpecialValueText(tr("None", context="no column names"))
        self.header.valueChanged.connect(self._report_header)
        self.missing = QLineEdit(placeholderText=tr("such as -999"))
        self.missing.editingFinished.connect(self._report_missing)

        titled: dict[str, tuple[str, QWidget]] = {
            field: (_CHOICES[field][0].text, choice) for field, choice in self.choices.items()
        }
        titled |= {
            "header": (tr("Column names"), self.header),
            "missing": (tr("Also missing"), self.missing),
        }
        short = (text for field in ("decimal", "dayfirst") for text in _CHOICES[field][1])
        texts = *map(str, (*_AUTOMATIC, *short)), self.missing.placeholderText()
        narrow = max(128, room_for(self.choices["decimal"], *texts))
        self._boxes = {field: QWidget() for field in titled}
        for field, (title, control) in titled.items():
            control.setAccessibleName(title)
            control.setFixedWidth(170 if field in ("sheet", "encoding") else narrow)
            self._boxes[field].setLayout(
                column(Label(title, "label", "muted"), control, None, spacing=4)
            )
        order = ("sheet", "delimiter", "encoding", "header", "decimal", "dayfirst", "missing")
        self.setLayout(row(*(self._boxes[field] for field in order), None, spacing=12))

    def show_options(self, options: ImportOptions, sheets: tuple[str, ...], text: bool) -> None:
        """`text` says whether it is a text file, which has a separator and an encoding."""
        self._shown = options
        for field, choice in self.choices.items():
            value = getattr(options, field)
            listed = {name: name for name in sheets} if field == "sheet" else _CHOICES[field][1]
            titles = list((_AUTOMATIC if value is None else {}).items()) + list(listed.items())
            if value not in (data for _, data in titles):
                titles.append((str(value), value))
            choice.clear()
            for title, data in titles:
                choice.addItem(str(title), data)
            choice.setCurrentIndex([data for _, data in titles].index(value))
        encoding = self.choices["encoding"]
        encoding.setFixedWidth(max(170, room_for(encoding, encoding.currentText())))
        self.header.blockSignals(True)
        self.header.setValue(1 if options.header is None else options.header)
        self.header.blockSignals(False)
        if not self.missing.hasFocus():
            self.missing.setText(", ".join(options.missing))
        self._boxes["sheet"].setVisible(len(sheets) > 1)
        for field in ("delimiter", "encoding"):
            self._boxes[field].setVisible(text)

    def _report(self) -> None:
        field = next(field for field, choice in self.choices.items() if choice is self.sender())
        self._change(field, self.choices[field].currentData())

    def _report_header(self, line: int) -> None:
        self._change("header", line or False)

    def _report_missing(self) -> None:
        words = (word.strip() for word in re.split("[,，、]", self.missing.text()))
        self._change("missing", tuple(word for word in words if word))

    def _change(self, field: str, value: Any) -> None:
        if value != getattr(self._shown, field):
            self._shown = replace(self._shown, **{field: value})
            self.changed.emit(field, value)
