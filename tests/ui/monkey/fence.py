"""Stand-ins for all that lies beyond the window: the network, printers and other programs.

They are put at the exits, so they hold whatever a button is called in the language in use.
"""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from PySide6.QtCore import QObject, QUrl, Slot
from PySide6.QtGui import QDesktopServices

from tests.ui.monkey.sights import ui_modules
from xai_desktop import XaiError

_SCHEMES = ("file", "http", "https", "mailto")


class _Desktop(QObject):
    """In place of the file manager and the browser."""

    @Slot(QUrl)
    def show(self, url):
        pass


class _NoPrinter:
    """It is the printer, and the dialog in which the user thinks better of it."""

    def __getattr__(self, _):
        return self

    def __call__(self, *_):
        return self

    def __bool__(self):
        return False


def _offline(name):
    raise XaiError("“{name}” is not on this computer. Open it by name to fetch it.", name=name)


def _forbidden(*arguments):
    raise AssertionError(f"The monkey got out: {arguments}")


@contextmanager
def fenced():
    desktop = _Desktop()
    stand_ins = {
        "socket.socket.connect": _forbidden,
        "socket.getaddrinfo": _forbidden,
        "xai_desktop.ui.app.start_again": _forbidden,
        "xai_desktop.files.models.hub_download._client": _offline,
        "xai_desktop.ui.opening.python_picker.find_pythons": lambda near: [],
        "xai_desktop.ui.opening.python_picker.PythonPicker.add": lambda *_: None,
    }
    for module in ui_modules():
        if hasattr(module, "QPrintDialog"):
            for name in ("QPrinter", "QPrintDialog"):
                stand_ins[f"{module.__name__}.{name}"] = _NoPrinter()
    with ExitStack() as stack:
        for name, stand_in in stand_ins.items():
            stack.enter_context(patch(name, stand_in))
        for scheme in _SCHEMES:
            QDesktopServices.setUrlHandler(scheme, desktop, "show")
            stack.callback(QDesktopServices.unsetUrlHandler, scheme)
        yield
