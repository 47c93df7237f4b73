"""A field for a filter of rows, which is typed in the user's notation and stored in English."""

import pandas as pd
from PySide6.QtWidgets import QLineEdit

from xai_desktop.engine.data.filter_text import shown_filter, stored_filter


class FilterLine(QLineEdit):
    _known = "", ""  # a text of the field, and the filter that it stands for

    def stored(self, table: pd.DataFrame) -> str:
        """What has not been edited stays as it was stored, to the letter."""
        if self.text() != self._known[0]:
            self._known = self.text(), stored_filter(self.text(), table)
        return self._known[1]

    def show_stored(self, stored: str, table: pd.DataFrame) -> None:
        """What was typed stays as it is, if it means that."""
        if self.stored(table) != stored:
            self._known = shown_filter(stored, table), stored
            self.setText(self._known[0])
