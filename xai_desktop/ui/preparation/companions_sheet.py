"""What was saved with the model, and how each part of it is used."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QFrame, QLayout, QWidget

from xai_desktop.engine.preparation import CompanionStep
from xai_desktop.engine.preparation.companions import Companion
from xai_desktop.messages import joined, tr
from xai_desktop.ui.jobs import listen
from xai_desktop.ui.opening.questions import open_once
from xai_desktop.ui.preparation.dialogs import StepInputsDialog
from xai_desktop.ui.preparation.parts import hint
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import IconButton, Label, button, column, row
from xai_desktop.ui.widgets.frames import Replaceable, framed, scrolled
from xai_desktop.workspace.opener import Opener
from xai_desktop.workspace.preparing import companions
from xai_desktop.workspace.preparing.drafting import Drafting

_ABOUT = (
    "Scalers, imputers, encoders, vectorizers and lists of columns that were saved with the "
    "model. Adding or removing a file opens the model again at once."
)


class CompanionsSheet(QWidget):
    def __init__(self, drafting: Drafting, opener: Opener, choose: QAction) -> None:
        super().__init__()
        self._drafting, self._opener = drafting, opener
        self._shown: object = None
        self.add = button(tr("Add a file…"), choose.trigger, icon_name="plus")
        self._list = Replaceable()
        top = row((hint(tr(_ABOUT)), 1), self.add, spacing=2 * GRID)
        self.setLayout(
            column(scrolled(column(top, self._list, None, spacing=12, margins=(0, GRID, 4, 0))))
        )
        drafting.changed.connect(self._show)
        listen(self, opener.beside_changed, self._show)
        self._show()

    def _show(self) -> None:
        draft, beside = self._drafting.draft, self._opener.beside
        if self._shown == (state := (draft.pieces, draft.steps, beside)):
            return
        self._shown = state
        rows: list[QWidget] = [self._part(each) for each in companions.in_order(draft)]
        rows += [self._lost(step) for step in companions.lost_steps(draft)]
        rows += [self._empty(file) for file in companions.files_without_parts(draft)]
        rows = rows or [hint(tr("Nothing came with this model."))]
        if beside:
            rows += [Label(tr("Beside the model"), "strong"), *map(self._offered, beside)]
        self._list.hold(column(*rows))

    def _part(self, companion: Companion) -> QFrame:
        draft = self._drafting.draft
        tools: list[QWidget] = []
        if companions.can_be_step(draft, companion):
            step = next((one for one in draft.steps if one.companion == companion.name), None)
            used = QCheckBox(tr("Use", context="verb"))
            used.setChecked(step is not None)
            used.setAccessibleName(tr("Use {name}", name=companion.name))
            used.clicked.connect(lambda: self._use(companion, step is None))
            if step and companion.width == companion.width_out:
                ask = partial(self._ask_inputs, companion, step)
                tools.append(button(tr("Its inputs…"), lambda: ask(), kind="quiet"))
            if step and step != draft.steps[0]:
                move = partial(self._drafting.edit, partial(companions.earlier, step=step))
                tools.append(
                    IconButton(
                        "arrow-up", tr("Use {name} earlier", name=companion.name), lambda: move()
                    )
                )
            tools.append(used)
        if file := companions.file_of(draft, companion):
            tools.append(self._remover(file))
        about = joined(companions.about(companion), companions.use_of(draft, companion))
        return _row(companion.name, about.text, *tools)

    def _lost(self, step: CompanionStep) -> QFrame:
        def leave_out() -> None:
            self._drafting.edit(lambda old: old.with_steps([s for s in old.steps if s != step]))

        text = tr("The preparation uses it, and it is not open. Add its file, or leave it out.")
        return _row(step.companion, text, button(tr("Leave it out"), leave_out, kind="quiet"))

    def _empty(self, file: str) -> QFrame:
        return _row(Path(file).name, tr("It holds nothing that can be used."), self._remover(file))

    def _offered(self, file: str) -> QFrame:
        add = button(tr("Add"), lambda: self._opener.add_companions([file]))
        add.setAccessibleName(tr("Add {name}", name=Path(file).name))
        return _row(Path(file).name, tr("Not in use."), add)

    def _remover(self, file: str) -> IconButton:
        name = tr("Remove {name}", name=Path(file).name)
        return IconButton("trash", name, lambda: self._opener.remove_companion(file))

    def _use(self, companion: Companion, used: bool) -> None:
        draft = self._drafting.draft
        if not used:
            steps = [step for step in draft.steps if step.companion != companion.name]
            self._drafting.edit(lambda old: old.with_steps(steps))
        elif step := companions.likely_step(draft, companion):
            self._drafting.edit(partial(companions.with_step, step=step))
        else:
            self._shown = None
            self._show()  # unticked, until its inputs are chosen
            self._ask_inputs(companion, CompanionStep(companion.name, companion.kind))

    def _ask_inputs(self, companion: Companion, step: CompanionStep) -> None:
        def take(names: list[str]) -> None:
            chosen = replace(step, inputs=tuple(names))
            self._drafting.edit(partial(companions.with_step, step=chosen))

        dialog = StepInputsDialog(self._drafting.draft, step, companion.width, self)
        dialog.chosen.connect(take)
        open_once(dialog)


def _row(title: str, about: str, *tools: QWidget | QLayout) -> QFrame:
    words = column(Label(title, "strong", elide=True), hint(about), spacing=2)
    return framed("well", row((words, 1), *tools, margins=(12, GRID, GRID, GRID)))
