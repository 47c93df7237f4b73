"""Asking before a customer's data is erased."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QWidget

from xai_desktop.lending.register.entry import Entry
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.customer.days import stored_day
from xai_desktop.ui.customer.forms import titled
from xai_desktop.ui.customer.parts import fit_dialog, words
from xai_desktop.ui.widgets import button, column, isolate, no_mnemonic, row
from xai_desktop.ui.widgets.frames import scrolled
from xai_desktop.wording import series

_WIDTH = 480
_FACTS = {
    Phrase("What goes"): Phrase(
        "The names, addresses, ID, values, notes and letters of this "
        "application. No letter can be printed again, and no decision re-checked."
    ),
    Phrase("What stays"): Phrase(
        "Each entry's number, kind, time, officer, outcome, tier, due day and package, "
        "and which columns were its reasons, so that the register can still be checked and "
        "counted. The erasure is entered under your name."
    ),
    Phrase("What it does not reach"): Phrase(
        "Backups, other laptops, saved letters and records, and the day's file."
    ),
}


class EraseDialog(QDialog):
    def __init__(
        self, parent: QWidget, latest: Entry, namesakes: Sequence[Entry], officer: str
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Erase personal data"))
        self._case = latest.case
        self.namesakes = {each.case: QCheckBox(no_mnemonic(_named(each))) for each in namesakes}
        who = series(isolate(each[:80]) for each in (latest.name, latest.reference) if each)
        self.officer = QLineEdit(officer)
        self.go = button(tr("Erase for good"), self.accept, icon_name="trash")
        self.go.setAutoDefault(False)
        keep = button(tr("Keep it"), self.reject, kind="primary")
        keep.setDefault(True)
        facts = (
            column(words(title.text, 1, "strong"), words(text.text, 1, tone="muted"), spacing=2)
            for title, text in _FACTS.items()
        )
        warning = tr(
            "This cannot be undone. Ask compliance whether the law still requires you to keep it."
        )
        if latest.due:
            owed = tr("Its notice, due by {day}, has not gone out.", day=stored_day(latest.due))
            warning = joined(warning, owed).text
        self.setLayout(
            column(
                words(tr("Erase the application of {who}?", who=who), 1, "title"),
                *facts,
                *self._others(),
                words(warning, 1, tone="warn"),
                titled(tr("Your name"), self.officer),
                row(None, self.go, keep),
                spacing=12,
                margins=20,
            )
        )
        fit_dialog(self, _WIDTH)
        self.go.setEnabled(bool(officer.strip()))
        self.officer.textChanged.connect(lambda name: self.go.setEnabled(bool(name.strip())))

    def cases(self) -> list[int]:
        return [self._case, *(case for case, box in self.namesakes.items() if box.isChecked())]

    def _others(self) -> list[QWidget]:
        """None is ticked, since two customers may share a name."""
        if not self.namesakes:
            return []
        boxes = scrolled(column(*self.namesakes.values(), None, spacing=4))
        boxes.setFixedHeight(24 * min(len(self.namesakes), 4))
        text = tr("Other applications have the same name. Tick those that are this customer's too:")
        return [words(text, 1), boxes]


def _named(entry: Entry) -> str:
    reference = isolate(entry.reference[:40])
    return tr("{reference}, of {day}", reference=reference, day=stored_day(entry.received))
