"""From a teacher to two students and back, each in a window with a profile of their own."""

import shutil

import openpyxl
import pypdfium2
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from tests.class_lessons import loan_files, picture_files, program_files
from tests.ui.looks import clipped, unnamed, unreachable
from xai_desktop.files.models import remember_consent
from xai_desktop.messages import tr
from xai_desktop.workspace.commands import ChooseRow, SetCase
from xai_desktop.workspace.state import CaseState

pytestmark = pytest.mark.slow
Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
QUESTION = "Which counts most: <b>debt</b>, **age** or {neither}?"


def look(user, screen):
    page = user.window.view("lessons")
    assert (screen, clipped(page), unnamed(page)) == (screen, [], [])


class User:
    def __init__(self, start, monkeypatch, home):
        monkeypatch.setenv("XAI_DESKTOP_HOME", str(home))
        self.app, self.home, self._monkeypatch = start(), home, monkeypatch
        self.window = self.app.window

    @property
    def view(self):
        return self.window.view("lessons")

    @property
    def page(self):
        return self.view.guest

    def wait(self):
        self.app.until(lambda: not self.app.opening.jobs.busy and not self.view.status().busy)
        self.app.until(
            lambda: not (self.page and hasattr(self.page, "jobs") and self.page.jobs.busy)
        )
        self.app.written()
        QApplication.processEvents()

    def drop(self, *paths):
        self.app.drop(*paths)
        self.wait()

    def click(self, widget):
        self.app.click(widget)
        self.wait()

    def press(self, *keys):
        for key in keys:
            self.app.press(key)
            self.wait()

    def tool(self, name):
        self.click(self.view.room.tools[name])

    def will_save(self, path):
        self._monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
        self._monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(path)])
        return path

    def ask(self, question, choices, right, takeaway):
        """Of the open case."""
        self.app.settle()
        self.app.press(Key.Key_L, CONTROL | Qt.KeyboardModifier.ShiftModifier)
        self.wait()
        assert self.view.message.text() == ""
        form = self.page.form
        self.app.type(form.question, question)
        for at, choice in enumerate(choices):
            if at > 1:
                self.click(form.add_choice)
            self.app.type(form.choices[at], choice)
        form.marks.button(right).click()
        self.app.type(form.move_hint, "Change it, and watch the prediction.")
        self.app.type(form.takeaway, takeaway)
        return form


def make_lesson(user, originals):
    app = user.app
    files, risk = loan_files(originals / "loans")
    app.drop(*files)
    app.workspace.apply(SetCase(CaseState(row=3, edits={"debt": 70})))
    user.ask(QUESTION, ["Debt", "Age", "Neither"], 1, "Debt decides.").methods["lime"].click()
    app.drop(*picture_files(originals / "colours"))
    user.window.show_view("explain")
    app.workspace.apply(ChooseRow(1))
    form = user.ask("Which colour will it name?", ["Red", "Blue"], 0, "One patch is enough.")
    form.shows_prediction.click()
    remember_consent((program := program_files(originals / "mood"))[0])
    app.drop(*program)
    app.workspace.apply(SetCase(CaseState(edits={"text": "a good and warm day"})))
    user.ask("Does one word decide?", ["Yes", "No"], 2, "Two words share it.")
    user.page.add_built_in.menu().actions()[1].menu().actions()[0].trigger()
    user.click(user.page.up)
    user.tool("save")
    assert user.view.message.text() == tr("Give the lesson a title.")
    app.type(user.page.title, "Three kinds of case")
    assert user.view.message.text() == ""
    app.type(user.page.intro, "Guess before you look.")
    user.page.steps.setCurrentRow(0)
    user.wait()
    return risk


def test_the_round_trip(start, monkeypatch, tmp_path):
    originals, handed_in = tmp_path / "originals", tmp_path / "handed in"
    for folder in (originals, handed_in):
        folder.mkdir()
    teacher = User(start, monkeypatch, tmp_path / "teacher")
    risk = make_lesson(teacher, originals)
    look(teacher, "composer")
    assert unreachable(teacher.page) == []
    made = teacher.page.draft.lesson
    assert teacher.window.close()  # unsaved
    shutil.rmtree(originals)

    teacher = User(start, monkeypatch, tmp_path / "teacher")
    teacher.window.show_view("lessons")
    teacher.app.until(lambda: teacher.view.contents.note.buttons)
    look(teacher, "contents")
    teacher.click(teacher.view.contents.note.buttons[0])
    assert teacher.page.draft.lesson == made
    teacher.tool("preview")
    assert teacher.page.stage.header.prediction.scores[0] == pytest.approx(risk(3, debt=70))
    teacher.page.stage.editor.fields[0].edited.emit(80, None)
    teacher.tool("keep")
    assert teacher.page.form.step.case.prediction.scores[0] == pytest.approx(risk(3, debt=80))
    teacher.window.menus.undo.trigger()
    assert teacher.page.draft.lesson == made
    lesson = teacher.will_save(tmp_path / "three.xailesson")
    teacher.window.menus.save.trigger()  # with no model open
    teacher.wait()
    assert not teacher.page.draft.modified
    printed = {}
    for name in ("save_handout", "save_key"):
        pdf = teacher.will_save(tmp_path / f"{name}.pdf")
        getattr(teacher.view.bar, name).trigger()
        teacher.wait()
        printed[name] = pdf_text(pdf)
    assert "Debt decides." in printed["save_key"]
    assert "Debt decides." not in printed["save_handout"]
    assert QUESTION in printed["save_handout"].replace("\u2060", "")
    assert teacher.window.close()

    first = User(start, monkeypatch, tmp_path / "first")
    first.app.open()
    first.app.workspace.apply(SetCase(CaseState(row=5, edits={"debt": 1})))
    own_work = first.app.workspace.document
    first.drop(lesson)
    first.app.type(first.page.name, "Student 1")
    look(first, "cover")
    first.press(Key.Key_Return)
    stage = first.page.stage
    first.press(Key.Key_Return)  # no guess, no reveal
    assert (stage.panes, stage.bench.explaining.methods) == ({}, [])
    look(first, "table, before")
    debt = next(each for each in stage.editor.fields if each.column.name == "debt")
    debt.edited.emit(10, None)
    first.wait()
    assert stage.header.prediction is None
    first.press(Key.Key_2, Key.Key_1)
    assert stage.header.prediction.scores[0] == pytest.approx(risk(3, debt=10))
    first.app.type(first.page.note.reason, "=old people")
    look(first, "table, guessed")
    first.press(Key.Key_Return, Key.Key_Return)
    assert [name for name, pane in stage.panes.items() if pane.result.done] == ["shap", "lime"]
    assert stage.panes["shap"].result.parts[0].label.startswith("debt")
    look(first, "table, revealed")
    first.press(Key.Key_Return)
    assert first.page.stage.header.prediction is None
    look(first, "picture, before")
    first.page.stage.editor.painter.setFocus()  # as after a stroke
    first.press(Key.Key_1, Key.Key_PageDown)
    first.view.setFocus()
    assert first.page.stage.header.prediction.label == "red"
    look(first, "picture, revealed")
    stage = first.page.stage
    for chosen, question in ((stage.classes.against, "versus"), (stage.classes.bars, "target")):
        first.click(stage.choose_class)
        name = stage.classes.bars[1].name
        first.click(chosen[1])
        assert getattr(stage.panes["shap"].result, question) == name != "red"
    first.window.resize(1280, 720)
    first.click(first.view.bar.projector)
    look(first, "picture, projector")
    first.window.resize(1366, 768)
    first.click(first.view.bar.projector)
    first.press(Key.Key_Return, Key.Key_Return)
    assert not first.page.page.progress.revealed
    assert not first.window.menus.reset.isEnabled()  # it would act on the student's own work
    boxes = first.page.page.stage.boxes
    first.page.page.step_once()
    first.wait()
    assert [box.content.isVisible() for box in boxes] == [True, False, False]
    first.press(Key.Key_3)
    assert all(box.content.isVisible() for box in boxes)
    first.press(Key.Key_Return)
    look(first, "built in")
    first.press(Key.Key_Return)
    assert "any code" in first.page.message.text()
    assert not (first.home / "has-run").exists()
    look(first, "consent")
    first.click(first.page.message.buttons[0])
    first.press(Key.Key_2, Key.Key_Return)
    assert first.page.stage.header.prediction.score == pytest.approx(0.9)
    look(first, "text, revealed")
    assert not first.page.stage.editor.picker.method.isVisible()  # there is only SHAP
    first.press(Key.Key_Return)
    first.will_save(handed_in / "one.xaianswers")
    first.click(first.page.save)
    look(first, "end")
    assert first.app.workspace.document is own_work
    assert first.window.close()

    second = User(start, monkeypatch, tmp_path / "second")
    second.drop(lesson)
    second.app.type(second.page.name, "Student 2")
    second.press(Key.Key_Return, Key.Key_1, Key.Key_Return)
    early = second.will_save(handed_in / "two, early.xaianswers")
    second.app.press(Key.Key_S, CONTROL)
    second.wait()
    second.press(Key.Key_Right, Key.Key_2)
    assert second.window.close()  # with one more guess than the file has
    second = User(start, monkeypatch, tmp_path / "second")
    second.drop(early)
    assert "Open that lesson" in second.view.message.text()
    second.drop(lesson)
    assert second.page.step.question == "Which colour will it name?"
    second.press(Key.Key_Right, Key.Key_Right, Key.Key_Right)
    second.will_save(handed_in / "two.xaianswers")
    second.click(second.page.save)
    assert not (second.home / "has-run").exists()
    assert second.window.close()

    (handed_in / "notes.txt").write_text("Not answers.")
    teacher = User(start, monkeypatch, tmp_path / "teacher")
    teacher.drop(lesson)
    teacher.drop(handed_in)
    page = teacher.page
    tally = page.counting.tally
    assert [tally.counts(step) for step in made.steps] == [[1, 1, 0], [1, 1], [0, 0, 1], [0, 1]]
    assert [each.file for each in tally.left_out] == ["notes.txt", "two, early.xaianswers"]
    assert page.chart.table()[1] == ["Debt", "1", "50 %"]
    look(teacher, "results")
    teacher.press(Key.Key_Return)
    assert page.chart.table()[1][0] == "Debt (right)"
    look(teacher, "results, shown")
    teacher.click(page.message.buttons[0])
    look(teacher, "results, files")
    teacher.press(Key.Key_Right, Key.Key_Left)
    assert page.chart.result.answer is None
    table = teacher.will_save(tmp_path / "class.xlsx")
    teacher.tool("export")
    row = next(openpyxl.load_workbook(table)["Students"].iter_rows(2, values_only=True))
    assert row == ("Student 1", "one.xaianswers", 1, QUESTION, "Age", "no", "=old people")
    (other := tmp_path / "essays").mkdir()
    teacher.drop(other)
    assert "No file here" in teacher.page.summary.text()
    teacher.tool("back")
    teacher.click(teacher.page.teachers[0])
    assert (teacher.page.draft.lesson, teacher.page.draft.path) == (made, lesson)
    handed_out = lesson.read_bytes()
    teacher.app.type(teacher.page.form.question, "Which counts least?")
    teacher.tool("save")
    assert lesson.read_bytes() == handed_out
    look(teacher, "overwriting")
    teacher.click(teacher.view.message.buttons[1])
    assert lesson.read_bytes() != handed_out


def pdf_text(path):
    return "".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))
