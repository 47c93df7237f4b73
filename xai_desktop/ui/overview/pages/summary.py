"""The first page: findings, and quality on labelled rows."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from xai_desktop.engine.feeding.classes import MATCHED
from xai_desktop.engine.overview.findings import Finding, in_doubt
from xai_desktop.engine.results import doubt_in
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.overview.cards import ChartCard, FindingsCard
from xai_desktop.ui.overview.charts.cases import Words
from xai_desktop.ui.overview.charts.columns import Leaders
from xai_desktop.ui.overview.charts.focus import MeanMaps
from xai_desktop.ui.overview.charts.pictures import PicturesToCheck
from xai_desktop.ui.overview.charts.quality import AtCutoff, Calibration, Confusion, Residuals, Roc
from xai_desktop.ui.overview.pages.base import Page
from xai_desktop.ui.overview.pages.pictures import present_gallery, present_maps
from xai_desktop.ui.widgets import Label, button, column, row, tooltip
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.wording import score
from xai_desktop.workspace.overview.picture_findings import picture_findings
from xai_desktop.workspace.overview.quality import Quality, quality_findings
from xai_desktop.workspace.overview.surveying import Surveying
from xai_desktop.workspace.pairing import Pairing

_NO_LABELS = "Needs known outcomes. Open data that has them, and choose that column in Explain."
_NO_CLASSES = "Needs pictures in subfolders that are named as the model's classes."
_CUTOFF_STEPS = 200
_EVERYWHERE = "The cutoff holds in every tab."
_BY_POLICY = "The lending policy sets the cutoff. Change it in the Customer tab."
_NOTICES = {
    "unscored-rows": Phrase("Some rows cannot be scored"),
    MATCHED: Phrase("The folders were matched to the classes"),
}
_ELSEWHERE = {
    "text": Phrase("Leaks, IDs and shared credit are looked for in tables only."),
    "image": Phrase("Where it looks is still to be checked."),
}


class SummaryPage(Page):
    title, needs, kinds = Phrase("Summary"), ("effects", "review"), ("table", "text", "image")

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self.findings = FindingsCard()
        self.cutoff = QSlider(Qt.Orientation.Horizontal)
        self.cutoff.setMaximum(_CUTOFF_STEPS)
        self.cutoff.setAccessibleName(tr("Cutoff"))
        self.cutoff.setFixedWidth(200)
        self.cutoff.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._cutoff_label = Label("", "small", "muted")
        self._cutoff_reset = button(tr("Reset"), lambda: work.choose_cutoff(None), kind="quiet")
        self._cutoff_tools = holder(row(self._cutoff_label, self.cutoff, self._cutoff_reset))
        self._cutoff_tools.hide()
        self.confusion = ChartCard(Confusion(), tr("Confusion matrix"), self._cutoff_tools)

        self.roc = ChartCard(Roc(), "ROC")
        self.calibration = ChartCard(Calibration(), tr("Calibration"))
        self.residuals = ChartCard(Residuals(), tr("Residuals"))
        self.leaders, self.words = ChartCard(Leaders(), "SHAP"), ChartCard(Words(), "LIME")
        self.maps = ChartCard(MeanMaps(), tr("Heat maps"))
        self.gallery = ChartCard(PicturesToCheck(), tr("Heat maps"))
        self.repeats = [self.leaders, self.words, self.maps, self.gallery]  # of other pages
        self.cards = [
            *self.repeats,
            self.confusion,
            self.roc,
            self.calibration,
            self.residuals,
        ]
        self._left = column((self.findings, 6), (self.leaders, 5), (self.words, 9), (self.maps, 7))
        lower = row((self.roc, 1), (self.calibration, 1))
        self._classes = holder(column((self.confusion, 5), (lower, 6)))
        self.setLayout(
            row((self._left, 4), (self._classes, 7), (self.residuals, 7), (self.gallery, 7))
        )

        self.residuals.hide()  # until it is known which applies: all would widen the window
        self.gallery.hide()
        self.cutoff.setTracking(False)  # a drag is tried out here, and holds once it is let go
        self.cutoff.valueChanged.connect(self._move_cutoff)
        self.cutoff.sliderMoved.connect(lambda: self.refresh())
        self._range = 0.0, 1.0

    def reset(self, pairing: Pairing) -> None:
        super().reset(pairing)

        self._cutoff_tools.hide()

    def refresh(self) -> None:
        task, quality = self.work.tasks.get("quality"), self.work.result("quality")
        unlabelled = self.pairing.outcome is None or bool(task and task.done and not quality)
        absent = self.work.scoring_problem or tr(_NO_LABELS) * unlabelled
        regression = self.pairing.model.classes is None and self.work.survey is not None
        # Pictures without classes have no quality, and the least sure of them take its place.
        only_pictures = self.pairing.kind == "image" and unlabelled
        self._classes.setVisible(not regression and not only_pictures)
        self.residuals.setVisible(regression and not only_pictures)
        self.gallery.setVisible(only_pictures)
        if only_pictures:
            present_gallery(self.gallery, self.work)
            absent = self.work.scoring_problem or tr(_NO_CLASSES)
        if self.pairing.kind == "image":
            present_maps(self.maps, self.work)
        if regression:
            self.residuals.present(quality, task, absent)
        else:
            cutoff = self._at_slider() if quality and self.cutoff.isSliderDown() else None
            view = quality and AtCutoff(quality, cutoff)
            self.confusion.present(view, task, absent)
            one_sided = tr("Needs at least two rows of this class, and two of others.") * bool(
                quality
            )
            self.roc.present(view if quality and quality.auc else None, task, absent or one_sided)
            margins = tr("This model gives no probabilities.") * bool(quality)
            calibrated = quality if quality and quality.calibration else None
            self.calibration.present(calibrated, task, absent or margins)
            self._show_cutoff(quality, cutoff)
        self._show_findings(quality)
        for card, name in ((self.leaders, "effects"), (self.words, "gallery")):
            card.present(self.work.result(name), self.work.tasks.get(name))

    def _show_findings(self, quality: Quality | None) -> None:
        review, task = self.work.result("review"), self.work.tasks.get("review")
        task = task or self.work.tasks.get("focus")
        found = quality_findings(quality) if quality else []
        if self.pairing.is_stand_in:
            text = tr(
                "Its quality is measured only on the rows that were held out from its training."
            )
            found.append(Finding("stand-in", "muted", tr("This model is a stand-in"), text))
        note = str(_ELSEWHERE.get(self.pairing.kind, tr("The columns are still to be checked.")))
        if review:
            found = review.findings + found
            note = (
                "" if review.checked_for_leaks else tr("Looking for leaks takes 50 known outcomes.")
            )
        focus = self.work.result("focus")
        found = [*picture_findings(self.work.result("scan"), focus), *found]
        if focus and focus.progress == 1:
            note = ""
        found += [
            Finding(each.code, "warn", _NOTICES[each.code], each.text)
            for each in self.pairing.notices
            if each.code in _NOTICES and (each.code != MATCHED or self.pairing.kind == "image")
        ]
        if doubt := doubt_in(self.pairing.notices):
            found = in_doubt(found, doubt)
        # The list scrolls, so it never squeezes the chart below it.
        self._left.setStretch(0, min(2 * len(found) + 1, 9) if found[2:] else 5)
        self.findings.present(found, (task and task.problem) or note)

    def _show_cutoff(self, quality: Quality | None, cutoff: float | None) -> None:
        if (task := self.work.tasks.get("quality")) is None or not task.done:
            return  # it is being worked out for a new cutoff, and the slider keeps the focus
        at = quality.model_cutoff if quality and cutoff is None else cutoff
        self._cutoff_tools.setVisible(quality is not None and len(quality.model.classes or ()) == 2)
        if quality and at is not None:
            is_free = not self.work.has_policy
            self._cutoff_label.setText(tr("Cutoff {cutoff}", cutoff=score(at, quality.model.units)))
            self._cutoff_tools.setToolTip(tooltip(tr(_EVERYWHERE if is_free else _BY_POLICY)))
            self._cutoff_reset.setEnabled(is_free and self.work.has_cutoff)
            self.cutoff.setEnabled(is_free)
            self._range = _score_range(quality)
            if cutoff is None:
                with QSignalBlocker(self.cutoff):
                    self.cutoff.setValue(round(np.interp(at, self._range, (0, _CUTOFF_STEPS))))

    def _at_slider(self) -> float:
        low, high = self._range
        return round(low + (high - low) * self.cutoff.sliderPosition() / _CUTOFF_STEPS, 10)

    def _move_cutoff(self) -> None:
        self.work.choose_cutoff(self._at_slider())


def _score_range(quality: Quality) -> tuple[float, float]:
    if quality.model.units == "probability":
        return 0.0, 1.0
    return float(quality.scores.min()), float(quality.scores.max())
