"""A field of the application form, which says beneath itself how it was read."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QComboBox, QLayout, QLineEdit, QPlainTextEdit, QPushButton, QWidget

from xai_desktop.lending.read_value import SHIFTED, SUSPECT, UNUSUAL, ReadValue, Unread
from xai_desktop.messages import Message, tr
from xai_desktop.ui.customer.forms import Chooser
from xai_desktop.ui.customer.parts import words
from xai_desktop.ui.theme import Tone, restyle
from xai_desktop.ui.widgets import Label, button, column, row
from xai_desktop.ui.widgets.layout import discard

_WIDEST = 1040
Editor = QLineEdit | QPlainTextEdit | QComboBox


class EntryField(QWidget):
    """A value stays exactly as it came until its text is changed: it is never read back."""

    changed = Signal()

    def __init__(
        self,
        title: str,
        editor: Editor,
        read: Callable[[str], ReadValue] = lambda text: ReadValue(text.strip()),
        *,
        spell: Callable[[Any], str] = str,
        echo: Callable[[Any], str] | None = None,
        judge: Callable[[Any], ReadValue] = ReadValue,
        hint: str = "",
    ) -> None:
        """`spell` puts a value in the editor, and `echo` beneath it. `judge` checks a choice."""
        super().__init__()
        self.editor, self.note = editor, words("", 1, "caption", "faint")
        self.answers: list[QPushButton] = []
        self._read, self._spell, self._echo, self._hint = read, spell, echo, hint
        self._judge = judge
        self._settled: dict[str, ReadValue] = {}  # by text
        self._told: ReadValue | None = None
        self._answers = row(None, spacing=4)
        editor.setAccessibleName(title)
        editor.setMinimumWidth(80)  # or a long choice would widen its column
        editor.installEventFilter(self)
        self.note.setMinimumHeight(self.note.fontMetrics().height())
        heading = Label(title, "small", "muted", elide=True)
        self.setLayout(column(heading, editor, self.note, self._answers, None, spacing=3))
        self.setFocusProxy(editor)
        edited = editor.currentIndexChanged if isinstance(editor, QComboBox) else editor.textChanged
        edited.connect(lambda *_: self._edited())
        self._say(hint, "faint")

    @property
    def reading(self) -> ReadValue:
        text = self._text()
        return self._settled.get(text) or self._read(text)

    def hold(self, found: ReadValue) -> None:
        value = found.value
        spell = str if isinstance(value, Unread) else self._spell
        self._set_text("" if value in (None, "") else spell(value))
        if not (found.fault and found.fault.code == SHIFTED):  # which is to be read afresh
            self._settled[self._text()] = found
        self.tell()

    def refuse(self, fault: Message, may_stand: bool = False) -> None:
        """Until the text is changed or, if it `may_stand`, confirmed."""
        fault = Message(UNUSUAL, fault) if may_stand else fault
        self._settled[self._text()] = ReadValue(self.reading.value, fault)
        self.tell()

    def tell(self, finished: bool = True) -> None:
        """What is half typed is not yet at fault."""
        found = self.reading
        if found.fault and not finished:
            found = ReadValue()
        if found == self._told:
            return
        self._told = found
        for old in self.answers:
            discard(old)
        offers = {name: partial(self._choose, value) for name, value in found.choices.items()}
        if found.fault and found.fault.code in (UNUSUAL, SUSPECT):
            answer = tr("Leave it empty") if found.value in (None, "") else tr("It is right")
            offers = {answer: partial(self._confirm, found.value)}
        self.answers = [button(name, answer) for name, answer in offers.items()]
        for at, each in enumerate(self.answers):
            self._answers.insertWidget(at, each)
            each.show()
        restyle(self.editor, invalid=bool(found.fault and not offers))
        if found.fault:
            self._say(found.fault.text, "warn" if offers else "bad")
        elif self._echo and found.value not in (None, ""):
            self._say(tr("Read as {value}", value=self._echo(found.value)), "muted")
        else:
            self._say(self._hint, "faint")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and self.isVisible():
            self.tell()
        return False

    def _edited(self) -> None:
        self.tell(finished=isinstance(self.editor, QComboBox))
        self.changed.emit()

    def _choose(self, value: Any) -> None:
        self.editor.setFocus()
        self.hold(self._judge(value))
        self.changed.emit()

    def _confirm(self, value: Any) -> None:
        self.editor.setFocus()
        self._settled[self._text()] = ReadValue(value)
        self._edited()

    def _say(self, text: str, tone: Tone) -> None:
        self.note.setText(text)
        self.note.set_tone(tone)
        self.editor.setAccessibleDescription(text)

    def _text(self) -> str:
        if isinstance(self.editor, QComboBox):
            return self.editor.currentText()
        return (
            self.editor.text() if isinstance(self.editor, QLineEdit) else self.editor.toPlainText()
        )

    def _set_text(self, text: str) -> None:
        if isinstance(self.editor, QComboBox):
            if text and self.editor.findText(text) < 0:
                self.editor.addItem(text)
            self.editor.setCurrentIndex(max(self.editor.findText(text), 0))
        elif isinstance(self.editor, QLineEdit):
            self.editor.setText(text)
            self.editor.setCursorPosition(0)
        else:
            self.editor.setPlainText(text)


def centred(card: QWidget) -> QLayout:
    card.setMaximumWidth(_WIDEST)
    return row(None, (card, 100), None, spacing=0)


def choice_field(
    title: str,
    nothing: tuple[Any, str],
    names: Mapping[Any, str],
    hint: str = "",
    read_other: Callable[[str], ReadValue] = ReadValue,
) -> EntryField:
    """`names` are by value. `nothing` is the first choice, with its words.

    `read_other` is for a text that came with the application, and is none of the choices.
    """
    given = [nothing[1], *names.values()]
    # Two codes can have one name.
    texts = {v: f"{name} ({v})" if given.count(name) > 1 else name for v, name in names.items()}
    values = {text: value for value, text in [nothing, *texts.items()]}
    box = Chooser()
    box.addItems(list(values))
    box.setMaxVisibleItems(16)
    return EntryField(
        title,
        box,
        lambda text: ReadValue(values[text]) if text in values else read_other(text),
        spell=lambda value: texts.get(value, str(value)),
        hint=hint,
    )
