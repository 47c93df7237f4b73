"""The line of controls above a page. It shows only those that the page's cards read."""

from collections.abc import Callable, Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from xai_desktop.catalogue import localize_percent
from xai_desktop.engine.choices import Choices
from xai_desktop.messages import Message, Phrase
from xai_desktop.ui.exhibits.fields import (
    AmountField,
    ChoiceField,
    ColumnField,
    FilterField,
    TrendsField,
)
from xai_desktop.ui.exhibits.next_steps import NextStep
from xai_desktop.ui.exhibits.partners import PartnerField
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Label, SettingsButton, column, row
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.workspace import Workspace


class ChoicesBar(QWidget):
    chosen = Signal(dict)  # values for fields of Choices

    def __init__(self, workspace: Workspace, add: Callable[[], object]) -> None:
        super().__init__()
        self._workspace, trends = workspace, TrendsField()
        of_page: list[ChoiceField] = [
            PartnerField("model", workspace, add),
            PartnerField("data", workspace, add),
            AmountField("row", Phrase("Row"), 0, 1e9),
            AmountField("other_row", Phrase("Other row"), 0, 1e9),
            ColumnField("by", Phrase("Groups of"), Phrase("Choose a column…")),
            ColumnField("column", Phrase("Column"), Phrase("The one that stands out")),
            trends,
            AmountField("miss_cost", Phrase("Cost of a missed event"), 0, 1e12),
            AmountField("alarm_cost", Phrase("Cost of a false alarm"), 0, 1e12),
            AmountField("noise", Phrase("Noise"), 1, 200, localize_percent(""), factor=100),
            AmountField("points", Phrase("Points", context="of a scorecard"), -1e6, 1e6),
            AmountField("odds", Phrase("at odds of"), 0.01, 1e6, " : 1"),
            AmountField("doubling", Phrase("Points to double the odds"), 0.01, 1e6),
        ]
        rows = FilterField("rows", Phrase("Filter rows"), Phrase("Filter, as in: age > 40"), None)
        seldom = [
            ColumnField("weights", Phrase("Sample weights"), Phrase("None")),
            AmountField("seed", Phrase("Seed"), 0, 2**31),
        ]
        self.fields = {field.name: field for field in (*of_page, rows, *seldom)}
        self._of_page, self._trends = of_page, trends
        title = Label(Phrase("Settings").text, "heading")
        self.settings = SettingsButton(
            holder(column(title, *seldom)), Phrase("Weights and seed").text
        )
        self._subject = Label("", "small", "muted", elide=True)
        self.setLayout(
            row(
                self._subject, *of_page, None, row(rows, self.settings, spacing=4), spacing=2 * GRID
            )
        )
        self.setFixedHeight(32)
        # It must never widen the window, as all its fields at once would.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for field in self.fields.values():
            field.chosen.connect(self.chosen)

    def present(
        self, pairing: Pairing, choices: Choices, uses: Collection[str], subject: Message
    ) -> None:
        """`subject` is what the model's score is called."""
        for field in self._of_page:
            field.setVisible(field.name in uses)
        for field in self.fields.values():
            if field not in self._of_page or field.name in uses:
                field.present(pairing, choices)
        self.fields["rows"].setVisible("other_row" not in uses or bool(choices.rows))
        self._subject.setText(self._workspace.title(pairing))
        self._subject.setVisible(not any(field.name in uses for field in self._of_page))
        self._trends.set_subject(subject)
        self.settings.set_modified(bool(choices.weights or choices.seed))

    def lacking(self, choices: Choices, uses: Collection[str | None]) -> list[NextStep]:
        fields = (field for field in self._of_page if field.name in uses)
        return [step for field in fields for step in field.lacking(choices)]
