"""The line at the window's foot: what is being worked on, how far it is, and Stop."""

from dataclasses import dataclass

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QWidget

from xai_desktop.ui.widgets import Label, button, row

_STEPS = 1000


@dataclass(frozen=True)
class Status:
    text: str = ""
    busy: bool = False
    progress: float | None = None  # None: of unknown length
    can_start: bool = False


def duration(seconds: float) -> str:
    """An estimate, as coarse as it is uncertain."""
    if seconds < 90:
        return f"{max(round(seconds / 10), 1) * 10} seconds"
    return f"{round(seconds / 60)} minutes" if seconds < 5400 else f"{round(seconds / 3600)} hours"


class StatusLine(QWidget):
    def __init__(self, stop: QAction, start: QAction) -> None:
        super().__init__()
        self._stop, self._start = stop, start
        self.label = Label("", "small", "muted", elide=True)
        self.label.setAccessibleDescription("Status")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(160)
        self.stop_button = button("Stop", stop.trigger, kind="quiet")
        self.start_button = button("Start", start.trigger, kind="quiet")
        line = row(
            self.label, self._bar, self.stop_button, self.start_button, margins=(14, 0, 8, 0)
        )
        line.setStretch(0, 1)
        self.setLayout(line)
        self.setFixedHeight(28)
        self.show_status(Status())

    def show_status(self, status: Status) -> None:
        self.label.setText(status.text)
        self._bar.setMaximum(0 if status.progress is None else _STEPS)
        self._bar.setValue(round((status.progress or 0) * _STEPS))
        self._bar.setVisible(status.busy)
        self.stop_button.setVisible(status.busy)
        self.start_button.setVisible(status.can_start)
        self._stop.setEnabled(status.busy)
        self._start.setEnabled(status.can_start)
