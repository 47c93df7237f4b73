"""The right of an exercise: the case to move, its prediction and, at last, its explanations."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Part
from xai_desktop.engine.summary import summarise
from xai_desktop.files.classroom.lesson import Exercise
from xai_desktop.messages import tr
from xai_desktop.ui.editors import EDITORS, Editor
from xai_desktop.ui.editors.image import ImageEditor
from xai_desktop.ui.editors.text.editor import TextEditor
from xai_desktop.ui.explain.panes.join import Joining
from xai_desktop.ui.explain.panes.prediction import PredictionHeader
from xai_desktop.ui.explain.panes.top_classes import TopClasses, brief_words, briefly
from xai_desktop.ui.explain.wiring import connect_controls, why_no_prediction
from xai_desktop.ui.jobs import listen
from xai_desktop.ui.lessons.classroom.words import verbatim
from xai_desktop.ui.lessons.guest import LessonLook
from xai_desktop.ui.lessons.guide import stage_name
from xai_desktop.ui.methods import PANES
from xai_desktop.ui.methods.anchor import AnchorPane
from xai_desktop.ui.methods.card import MethodCard
from xai_desktop.ui.methods.counterfactual import CounterfactualPane
from xai_desktop.ui.methods.shap import ShapPane
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import (
    IconButton,
    Label,
    NoticeList,
    Popover,
    Segmented,
    button,
    column,
    row,
)
from xai_desktop.ui.widgets.frames import framed, holder
from xai_desktop.ui.widgets.layout import discard
from xai_desktop.ui.widgets.prose import Prose, magnify
from xai_desktop.workspace.classroom.bench import Bench
from xai_desktop.workspace.commands import SetCase, SetOptions, SetTarget

_HIDDEN = "The explanations stay hidden until you have guessed, and asked for the takeaway."
_SHARES = {"narrow": 4, "wide": 5, "most": 8}  # of the width, to the explanations' 6
_MOST_TOGETHER = 2  # panes; more are shown one at a time
_CLASSES_WIDTH = 280
_DESK_SCALE = 1.2  # at which the panes are as in the Explain tab


class BenchStage(QWidget):
    preparation_changed = Signal()  # of an image network

    def __init__(self, bench: Bench, step: Exercise, look: LessonLook) -> None:
        super().__init__()
        self.bench, self._step, self._look = bench, step, look
        self._explaining = explaining = bench.explaining
        self._has_guessed = self._is_revealed = False
        self.editor, self.header = Editor(), PredictionHeader()
        self.panes: dict[str, MethodCard] = {}
        self.switch = Segmented(tr("Method"))
        self.undo = IconButton("arrow-u-up-left", tr("Undo"), bench.undo)
        self.redo = IconButton("arrow-u-up-right", tr("Redo"), bench.redo)
        self.reset = button(look.library.labels["reset"], bench.restart, kind="quiet")
        self.notices, self._hidden = NoticeList(), Label(tr(_HIDDEN), tone="faint", wrap=True)
        self._joining = Joining(bench)
        self.classes = TopClasses()
        self.choose_class = button(tr("Explain another class…"), kind="quiet")
        self.popover = Popover(self.classes, self.choose_class)
        self.choose_class.clicked.connect(self.popover.open)
        self.classes.asked.connect(self._ask)
        self._brief_words: dict[str, str] = {}
        self._lay_out()
        self.switch.changed.connect(lambda _: self._arrange())
        listen(self, bench.pairing_changed, self._show_editor)
        listen(self, bench.changed, self._show_document)
        listen(self, explaining.outdated, self._outdated)
        listen(self, explaining.arrived, self._arrived)
        listen(self, explaining.failed, self._failed)
        listen(self, explaining.withdrawn, self._withdrawn)

    @property
    def _is_photo(self) -> bool:
        return self.editor.room == "most"

    def show_progress(self, has_guessed: bool, is_revealed: bool) -> None:
        self._has_guessed = has_guessed
        if is_revealed and not self._is_revealed:
            self._is_revealed = True
            self._reveal()
        for name, result in list(self._explaining.newest.items()):
            self._arrived(name, result)

    def _lay_out(self) -> None:
        labels = self._look.library.labels
        self.header.add_tool(self.choose_class)
        self.classes.setFixedWidth(_CLASSES_WIDTH)
        for unused in (self.header.trust, self.header.pin, self.choose_class):
            unused.hide()
        move = Prose(verbatim(self._step.move))
        self._about = Label("", "small", "muted", elide=True)
        heading = row(stage_name(2, labels["try"]), None, self.undo, self.redo, self.reset)
        heading.setSpacing(0)
        words = holder(column(heading, move, spacing=2, margins=(GRID, 0, 2, 0)))
        move.setVisible(bool(self._step.move.strip()))
        foot = self._foot = column(self.notices, self._about, spacing=2, margins=(GRID, 0, GRID, 0))
        self._left = column(words, (self.editor, 1), foot, margins=(6, GRID, 6, GRID))
        self._hidden.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._veil = framed("card", column(self._hidden, margins=6 * GRID))
        self._right = column(self.header, self.switch, (self._veil, 1))
        self._card = framed("card", self._left)
        self._across = row(self._card, (self._right, 6))
        self.setLayout(self._across)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for part in (words, self._veil):
            magnify(part, self._look.scale)

    def _show_editor(self) -> None:
        pairing, bench = self.bench.pairing, self.bench
        assert pairing is not None
        old, self.editor = self.editor, resolve_name(EDITORS[pairing.kind])(pairing)
        self.editor.changed.connect(lambda state, how: bench.apply(SetCase(state, gesture=how)))
        self.editor.part_hovered.connect(self._highlight)
        self.editor.source_requested.connect(lambda _: self.preparation_changed.emit())
        self._left.insertWidget(self._left.indexOf(old), self.editor, 1)
        self._across.setStretch(0, _SHARES[self.editor.room])
        self.header.set_narrow(self._is_photo)
        self._brief_words = brief_words(pairing.model) if self._is_photo else {}
        self._about.setText(f"{pairing.title} · {pairing.model.title}")
        if self.editor.toolbar:
            self._foot.insertWidget(0, self.editor.toolbar)
        if isinstance(self.editor, ImageEditor):  # it would offer methods that are not revealed
            self.editor.painter.overlays.hide()
            self.editor.painter.pass_digits_on()  # to the guess
        self._offer_shadings()
        self.notices.set_notices(pairing.notices)
        self._state: object = None
        discard(old)
        discard(old.toolbar)
        self._arrange()

    def _offer_shadings(self) -> None:
        if isinstance(self.editor, TextEditor):
            self.editor.picker.offer_only(self.panes)

    def _show_document(self) -> None:
        bench, document = self.bench, self.bench.document
        if bench.state is not self._state:
            self._state = bench.state
            self.editor.show_state(bench.state)
        self.undo.setEnabled(bench.can_undo)
        self.redo.setEnabled(bench.can_redo)
        self.reset.setEnabled(bench.is_moved)
        for name, pane in self.panes.items():
            if pane.options() != (options := document.options.get(name, {})):
                pane.set_options(options)
            if isinstance(pane, AnchorPane):
                pane.set_hand_built(bench.state.held is not None)
            elif isinstance(pane, ShapPane) and pane.target != document.target:
                pane.set_target(document.target)
        self._show_question()

    def _show_question(self) -> None:
        shap = self.panes.get("shap")
        versus = shap.versus if isinstance(shap, ShapPane) else None
        self.classes.show_question(self.bench.document.target, versus)

    def _ask(self, target: Any, versus: Any) -> None:
        """Only SHAP sets two classes against each other."""
        self.popover.hide()
        if isinstance(shap := self.panes.get("shap"), ShapPane):
            shap.ask(target, versus)
            if versus is not None or self.switch.value() == "anchor":
                self.switch.set_value("shap")
                self._arrange()
        else:
            self.bench.apply(SetTarget(target))

    def _reveal(self) -> None:
        pairing = self.bench.pairing
        assert pairing is not None
        wanted = (name for name in METHODS if name in self._step.methods)
        names = [
            name for name in wanted if METHODS[name].is_due(pairing.kind, METHODS, pairing.model)
        ]
        for name in names:
            self._add_pane(PANES[name](), [each.name for each in getattr(pairing, "columns", ())])
        self.switch.set_choices((name, METHODS[name].title) for name in names)
        self._hidden.setText(
            tr("The teacher's methods cannot explain this model here. Update XAI Desktop.")
            if self._step.methods
            else tr("This exercise shows the prediction alone.")
        )
        self._veil.setVisible(not names)
        self._offer_shadings()
        has_choice = self._is_photo and len(pairing.model.classes or ()) > 2
        # A rule is always of the predicted class.
        self.choose_class.setVisible(has_choice and any(name != "anchor" for name in names))
        self.classes.can_contrast = "shap" in names
        self._show_document()
        self._arrange()
        self._explaining.show(names)

    def _add_pane(self, pane: MethodCard, columns: Sequence[str]) -> None:
        apply = self.bench.apply
        self.panes[pane.name] = pane
        self._right.addWidget(pane, 1)
        pane.chart.set_magnification(max(self._look.scale / _DESK_SCALE, 1))
        pane.part_hovered.connect(self._highlight)
        pane.expand_toggled.connect(lambda _: self._arrange())
        pane.options_changed.connect(
            lambda: apply(SetOptions(pane.name, pane.options(), gesture=pane.name))
        )
        connect_controls(pane, self.bench, self._explaining)
        if isinstance(pane, ShapPane):
            pane.set_narrow(self._is_photo)
            pane.add_remedy(self._joining.button)
            self.header.scores.contrast_requested.connect(pane.ask)
        elif isinstance(pane, CounterfactualPane):
            pane.offer(columns)
            pane.close_button.hide()

    def _arrange(self) -> None:
        by_turns = len(self.panes) > (1 if self._is_photo else _MOST_TOGETHER)
        expanded = [name for name, pane in self.panes.items() if pane.expanded]
        shown = [self.switch.value()] if by_turns else expanded or list(self.panes)
        self.switch.setVisible(by_turns)
        for name, pane in self.panes.items():
            pane.setVisible(name in shown)
        if self._is_photo:
            self.editor.choose_method(shown[0] if shown else "none")

    def _outdated(self, name: str) -> None:
        if name in self.panes:
            self.panes[name].set_stale(True)
        elif name == "prediction":
            self.header.set_stale()

    def _arrived(self, name: str, result: Any) -> None:
        predicted, pairing = self._explaining.newest.get("prediction"), self.bench.pairing
        assert pairing is not None
        if name == "prediction":
            self.editor.parts = result.parts
            for pane in self.panes.values():
                pane.set_context(pairing.kind, result.now)
            before = self.bench.first_prediction if self.bench.has_other_input else None
            # What a move does may be the very thing to guess.
            if self._has_guessed or (self._step.shows_prediction and before is None):
                now = briefly(result.now, self._brief_words)
                before = before and briefly(before, self._brief_words)
                self.header.show_prediction(now, before, pairing.outcome)
                self.classes.show_prediction(result.now if self._is_photo else None)
            else:
                self.header.clear(tr("Guess first"))
        elif name == "study" and self._is_revealed and predicted:
            self.editor.show_study(result, predicted.now.explained(self.bench.document.target))
        elif name in self.panes:
            result = briefly(result, self._brief_words)
            self.editor.show_result(result)  # first, so that its picture is the explained one
            self.panes[name].show_result(result, self.editor.thumbnails)
            if name == "shap" and result.parts and predicted:
                self.header.show_summary(
                    summarise(briefly(predicted.now, self._brief_words), result)
                )
                self._joining.follow(result)

    def _failed(self, name: str, text: str) -> None:
        if name in self.panes:
            self.panes[name].show_error(text)
            self.editor.withdraw(name)
        elif name == "prediction":
            self.header.show_error(text)

    def _withdrawn(self, name: str) -> None:
        if name in self.panes:
            self.panes[name].clear()
            self.editor.withdraw(name)
        elif name == "prediction":
            self.header.clear(why_no_prediction(self._explaining))

    def _highlight(self, part: Part | None) -> None:
        self.editor.highlight(part)
        for pane in self.panes.values():
            pane.highlight(part)
