"""Buttons and switches. They take focus from the keyboard only, so a click leaves no ring."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QDialog,
    QFrame,
    QMenu,
    QPushButton,
    QSizePolicy,
    QToolButton,
)

from xai_desktop.ui.theme import font, icon, restyle
from xai_desktop.ui.widgets.layout import discard, row
from xai_desktop.ui.widgets.text import no_mnemonic, tooltip

ButtonKind = Literal["normal", "primary", "quiet"]


class _Button(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt lets Enter press a button only in a dialog, where each says whether it may."""
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        is_alone = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if not (is_enter and is_alone) or isinstance(self.window(), QDialog):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():  # a key that is held would press the next one too
            self.click()


def button(
    text: str,
    on_click: Callable[[], object] | None = None,
    *,
    kind: ButtonKind = "normal",
    icon_name: str = "",
) -> QPushButton:
    made = _Button(no_mnemonic(text))
    made.setProperty("kind", kind)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if kind == "quiet":
        made.setFont(font("small"))
    if icon_name:
        made.setIcon(_icon_for(kind, icon_name))
    if on_click:
        made.clicked.connect(on_click)
    return made


def change_kind(made: QPushButton, kind: ButtonKind, icon_name: str) -> None:
    restyle(made, kind=kind)
    made.setIcon(_icon_for(kind, icon_name))


def _icon_for(kind: ButtonKind, name: str) -> QIcon:
    if kind == "primary":
        return icon(name, "on_accent")
    return icon(name, "accent" if kind == "quiet" else "muted")


class IconButton(QToolButton):
    """A button that shows only an icon; `name` is its tooltip and its accessible name."""

    def __init__(
        self,
        icon_name: str,
        name: str,
        on_click: Callable[[], object] | None = None,
        *,
        checkable: bool = False,
    ) -> None:
        super().__init__()
        self.setCheckable(checkable)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setIconSize(QSize(18, 18))
        self.setFixedSize(24, 24)
        self.set_face(icon_name, name)
        if on_click:
            self.clicked.connect(on_click)

    def set_face(self, icon_name: str, name: str) -> None:
        self.setIcon(icon(icon_name))
        self.setToolTip(tooltip(name))
        self.setAccessibleName(name)

    def set_menu(self, menu: QMenu) -> None:
        """A click opens it at once."""
        self.setMenu(menu)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)


class Segmented(QFrame):
    """One choice among a few, given as (value, text). Only the user's choice emits `changed`."""

    changed = Signal(object)

    def __init__(self, name: str, choices: Iterable[tuple[Any, str]] = ()) -> None:
        super().__init__()
        self.setProperty("kind", "segmented")
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self._row = row(spacing=0, margins=2)
        self.setLayout(self._row)
        self._choices: list[tuple[Any, str]] = []
        self._current = -1
        self._group = QButtonGroup(self)
        self._group.idClicked.connect(self._choose)
        self.set_choices(choices)

    def set_choices(self, choices: Iterable[tuple[Any, str]]) -> None:
        """Replace the choices and pick the first, unless they are the same as before."""
        choices = list(choices)
        if choices == self._choices:
            return
        self._choices = choices
        for old in self._group.buttons():
            self._group.removeButton(old)
            discard(old)
        for position, (_, text) in enumerate(choices):
            segment = button(text)
            segment.setFont(font("small"))
            segment.setCheckable(True)
            segment.setAccessibleName(text)
            self._group.addButton(segment, position)
            self._row.addWidget(segment)
        self._current = -1
        if choices:
            self.set_value(choices[0][0])

    def value(self) -> Any:
        return self._choices[self._current][0] if self._choices else None

    def set_value(self, value: Any) -> None:
        self._current = [choice for choice, _ in self._choices].index(value)
        self._group.button(self._current).setChecked(True)

    def _choose(self, position: int) -> None:
        if position != self._current:
            self._current = position
            self.changed.emit(self.value())
