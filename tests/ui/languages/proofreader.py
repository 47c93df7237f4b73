"""Reads all the words of a window, and notes those that are cut or were left in English."""

import html
import re
from itertools import count

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QTabBar,
    QToolButton,
    QWidget,
)

from tests.ui import looks
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.customer.preview import LetterPreview
from xai_desktop.ui.customer.wording_editor import WordingEditor
from xai_desktop.ui.widgets.card import Card
from xai_desktop.ui.widgets.popover import Popover
from xai_desktop.ui.widgets.prose import FormulaView

SCREEN = 1366, 768
_WORD = re.compile(r"(?<!\w)[A-Za-z]{2,}(?!\w)")
# But for a version, as in 1.2.3, and a section's number, which two spaces follow.
_POINTED = re.compile(r"(?<![\w.])(?!\d\.\d+  )\d+\.\d+(?![\d.]*\.\d)")
# The same in every language: names, files, checksums and keys; and Qt's own words for the tag.
_NEUTRAL = re.compile(
    r"\b[0-9A-F]{4}(-[0-9A-F]{4}){7}\b"  # a key's fingerprint, which may have a group of letters
    r"|XAI Desktop( [\d.]+)?|(Python|scikit-learn|XGBoost|numpy|pandas) [\d.]+|Hugging Face"
    r"|\b(LIME|SHAP|Grad-CAM|Integrated Gradients|SLIC|Felzenszwalb)\b"
    r"|\b(AUC|KS|Gini|PSI|PDP|ICE|ALE|RMSE|MAE|ROC|SP|KL|MASK|UNK)\b"
    r"|\b(PDF|PNG|SVG|SHA-256|English|Deutsch|Ctrl|Alt|Retour|Annuler|Fermer|Letter)\b"
    r"|\b([A-Z][a-z]+){2,}\b|\{\w+\}|timm/|\b(anglais|allemand|espagnol|chinois)\b"
    r"|(?<![\w.])/[\w./-]+|[\w/\\:-]*\.[a-z]{2,10}\b|\b[0-9a-f]{4}\b"
)
_ROLES = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
_MOST_ROWS = 30
_AROUND_A_TITLE = 12


class Proofreader:
    """`is_pseudo` says that the language has no plain letters, so that plain words are English."""

    def __init__(self, is_pseudo):
        self.is_pseudo, self.faults = is_pseudo, {}
        self._data, self._titles = set(), set()

    def allow(self, *texts):
        """The user's own words."""
        self._data.update(_WORD.findall(" ".join(map(str, texts)).lower()))

    def allow_table(self, table):
        self._titles.update(table.columns)
        self.allow(*table.columns, *table.select_dtypes(exclude="number").to_numpy().ravel())

    def look(self, place, window):
        """And into each popover that the user could open there."""
        for _ in range(3):  # each layout tells the next one up
            QApplication.processEvents()
        shown = [each for each in (window, *window.findChildren(QWidget)) if each.isVisible()]
        own = (each for each in shown if not _is_not_translated(each))
        self.read(place, (text for each in own for text in texts_of(each)))
        self.note(place, _cut(window, shown, self._titles))
        for popover in window.findChildren(Popover):
            if popover.parentWidget().isVisible() and popover.parentWidget().isEnabled():
                popover.open()
                self.look(f"{place}, popover", popover)
                popover.close()

    def read(self, place, texts):
        for text in set(filter(None, texts)) if self.is_pseudo else ():
            plain = _NEUTRAL.sub("", html.unescape(re.sub(r"</?[a-z][^<>]*>", " ", str(text))))
            found = [each for each in _WORD.findall(plain) if each.lower() not in self._data]
            if found := found + _POINTED.findall(plain):
                self.note(place, [f"{' '.join(dict.fromkeys(found))} in English: “{text}”"])

    def note(self, place, faults):
        for fault in faults:
            self.faults.setdefault(fault, place)

    @property
    def report(self):
        return "\n".join(f"{place}: {fault}" for fault, place in self.faults.items())


def texts_of(widget):
    yield from (widget.toolTip(), widget.accessibleName(), widget.accessibleDescription())
    yield widget.windowTitle()
    yield from _commands(widget)
    if isinstance(widget, QLabel | QAbstractButton | QAbstractSpinBox | QLineEdit):
        yield widget.text()
    if isinstance(widget, QLineEdit | QPlainTextEdit):
        yield widget.placeholderText()
    elif isinstance(widget, QComboBox):
        yield from map(widget.itemText, range(widget.count()))
    elif isinstance(widget, QTabBar):
        yield from map(widget.tabText, range(widget.count()))
    elif isinstance(widget, QHeaderView):
        for at in range(widget.count()):
            yield from (widget.model().headerData(at, widget.orientation(), r) for r in _ROLES)
    elif isinstance(widget, QAbstractItemView):
        yield from _cells(widget.model())
    elif isinstance(widget, Chart):
        yield from chart_texts(widget)


def chart_texts(chart):
    canvas = chart.canvas
    cut = [each.area for each in canvas.shortened]
    yield from (text for text, area in canvas.texts if not any(map(area.intersects, cut)))
    yield from (each.text for each in (*canvas.shortened, *canvas.spots))
    if chart.result is not None:
        yield from (cell for line in (chart.table() or [])[:_MOST_ROWS] for cell in line)


def _is_not_translated(widget):
    """A letter has the customer's language, and a formula is set in a font without Chinese."""
    editor = widget.parent()
    is_passage = isinstance(editor, WordingEditor) and widget in (editor.list, editor.text)
    return is_passage or isinstance(widget, LetterPreview | FormulaView)


def _commands(widget):
    for action in widget.actions():
        yield action.text()
        if menu := QMenu.menuInAction(action):
            yield from _commands(menu)
    if isinstance(widget, QPushButton | QToolButton) and widget.menu():
        yield from _commands(widget.menu())


def _cells(model):
    for row in range(min(model.rowCount(), _MOST_ROWS)):
        for column in count():
            if not (index := model.index(row, column)).isValid():
                break
            yield from map(index.data, _ROLES)


def _cut(window, shown, users_columns):
    if window.width() > SCREEN[0] or window.height() > SCREEN[1]:
        yield f"the window has grown to {window.width()} × {window.height()}"
    for bar in (each for each in shown if isinstance(each, QTabBar)):
        if bar.sizeHint().width() > bar.width() + 1:
            yield f"the tabs from “{bar.tabText(0)}” are cut"
    for head in (each for each in shown if isinstance(each, QHeaderView)):
        for at in range(head.count() * (head.orientation() == Qt.Orientation.Horizontal)):
            title = str(head.model().headerData(at, head.orientation()) or "")
            needed = max(map(head.fontMetrics().horizontalAdvance, title.split("\n")))
            if 0 < head.sectionSize(at) < needed + _AROUND_A_TITLE and title not in users_columns:
                yield f"the column “{title}” is cut"
    found = looks.clipped(window)
    # A notice shows its first words beside a button that opens all of it.
    notices = [text for card in window.findChildren(Card) for text in card.notices.texts]
    yield from (each for each in found if not any(t in each for t in notices))
