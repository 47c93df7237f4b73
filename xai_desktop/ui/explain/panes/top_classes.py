"""Beside a photo: the likeliest classes, each a click away from being explained."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from xai_desktop.engine.model import Model
from xai_desktop.engine.results import ClassWords, Prediction
from xai_desktop.messages import tr
from xai_desktop.ui.explain.panes.class_scores import AllClasses
from xai_desktop.ui.theme import font, theme
from xai_desktop.ui.widgets import Label, button, column, isolate, row, tooltip
from xai_desktop.ui.widgets.card import Card
from xai_desktop.wording import cell, cell_key, score

Worded = TypeVar("Worded", bound=ClassWords)
FEW_CLASSES, MANY_CLASSES = 5, 10
_HEIGHT, _PADDING = 32, 6
_LONGEST_NAME = 20  # characters
_HINT = "Click a class to explain it, or “vs” to set it against the one that is explained."


def briefly(result: Worded, words: dict[str, str]) -> Worded:
    """With the `brief_words` of its model, if there are any."""
    return replace(result, class_words=words) if words else result


def brief_words(model: Model) -> dict[str, str]:
    """`class_words` for sentences: of a long list of synonyms the first, if no other has it."""
    names = dict(zip(map(cell_key, model.classes or ()), map(cell, model.class_names), strict=True))
    firsts = {label: name.partition(", ")[0] for label, name in names.items()}
    uses = Counter(firsts.values())
    return dict(model.class_words) | {
        label: first
        for label, first in firsts.items()
        if len(names[label]) > max(_LONGEST_NAME, len(first)) and uses[first] == 1
    }


def short_name(name: str, metrics: QFontMetrics, room: int) -> str:
    """ImageNet's names are lists of synonyms, which go from the end before any word is cut."""
    while metrics.horizontalAdvance(name) > room and ", " in name:
        name = name[:400].rpartition(", ")[0]
    return metrics.elidedText(name, Qt.TextElideMode.ElideRight, room)


class ClassBar(QAbstractButton):
    """A class's name and score, over a bar of that length."""

    def __init__(self) -> None:
        super().__init__()
        self.name, self.amount, self.share, self.tone = "", "", 0.0, "faint"
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(120, _HEIGHT)

    def show_class(self, prediction: Prediction, at: int, tone: str) -> None:
        """`tone` is "toward" for the class that is explained, and "away" for its rival."""
        self.name, self.tone = prediction.name_of(at), tone
        self.amount = score(prediction.scores[at], prediction.units)
        self.share = prediction.scores[at] if prediction.units == "probability" else -1
        said = f"{self.name}: {self.amount}"
        self.setAccessibleName(tr("{score}, explained", score=said) if tone == "toward" else said)
        self.setToolTip(tooltip(tr("Why “{name}”?", name=self.name)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, frame = theme().palette, QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        is_chosen = self.tone != "faint"
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            ground = colours.sunken if is_chosen or self.underMouse() else colours.surface
            painter.setPen(QColor(colours.accent_text if self.hasFocus() else ground))
            painter.setBrush(QColor(ground))
            painter.drawRoundedRect(frame, 6, 6)
            line = QRectF(_PADDING, 3, self.width() - 2 * _PADDING, 18)
            painter.setFont(font("small_strong" if is_chosen else "small"))
            painter.setPen(QColor(colours.ink(self.tone if is_chosen else "muted")))
            painter.drawText(line, Qt.AlignmentFlag.AlignRight, self.amount)
            room = int(line.width()) - painter.fontMetrics().horizontalAdvance(self.amount) - 6
            painter.setPen(QColor(colours.text))
            painter.drawText(line, isolate(short_name(self.name, painter.fontMetrics(), room)))
            painter.setPen(Qt.PenStyle.NoPen)
            for colour, share in ((colours.border, 1), (getattr(colours, self.tone), self.share)):
                if self.share >= 0:
                    painter.setBrush(QColor(colour))
                    painter.drawRoundedRect(QRectF(_PADDING, 22, line.width() * share, 4), 2, 2)


class TopClasses(Card):
    asked = Signal(object, object)  # the labels of a class and of its rival; either may be None

    def __init__(self) -> None:
        super().__init__(tr("Classes"), term="prediction")
        self.count, self.can_contrast = FEW_CLASSES, True
        self._prediction: Prediction | None = None
        self._target = self._versus = None
        self._listed: list[int] = []
        self.bars = [ClassBar() for _ in range(MANY_CLASSES)]
        self.against = [button(tr("vs"), kind="quiet") for _ in self.bars]
        self._lines = [QWidget() for _ in self.bars]
        for place, (line, bar, against) in enumerate(
            zip(self._lines, self.bars, self.against, strict=True)
        ):
            line.setLayout(row(bar, against, spacing=2))
            against.setCheckable(True)
            against.setFixedWidth(against.sizeHint().width())
            policy = against.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            against.setSizePolicy(policy)
            bar.clicked.connect(lambda _=False, at=place: self._explain(self._listed[at]))
            against.clicked.connect(partial(self._contrast, place))
        self.all = AllClasses(tr("Choose one to explain it."))
        self.all.chosen.connect(self._explain)
        self._hint = Label(tr(_HINT), "caption", "faint", wrap=True)
        self.body.addLayout(column(*self._lines, spacing=1))
        self.body.addLayout(column(row(self.all, None), None, self._hint, spacing=0), 1)

    def show_prediction(self, prediction: Prediction | None) -> None:
        self._prediction = prediction
        self.set_stale(False)
        self.all.show_prediction(prediction)
        self._list()

    def show_question(self, target: Any, versus: Any) -> None:
        self._target, self._versus = target, versus
        self._list()

    def _list(self) -> None:
        """A chosen class that is not among the likeliest takes the last place."""
        self._listed, prediction = [], self._prediction
        if prediction and prediction.classes:
            explained, rival = prediction.explained(self._target), self._rival(prediction)
            tones = {rival: "away", explained: "toward"}
            ranking = prediction.ranking
            others = [at for at in ranking if at not in tones][
                : self.count - 1 - (rival is not None)
            ]
            self._listed = [at for at in ranking if at in tones or at in others]
            for at, bar, against in zip(self._listed, self.bars, self.against, strict=False):
                bar.show_class(prediction, at, tones.get(at, "faint"))
                question = tr(
                    "Why “{name}” rather than “{rival}”?",
                    name=prediction.name_of(explained),
                    rival=bar.name,
                )
                against.setAccessibleName(question)
                against.setToolTip(tooltip(question))
                against.setChecked(at == rival)
                against.setText("×" if at == rival else tr("vs"))
                against.setVisible(self.can_contrast and at != explained)
        for place, line in enumerate(self._lines):
            line.setVisible(place < len(self._listed))
        self.all.setVisible(prediction is not None and len(prediction.scores) > len(self._listed))
        self._hint.setVisible(bool(self._listed) and self.count == MANY_CLASSES)

    def _rival(self, prediction: Prediction) -> int | None:
        classes = prediction.classes or ()
        at = classes.index(self._versus) if self._versus in classes else None
        return None if at == prediction.explained(self._target) else at

    def _explain(self, at: int) -> None:
        """The usual class is asked for as None, and then follows the prediction."""
        if (prediction := self._prediction) and prediction.classes:
            self.asked.emit(None if at == prediction.explained() else prediction.classes[at], None)

    def _contrast(self, place: int) -> None:
        if (prediction := self._prediction) and prediction.classes:
            if (at := self._listed[place]) == self._rival(prediction):
                self._explain(prediction.explained(self._target))
            else:
                self.asked.emit(self._target, prediction.classes[at])
