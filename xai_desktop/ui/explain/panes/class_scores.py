"""The scores of several classes: the runners-up on a line, and all of them behind a button."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from xai_desktop.engine.results import Prediction
from xai_desktop.messages import tr
from xai_desktop.ui.theme import font
from xai_desktop.ui.widgets import Label, Popover, button, column, isolate, row, tooltip
from xai_desktop.ui.widgets.text import no_mnemonic
from xai_desktop.wording import score

_MOST_IN_LINE = 9
_WIDEST_NAME = 130
_MOST_UNSEARCHED = 12
_POSITION = Qt.ItemDataRole.UserRole


class AllClasses(QPushButton):
    """Opens the list of every class's score, which can be searched."""

    chosen = Signal(int)  # a class's position

    def __init__(self, hint: str) -> None:
        super().__init__()
        self.setProperty("kind", "quiet")
        self.setFont(font("small"))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(self._open)
        self._prediction: Prediction | None = None
        self.finder = QLineEdit(placeholderText=tr("Find a class"), clearButtonEnabled=True)
        self.finder.setAccessibleName(tr("Find a class"))
        self.finder.textChanged.connect(self._list)
        self.table = table = QTreeWidget()
        table.setRootIsDecorated(False)
        table.setUniformRowHeights(True)
        table.setAccessibleName(tr("Scores of all classes"))
        table.setFont(font("small"))
        table.setHeaderLabels([tr("Class"), tr("Score")])
        table.headerItem().setTextAlignment(1, Qt.AlignmentFlag.AlignRight)
        table.header().setStretchLastSection(False)
        table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.setFixedSize(320, 280)
        for signal in (table.itemClicked, table.itemActivated):
            signal.connect(lambda item: self._choose(item.data(0, _POSITION)))
        panel = QWidget()
        panel.setLayout(column(self.finder, table, Label(hint, "small", "muted")))
        self.popover = Popover(panel, self)

    def show_prediction(self, prediction: Prediction | None) -> None:
        self._prediction = prediction
        self.setText(
            tr("All {count:,} classes", count=len(prediction.scores)) if prediction else ""
        )
        if self.popover.isVisible():
            self._list()

    def _open(self) -> None:
        self.finder.clear()
        self._list()
        self.popover.open()

    def _list(self) -> None:
        self.table.clear()
        if (prediction := self._prediction) is None:
            return
        self.finder.setVisible(len(prediction.scores) > _MOST_UNSEARCHED)
        wanted, items = self.finder.text().strip().casefold(), []
        for at in prediction.ranking:
            if wanted in (name := prediction.name_of(at)).casefold():
                item = QTreeWidgetItem([name, score(prediction.scores[at], prediction.units)])
                item.setData(0, _POSITION, at)
                item.setToolTip(0, tooltip(name))
                item.setTextAlignment(
                    1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                )
                item.setSizeHint(1, QSize(0, 24))
                item.setFont(0, font("small_strong" if at == prediction.index else "small"))
                items.append(item)
        self.table.addTopLevelItems(items)

    def _choose(self, at: int) -> None:
        self.popover.hide()
        self.chosen.emit(at)


class ClassScores(QWidget):
    """A click on a class asks why the predicted one was chosen rather than it."""

    contrast_requested = Signal(object, object)  # class labels; the second may be None

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Scores of the other classes"))
        self._prediction: Prediction | None = None
        self._lead = Label(tr("Rather than"), "small", "muted")
        self.chips = [
            button("", partial(self._choose_rank, rank), kind="quiet")
            for rank in range(_MOST_IN_LINE)
        ]
        self.all = AllClasses(tr("Choose one to see why it was not predicted."))
        self.all.chosen.connect(self._choose)
        self.setLayout(row(self._lead, *self.chips, None, self.all, spacing=2))
        self.setFixedHeight(24)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.height())  # it shows as many as there is room for

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def show_prediction(self, prediction: Prediction | None) -> None:
        several = prediction if prediction and len(prediction.classes or ()) > 2 else None
        self._prediction = several
        self.setVisible(several is not None)
        if several is None:
            return
        for chip, at in zip(self.chips, several.ranking[1:], strict=False):
            name, amount = several.name_of(at), score(several.scores[at], several.units)
            cut = chip.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _WIDEST_NAME)
            chip.setText(no_mnemonic(f"{isolate(cut)}: {amount}"))
            chip.setToolTip(
                tooltip(tr("Why “{name}” rather than “{rival}”?", name=several.name, rival=name))
            )
        self.all.show_prediction(several)
        self._fit()

    def _fit(self) -> None:
        others = len(self._prediction.scores) - 1 if self._prediction else 0
        room = self.width() - self._lead.sizeHint().width() - self.all.sizeHint().width() - 8
        shown = 0
        for rank, chip in enumerate(self.chips):
            room -= chip.sizeHint().width() + 2
            chip.setVisible(fits := rank < others and room >= 0)
            shown += fits
        self.all.setVisible(shown < others)

    def _choose_rank(self, rank: int) -> None:
        if self._prediction:
            self._choose(self._prediction.ranking[rank + 1])

    def _choose(self, at: int) -> None:
        if (prediction := self._prediction) and prediction.classes:
            versus = None if at == prediction.index else prediction.classes[at]
            self.contrast_requested.emit(prediction.label, versus)
