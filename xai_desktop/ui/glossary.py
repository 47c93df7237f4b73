"""The glossary, which the lessons' links and every pane's "?" open."""

import unicodedata
from collections.abc import Callable, Mapping
from functools import cmp_to_key, partial

from PySide6.QtCore import QCollator, QLocale, QSize, Qt, Signal
from PySide6.QtWidgets import QDialog, QFrame, QLineEdit, QListWidget, QListWidgetItem, QWidget

from xai_desktop.catalogue import current_language
from xai_desktop.faults import problem
from xai_desktop.lessons.formulas import typeset
from xai_desktop.lessons.texts import Library, Term
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import InlineMessage, Label, button, column, row
from xai_desktop.ui.widgets.prose import FormulaView, Prose, magnify

_KEY = Qt.ItemDataRole.UserRole
_AROUND_NAME, _WIDEST_LIST, _BESIDE_LIST = 48, 400, 536
# The lesson that teaches a term.
_TAUGHT = {
    "sticker": ("superpixel", "shortcut", "accuracy"),
    "lime": ("lime", "kernel", "surrogate", "r2", "seed"),
    "words": ("mask", "lasso", "ridge", "selection"),
    "anchor": ("anchor", "precision", "coverage", "counterexample", "beam"),
    "sure": ("hoeffding", "kl", "lucb", "certificate", "interval"),
    "shapley": ("shap", "coalition", "background", "axioms", "waterfall"),
    "reading": ("log-odds", "correlation", "importance", "mode", "causation"),
    "deploy": ("sp-lime", "reasons", "reference-group"),
    "disagree": ("fill",),
    "fooled": ("made-up",),
}


class Glossary(QDialog):
    lesson_wanted = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.jobs, self.key = jobs_of(self), ""
        self.search, self.list = QLineEdit(clearButtonEnabled=True), QListWidget()
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._items: dict[str, QListWidgetItem] = {}
        self.name, self.meaning = Label("", "title", wrap=True), Prose()
        self.formula, self.message = FormulaView(), InlineMessage()
        self.lesson_button = button("", self._open_lesson, kind="quiet", icon_name="graduation-cap")
        self.lesson_button.setAutoDefault(False)
        index, entry = QFrame(), QFrame()
        index.setLayout(column(self.search, self.list, margins=GRID))
        words = self.name, self.meaning, self.formula, None, row(self.lesson_button, None)
        entry.setLayout(column(*words, spacing=12, margins=20))
        for card in (index, entry):
            card.setProperty("kind", "card")
        magnify(entry, 1.15)
        self.setLayout(column(self.message, row(index, (entry, 1)), margins=GRID))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.search.textChanged.connect(self._filter)
        self.list.currentItemChanged.connect(self._show_item)
        self.meaning.linkActivated.connect(self.show_term)
        self.finished.connect(lambda: self.jobs.close())
        self._list_terms(Library(copies=False))  # until the teacher's have been read
        self.resize(self.list.maximumWidth() + _BESIDE_LIST, 440)
        self.jobs.call("texts", Library.read_whole, self._use_copies, self._fail)

    def show_term(self, key: str) -> None:
        """An unknown key opens the first entry."""
        self.search.clear()
        self.list.setCurrentItem(self._items.get(key) or self.list.item(0))
        self.list.scrollToItem(self.list.currentItem(), QListWidget.ScrollHint.PositionAtCenter)

    @property
    def _lesson(self) -> str:
        return next((lesson for lesson, keys in _TAUGHT.items() if self.key in keys), "")

    def _use_copies(self, library: Library) -> None:
        if library.has_copies:
            self._list_terms(library)
            self.show_term(self.key)
        if library.problems:
            self.message.show_message("\n".join(library.problems), "warning")

    def _list_terms(self, library: Library) -> None:
        self.library, self.terms, labels = library, library.terms, library.labels
        self.setWindowTitle(labels["glossary"])
        self.search.setPlaceholderText(labels["search"])
        self.search.setAccessibleName(labels["search"])
        self.list.setAccessibleName(labels["glossary"])
        self.list.clear()
        for key, term in in_order(self.terms):
            self._items[key] = QListWidgetItem(term.name, self.list)
            self._items[key].setData(_KEY, key)
            self._items[key].setSizeHint(QSize(0, 27))
        longest = max(
            self.list.fontMetrics().horizontalAdvance(t.name) for t in self.terms.values()
        )
        self.list.setFixedWidth(min(longest + _AROUND_NAME, _WIDEST_LIST))

    def _show_item(self, item: QListWidgetItem | None) -> None:
        if item is None:
            return
        self.key = item.data(_KEY)
        term = self.terms[self.key]
        self.name.setText(term.name)
        self.meaning.say(term.meaning)
        self.formula.hide()
        self.jobs.cancel("formula")
        if term.formula:
            show = partial(self._show_formula, term.formula)
            self.jobs.call("formula", partial(typeset, term.formula), show, self._fail)
        self.lesson_button.setVisible(bool(self._lesson))
        if self._lesson:
            self.lesson_button.setText(self.library.lesson(self._lesson).title.replace("&", "&&"))

    def _show_formula(self, latex: str, svg: str) -> None:
        self.formula.show_formula(latex, svg)
        self.formula.show()

    def _filter(self, text: str) -> None:
        wanted = _folded(text).strip()
        named = [key for key in self._items if wanted in _folded(self.terms[key].name)]
        found = named or [key for key in self._items if wanted in _folded(self.terms[key].meaning)]
        for key, item in self._items.items():
            item.setHidden(key not in found)
        if found and self.key not in found:
            self.list.setCurrentItem(self._items[found[0]])

    def _open_lesson(self) -> None:
        self.lesson_wanted.emit(self._lesson)
        self.close()

    def _fail(self, error: BaseException) -> None:
        self.message.show_message(problem(error), "error")


def in_order(terms: Mapping[str, Term]) -> list[tuple[str, Term]]:
    """As the language's dictionaries have them: “Ä” beside “A”, and Chinese by its sound."""
    by_name = cmp_to_key(QCollator(QLocale(current_language().tag)).compare)
    return sorted(terms.items(), key=lambda pair: by_name(pair[1].name))


def _folded(text: str) -> str:
    """A search needs neither capitals nor accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(each for each in letters if not unicodedata.combining(each))


def open_glossary(beside: QWidget, key: str, open_lesson: Callable[[str], None]) -> None:
    """One glossary a window, at the term `key`."""
    window = beside.window()
    shown = [each for each in window.findChildren(Glossary) if each.isVisible()]
    glossary = shown[0] if shown else Glossary(window)
    if not shown:
        glossary.lesson_wanted.connect(open_lesson)
    glossary.show()
    glossary.show_term(key)
    glossary.raise_()
    glossary.activateWindow()
