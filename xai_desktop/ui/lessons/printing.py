"""Saving and printing a lesson's handout, or its answer key."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtPrintSupport import QPrintDialog, QPrinter

from xai_desktop.engine.steps import last
from xai_desktop.errors import XaiError
from xai_desktop.lessons.texts import LessonText, Library
from xai_desktop.tasks import Jobs
from xai_desktop.ui.documents.pages import Pages, paint_steps, pdf_steps
from xai_desktop.ui.lessons.handout import Worked, answer_key, handout
from xai_desktop.ui.lessons.page import LANE
from xai_desktop.ui.views import View
from xai_desktop.ui.widgets.save_dialog import ask_where


class LessonPaper(NamedTuple):
    text: LessonText
    work: Callable[[], Iterator[list[Worked] | None]]
    seed: int
    library: Library


class Handouts:
    """`paper` gives the lesson that is shown. With `key`, each method is for its answer key."""

    def __init__(
        self,
        view: View,
        jobs: Jobs,
        paper: Callable[[], LessonPaper | None],
        saved: Callable[[Path], object],
        fail: Callable[[BaseException], None],
    ) -> None:
        self._view, self._jobs, self._paper = view, jobs, paper
        self._saved, self._fail = saved, fail

    def ask_and_save(self, key: bool) -> None:
        if not (paper := self._paper()):
            return
        labels = paper.library.labels
        name = paper.text.title.strip("¿?？").replace("'", "") + f" ({labels['answer_key']})" * key
        if path := ask_where(self._view, labels["handout"], f"{name}.pdf", "PDF"):
            self.save(path, key)

    def ask_and_print(self, key: bool) -> None:
        printer = QPrinter()
        if self._paper() and QPrintDialog(printer, self._view).exec():
            self.print(printer, key)

    def save(self, path: Path, key: bool = False) -> None:
        disk = self._view.workspace.disk
        write = partial(disk.write, path, then=partial(self._saved, path), fail=self._fail)
        self._with_pages(lambda pages, title: last(pdf_steps([pages], write, title)), key)

    def print(self, printer: QPrinter, key: bool = False) -> None:
        self._with_pages(lambda pages, _: last(paint_steps([pages], printer)), key)

    def _with_pages(self, use: Callable[[Pages, str], object], key: bool) -> None:
        if not (paper := self._paper()):
            return
        text, work, seed, library = paper

        def arrived(worked: list[Worked] | None) -> None:
            try:
                if worked and key:
                    use(answer_key(text, worked, seed, library.terms), text.title)
                elif worked:
                    use(handout(text, worked, seed), text.title)
            except XaiError as error:
                self._fail(error)

        self._jobs.stream("handout", work, arrived, self._fail, lane=LANE)
