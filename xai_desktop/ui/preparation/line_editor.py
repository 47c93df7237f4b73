"""The form of one line, or what can be done to several at once."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QMenu, QSpinBox, QWidget

from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.cells import spelled
from xai_desktop.engine.preparation.formula import bracketed
from xai_desktop.errors import XaiError
from xai_desktop.messages import tr
from xai_desktop.ui.opening.questions import open_once
from xai_desktop.ui.preparation.code_table import CodeTable
from xai_desktop.ui.preparation.dialogs import TrainingDialog
from xai_desktop.ui.preparation.formula_box import EXAMPLE, FormulaBox
from xai_desktop.ui.preparation.line_list import standing
from xai_desktop.ui.preparation.parts import (
    ChoiceBox,
    TypingFaults,
    entry,
    fill_menu,
    hint,
    menu_button,
)
from xai_desktop.ui.widgets import Badge, Label, Segmented, button, column, row
from xai_desktop.ui.widgets.chooser import offer_choices
from xai_desktop.ui.widgets.frames import holder, scrolled
from xai_desktop.ui.widgets.layout import Item
from xai_desktop.workspace.preparing import usual
from xai_desktop.workspace.preparing.draft import Draft
from xai_desktop.workspace.preparing.drafting import Drafting
from xai_desktop.workspace.preparing.examples import Shown, cells_of
from xai_desktop.workspace.preparing.training import Training
from xai_desktop.workspace.preparing.typed import (
    as_list_text,
    as_text,
    typed_cell,
    typed_cells,
    typed_number,
)

Reader = Callable[[str], dict[str, object]]  # from what is typed to fields of a line
T = TypeVar("T")


class LineEditor(QWidget):
    move_requested = Signal(int)

    def __init__(self, drafting: Drafting) -> None:
        super().__init__()
        self._drafting = drafting
        self._places: list[int] = []
        self._draft: Draft | None = None  # the one that the fields show
        self._levels = usual.Levels()
        self.title, self.badge, self.why = Label("", "heading", elide=True), Badge(), hint()
        self.accept = button(tr("This is right"), self._accept, kind="quiet", icon_name="check")
        self.name, self.place = entry(tr("The input's name")), QSpinBox()
        self.place.setKeyboardTracking(False)
        self.place.setAccessibleName(tr("Its place among the inputs"))
        origins = {"column": tr("A column"), "formula": tr("A formula")}
        forms = {"plain": tr("As it is"), "dummy": tr("1 or 0"), "codes": tr("A code table")}
        self.origin = Segmented(tr("Made from"), origins.items())
        self.form = Segmented(
            tr("Given", context="how an input is given to the model"), forms.items()
        )
        self.column, self.formula = ChoiceBox(tr("Column"), tr("Choose a column")), FormulaBox()
        self.level, self.codes = ChoiceBox(tr("The value that gives 1")), CodeTable()
        self.level.setEditable(True)
        self.level.setCompleter(None)  # type: ignore[arg-type]
        self.level.setInsertPolicy(ChoiceBox.InsertPolicy.NoInsert)
        self.other = entry(tr("The code of other values"), tr("a gap"))
        self.missing = entry(tr("Values that count as gaps"), tr("such as 0; ?"))
        self.fill = entry(tr("The value that fills gaps"), tr("nothing"))
        self.center, self.scale = entry(tr("Subtract"), "0"), entry(tr("Then divide by"), "1")
        self.codings, self._codings = menu_button(tr("Usual codes"), tr("Usual codes"))
        self.fills, fills = menu_button(tr("Usual fills"), tr("Usual fills"))
        self.scalings, scalings = menu_button(tr("Usual scalings"), tr("Usual scalings"))
        fill_menu(fills, usual.FILLS, partial(self._use, usual.filled))
        fill_menu(scalings, usual.SCALINGS, partial(self._use, usual.scaled))
        for menu in (fills, scalings):
            self._offer_rows(menu)
        self.fault, self.message = Label("", "small", "bad", wrap=True), TypingFaults()
        self._lay_out()
        self._connect()

    def show_lines(self, places: list[int]) -> None:
        draft = self._drafting.draft
        same = places == self._places and draft is self._draft
        if self._draft is None or draft.pieces is not self._draft.pieces:
            offer_choices(self.column, ((name, name) for name in draft.table.columns), None)
            self.formula.offer(list(draft.table.columns))
        self._places, self._draft = places, draft
        if same:
            return
        lines = [draft.lines[at] for at in places]
        self._show_head(lines)
        if len(lines) == 1:
            self._find_levels(lines[0])
        if not self.message.typing:
            self.message.forget()
            if len(lines) == 1:
                self._fill_in(lines[0])

    def least_width(self) -> int:
        """That its rows of choices need, which do not wrap."""
        return max(each.minimumSizeHint().width() for each in (self._origin, self._form)) + 16

    def show_standing(self, shown: Shown) -> None:
        self.badge.set(*standing(self._line, shown))
        self.fault.setText(shown.fault)
        self.fault.setVisible(bool(shown.fault))

    @property
    def _line(self) -> Input:
        return self._drafting.draft.lines[self._places[0]]

    def _lay_out(self) -> None:
        self._dummy = _group(_labelled(tr("1 if it is"), self.level))
        self._coded = _group(self.codes, _labelled(tr("Other values"), self.other, self.codings))
        self._origin = _group(
            row(Label(tr("Made from"), "strong"), None, self.origin), self.column, self.formula
        )
        self._form = _group(
            row(
                Label(tr("Given", context="how an input is given to the model"), "strong"),
                None,
                self.form,
            ),
            self._dummy,
            self._coded,
        )
        self._gap_fields = _group(
            _labelled(tr("Also gaps"), self.missing), _labelled(tr("Fill with"), self.fill)
        )
        amounts = _labelled(tr("Subtract"), self.center, Label("÷", tone="muted"), (self.scale, 1))
        self._scale_fields = _group(amounts)
        self._steps = _group(
            column(row(Label(tr("Gaps"), "strong"), None, self.fills), self._gap_fields, spacing=2),
            column(
                row(Label(tr("Scaling"), "strong"), None, self.scalings),
                self._scale_fields,
                spacing=2,
            ),
            spacing=12,
        )
        named = _labelled(
            tr("Name"),
            self.name,
            Label(tr("Place", context="position in a list"), "small", "muted"),
            self.place,
        )
        self._naming = _group(named)
        top = row(self.title, self.badge, None, self.accept, spacing=6)
        top.addStrut(24)
        parts = (self._origin, self._form, self._steps, self._naming)
        form = column(
            column(top, self.why, self.fault, spacing=2),
            *parts,
            None,
            spacing=12,
            margins=(0, 0, 4, 0),
        )
        self.setLayout(column(scrolled(form), self.message))

    def _connect(self) -> None:
        def number(name: str, blank: float | None) -> Reader:
            return lambda text: {name: typed_number(text, blank)}

        def cells(name: str, read: Callable[[Draft, Input, str], object]) -> Reader:
            return lambda text: {name: read(self._drafting.draft, self._line, text)}

        fields: dict[QLineEdit, Reader] = {
            self.name: lambda text: {"name": text.strip()},
            self.other: number("other", None),
            self.center: number("center", 0.0),
            self.scale: number("scale", 1.0),
            self.fill: cells("fill", typed_cell),
            self.missing: cells("missing", typed_cells),
        }
        for field, read in fields.items():
            field.textEdited.connect(partial(self._take, field, read))
        self.formula.edited.connect(partial(self._take, self.formula.text, self._read_formula))
        self.level.editTextChanged.connect(partial(self._take, self.level, _read_level))
        self.codes.edited.connect(
            lambda: self._take(self.codes, lambda _: {"codes": self.codes.typed()}, "")
        )
        self.column.activated.connect(
            lambda: self._use(usual.from_column, self.column.currentData())
        )
        self.form.changed.connect(partial(self._use, usual.in_form))
        self.origin.changed.connect(self._set_origin)
        self.place.valueChanged.connect(lambda place: self.move_requested.emit(place - 1))

    def _show_head(self, lines: list[Input]) -> None:
        one = lines[0] if len(lines) == 1 else None
        count = tr(("{count:,} input", "{count:,} inputs"), count=len(lines))
        self.title.setText(one.name if one else count if lines else tr("No input"))
        several = (
            tr("These steps apply to each of them.")
            if lines
            else tr("Select an input, or add one.")
        )
        lost = tr("Nothing in the data was found for it. Choose a column, or write a formula.")
        self.why.setText(several if one is None else one.reason if one.settled else lost)
        self.why.setVisible(bool(self.why.text()))
        self.accept.setVisible(any(line.settled and line.source == "guessed" for line in lines))
        # Dummies whose column has another name in the data find their levels by their own names.
        unsettled = bool(lines) and not any(line.settled for line in lines)
        self._origin.setVisible(
            one is not None or (unsettled and self._drafting.draft.is_taken_by_name)
        )
        for part in (self.origin, self._gap_fields, self._scale_fields, self._naming):
            part.setVisible(one is not None)
        self._form.setVisible(one is not None and one.settled)
        self._steps.setVisible(bool(lines) and all(line.settled for line in lines))
        if one is None:
            self.badge.set("")
            self.fault.hide()
            self._show_origin("column")
            self.column.setCurrentIndex(-1)

    def _fill_in(self, line: Input) -> None:
        draft = self._drafting.draft
        texts = {
            self.name: line.name,
            self.other: as_text(line.other),
            self.missing: as_list_text(line.missing),
            self.fill: as_text(line.fill),
            self.center: as_text(line.center or None),
            self.scale: as_text(None if line.scale == 1 else line.scale),
        }
        for field, text in texts.items():
            field.setText(text)
            field.setCursorPosition(0)
        self.name.setEnabled(not draft.is_taken_by_name)
        with QSignalBlocker(self.place):
            self.place.setRange(1, len(draft.lines))
            self.place.setValue(self._places[0] + 1)
        self.column.setCurrentIndex(self.column.findData(line.column))
        self.formula.show_text(line.formula or "")
        self._show_origin("column" if line.formula is None else "formula")
        form = usual.form_of(line)
        self.form.set_value(form)
        self._dummy.setVisible(form == "dummy")
        self._coded.setVisible(form == "codes")
        self._show_levels(line)

    def _show_origin(self, origin: str) -> None:
        self.origin.set_value(origin)
        self.column.setVisible(origin == "column")
        self.formula.setVisible(origin == "formula")

    def _find_levels(self, line: Input) -> None:
        if self.message.typing and self.focusWidget() in (self.level, self.codes, self.other):
            return

        def arrive(levels: usual.Levels) -> None:
            self._levels = levels
            if len(self._places) == 1 and not self.message.faults:
                self._show_levels(self._line)

        self._levels = usual.Levels()
        self._drafting.reader.cancel("levels")
        if line.settled and usual.form_of(line) != "plain":
            find = partial(usual.levels_of, self._drafting.draft, line)
            # What is wrong with the line shows with its examples.
            self._drafting.reader.call("levels", find, arrive, lambda _: None)

    def _show_levels(self, line: Input) -> None:
        with QSignalBlocker(self.level):
            self.level.clear()
            self.level.addItems(list(self._levels.counts))
            self.level.setEditText("" if line.equals is None else spelled(line.equals))
        self.codes.show_codes(line.codes or {}, self._levels.counts)
        codings = self._levels.codings
        fill_menu(self._codings, codings, lambda name: self._set(codes=codings[name]))
        self._offer_rows(self._codings)
        self.codings.setEnabled(bool(codings))

    def _take(self, widget: QWidget, read: Reader, text: str) -> None:
        """What is typed goes into the draft at once, unless it has a fault."""
        at = self._places[0]
        with self.message.typed_in(widget):
            fields = read(text)
            self._drafting.edit(lambda draft: draft.with_line(at, **fields), (widget, at))

    def _read_formula(self, text: str) -> dict[str, object]:
        if not text.strip():
            raise XaiError("Write a formula, such as {example}.", example=EXAMPLE)
        cells_of(Input(name="", formula=text), self._drafting.draft.table)
        return {"formula": text, "column": None}

    def _set(self, **fields: object) -> None:
        self._drafting.edit(lambda draft: draft.with_line(self._places[0], **fields))

    def _set_origin(self, origin: str) -> None:
        line = self._line
        if origin == "column" and line.formula is not None:
            self._set(formula=None, column=next(iter(line.columns), None))
        elif origin == "formula" and line.column is not None:
            self._set(column=None, formula=bracketed(line.column))
        self.message.mark((self.formula.text,), "")
        self._show_origin(origin)
        (self.formula if origin == "formula" else self.column).setFocus()

    def _use(self, step: Callable[[Draft, Input, T], Input], choice: T) -> None:
        places = self._places
        if len(places) == 1:  # the fields go back, in case the step is refused
            self._fill_in(self._line)
        self._drafting.edit_slowly(
            lambda draft: draft.with_lines(places, lambda line: step(draft, line, choice))
        )

    def _offer_rows(self, menu: QMenu) -> None:
        menu.addSeparator()
        menu.addAction(tr("From which rows…"), self._ask_for_rows)

    def _ask_for_rows(self) -> None:
        def take(training: Training) -> None:
            self._drafting.edit(lambda draft: replace(draft, training=training))

        dialog = TrainingDialog(self._drafting.draft, self)
        dialog.chosen.connect(take)
        open_once(dialog)

    def _accept(self) -> None:
        self._drafting.edit(lambda draft: draft.accepted(self._places))


def _read_level(text: str) -> dict[str, object]:
    if not text.strip():
        raise XaiError("Choose or type the value that gives 1.")
    return {"equals": text.strip()}


def _group(*items: Item, spacing: int = 6) -> QWidget:
    return holder(column(*items, spacing=spacing))


def _labelled(text: str, field: QWidget, *others: Item) -> QBoxLayout:
    label = Label(text, "small", "muted")
    label.setMinimumWidth(max(label.sizeHint().width(), 58))
    return row(label, (field, 1), *others)
