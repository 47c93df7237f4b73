"""The "?" on a pane."""

from xai_desktop.ui.widgets.buttons import IconButton


class HelpButton(IconButton):
    """Opens the glossary at the first term that one of `names` speaks of."""

    def __init__(self, *names: str) -> None:
        super().__init__("question", "What does this mean?")
        self._names = names
        self.clicked.connect(self._open)

    def _open(self) -> None:
        from xai_desktop.ui.glossary import open_glossary, term_for  # seldom needed

        open_glossary(self, term_for(*self._names))
