"""Editing a letter template, with the letter redrawn at each keystroke."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.lending.letter import write_letter
from xai_desktop.lending.templates import parse_template
from xai_desktop.messages import tr
from xai_desktop.ui.customer.forms import source_box
from xai_desktop.ui.customer.parts import panel, words
from xai_desktop.ui.widgets import InlineMessage, Label, button, column, row
from xai_desktop.workspace.lending import LendingSession

_HELP = (
    "This is the letter's layout. Its words, its translations and the logo are changed without "
    "HTML, in the policy under Letters. Save it under a new name to add a template."
)


class TemplateEditor(QWidget):
    drafted = Signal(object)  # a Letter
    finished = Signal(str)  # the name that it was saved under; empty if it was not

    def __init__(self, lending: LendingSession) -> None:
        super().__init__()
        self._lending = lending
        self.text = source_box(tr("Template"))
        self.name, self.message = QLineEdit(), InlineMessage()
        self.name.setAccessibleName(tr("Name of the template"))
        self.save = button(tr("Save and use"), self._save, kind="primary")
        cancel = button(tr("Cancel"), lambda: self.finished.emit(""))
        heading = (
            words(tr("Edit the template"), 1, "title"),
            words(tr(_HELP), 1, "small", "muted"),
        )
        foot = row(Label(tr("Save as")), self.name, cancel, self.save)
        self.setLayout(column(panel(*heading, self.text, self.message, foot, margins=16)))
        self.text.textChanged.connect(self._draft)

    def start(self, name: str) -> None:
        self.name.setText(Path(name).stem)
        self.text.setFocus()
        try:
            self.text.setPlainText(self._lending.templates.text(name))
        except XaiError as error:
            self._fail(error)

    def _draft(self) -> None:
        work, paper = self._lending.work, self._lending.paper
        assert work is not None
        self.message.clear()
        try:
            logo = self._lending.templates.logo(work.policy)
            template = replace(parse_template(self.text.toPlainText()), logo=logo)
            parts = (work.policy, work.applicant, work.decision, work.review)
            self.drafted.emit(write_letter(template, *parts, paper, self._lending.received))
        except XaiError as error:
            self._fail(error)
        self.save.setEnabled(not self.message.text())

    def _save(self) -> None:
        name = self.name.text().strip()
        if re.fullmatch(r"\w[\w -]{0,60}", name):
            then = partial(self.finished.emit, name)
            self._lending.save_template(name, self.text.toPlainText(), then, self._fail)
        else:
            self._fail(XaiError("Name the template with letters, digits, spaces and hyphens."))

    def _fail(self, error: BaseException) -> None:
        self.message.show_message(problem(error), "error")
