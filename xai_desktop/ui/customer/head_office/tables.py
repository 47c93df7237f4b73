"""A check's tables and findings on the screen."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QSizePolicy, QWidget

from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.files.export import Percentage
from xai_desktop.lending.proofing.sections import Concern, ProofSection
from xai_desktop.messages import Message, tr
from xai_desktop.ui.charts.exhibits.chart import ExhibitChart
from xai_desktop.ui.exhibits.card import SIGNS
from xai_desktop.ui.widgets import Label, button, column, row
from xai_desktop.ui.widgets.frames import Replaceable
from xai_desktop.ui.widgets.messages import Sign
from xai_desktop.workspace.exhibits.display import (
    DataTable,
    Display,
    Drawing,
    Header,
    Notation,
    TableRow,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit


class SectionTable(QWidget):
    """It hides while it has no rows."""

    key_wanted = Signal(str)

    def __init__(self, title: Message, drawing: Drawing | None = None, whole: bool = False) -> None:
        super().__init__()
        self._drawing = drawing
        self.heading = Label(title.text, "heading", elide=True)
        self.note = Label("", "caption", "faint", wrap=True)
        self.chart = ExhibitChart(
            Exhibit(
                name="check",
                title=title,
                term="",
                topic="",
                order=0,
                steps=lambda _: iter(()),
                unabridged=whole,
            )
        )
        self.chart.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        self.chart.choices_wanted.connect(lambda chosen: self.key_wanted.emit(chosen["key"]))
        self.setLayout(column(self.heading, self.chart, self.note, spacing=4))
        self.hide()

    def show_section(self, section: ProofSection | None, keys: Sequence[str] = ()) -> None:
        """With `keys`, a click on a line leads to its key of the policy."""
        self.setVisible(bool(section and section.rows))
        if not (section and section.rows):
            return
        columns = zip(section.header, zip(*section.rows, strict=True), strict=True)
        table = DataTable(
            [Header(title, _notation(values)) for title, values in columns],
            [
                TableRow(values, chooses={"key": keys[at]} if keys and keys[at] else None)
                for at, values in enumerate(section.rows)
            ],
        )
        self.heading.setText(section.title.text)
        self.note.setText(str(section.note))
        self.note.setVisible(bool(section.note))
        self.chart.show_result(Display(table=table, note=section.note, drawing=self._drawing))


def _notation(values: Sequence[object]) -> Notation:
    first = next((each for each in values if each is not None), None)
    kinds: dict[type, Notation] = {Percentage: "percent", int: "count", float: "score"}
    return kinds.get(type(first.value if isinstance(first, Estimate) else first), "text")


class ConcernList(Replaceable):
    key_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._shape: list[tuple[str, str]] | None = None
        self._labels: list[Label] = []
        self.buttons: dict[str, QWidget] = {}  # by key

    def show_concerns(self, concerns: Sequence[Concern]) -> None:
        """While only their counts grow, the buttons stay, and so does the focus."""
        shape: list[tuple[str, str]] = [
            (each.gravity, each.key.partition(".")[0]) for each in concerns
        ]
        self._concerns = concerns
        if shape != self._shape:
            self._shape, self._labels, self.buttons = shape, [], {}
            self.hold(column(*map(self._line, range(len(concerns))), spacing=6))
        for label, each in zip(self._labels, concerns, strict=True):
            label.setText(each.message.text)

    def _line(self, at: int) -> QLayout:
        concern = self._concerns[at]
        self._labels.append(label := Label(wrap=True))
        line = row(column(Sign(16, *SIGNS[concern.gravity], margin=1), None), (label, 1), spacing=6)
        if concern.key:
            mend = self.buttons[concern.key] = button(
                tr("Mend…"), partial(self._mend, at), kind="quiet"
            )
            mend.setAccessibleDescription(concern.message.text)
            mend.setStyleSheet("padding: 0 4px; min-height: 14px;")
            line.addLayout(column(mend, None))
        return line

    def _mend(self, at: int) -> None:
        self.key_wanted.emit(self._concerns[at].key)
