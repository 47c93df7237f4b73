"""Takes the place of Qt's two OpenGL modules, which pyqtgraph imports and never draws with here."""

from PySide6.QtWidgets import QWidget


class QOpenGLWidget(QWidget):
    """pyqtgraph derives a class from it."""
