"""Works the Lessons tab as a student does."""

from PySide6.QtGui import QTextDocumentFragment


def plain(label):
    return QTextDocumentFragment.fromHtml(label.text()).toPlainText()


class Classroom:
    def __init__(self, app):
        self.app, self.window, self.qtbot = app, app.window, app.qtbot
        self.window.show_view("lessons")
        self.view = self.window.view("lessons")

    @property
    def page(self):
        return self.view.page

    @property
    def place(self):
        return self.view.lesson, self.view.at

    def settle(self):
        self.app.until(lambda: not any(map(self.view.jobs.running, ("texts", "lesson", "scene"))))
        self.app.until(lambda: not any(map(self.view.jobs.running, ("formula", "handout"))))
        self.app.written()
        self.qtbot.wait(1)

    def open(self, lesson, at=0):
        self.view.open_lesson(lesson, at)
        self.settle()

    def click(self, widget, at=None):
        self.app.click(widget, at)
        self.settle()

    def press(self, key):
        self.app.press(key)
        self.settle()

    def content(self, at=0):
        return self.page.stage.boxes[at].content

    def fact(self, name):
        return self.page.scene.facts[name].value
