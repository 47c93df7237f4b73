"""The window's language, and what Qt has of it: its own dialogs' words, and its fields' numbers."""

import os
from functools import cache

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from xai_desktop.catalogue import current_language
from xai_desktop.errors import XaiError
from xai_desktop.language import use_language


def wanted_languages(chosen: str) -> list[str]:
    """Those of the system follow the `chosen` one, since their region sets the notation."""
    given = chosen, *os.environ.get("LANGUAGE", "").split(":")
    return [*filter(None, given), *QLocale.system().uiLanguages()]


class Localization:
    def __init__(self) -> None:
        self.problem: XaiError | None = None  # why the language is English after all
        self._qt_words = QTranslator()

    def use(self, chosen: str) -> None:
        """Widgets that exist already keep their words. With "" it follows the system."""
        self.problem = None
        try:
            use_language(wanted_languages(chosen))
        except XaiError as error:
            self.problem = error
        tag, _, notation = current_language()
        QLocale.setDefault(QLocale(str(notation.locale) if notation else tag))
        QCoreApplication.removeTranslator(self._qt_words)
        folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if notation and self._qt_words.load(QLocale(tag), "qtbase", "_", folder):
            QCoreApplication.installTranslator(self._qt_words)


@cache
def localization() -> Localization:
    return Localization()
