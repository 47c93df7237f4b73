"""What was loaded, and the way to something else."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QMenu, QSizePolicy, QWidget

from xai_desktop.engine.feeding.verdict import Feeding
from xai_desktop.engine.results import DOUBTFUL
from xai_desktop.engine.summary import from_cutoff
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.explain.panes.decision import DecisionForm
from xai_desktop.ui.preparation.verdicts import LOOKS
from xai_desktop.ui.theme import icon
from xai_desktop.ui.widgets import (
    IconButton,
    Label,
    Popover,
    Segmented,
    SettingsButton,
    button,
    column,
    row,
    tooltip,
)
from xai_desktop.ui.widgets.card import Card
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.wording import cell, listing
from xai_desktop.workspace.state import Source
from xai_desktop.workspace.workspace import Workspace

_DETAILS_WIDTH = 340
_STICKER_MODELS = {
    "sticker": Phrase("On all grass"),
    "sticker-control": Phrase("At random (control)"),
}
_SAID_ABOVE = (DOUBTFUL, "other-tables")  # in the strip above the views
_VERDICTS = {
    "confirmed": Phrase("Preparation confirmed"),
    "plausible": Phrase("Preparation plausible"),
    "doubtful": Phrase("Preparation doubtful"),
}


class ModelPane(Card):
    preparation_requested = Signal()

    def __init__(self, workspace: Workspace, open_menu: QMenu) -> None:
        super().__init__(tr("Model"), term="model")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.details = Label(wrap=True)
        self.details.setFixedWidth(_DETAILS_WIDTH)
        self.details.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        about = IconButton("info", tr("About this model"))
        about.clicked.connect(self._show_details)  # what runs a network can change
        about.clicked.connect(Popover(self.details, about).open)
        opening = IconButton("folder-open", tr("Open files, an example or a recent file"))
        opening.set_menu(open_menu)
        self._workspace, self.decision = workspace, DecisionForm(workspace)
        self.decision_button = SettingsButton(
            self.decision, tr("Event class, cutoff and class names")
        )
        self.add_tool(self.decision_button)
        self.add_tool(about)
        self.add_tool(opening)
        self.name = Label("", "body", elide=True, wrap=True)
        self.score = Label("", "small", "muted", wrap=True)
        self._interval = Label("", "caption", "faint", elide=True)
        self.cutoff = Label("", "small", "muted", elide=True)
        self._decided: object = None
        self.verdict = button("", self.preparation_requested.emit, kind="quiet")
        self.verdict.setStyleSheet("padding: 1px 2px; text-align: left;")
        self.outcome = QComboBox()
        self.outcome.setAccessibleName(tr("Outcome column"))
        self.outcome.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.outcome.activated.connect(
            lambda: workspace.opener.set_outcome(self.outcome.currentData())
        )
        self._outcome_line = QWidget()
        line = row(
            Label(tr("Outcome", context="the column that a model predicts"), "small", "muted"),
            self.outcome,
        )
        line.setStretch(1, 1)
        self._outcome_line.setLayout(line)
        self.body.addLayout(column(self.name, self.score, self._interval, self.cutoff, spacing=2))
        self.body.addLayout(row(self.verdict, None))
        self.body.addWidget(self._outcome_line)
        self.stickers = Segmented(
            tr("Stickers in training"), [(key, tr(name)) for key, name in _STICKER_MODELS.items()]
        )
        self.stickers.changed.connect(
            lambda name: workspace.opener.open_variant(Source(example=name))
        )
        about_stickers = Label(self.stickers.accessibleName(), "small", "muted")
        self._sticker_lines = holder(column(about_stickers, self.stickers, spacing=2))
        self.body.addWidget(self._sticker_lines)
        self._sticker_lines.hide()
        workspace.opener.status_changed.connect(self._show_outcome)  # a refused one is put back
        workspace.changed.connect(self._show_decision)

    def show_pairing(self) -> None:
        pairing, self._decided = self._workspace.pairing, None
        assert pairing is not None
        model, source = pairing.model, pairing.source
        self.badge.set(tr("Stand-in") if pairing.is_stand_in else "", "warn")
        self.name.setText(model.title)
        held_out, below = pairing.held_out, Path(source.data or "").name
        if held_out:
            self.score.setText(f"{held_out.title}: {held_out.shown(held_out.value)}")
            below = held_out.interval.text
        self.score.setVisible(held_out is not None)
        self._interval.setText(below)
        self._interval.setVisible(bool(below))
        self._show_details()
        self._show_verdict(model.feeding)
        self.notices.set_notices(each for each in pairing.notices if each.code not in _SAID_ABOVE)
        self.outcome.clear()
        if not pairing.is_stand_in:
            self.outcome.addItem(tr("None", context="no column"), "")
        for key in pairing.outcome_choices:
            self.outcome.addItem(str(key), str(key))
        self._show_outcome()
        self._show_decision()
        self._outcome_line.setVisible(bool(pairing.outcome_choices))
        self._sticker_lines.setVisible(source.example in _STICKER_MODELS)
        if source.example in _STICKER_MODELS:
            self.stickers.set_value(source.example)

    def _show_details(self) -> None:
        if (pairing := self._workspace.pairing) is None:
            return
        model, source = pairing.model, pairing.source
        facts = [
            (tr("Model file"), source.model),
            (tr("Data file"), source.data),
            (
                tr("Predicts"),
                listing(map(cell, model.classes), 12, "or") if model.classes else tr("a number"),
            ),
            *model.facts,
            (tr("Runs on"), str(model.runtime or "")),
            *pairing.notes,
        ]
        self.details.setText("\n\n".join(f"{name}: {text}" for name, text in facts if text))

    def _show_verdict(self, feeding: Feeding | None) -> None:
        self.verdict.setVisible(feeding is not None)
        if feeding:
            look = LOOKS[feeding.verdict]
            self.verdict.setText(tr(_VERDICTS[feeding.verdict]))
            self.verdict.setIcon(icon(look.icon, look.tone))
            self.verdict.setToolTip(
                tooltip(joined(look.meaning, tr("See how the model is fed.")).text)
            )

    def _show_outcome(self) -> None:
        if (pairing := self._workspace.pairing) and not self._workspace.opener.status:
            name = "" if pairing.outcome is None else str(pairing.outcome)
            self.outcome.setCurrentIndex(self.outcome.findData(name))

    def _show_decision(self) -> None:
        pairing, decided = (
            self._workspace.pairing,
            (self._workspace.decision, self._workspace.has_policy),
        )
        if pairing and decided != self._decided:
            self._decided = decided
            self.decision.refresh()
            self.decision_button.setVisible(bool(pairing.model.classes))
            self.decision_button.set_modified(pairing is not pairing.base)
            self.cutoff.setVisible(pairing.model.cutoff is not None)
            if (cutoff := pairing.model.cutoff) is not None:
                event = pairing.model.class_names[pairing.model.event]
                self.cutoff.setText(from_cutoff(event, cutoff, pairing.model.units).text)
