"""The frame that the model dialogs share: a title, a sentence, content and two buttons."""

from PySide6.QtWidgets import QDialog, QLayout, QWidget

from xai_desktop.messages import tr
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import InlineMessage, Label, button, column, row


class QuestionDialog(QDialog):
    def __init__(self, title: str, why: str, action: str, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.why = Label(why, tone="muted", wrap=True)
        self.message = InlineMessage()
        self.confirm = button(action, self.accept, kind="primary")
        self.confirm.setDefault(True)
        self.buttons = row(None, button(tr("Cancel"), self.reject), self.confirm)
        heading = column(Label(title, "title"), self.why, spacing=GRID // 2)
        self._page = column(heading, self.message, self.buttons, spacing=2 * GRID, margins=3 * GRID)
        self.setLayout(self._page)

    def set_content(self, content: QLayout, width: int) -> None:
        self._page.insertLayout(1, content, 1)
        self.widen(width)
        self.resize(self.minimumWidth(), self._page.totalHeightForWidth(self.minimumWidth()))

    def widen(self, width: int) -> None:
        """To at least that, or to what its words need."""
        self.setMinimumWidth(max(width, self._page.totalMinimumSize().width()))
