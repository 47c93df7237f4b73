"""The "?" on a pane."""

from PySide6.QtWidgets import QWidget

from xai_desktop.messages import tr
from xai_desktop.tasks import Signal
from xai_desktop.ui.widgets.buttons import IconButton

# Who asks, and for which term. The window that it stands in answers.
help_wanted: Signal[[QWidget, str]] = Signal()


class HelpButton(IconButton):
    """Opens the glossary at `term`, a key of its file."""

    def __init__(self, term: str) -> None:
        super().__init__("question", tr("What does this mean?"), self._ask)
        self.term = term

    def _ask(self) -> None:
        help_wanted.emit(self, self.term)
