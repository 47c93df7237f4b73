"""The controls for single choices. Each shows its part of `Choices`, and proposes changes."""

from functools import partial

import pandas as pd
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from xai_desktop.engine.choices import Choices
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.messages import Message, Phrase
from xai_desktop.ui.exhibits.next_steps import NextStep
from xai_desktop.ui.theme import font
from xai_desktop.ui.widgets import Label, Popover, button, column, isolate, row
from xai_desktop.ui.widgets.chooser import chooser, offer, room_for
from xai_desktop.ui.widgets.filter_line import FilterLine
from xai_desktop.ui.widgets.frames import Replaceable, scrolled
from xai_desktop.ui.widgets.number_box import NumberBox
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.tables.pairing import TablePairing

_TYPING_MS = 400


class ChoiceField(QWidget):
    chosen = Signal(dict)  # values for fields of Choices

    def __init__(self, name: str, caption: Message | None, *controls: QWidget) -> None:
        super().__init__()
        self.name = name
        labels = [Label(caption.text, "small", "muted")] if caption else []
        self.setLayout(row(*labels, *controls, spacing=6))

    def present(self, pairing: Pairing, choices: Choices) -> None:
        raise NotImplementedError

    def lacking(self, choices: Choices) -> list[NextStep]:
        """The ways to make its choice, if cards wait for it."""
        return []


class FilterField(ChoiceField):
    def __init__(self, name: str, title: Message, hint: Message, caption: Message | None) -> None:
        self.line = FilterLine(clearButtonEnabled=True, placeholderText=hint.text)
        super().__init__(name, caption, self.line)
        self.line.setAccessibleName(title.text)
        self.line.setFont(font("small"))
        self.line.setFixedWidth(200)
        self._table = pd.DataFrame()
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self._accept)
        self.line.textEdited.connect(lambda: self._typing.start())
        self.line.editingFinished.connect(self._accept)

    def present(self, pairing: Pairing, choices: Choices) -> None:
        self._table = pairing.table
        if not self._typing.isActive():
            self.line.show_stored(getattr(choices, self.name), self._table)

    def _accept(self) -> None:
        self._typing.stop()
        self.chosen.emit({self.name: self.line.stored(self._table)})


class ColumnField(ChoiceField):
    """`blank` is what no choice is called."""

    def __init__(self, name: str, caption: Message, blank: Message) -> None:
        self.box, self._blank, self._names = chooser(caption.text, 200), blank, list[str]()
        super().__init__(name, caption, self.box)
        self.box.setMaximumWidth(max(200, room_for(self.box, blank.text)))
        self.box.activated.connect(lambda at: self.chosen.emit({name: self._names[at]}))

    def present(self, pairing: Pairing, choices: Choices) -> None:
        chosen = getattr(choices, self.name)
        self._names = list(dict.fromkeys(["", *self._offered(pairing), chosen]))
        texts = [self._blank.text, *map(isolate, self._names[1:])]
        offer(self.box, texts, self._names.index(chosen))

    def lacking(self, choices: Choices) -> list[NextStep]:
        return [NextStep(self._blank.text, self.box.showPopup)] * (
            self.name == "by" and not choices.by
        )

    def _offered(self, pairing: Pairing) -> list[str]:
        if self.name == "column" and isinstance(pairing, TablePairing):
            return [each.name for each in pairing.columns]
        kinds = {key: dtype.kind for key, dtype in pairing.table.dtypes.items()}
        keys = [key for key in kinds if self.name != "weights" or kinds[key] in "iuf"]
        return [str(key) for key in keys if key != pairing.outcome]


class AmountField(ChoiceField):
    """It shows its choice times `factor`."""

    def __init__(
        self,
        name: str,
        caption: Message,
        least: float,
        most: float,
        suffix: str = "",
        factor: int = 1,
    ) -> None:
        self.box = NumberBox(suffix=suffix)
        super().__init__(name, caption, self.box)
        self._factor = factor
        self._is_whole = isinstance(getattr(Choices(), name), int)
        self.box.setDecimals(0 if self._is_whole else 2)
        self.box.setRange(least, most)
        self.box.setKeyboardTracking(False)
        self.box.setAccessibleName(caption.text)
        self.box.setFont(font("small"))
        self.box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.box.setFixedWidth(92)
        self.box.valueChanged.connect(self._accept)

    def present(self, pairing: Pairing, choices: Choices) -> None:
        with QSignalBlocker(self.box):
            if self.name in ("row", "other_row"):
                self.box.setMaximum(max(len(pairing.table) - 1, getattr(choices, self.name)))
            if self.box.value() != (value := self._factor * getattr(choices, self.name)):
                self.box.setValue(value)

    def _accept(self, value: float) -> None:
        self.chosen.emit({self.name: int(value) if self._is_whole else value / self._factor})


class TrendsField(ChoiceField):
    """The way that the score should go as each ordered input rises."""

    _TRENDS = ("", "rising", "falling")

    def __init__(self) -> None:
        self.button, self._list = button("", self._open, kind="quiet"), Replaceable()
        super().__init__("trends", None, self.button)
        self.button.setProperty("opens_menu", True)
        self.boxes: dict[str, QComboBox] = {}
        self._names: list[str] = []
        self._trends: dict[str, str] = {}
        self._area = scrolled(column(self._list, None, margins=(0, 0, 8, 0)))
        self._lead = Label("", "small", "muted", wrap=True)
        content = QWidget()
        content.setLayout(column(self._lead, self._area))
        content.setFixedWidth(360)
        self.popover = Popover(content, self.button)

    def present(self, pairing: Pairing, choices: Choices) -> None:
        columns = pairing.columns if isinstance(pairing, TablePairing) else ()
        ordered = [each.name for each in columns if isinstance(each, OrderedColumn)]
        self._trends = dict(choices.trends)
        self._names = list(dict.fromkeys([*ordered, *self._trends]))
        stated = Phrase("Expected directions: {count}", count=len(self._trends))
        self.button.setText(str(stated if self._trends else Phrase("State expected directions")))
        for name, box in self.boxes.items():
            box.setCurrentIndex(self._TRENDS.index(self._trends.get(name, "")))

    def lacking(self, choices: Choices) -> list[NextStep]:
        return [] if choices.trends else [NextStep(self.button.text(), self._open)]

    def set_subject(self, subject: Message) -> None:
        self._lead.setText(Phrase("As a column rises, {subject} should…", subject=subject).text)

    def _open(self) -> None:
        texts = [Phrase("do either").text, Phrase("never fall").text, Phrase("never rise").text]
        self.boxes = {name: chooser(name) for name in self._names}
        for name, box in self.boxes.items():
            offer(box, texts, self._TRENDS.index(self._trends.get(name, "")))
            box.activated.connect(partial(self._state, name))
        lines = (
            row((Label(isolate(name), elide=True), 1), box) for name, box in self.boxes.items()
        )
        self._list.hold(column(*lines, spacing=4))
        high = sum(box.sizeHint().height() + 4 for box in self.boxes.values())
        self._area.setFixedHeight(min(high + 4, 400))
        self.popover.open()

    def _state(self, name: str, at: int) -> None:
        trends = self._trends | {name: self._TRENDS[at]}
        self.chosen.emit(
            {"trends": tuple((each, trends[each]) for each in self._names if trends.get(each))}
        )
