"""Play button and slider for going through a finished search round by round."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QSlider, QWidget

from xai_desktop.messages import tr
from xai_desktop.ui.widgets import IconButton, Label, row

_ROUND_MS = 900


class Replay(QWidget):
    moved = Signal(int)  # the round's position

    def __init__(self) -> None:
        super().__init__()
        self.play = IconButton("play", tr("Replay the search"))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName(tr("Round of the search"))
        self.slider.setPageStep(1)
        self.slider.setMinimumWidth(40)
        self._count = Label("", "caption", "muted")
        longest = (
            tr("Round {number}", number=88),
            tr("{count:,} of {total:,}", count=88, total=88),
            tr("Result"),
        )
        self._count.setFixedWidth(
            max(52, *map(self._count.fontMetrics().horizontalAdvance, longest))
        )
        self._finished = False
        self.timer = QTimer(self, interval=_ROUND_MS)
        self.setLayout(row(self.play, self.slider, self._count, spacing=6))
        self.play.clicked.connect(self._toggle)
        self.timer.timeout.connect(self._advance)
        self.slider.sliderPressed.connect(self._pause)
        self.slider.valueChanged.connect(self._show_count)
        self.slider.valueChanged.connect(self.moved)

    def set_rounds(self, count: int, *, finished: bool) -> None:
        """Stand at the end: the running round or, once finished, the result after the last."""
        self._pause()
        self._finished = finished
        with QSignalBlocker(self):
            self.slider.setRange(0, max(count - 1 + finished, 0))
            self.slider.setValue(self.slider.maximum())
        self._show_count()
        self.setEnabled(finished and count > 0)

    def _show_count(self) -> None:
        at, rounds = self.slider.value(), self.slider.maximum()
        if not self._finished:
            self._count.setText(tr("Round {number}", number=at + 1))
        else:
            self._count.setText(
                tr("Result")
                if at == rounds
                else tr("{count:,} of {total:,}", count=at + 1, total=rounds)
            )

    def _toggle(self) -> None:
        if self.timer.isActive():
            self._pause()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self.play.set_face("pause", tr("Pause the replay"))
        self.timer.start()

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if self.slider.value() == self.slider.maximum():
            self._pause()

    def _pause(self) -> None:
        if self.timer.isActive():
            self.timer.stop()
            self.play.set_face("play", tr("Replay the search"))
