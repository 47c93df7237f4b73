"""The class's answers, one question at a time. It may be on a projector."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QPlainTextEdit, QStackedWidget

from xai_desktop.faults import problem
from xai_desktop.files.classroom.lesson import ClassLesson, Exercise
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.share import ShareButton
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.lessons.classroom.guess_chart import GuessChart, Guesses
from xai_desktop.ui.lessons.classroom.words import asked_in_words
from xai_desktop.ui.lessons.guest import GuestPage, LessonLook
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import InlineMessage, Label, Segmented, button, column, row
from xai_desktop.ui.widgets.frames import framed
from xai_desktop.ui.widgets.prose import magnify
from xai_desktop.wording import quoted
from xai_desktop.workspace.classroom.tally import ClassTally, count_answers
from xai_desktop.workspace.status import Status

_KEYS = "← → questions  ·  Enter or Page Down shows the right answer, then goes on"
_VIEWS = (
    ("guesses", Phrase("Guesses")),
    ("reasons", Phrase("Reasons")),
    ("files", Phrase("Files")),
)
_NAMES = "This page shows the students' names."
_NO_ANSWERS = "No file here holds answers to this version of the lesson."
_LONGEST_QUESTION = 300  # so that the chart keeps its room


class Counting:
    """What the teacher has chosen. It outlasts the page, which is built anew for a projector."""

    def __init__(self, lesson: ClassLesson, paths: list[Path]) -> None:
        self.lesson, self.paths, self.at, self.namesakes = lesson, paths, 0, False
        self.tally: ClassTally | None = None


class ResultsPage(GuestPage):
    def __init__(self, counting: Counting, look: LessonLook) -> None:
        super().__init__()
        self.counting, self.jobs = counting, jobs_of(self)
        self.questions = QListWidget()
        self.questions.setWordWrap(True)
        self.questions.setAccessibleName(tr("Questions"))
        self.questions.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        steps = enumerate(counting.lesson.steps, 1)
        self.questions.addItems([f"{at}  {step.heading[:90]}" for at, step in steps])
        self.questions.setCurrentRow(counting.at)
        self.students, self.message = Label("", "heading"), InlineMessage()
        self.namesakes = QCheckBox(tr("Same name, different students"))
        self.namesakes.setChecked(counting.namesakes)
        self.question, self.summary = Label("", "title", wrap=True), Label("", tone="muted")
        views = [(key, tr(name)) for key, name in _VIEWS]
        self.views, self.chart = Segmented(tr("What to show"), views), GuessChart()
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAcceptDrops(False)
        self.right = button(tr("Show the right answer"), self._show, kind="primary")
        self.right.setCheckable(True)
        self._lay_out(look)
        self.questions.currentRowChanged.connect(self._choose)
        self.views.changed.connect(lambda _: self._show())
        self.namesakes.toggled.connect(self._take_namesakes)
        self.chart.failed.connect(lambda text: self.message.show_message(text, "error"))
        self.jobs.busy_changed.connect(self.status_changed.emit)
        self._take(counting.tally) if counting.tally else self.start()

    @property
    def step(self) -> Exercise:
        return self.counting.lesson.steps[self.counting.at]

    def status(self) -> Status:
        return Status(tr("Reading the answers"), True) if self.jobs.busy else Status(tr(_KEYS))

    def start(self) -> None:
        """Reads the files again."""
        counting = self.counting
        count = partial(count_answers, counting.lesson, list(counting.paths), counting.namesakes)
        self.jobs.call("count", count, self._take, self._fail)
        self._show()

    def stop(self) -> None:
        self.jobs.reset()

    def shut_down(self) -> None:
        self.jobs.close()

    def turn(self, by: int) -> None:
        if 0 <= self.counting.at + by < self.questions.count():
            self.questions.setCurrentRow(self.counting.at + by)

    def advance(self) -> None:
        if self.right.isEnabled() and not self.right.isChecked():
            self.right.click()
        else:
            self.turn(1)

    def _lay_out(self, look: LessonLook) -> None:
        parts = self.students, (self.questions, 1), self.message, self.namesakes
        left = framed("card", column(*parts, margins=14))
        left.setFixedWidth(round(260 * look.scale))
        self._stack = QStackedWidget()
        self._stack.addWidget(self.chart)
        self._stack.addWidget(self.text)
        foot = row(self.views, ShareButton(self.chart), None, self.right)
        top = column(self.question, self.summary, spacing=2)
        main = column(top, (self._stack, 1), foot, spacing=2 * GRID, margins=(24, 18, 24, 14))
        self.setLayout(row(left, (framed("card", main), 1)))
        self.namesakes.hide()
        self.chart.set_magnification(1.15 * look.scale)
        for widget in (self.questions, self.text):
            widget.setStyleSheet(f"font-size: {round(13 * look.scale)}px;")
        magnify(self, look.scale)

    def _take(self, tally: ClassTally) -> None:
        self.counting.tally = tally
        count = len(tally.counted)
        self.students.setText(Phrase(("{count:,} student", "{count:,} students"), count=count).text)
        self.namesakes.setVisible(tally.has_namesakes)
        self.message.clear()
        if tally.left_out:
            said = Phrase(
                ("{count:,} file is not counted.", "{count:,} files are not counted."),
                count=len(tally.left_out),
            )
            self.message.show_message(said.text, "warning", [(tr("See why"), self._show_files)])
        if not count:
            self.views.set_value("files")
        self._show()

    def _take_namesakes(self, namesakes: bool) -> None:
        self.counting.namesakes = namesakes
        self.start()

    def _choose(self, at: int) -> None:
        self.counting.at = max(at, 0)
        self.right.setChecked(False)
        self.views.set_value("guesses")
        self._show()

    def _show_files(self) -> None:
        self.views.set_value("files")
        self._show()

    def _show(self) -> None:
        step, tally, view = self.step, self.counting.tally, self.views.value()
        asked, is_shown = asked_in_words(step), self.right.isChecked()
        short = " ".join(asked.split())
        self.question.setText(short[:_LONGEST_QUESTION] + "…" * bool(short[_LONGEST_QUESTION:]))
        self.right.setEnabled(step.answer is not None and tally is not None)
        offer = tr("Hide the right answer" if is_shown else "Show the right answer")
        self.right.setText(offer if step.answer else tr("No choice is marked right"))
        self._stack.setCurrentWidget(self.chart if view == "guesses" else self.text)
        if tally is None:
            return
        answer = step.answer if is_shown else None
        found = Guesses(asked, step.choices, tally.counts(step), len(tally.counted), answer)
        self.chart.show_result(found)
        self.summary.setText(found.summary)
        self.text.setAccessibleName(tr(dict(_VIEWS)[view]))
        if view == "files":
            self.question.setText(tr("The files that were handed in"))
            self.summary.setText(tr(_NAMES if tally.counted else _NO_ANSWERS))
            self.text.setPlainText("\n".join(_files(tally)))
        elif view == "reasons":
            self.text.setPlainText("\n".join(_reasons(tally, step)) or tr("Nobody gave a reason."))

    def _fail(self, error: BaseException) -> None:
        self.message.show_message(problem(error), "error")


def _reasons(tally: ClassTally, step: Exercise) -> Iterator[str]:
    last = 0
    for choice, reason in tally.reasons(step):
        if choice != last:
            yield "\n" * bool(last) + f"{choice}  {step.choices[choice - 1]}"
        yield f"     – {' '.join(reason.split())}"
        last = choice


def _files(tally: ClassTally) -> Iterator[str]:
    if tally.left_out:
        yield tr("Not counted")
        for file, why in tally.left_out:
            # A reason that is about the file names it itself, though without its folder.
            name = Path(file).name
            if why.values.get("name") == name:
                yield f"     – {Phrase(why, name=file)}"
            else:
                yield f"     – {quoted([file])}: {why}"
        yield ""
    if tally.counted:
        yield tr("Counted")
    steps = len(tally.lesson.steps)
    for file, sheet in tally.counted:
        said = tr(
            "{name}: {count} of {steps}, in “{file}”",
            name=sheet.name,
            count=len(sheet.guesses),
            steps=steps,
            file=file,
        )
        yield f"     – {said}"
