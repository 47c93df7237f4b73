"""Works the preparation page through its controls, as a user does."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLineEdit

from xai_desktop.ui.preparation.code_table import VALUE
from xai_desktop.ui.preparation.line_list import INPUT

LEFT, Keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier


class Hands:
    def __init__(self, window, until):
        self.window, self.until = window, until
        assert self.page.isVisible()
        self.settle()

    @property
    def page(self):
        return self.window.view("preparation").page

    @property
    def editor(self):
        return self.page.inputs.editor

    @property
    def names(self):
        return self.page.drafting.draft.preparation.names

    @property
    def verdict(self):
        return self.page.verdict.verdict.text()

    @property
    def evidence(self):
        return " ".join(each.text() for each in self.page.verdict.evidence)

    def settle(self):
        def idle():
            drafting = self.page and self.page.drafting
            busy = drafting and (drafting.busy or drafting.reader.busy)
            return not (busy or self.window.workspace.opener.status)

        self.until(idle)

    def press(self, name, within=None):
        (found,) = (
            each
            for each in (within or self.page).findChildren(QAbstractButton)
            if each.isVisible() and name in (each.text(), each.accessibleName())
        )
        assert found.isEnabled(), name
        found.click()
        self.settle()

    def select(self, *names):
        table, lines = self.page.inputs.table, self.page.inputs.list
        for at, name in enumerate(names):
            index = lines.index(lines.places.index(self.names.index(name)), INPUT)
            table.scrollTo(index)
            keys = Keys.ControlModifier if at else Keys.NoModifier
            QTest.mouseClick(table.viewport(), LEFT, keys, table.visualRect(index).center())
        self.settle()

    def type(self, field, text):
        assert field.isVisible()
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClicks(field, text)
        self.settle()

    def choose(self, choice, text):
        assert choice.isVisible()
        at = choice.findText(text)
        assert at >= 0, text
        choice.setCurrentIndex(at)
        choice.activated.emit(at)
        self.settle()

    def pick(self, button, words):
        assert button.isVisible()
        next(each for each in button.menu().actions() if each.text().startswith(words)).trigger()
        self.settle()

    def formula(self, text):
        self.press("A formula")
        self.type(self.editor.formula.text, text)

    def codes(self, codes):
        table = self.editor.codes
        for level, code in codes.items():
            cells = (table.model().index(at, VALUE) for at in range(table.model().rowCount()))
            table.scrollTo(index := next(each for each in cells if each.data() == level))
            QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(index).center())
            field = next(each for each in table.findChildren(QLineEdit) if each.isVisible())
            QTest.keyClicks(field, str(code))
            QTest.keyClick(field, Qt.Key.Key_Return)
            QApplication.processEvents()
        self.settle()

    def dialog(self):
        return next(each for each in self.page.findChildren(QDialog) if each.isVisible())

    def confirm(self, dialog):
        assert dialog.confirm.isEnabled()
        dialog.confirm.click()
        self.settle()
