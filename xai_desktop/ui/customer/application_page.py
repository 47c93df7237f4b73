"""The form for an application that is not in the data, or that needs correcting."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.lending.applicants import Applicant
from xai_desktop.lending.phrasing import NOT_PROVIDED, fact_of, shown
from xai_desktop.lending.terms import Terms
from xai_desktop.messages import Message
from xai_desktop.ui.customer.forms import titled
from xai_desktop.ui.customer.parts import panel, words
from xai_desktop.ui.editors.inputs import ChoiceInput, TextInput, input_for
from xai_desktop.ui.widgets import InlineMessage, button, column, row
from xai_desktop.ui.widgets.frames import scrolled
from xai_desktop.workspace.tables.pairing import TablePairing
from xai_desktop.workspace.tables.profile import Profile

_ACROSS = 3


class ApplicationPage(QWidget):
    submitted = Signal(object)  # an Applicant

    def __init__(self, pairing: TablePairing, terms: Terms, start: Applicant | None) -> None:
        super().__init__()
        self.reference = QLineEdit(start.reference if start else "")
        self.name = QLineEdit(start.name if start else "")
        self._start = start
        self.inputs: dict[str, TextInput | ChoiceInput] = {}
        self._values: dict[str, Any] = {}
        self._scales: dict[str, float] = {}
        self._titles: dict[str, str] = {}
        self._unreadable: dict[str, Message] = {}
        cells = [titled("Application ID", self.reference), titled("Name", self.name)]
        for of, profile, feature in zip(
            pairing.columns, pairing.profiles, terms.features, strict=True
        ):
            scale = self._scales[of.name] = 100 if feature.percent and of.numeric else 1
            field = self.inputs[of.name] = input_for(of, profile)
            if isinstance(field, ChoiceInput):
                for at in range(len(of.levels)):
                    field.setItemText(at, shown(of, feature, of.value(at)))
                field.setItemText(len(of.levels), NOT_PROVIDED)
            else:
                field.setPlaceholderText(NOT_PROVIDED)
                if isinstance(of, OrderedColumn):
                    field.textEdited.connect(partial(self._check_typed, of))
            field.edited.connect(partial(self._edit, of.name))
            value = start.inputs.get(of.name) if start else None
            self._edit(of.name, Profile.tidy(value * scale) if value and scale > 1 else value)
            units = " ".join(filter(None, [feature.prefix, "%" * feature.percent, feature.unit]))
            label = self._titles[of.name] = fact_of(of, feature, None).label
            cells.append(titled(f"{label} ({units})" if units else label, field))
        grid = QGridLayout()
        grid.setSpacing(16)
        for at, cell in enumerate(cells):
            grid.addWidget(cell, *divmod(at + (at > 1), _ACROSS))
            grid.setColumnStretch(at % _ACROSS, 1)
        self.message = InlineMessage()
        self.submit = button("Decide", self._submit, kind="primary")
        self.cancel = button("Cancel")
        title = words("Correct the application" if start else "New application", 1.2, "title")
        hint = words("Leave a field empty if it was not provided.", 1, tone="muted")
        self.revert = button("Go back to the file's values")
        foot = row(self.revert, None, self.cancel, self.submit)
        form = panel(title, hint, grid, self.message, foot)
        self.revert.setVisible(start is not None and start.corrects is not None)
        form.setMaximumWidth(960)
        centred = row(None, form, None)
        centred.setStretch(1, 100)
        self.setLayout(column(scrolled(column(centred, None))))
        self.setFocusProxy(self.reference)

    def _edit(self, name: str, value: Any) -> None:
        self._values[name] = value
        self.inputs[name].show_value(value)

    def _check_typed(self, of: OrderedColumn, text: str) -> None:
        """The field itself falls back to its last value, which must not be decided on."""
        self._unreadable.pop(of.name, None)
        if text.strip() and of.typed(text) is None:
            self._unreadable[of.name] = Message(
                "unreadable",
                "Type {value} for “{name}”, not “{text}”.",
                value=of.wanted,
                name=self._titles[of.name],
                text=text,
            )

    def _submit(self) -> None:
        wrong = list(self._unreadable.values())
        inputs = {
            name: None if isinstance(field, TextInput) and not field.text().strip() else value
            for (name, field), value in zip(self.inputs.items(), self._values.values(), strict=True)
        }
        if wrong or all(value is None for value in inputs.values()):
            text = wrong[0].text if wrong else "Fill in the application."
            self.message.show_message(text, "error")
            return
        for name, scale in self._scales.items():
            if scale > 1 and (value := inputs[name]):
                inputs[name] = Profile.tidy(value / scale)
        reference, name = self.reference.text().strip(), self.name.text().strip()
        start = self._start
        if start and (start.inputs, start.reference, start.name) == (inputs, reference, name):
            self.submitted.emit(start)
            return
        address, corrects = (start.address, start.place) if start else ("", None)
        self.submitted.emit(
            Applicant(
                inputs=inputs, reference=reference, name=name, address=address, corrects=corrects
            )
        )
