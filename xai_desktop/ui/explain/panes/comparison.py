"""The comparison group: a filter of the rows that the waterfall starts from."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from xai_desktop.engine.data.filter_text import shown_filter
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.messages import tr
from xai_desktop.ui.widgets import Label, Popover, button, column, isolate, row, tooltip
from xai_desktop.ui.widgets.filter_line import FilterLine
from xai_desktop.ui.widgets.text import no_mnemonic
from xai_desktop.wording import cell_key
from xai_desktop.workspace.commands import SetDecision
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.tables.comparison import PREDICTED
from xai_desktop.workspace.workspace import Workspace

_HOW = (
    "The waterfall starts from the average of these rows. Write a filter as in the list of rows, "
    "with “;” between its terms. “{predicted}” and “{score}” ask about the model's answer."
)


class ComparisonForm(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._ready_made = workspace, ""
        self.filter = FilterLine(
            placeholderText=tr("All rows, or as in: column > 5"), maxLength=500
        )
        self.filter.setAccessibleName(tr("Filter of the comparison group"))
        self.filter.editingFinished.connect(self._take_typed)
        self.everyone = button(tr("All rows"), partial(self._choose, ""), kind="quiet")
        self.others = button("", lambda: self._choose(self._ready_made), kind="quiet")
        self.setLayout(
            column(
                Label(tr("Comparison group"), "heading"),
                self.filter,
                row(self.everyone, self.others, None, spacing=0),
                Label(tr(_HOW, predicted=PREDICTED[0], score="score"), "small", "muted", wrap=True),
            )
        )

    def refresh(self) -> None:
        pairing = self._workspace.pairing
        assert pairing is not None
        self.filter.show_stored(self._workspace.decision.comparison, pairing.table)
        self._ready_made = _without_the_event(pairing)
        cut = self.others.fontMetrics().elidedText(
            shown_filter(self._ready_made, pairing.table), Qt.TextElideMode.ElideRight, 230
        )
        self.others.setText(no_mnemonic(isolate(cut)))
        self.others.setVisible(bool(self._ready_made))

    def _take_typed(self) -> None:
        if pairing := self._workspace.pairing:
            self._choose(self.filter.stored(pairing.table))

    def _choose(self, text: str) -> None:
        decision = replace(self._workspace.document.decision, comparison=text.strip())
        self._workspace.apply(SetDecision(decision))
        self.refresh()


class ComparisonButton(QWidget):
    """Beside the waterfall, it leads to the form."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.form, self.button = (
            ComparisonForm(workspace),
            button(tr("Compare with…"), kind="quiet"),
        )
        self.form.setFixedWidth(320)
        self.button.setAccessibleName(tr("Comparison group"))
        self.button.setToolTip(tooltip(tr("Choose the rows that this case is compared with")))
        self.popover = Popover(self.form, self.button)
        self.button.clicked.connect(self.form.refresh)
        self.button.clicked.connect(self.popover.open)
        form = self.form
        for chosen in (form.filter.returnPressed, form.everyone.clicked, form.others.clicked):
            chosen.connect(self.popover.hide)
        self.setLayout(row(self.button))


def _without_the_event(pairing: Pairing) -> str:
    """The filter for those who are approved, where the event is what a lender fears."""
    names, event = pairing.model.class_names, pairing.standing_event
    free = [word for word in PREDICTED if not match_columns([word], pairing.table.columns)]
    if event is None or not free:
        return ""
    sign, name = ("≠", names[event]) if names[2:] else ("=", names[1 - event])
    return "" if ";" in cell_key(name) else f"{free[0]} {sign} {cell_key(name)}"
