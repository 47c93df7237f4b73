"""Which letters to write for the whole file, and who signs them."""

from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QWidget

from xai_desktop.lending.batch import OWED, BatchOrder
from xai_desktop.lending.decision import Outcome, Review, timestamp
from xai_desktop.lending.letter import CANNOT_SIGN
from xai_desktop.lending.outcomes import PHRASES
from xai_desktop.lending.policy import Policy
from xai_desktop.messages import joined, tr
from xai_desktop.ui.customer.forms import titled
from xai_desktop.ui.customer.parts import fit_dialog, words
from xai_desktop.ui.widgets import button, column, row
from xai_desktop.ui.widgets.frames import holder

_WIDTH = 460


class MailingDialog(QDialog):
    def __init__(
        self, reviewer: str, parent: QWidget, in_doubt: bool = False, policy: Policy | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Letters for the whole file"))
        self._in_doubt = in_doubt
        self.outcomes = {each: QCheckBox(tr(PHRASES[each])) for each in _possible(policy)}
        self.reprints = QCheckBox(tr("Also print letters that were issued before, as they were"))
        self.reviewer = QLineEdit(reviewer)
        self.signs = QCheckBox(tr("I sign off all these letters"))
        self.go = button(tr("Write the letters…"), self.accept, kind="primary")
        self.go.setDefault(True)
        text = tr(
            "One PDF, with a letter for each application in the file, as you have "
            "corrected it. Those that you have reviewed one by one keep that review. "
            "The others are drafts unless you sign off."
        )
        ticks = holder(column(*self.outcomes.values(), spacing=6))
        lines = [words(text, 1), titled(tr("Write to those that are"), ticks), self.reprints]
        lines += [titled(tr("Your name"), self.reviewer), self.signs]
        if in_doubt:
            drafts = joined(tr(CANNOT_SIGN), tr("These will all be drafts."))
            lines.append(words(drafts.text, 1, tone="warn"))
        foot = row(None, button(tr("Cancel"), self.reject), self.go)
        self.setLayout(column(*lines, foot, spacing=12, margins=20))
        fit_dialog(self, _WIDTH)
        for outcome, box in self.outcomes.items():
            box.setChecked(outcome in OWED)
            box.toggled.connect(self._enable)
        self.reviewer.textChanged.connect(self._enable)
        self._enable()

    def order(self) -> BatchOrder:
        signed = timestamp() if self.signs.isEnabled() and self.signs.isChecked() else ""
        return BatchOrder(
            review=Review(reviewer=self.reviewer.text(), signed=signed),
            outcomes=[outcome for outcome, box in self.outcomes.items() if box.isChecked()],
            reprint=self.reprints.isChecked(),
        )

    def _enable(self) -> None:
        self.signs.setEnabled(bool(self.reviewer.text().strip()) and not self._in_doubt)
        self.go.setEnabled(any(box.isChecked() for box in self.outcomes.values()))


def _possible(policy: Policy | None) -> list[Outcome]:
    features = policy.features.values() if policy else ()
    occurs: dict[Outcome, object] = {
        "declined": True,
        "counteroffer": any(each.term for each in features),
        "incomplete": any(each.required for each in features),
        "referred": policy
        and (policy.refer_from or policy.system.score_column or policy.system.decision_column),
        "approved": True,
    }
    return [outcome for outcome, can in occurs.items() if can]
