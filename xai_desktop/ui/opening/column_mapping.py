"""Asking which of the table's columns are the ones that the model knows by another name."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QScrollArea, QWidget

from xai_desktop.engine.data.matching import MissingColumnsError
from xai_desktop.messages import tr
from xai_desktop.ui.opening.question_dialog import QuestionDialog
from xai_desktop.ui.theme import GRID, restyle
from xai_desktop.ui.widgets import Label, column, isolate, tooltip
from xai_desktop.wording import cell

if TYPE_CHECKING:
    import pandas as pd

_WHY = (
    "The model needs columns that the table does not have under the same name. Say which is "
    "which. Your file is not changed."
)
_ROWS_IN_VIEW = 9


class ColumnMappingDialog(QuestionDialog):
    chosen = Signal(object)  # {the table's name: the model's name}, for `DataFrame.rename`

    def __init__(
        self, error: MissingColumnsError, table: "pd.DataFrame", parent: QWidget | None = None
    ) -> None:
        super().__init__(tr("Match the columns"), tr(_WHY), tr("Use these columns"), parent)
        self._spare, self._top = list(error.unused), table.head(50)
        self.choices: dict[Any, QComboBox] = {}
        self._samples: dict[Any, Label] = {}
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(2 * GRID)
        grid.setVerticalSpacing(GRID)
        for at, title in enumerate(
            (tr("The model needs"), tr("In your table"), tr("Its first values"))
        ):
            grid.addWidget(Label(title, "label", "muted"), 0, at)
            grid.setColumnStretch(at, 1)
        guesses = error.guesses()
        for at, name in enumerate(error.missing, 1):
            self.choices[name] = self._new_choice(name, guesses.get(name))
            self._samples[name] = Label("", "small", "muted", elide=True)
            label = Label(str(name), "strong", elide=True)
            for place, widget in enumerate((label, self.choices[name], self._samples[name])):
                widget.setMinimumWidth(160)
                grid.addWidget(widget, at, place)
        inside = QWidget()
        inside.setLayout(column(grid, None, spacing=0))
        scroll = QScrollArea(widgetResizable=True)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(inside)
        scroll.setMinimumHeight(3 * GRID + 36 * min(len(error.missing), _ROWS_IN_VIEW))
        self._check()
        self.set_content(column(scroll), 680)
        self.accepted.connect(self._choose)

    def _new_choice(self, name: Any, guess: Any) -> QComboBox:
        choice = QComboBox(placeholderText=tr("Choose a column"))
        choice.setAccessibleName(tr("The table's column for {name}", name=name))
        choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        choice.addItems([str(spare) for spare in self._spare])
        choice.setCurrentIndex(-1 if guess is None else self._spare.index(guess))
        choice.currentIndexChanged.connect(self._check)
        return choice

    def _picked(self) -> dict[Any, Any]:
        places = {name: choice.currentIndex() for name, choice in self.choices.items()}
        return {name: self._spare[at] for name, at in places.items() if at >= 0}

    def _check(self) -> None:
        picked = self._picked()
        twice = [key for key, count in Counter(picked.values()).items() if count > 1]
        for name, choice in self.choices.items():
            values = self._top[picked[name]].dropna()[:4] if name in picked else []
            self._samples[name].setText(";  ".join(isolate(cell(value)) for value in values))
            choice.setToolTip(tooltip(choice.currentText()))
            restyle(choice, invalid=name in picked and picked[name] in twice)
        if len(self._spare) < len(self.choices):
            self.message.show_message(
                tr(
                    "The table has too few columns to spare: {spare}, where the model "
                    "lacks {lacking}. Add the others to the file, or open another one.",
                    spare=len(self._spare),
                    lacking=len(self.choices),
                ),
                "error",
            )
        elif twice:
            text = tr("{names:quoted} can stand for only one column.", names=twice)
            self.message.show_message(text, "warning")
        else:
            self.message.clear()
        self.confirm.setEnabled(len(picked) == len(self.choices) and not twice)

    def _choose(self) -> None:
        self.chosen.emit({key: name for name, key in self._picked().items()})
