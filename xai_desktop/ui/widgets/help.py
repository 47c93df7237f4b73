"""The "?" on a pane."""

from xai_desktop.ui.widgets.buttons import IconButton


class HelpButton(IconButton):
    """Opens the glossary at `term`, a key of its file."""

    def __init__(self, term: str) -> None:
        super().__init__("question", "What does this mean?")
        self.term = term
        self.clicked.connect(self._open)

    def _open(self) -> None:
        from xai_desktop.ui.glossary import open_glossary  # seldom needed

        open_glossary(self, self.term)
