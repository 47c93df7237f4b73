"""The decision settings: the event class, one cutoff, class names and the comparison group."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from xai_desktop.catalogue import localize_percent
from xai_desktop.messages import tr
from xai_desktop.ui.explain.panes.comparison import ComparisonForm
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Label, column, isolate
from xai_desktop.ui.widgets.chooser import offer, room_for
from xai_desktop.ui.widgets.number_box import PointSpinBox
from xai_desktop.wording import cell, cell_key
from xai_desktop.workspace.commands import SetDecision
from xai_desktop.workspace.workspace import Workspace

_WIDTH, _WIDEST = 320, 480
_CAPTION, _WIDEST_CAPTION = 104, 180
_MOST_NAMED = 6  # classes
_BY_POLICY = "The lending policy sets the event and the cutoff. Change them in the Customer tab."
_BY_MODEL = (
    "They hold in every tab, and for every model of the project with such a class and score."
)


class DecisionForm(QWidget):
    def __init__(self, workspace: Workspace, for_cases: bool = True) -> None:
        """Only single cases have a comparison group."""
        super().__init__()
        self._for_cases = for_cases
        self._workspace, self._labels = workspace, list[str]()
        self.event_class, self.cutoff = QComboBox(), PointSpinBox()
        self.has_cutoff, self.note = QCheckBox(tr("Cutoff")), Label("", "small", "muted", wrap=True)
        self.names = [QLineEdit(maxLength=60) for _ in range(_MOST_NAMED)]
        self._captions = [Label(tone="muted", elide=True) for _ in self.names]
        self.event_class.setAccessibleName(tr("Event class"))
        self.cutoff.setAccessibleName(tr("Cutoff"))
        self.has_cutoff.setMinimumHeight(28)
        self.cutoff.setKeyboardTracking(False)
        self._form = form = QFormLayout(horizontalSpacing=2 * GRID, verticalSpacing=GRID)
        form.addRow(Label(tr("Event class"), tone="muted"), self.event_class)
        form.addRow(self.has_cutoff, self.cutoff)
        for at, (caption, name) in enumerate(zip(self._captions, self.names, strict=True)):
            form.addRow(caption, name)
            name.editingFinished.connect(partial(self._rename, at))
        self.comparison, heading = (
            ComparisonForm(workspace),
            Label(tr("Decision settings"), "heading"),
        )
        self.setLayout(column(heading, form, self.note, self.comparison, spacing=12))
        self.setFixedWidth(_WIDTH)
        self.event_class.activated.connect(self._choose_event)
        for signal in (self.has_cutoff.clicked, self.cutoff.valueChanged):
            signal.connect(self._decide)

    def refresh(self) -> None:
        workspace, decision = self._workspace, self._workspace.decision
        pairing = workspace.pairing
        assert pairing is not None
        model, event, chosen = pairing.base.model, pairing.standing_event, pairing.decision.cutoff
        self._labels = labels = [cell_key(label) for label in model.classes or ()]
        self._factor = 100 if model.units == "probability" else 1
        names = [isolate(cell(name)) for name in pairing.model.class_names]
        names += [tr("None: whichever is predicted")] * (len(labels) > 2)
        offer(self.event_class, names, len(labels) if event is None else event)
        self.has_cutoff.setChecked(chosen is not None)
        with QSignalBlocker(self.cutoff):
            self.cutoff.setRange(*((0, 100) if self._factor > 1 else (-1e6, 1e6)))
            self.cutoff.setSuffix(localize_percent("") if self._factor > 1 else "")
            own = model.cutoff_for(pairing.event)
            usual = 0.5 * (self._factor > 1) if own is None else own
            self.cutoff.setValue(self._factor * (usual if chosen is None else chosen))
        self.event_class.setEnabled(not workspace.has_policy)
        self.has_cutoff.setEnabled(event is not None and not workspace.has_policy)
        self.comparison.setVisible(self._for_cases and pairing.by_columns)
        self.comparison.refresh()
        self.cutoff.setEnabled(self.has_cutoff.isChecked() and not workspace.has_policy)
        self.note.setText(tr(_BY_POLICY if workspace.has_policy else _BY_MODEL))
        for at, (caption, name) in enumerate(zip(self._captions, self.names, strict=True)):
            self._form.setRowVisible(name, shown := at < len(labels) <= _MOST_NAMED)
            if shown:
                label = cell((model.classes or ())[at])
                caption.setText(tr("Call “{label}”", label=isolate(label)))
                name.setAccessibleName(tr("Name of the class {label}", label=label))
                name.setPlaceholderText(cell(model.class_names[at]))
                name.setText(dict(decision.names).get(labels[at], ""))
        self._make_room(names)

    def _make_room(self, names: list[str]) -> None:
        needed = max(each.sizeHint().width() for each in self._captions)
        left = min(max(needed, _CAPTION), _WIDEST_CAPTION)
        for caption in self._captions:
            caption.setFixedWidth(left)
        left = max(left, self._form.labelForField(self.event_class).sizeHint().width())
        right = room_for(self.event_class, *names)
        self.setFixedWidth(min(max(left + 2 * GRID + right, _WIDTH), _WIDEST))

    def _choose_event(self, at: int) -> None:
        self._workspace.choose_event(at if at < len(self._labels) else None)
        self.refresh()

    def _decide(self) -> None:
        cutoff = round(self.cutoff.value() / self._factor, 10)
        self._workspace.choose_cutoff(cutoff if self.has_cutoff.isChecked() else None)
        self.refresh()

    def _rename(self, at: int) -> None:
        if at < len(self._labels):
            names = dict(self._workspace.decision.names)
            names[self._labels[at]] = self.names[at].text().strip()
            kept = tuple(sorted(pair for pair in names.items() if pair[1]))
            decision = replace(self._workspace.document.decision, names=kept)
            self._workspace.apply(SetDecision(decision))
            self.refresh()
