"""Asks for a photo or a sentence, and for the model to put it to."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from xai_desktop.engine.arrays import Pixels
from xai_desktop.examples.ready_made import READY_MADE
from xai_desktop.messages import tr
from xai_desktop.ui.custom_input.inputs import PhotoInput, SentenceInput
from xai_desktop.ui.custom_input.models import ModelChoice
from xai_desktop.ui.opening.question_dialog import QuestionDialog
from xai_desktop.ui.widgets import Label, Segmented, column, row
from xai_desktop.workspace.state import Source

_WHY = "See what a model makes of it, and which parts decide its answer."
_WIDTH = 560


class CustomInputDialog(QuestionDialog):
    """It is kept between uses, so a failed download loses nothing that was typed."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(tr("Your photo or sentence"), tr(_WHY), tr("Explain"), parent)
        self.kinds = Segmented(
            tr("What to explain"), [("image", tr("A photo")), ("text", tr("A sentence"))]
        )
        self.photo, self.sentence = PhotoInput(), SentenceInput()
        self.models = {kind: ModelChoice(offer) for kind, offer in READY_MADE.items()}
        content = column(row(self.kinds, None), self.photo, self.sentence)
        content.addSpacing(4)
        content.addLayout(column(Label(tr("Which model?"), "strong"), *self.models.values()))
        self._page.insertLayout(1, content)
        self.kinds.changed.connect(self.show_kind)
        self.photo.changed.connect(self._photo_changed)
        self.photo.warned.connect(lambda why: self.message.show_message(why, "warning"))
        self.sentence.textChanged.connect(self._check)
        for choice in self.models.values():
            choice.changed.connect(self._check)
        QShortcut(QKeySequence.StandardKey.Paste, self.photo, self.photo.paste.click)

    @property
    def kind(self) -> str:
        return self.kinds.value()

    @property
    def custom_input(self) -> Pixels | str | None:
        if self.kind == "image":
            return self.photo.picture
        return self.sentence.toPlainText().strip() or None

    @property
    def source(self) -> Source | None:
        return self.models[self.kind].source

    def show_kind(self, kind: str) -> None:
        self.kinds.set_value(kind)
        self.message.clear()
        for name, field in (("image", self.photo), ("text", self.sentence)):
            field.setVisible(name == kind)
            self.models[name].setVisible(name == kind)
        self._check()
        self._fit()
        (self.photo if kind == "image" else self.sentence).setFocus()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # a message or a choice came or went
            self._fit()
        return super().event(event)

    def _fit(self) -> None:
        self._page.activate()
        width = max(_WIDTH, self._page.totalMinimumSize().width())
        self.setFixedSize(width, self.heightForWidth(width))

    def _photo_changed(self) -> None:
        self.message.clear()
        self._check()
        if self.kind == "image" and self.confirm.isEnabled():
            self.confirm.setFocus()

    def _check(self) -> None:
        self.confirm.setEnabled(self.custom_input is not None and self.source is not None)
