"""The line at the window's foot: what is being worked on, how far it is, and Stop."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QWidget

from xai_desktop.messages import tr
from xai_desktop.ui.widgets import Label, button, row
from xai_desktop.workspace.status import Status

_STEPS = 1000
_FRAME_MS = 80  # the bar repaints at every change, which would hold up the charts


def duration(seconds: float) -> str:
    """An estimate, as coarse as it is uncertain."""
    if seconds < 90:
        return tr(("{count} second", "{count} seconds"), count=max(round(seconds / 10), 1) * 10)
    if seconds < 5400:
        return tr(("{count} minute", "{count} minutes"), count=round(seconds / 60))
    return tr(("{count} hour", "{count} hours"), count=round(seconds / 3600))


class StatusLine(QWidget):
    def __init__(self, stop: QAction, start: QAction) -> None:
        super().__init__()
        self._stop, self._start = stop, start
        self.label = Label("", "small", "muted", elide=True)
        self.label.setAccessibleDescription(tr("Status"))
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(tr("Progress"))
        self._bar.setFixedWidth(160)
        self.stop_button = button(tr("Stop"), stop.trigger, kind="quiet")
        self.start_button = button(tr("Start"), start.trigger, kind="quiet")
        line = row(
            self.label, self._bar, self.stop_button, self.start_button, margins=(14, 0, 8, 0)
        )
        line.setStretch(0, 1)
        self.setLayout(line)
        self.setFixedHeight(28)
        self._frame = QTimer(self, singleShot=True, interval=_FRAME_MS)
        self._frame.timeout.connect(self._draw)
        self._status, self._news = Status(), ""
        self.show_status(self._status)

    def tell(self, news: str) -> None:
        """It stands for the status's text until the status changes."""
        self._news = news
        self._draw()

    def show_status(self, status: Status) -> None:
        if status != self._status:
            self._status, self._news = status, ""
        self._stop.setEnabled(status.busy and status.can_stop)
        self._start.setEnabled(status.can_start)
        if not status.busy:
            self._draw()
        elif not self._frame.isActive():
            self._frame.start()

    def _draw(self) -> None:
        status = self._status
        self.label.setText(self._news or status.text)
        self._bar.setVisible(status.busy)
        self._bar.setMaximum(0 if status.progress is None and status.busy else _STEPS)
        self._bar.setValue(round((status.progress or 0) * _STEPS))
        self.stop_button.setVisible(status.busy and status.can_stop)
        self.start_button.setVisible(status.can_start)
