"""The Report tab while nothing is pinned."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Label, button, column, row
from xai_desktop.ui.widgets.frames import framed
from xai_desktop.ui.widgets.messages import Sign

_WIDTH = 560


class EmptyReport(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.standard = button(tr("Make a standard validation report"), kind="primary")
        self.own = button(tr("Begin with a note of my own"), kind="quiet")
        title = Label(tr("A report that you can hand in"), "title")
        what = Phrase(
            "Begin with all that applies to this model: how good it is, where it is weak, and "
            "whether it holds up. Then reorder it, add your own notes, and export it to Word, PDF "
            "or a web page."
        )
        how = Phrase(
            "Or choose the parts yourself. Press the pin on a case in Explain, or on any card in "
            "Overview, Validate or Compare."
        )
        lead, hint = (
            Label(what.text, tone="muted", wrap=True),
            Label(how.text, "small", "faint", wrap=True),
        )
        for label in (title, lead, hint):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = (
            row(None, Sign(40, "file-text", "accent"), None),
            column(title, lead),
            row(None, self.standard, None),
            column(hint, row(None, self.own, None), spacing=4),
        )
        card = framed("card", column(*parts, spacing=3 * GRID, margins=5 * GRID))
        card.setFixedWidth(_WIDTH)
        self.setLayout(column(None, row(None, card, None), None))
