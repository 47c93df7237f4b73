"""Saved results, to be read without their model."""

from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTextBrowser, QWidget

from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.model_names import kind_words
from xai_desktop.engine.results import ShapResult, doubt_in
from xai_desktop.engine.summary import summarise
from xai_desktop.files.saved import SavedCase
from xai_desktop.messages import tr
from xai_desktop.ui.documents.case_input import case_elements, case_title, thumbnails_of
from xai_desktop.ui.documents.markup import markup
from xai_desktop.ui.explain.panes.prediction import PredictionHeader
from xai_desktop.ui.methods import PANES
from xai_desktop.ui.methods.anchor import AnchorPane
from xai_desktop.ui.methods.card import MethodCard
from xai_desktop.ui.methods.shap import ShapPane
from xai_desktop.ui.theme import GRID, LIGHT, theme
from xai_desktop.ui.widgets import InlineMessage, Segmented, column
from xai_desktop.ui.widgets.card import Card
from xai_desktop.ui.widgets.layout import split

_CASE_WIDTH, _PHOTO_WIDTH = 320, 600


class SavedPage(QWidget):
    def __init__(self, case: SavedCase) -> None:
        super().__init__()
        self.case, self.header = case, PredictionHeader()
        self.panes = {
            name: pane()
            for name, pane in PANES.items()
            if METHODS[name].is_due(case.kind, case.results)
        }
        self.shap = cast(ShapPane, self.panes["shap"])
        self.anchor = cast(AnchorPane, self.panes["anchor"])
        self._top, *others = self.panes.values()
        self.input = QTextBrowser(openLinks=False)
        self.input.document().setDocumentMargin(0)
        self.input.setAccessibleName(tr("The saved case"))
        self.input.setStyleSheet("border: none; background: transparent;")
        card = Card(case_title(case), str(kind_words(case.model_name)))
        card.body.addWidget(self.input)
        card.notices.set_notices(case.notices)
        self._lower = split(Qt.Orientation.Horizontal, dict.fromkeys(others, 500))
        right = QWidget()
        self.switch = Segmented(tr("Method"), [(name, METHODS[name].title) for name in self.panes])
        self.switch.changed.connect(lambda name: self._expand(self.panes[name], True))
        right.setLayout(layout := column(self.header, self.switch))
        layout.addWidget(split(Qt.Orientation.Vertical, {self._top: 270, self._lower: 330}), 1)
        self.doubt = InlineMessage()
        if doubt := doubt_in(case.notices):
            self.doubt.show_message(doubt.text, "error")
        self.setLayout(layout := column(self.doubt, margins=(GRID, 4, GRID, 0)))
        left = _PHOTO_WIDTH if self._is_photo else _CASE_WIDTH
        layout.addWidget(split(Qt.Orientation.Horizontal, {card: left, right: 1340 - left}), 1)
        self._show(case)
        self.switch.setVisible(self._is_photo)
        if self._is_photo:  # one method at a time, as in the Explain tab
            self._expand(self._top, True)

    @property
    def _is_photo(self) -> bool:
        return self.case.kind == "image"

    def _show(self, case: SavedCase) -> None:
        self._case_html = "".join(map(markup, case_elements(case, _CASE_WIDTH - 64)))
        self._follow_theme()
        theme().changed.connect(self._follow_theme)
        self.header.clear(tr("No prediction was saved"))
        if case.prediction:
            self.header.show_prediction(case.prediction, None, case.outcome)
            if isinstance(shap := case.results.get("shap"), ShapResult):
                self.header.show_summary(summarise(case.prediction, shap))
        thumbnails = thumbnails_of(case)
        self.anchor.set_hand_built(case.held is not None)
        for name, pane in self.panes.items():
            pane.chart.set_placeholder(tr("This had not finished when the work was saved."))
            if name in case.results:
                pane.show_result(case.results[name], thumbnails)
            pane.settings_button.hide()
            pane.expand_toggled.connect(lambda on, chosen=pane: self._expand(chosen, on))
            pane.allow_expanding(not self._is_photo)
        anchor = self.anchor
        for control in (self.header.trust, self.shap.units, anchor.edit_button, anchor.back_button):
            control.hide()

    def _follow_theme(self) -> None:
        """The markup is the report's, whose grey is meant for paper."""
        on_paper, on_screen = (f'"color: {each}"' for each in (LIGHT.faint, theme().palette.muted))
        self.input.setHtml(self._case_html.replace(on_paper, on_screen))

    def _expand(self, chosen: MethodCard, expanded: bool) -> None:
        for pane in self.panes.values():
            pane.setVisible(not expanded or pane is chosen)
        self._lower.setVisible(not (expanded and chosen is self._top))
        self.anchor.back_button.hide()
