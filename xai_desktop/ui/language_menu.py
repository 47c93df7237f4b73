"""View › Language, and what is said of a choice in it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QActionGroup, QDesktopServices
from PySide6.QtWidgets import QMenu, QWidget

from xai_desktop.catalogue import Language, current_language, speaking
from xai_desktop.faults import problem
from xai_desktop.language import language_for
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.localization import localization, wanted_languages
from xai_desktop.ui.menus import add_action, empty
from xai_desktop.ui.theme import font, icon
from xai_desktop.ui.widgets import IconButton, InlineMessage
from xai_desktop.workspace.translations import is_shipped, language_names, write_template
from xai_desktop.workspace.workspace import Workspace

_RESTART = Phrase("The language changes when the app starts again. Your work is kept.")
_MODEL_MADE = Phrase("This translation was made by a language model, and may have mistakes.")


class LanguageNote(InlineMessage):
    """Its `button` opens its `menu` too, for whoever cannot read the menus."""

    restart_wanted = Signal()

    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(closable=True)
        self.setParent(window)
        self._preferences, self._jobs = workspace.preferences, workspace.jobs()
        self.menu = QMenu(tr("L&anguage"), window)
        self.menu.setIcon(icon("translate"))
        self.menu.aboutToShow.connect(self._list)
        self._choices = QActionGroup(self.menu)
        self.button = IconButton("translate", tr("Language"))
        self.button.set_menu(self.menu)
        self._offer({})  # macOS does not open an empty menu
        if error := localization().problem:
            self._fail(error)

    def _list(self) -> None:
        self._offer(language_names())

    def _offer(self, names: dict[str, str]) -> None:
        empty(self.menu)
        chosen = self._preferences.text("language")
        for tag, name in {"": tr("Follow the &system"), **names}.items():
            action = add_action(self.menu, name, partial(self._choose, tag))
            action.setCheckable(True)
            action.setActionGroup(self._choices)
            action.setChecked(tag == (chosen if chosen in names else ""))
        self.menu.addSeparator()
        add_action(self.menu, tr("&Add a language…"), self._add)

    def _choose(self, tag: str) -> None:
        def read() -> tuple[Language, bool]:
            return (language := language_for(wanted)), is_shipped(language.tag)

        wanted = wanted_languages(tag)
        self._jobs.call("language", read, lambda found: self._take(tag, *found), self._fail)

    def _take(self, tag: str, language: Language, is_model_made: bool) -> None:
        self._preferences.update(language=tag)
        # A user's own file may have been edited since the start.
        if language.tag == current_language().tag and (is_model_made or language.tag == "en"):
            self.clear()
            return
        with speaking(language):
            text = joined(_RESTART, _MODEL_MADE if is_model_made else None).text
            actions = [(tr("Restart now"), self.restart_wanted.emit), (tr("Later"), self.clear)]
            self.show_message(text, "info", actions)
            for widget in (self._label, *self.buttons):
                widget.setFont(font())
        self.buttons[0].setFocus()

    def _add(self) -> None:
        self._jobs.call("template", write_template, self._show_template, self._fail)

    def _show_template(self, path: Path) -> None:
        text = tr(
            "Translate a copy of “{template}” in an editor for PO files, or for plain text. Save "
            "it in “{folder}” under its language's code, such as “pt.po”, and the Language menu "
            "will offer it.",
            template=path.name,
            folder=path.parent,
        )
        self.show_message(text)
        QDesktopServices.openUrl(QUrl.fromLocalFile(path.parent))

    def _fail(self, error: BaseException) -> None:
        self.show_message(problem(error), "error")
