"""The line above a lesson: where we are, and the teacher's tools."""

from collections.abc import Iterable, Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QMenu, QPushButton, QSpinBox, QWidget

from xai_desktop.ui.widgets import Label, Segmented, button, no_mnemonic, row, tooltip
from xai_desktop.ui.widgets.frames import Replaceable

MOST_SEEDS = 9999


class LessonBar(QWidget):
    step_chosen = Signal(object)

    def __init__(self, labels: Mapping[str, str], seed: int, projector: bool) -> None:
        super().__init__()

        def tool(name: str, picture: str) -> QPushButton:
            return button(labels[name], kind="quiet", icon_name=picture)

        self.home = tool("all_lessons", "squares-four")
        self.title = Label("", "heading", elide=True)
        self.steps = Segmented(labels["steps"])
        self.steps.changed.connect(self.step_chosen)
        self.seed = QSpinBox(minimum=1, maximum=MOST_SEEDS, value=seed)
        self.seed.setKeyboardTracking(False)
        self.seed.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.seed.setAccessibleName(labels["seed"])
        self.seed.setToolTip(tooltip(labels["seed_tip"]))
        self.seed.setFixedWidth(48)
        self.new_draw, self.handout = tool("new_draw", "shuffle"), tool("handout", "printer")
        self.glossary = tool("glossary", "book-open")
        self.projector = tool("projector", "projector-screen")
        self.projector.setCheckable(True)
        self.projector.setChecked(projector)
        self.projector.setStyleSheet("QPushButton:checked { border-color: palette(highlight); }")
        menu = QMenu(self)
        self.save_handout, self.print_handout = (
            menu.addAction(no_mnemonic(labels[name])) for name in ("save_handout", "print_handout")
        )
        menu.addSeparator()
        self.save_key, self.print_key = (
            menu.addAction(no_mnemonic(labels[name])) for name in ("save_key", "print_key")
        )
        self.handout.setMenu(menu)
        # The menu swallows the pointer's leaving, so the button would stay lit.
        menu.aboutToHide.connect(self._unlight_handout)
        self.handout.setStyleSheet("padding-right: 18px;")
        draw = Label(labels["seed"], "small", "muted")
        place = self.home, self.title, self.steps
        tools = draw, self.seed, self.new_draw, self.handout
        self._in_lesson = *place, *tools
        self._guests = Replaceable()
        right = self._guests, *tools, self.glossary, self.projector
        self.setLayout(row(*place, None, *right, spacing=6))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The Enter that confirms a draw's number must not turn the page too."""
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        event.setAccepted(enter and not isinstance(QApplication.focusWidget(), QPushButton))

    def show_place(self, title: str = "", steps: Sequence[str] = (), at: int = 0) -> None:
        """With no title, only the tools that the contents page needs."""
        for widget in self._in_lesson:
            widget.setVisible(bool(title))
        self.title.setText(title)
        self.steps.set_choices((place, str(place + 1)) for place in range(len(steps)))
        if steps:
            self.steps.set_value(at)
        self._guests.hide()

    def show_guests(self, tools: Iterable[QWidget], title: str = "", handout: bool = False) -> None:
        """The tools for teachers' own lessons. With a title, such a lesson is shown."""
        self.show_place()
        self.title.setText(title)
        for widget, is_shown in ((self.home, title), (self.title, title), (self.handout, handout)):
            widget.setVisible(bool(is_shown))
        self._guests.hold(row(*tools, spacing=6))
        self._guests.show()

    def _unlight_handout(self) -> None:
        self.handout.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
