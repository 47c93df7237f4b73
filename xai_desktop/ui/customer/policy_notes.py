"""What the policy editor says of the comparison group, and its question for a new version."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from xai_desktop.lending.policy import Policy
from xai_desktop.lending.policy_text import next_version
from xai_desktop.messages import tr
from xai_desktop.ui.widgets import Label, button, isolate, row, tooltip


class ComparisonNote(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.words = Label("", "small", "muted", elide=True)
        self.redraw = button(tr("Draw it again"), kind="quiet")
        self.setLayout(row(self.words, self.redraw, None))
        self.hide()

    def show_group(self, is_named: bool, origin: str, data: str) -> None:
        """`data` is the name of what is open."""
        to_come = tr(
            "The comparison group will be drawn from “{data}”, and then kept.", data=isolate(data)
        )
        self.words.setText(origin if is_named else to_come)
        self.redraw.setVisible(is_named)
        self.redraw.setToolTip(
            tooltip(tr("From “{data}”. Some applicants' reasons may change", data=data))
        )
        self.show()


class VersionAsk(QWidget):
    """Hidden until a named policy has changed. It proposes the next number."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.words, self.field = Label("", tone="warn"), QLineEdit()
        self.field.setAccessibleName(tr("New version"))
        self.field.setFixedWidth(110)
        self.field.textChanged.connect(self.changed)
        self._old: str | None = None
        self.setLayout(row(self.words, self.field, margins=(0, 0, 16, 0)))
        self.hide()

    @property
    def answer(self) -> str:
        return "" if self._old is None else self.field.text().strip()

    @property
    def is_answered(self) -> bool:
        return self._old is None or self.answer not in ("", self._old)

    def ask(self, policy: Policy | None) -> None:
        if policy and policy.version != self._old:
            with QSignalBlocker(self.field):
                self.field.setText(next_version(policy.version))
            self.words.setText(tr("The policy has changed, so it needs a new version:"))
        self._old = policy.version if policy else None
        self.setVisible(policy is not None)
