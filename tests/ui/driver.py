"""Works the real window as a user does, with a small model whose answers are known."""

import numpy as np
import pandas as pd
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication
from scipy.special import expit

from xai_desktop.engine.model import Model
from xai_desktop.workspace.commands import SetOptions
from xai_desktop.workspace.document import lane_of
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.state import Source

PATIENCE_MS = 120_000


def risk(table):
    log_odds = (table["debt"].fillna(50) - 50) / 8 + (table["home"] == "rent") - 0.5
    return expit(log_odds.to_numpy(float))


def classify(table):
    return np.column_stack([1 - risk(table), risk(table)])


def people(count=300):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "debt": random.integers(0, 101, count),
            "age": random.integers(18, 80, count),
            "home": random.choice(["own", "rent", "<b>x</b>"], count),
        }
    )
    return table.assign(result=np.where(random.random(count) < risk(table), "bad", "good"))


def paired(predict=classify, table=None, **fields):
    table = people() if table is None else table
    columns = tuple(table.columns.drop("result"))
    fields = {"classes": ("good", "bad"), "columns": columns} | fields
    source = Source(model="risk.py", data="people.csv")
    return advance(Pieces(source, Model(predict=predict, **fields), table))[1]


class Driver:
    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot
        self.workspace, self.opener = window.workspace, window.workspace.opener
        self.opening = window.opening

    @property
    def view(self):
        return self.window.view("explain")

    @property
    def editor(self):
        return self.view.case_pane.editor

    @property
    def status(self):
        return self.window.status_line.label.text()

    def field(self, name):
        return next(field for field in self.editor.fields if field.column.name == name)

    @property
    def is_busy(self):
        """With a model's work. The copy of unsaved work has its own wait."""
        return self.workspace.scheduler.is_busy(lane_of(self.workspace.pairing))

    def set_options(self, method, options):
        self.workspace.apply(SetOptions(method, options))

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        self.until(lambda: not self.opener.status and not self.opening.jobs.busy)
        if self.workspace.pairing:
            self.until(lambda: not self.is_busy and not self.view.status().busy)
            self.until(lambda: not self.view.browser.jobs.busy)

    def written(self):
        """Waits until the files that were asked for are on disk."""
        self.until(lambda: not self.workspace.disk.jobs.busy)

    def open(self, *arguments, **fields):
        self.workspace.begin(paired(*arguments, **fields))
        self.settle()

    def click(self, widget, at=None):
        assert widget.isVisible()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())

    def answer(self, text):
        self.click(next(each for each in self.opening.message.buttons if each.text() == text))
        self.settle()

    def type(self, line, text):
        line.setFocus()
        line.selectAll()
        self.qtbot.keyClick(line, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(line, text)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def drop(self, *paths):
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        how = (
            Qt.DropAction.CopyAction,
            mime,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(self.window, kind(QPointF(400, 300), *how))
        self.settle()

    def assert_explains(self, probabilities):
        """The header and all three panes are finished, and about an input with these scores."""
        view = self.view
        at = view.header.prediction.explained()
        best, explained = probabilities[at], view.header.prediction.classes[at]
        np.testing.assert_allclose(view.header.prediction.scores, probabilities, atol=1e-9)
        assert view.header.summary.text()
        for name, pane in view.panes.items():
            assert not pane.message.text()
            assert pane.result.done
            assert not pane.stale
            assert pane.result.target == (
                explained if name in ("shap", "lime") else view.header.prediction.label
            )
        shap = view.shap.result
        total = shap.base + sum(part.weight for part in shap.parts)
        np.testing.assert_allclose(expit(total) if shap.sigmoid else total, best, atol=1e-4)
        np.testing.assert_allclose(view.panes["lime"].result.prediction, best, atol=1e-9)
