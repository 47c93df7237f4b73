"""What there is to see in the window, and whether its words are whole."""

import re
from functools import cache
from importlib import import_module
from pkgutil import walk_packages

from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel, QWidget

from xai_desktop import ui
from xai_desktop.ui.customer.wording_editor import WordingEditor
from xai_desktop.ui.views import View

_PAGE = re.compile(r"(Page|Sheet|Pane|Editor|Form|Question|Composer|Menus)$")
# A field that was never filled, or a message that was shown as an object.
_UNFINISHED = re.compile(r"(?<!\{)\{[a-z_]+(:[^{}]*)?\}|\b(Phrase|Notice)\(|<xai_desktop\.")


@cache
def ui_modules():
    return [import_module(each.name) for each in walk_packages(ui.__path__, f"{ui.__name__}.")]


@cache
def widget_classes():
    """The app's own, by name."""
    return {
        name: kind
        for module in ui_modules()
        for name, kind in vars(module).items()
        if isinstance(kind, type) and issubclass(kind, QWidget)
        if kind.__module__ == module.__name__
    }


def pages():
    """The names of the views, pages and dialogs, without those that only others build on."""
    classes = widget_classes()
    bases = {base for kind in classes.values() for base in kind.__bases__}
    return {
        name
        for name, kind in classes.items()
        if (issubclass(kind, QDialog | View) or _PAGE.search(name)) and kind not in bases
    }


def on_view(scope=None):
    """The visible widgets, found without going into hidden ones."""
    found = [scope] if scope else [w for w in QApplication.topLevelWidgets() if w.isVisible()]
    for widget in found:
        found += [
            each
            for each in widget.children()
            if isinstance(each, QWidget) and each.isVisible() and not each.isWindow()
        ]
    return found


def unfinished(widgets):
    """The editor of a letter's words names their fields on purpose."""
    editors = [each for each in widgets if isinstance(each, WordingEditor)]
    return [
        each.text()
        for each in widgets
        if isinstance(each, QLabel | QAbstractButton) and _UNFINISHED.search(each.text())
        if not any(editor.isAncestorOf(each) for editor in editors)
    ]
