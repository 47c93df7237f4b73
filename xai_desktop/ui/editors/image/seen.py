"""What the model really sees: a live thumbnail that opens into a larger view."""

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QToolButton, QWidget

from xai_desktop.engine.arrays import Pixels
from xai_desktop.messages import tr
from xai_desktop.ui.charts.thumbnails import qt_image
from xai_desktop.ui.widgets import Label, Popover, button, column, row, tooltip
from xai_desktop.ui.widgets.frames import holder

_NAME = "What the model sees"
_SMALL, _LARGE = 44, 320


class PicturePreview(QWidget):
    def __init__(self, side: int, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.image = QImage()
        self.setFixedSize(side, side)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def show_picture(self, picture: Pixels | None) -> None:
        self.image = QImage() if picture is None else qt_image(picture)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        ratio, modes = self.devicePixelRatioF(), Qt.TransformationMode
        is_tiny = 2 * self.image.width() <= self.width()  # shown with its real pixels
        mode = modes.FastTransformation if is_tiny else modes.SmoothTransformation
        fitted = self.image.scaled(self.size() * ratio, Qt.AspectRatioMode.KeepAspectRatio, mode)
        frame = QRectF(self.rect())
        frame.setSize(QSizeF(fitted.size()) / ratio)
        frame.moveCenter(QRectF(self.rect()).center())
        brush = QBrush(fitted)
        brush.setTransform(QTransform(1 / ratio, 0, 0, 1 / ratio, frame.x(), frame.y()))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(brush)
            painter.drawRoundedRect(frame, 5, 5)


class Seen(QToolButton):
    def __init__(self, editable: bool) -> None:
        super().__init__()
        self.picture: Pixels | None = None
        self.setFixedSize(_SMALL + 4, _SMALL + 4)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(tr(_NAME))
        self.setToolTip(tooltip(tr(_NAME)))
        self._previews = PicturePreview(_SMALL, self), PicturePreview(_LARGE)
        self._previews[0].move(2, 2)
        self.caption = Label("", "small", "muted", wrap=True)
        self.edit = button(tr("Change the preparation…"))
        content = column(
            Label(tr(_NAME), "strong"), self._previews[1], self.caption, row(self.edit, None)
        )
        self.popover = Popover(holder(content), self)
        self.edit.setVisible(editable)
        self.clicked.connect(self.popover.open)
        self.edit.clicked.connect(self.popover.hide)

    def show_picture(self, picture: Pixels | None, caption: str = "") -> None:
        self.picture = picture
        self.setEnabled(picture is not None)
        self.caption.setText(caption)
        for preview in self._previews:
            preview.show_picture(picture)
