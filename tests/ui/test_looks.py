"""The helpers in `looks` find planted faults, and pass what is sound."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QWidget

from tests.ui import looks
from tests.ui.chart_samples import shown
from xai_desktop.ui.charts.canvas import Run
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.theme import apply
from xai_desktop.ui.widgets import Label, Segmented, button, column

LONG = "A long name that needs a good deal of room"


@pytest.fixture
def pane(qtbot, qapp):
    def pane(*widgets):
        apply(qapp)
        holder = QWidget()
        holder.setLayout(column(*widgets))
        shown(qtbot, holder, 400, 300).activateWindow()
        qtbot.waitUntil(holder.isActiveWindow)
        return holder

    return pane


class Scribble(Chart):
    def draw(self, canvas, area):
        canvas.text(0, 10, Run(LONG), room=60)
        canvas.text(0, 30, Run("under"))
        canvas.text(8, 32, Run("over"))
        canvas.text(area.right() - 5, 50, Run("gone"))


def test_cut_text_is_found_in_each_kind_of_widget(pane):
    choice = QComboBox()
    choice.addItem(LONG)
    wrapped = Label(LONG, wrap=True)
    widgets = Label(LONG), Label(LONG, elide=True), button(LONG), choice, wrapped
    holder = pane(*widgets)
    assert looks.clipped(holder) == []
    for widget in widgets:
        widget.setFixedSize(90, 26)
    assert len(looks.clipped(holder)) == len(widgets)


def test_a_charts_cut_overlapping_and_lost_texts_are_found(pane):
    assert looks.clipped(pane(Scribble("Scribble", result=1))) == [
        f"Scribble “Scribble”: “{LONG}” is cut",
        "Scribble “Scribble”: “gone” is out of the frame",
        "Scribble “Scribble”: “under” runs into “over”",
    ]


def test_a_cut_text_in_a_chart_is_whole_in_its_tooltip(pane):
    holder = pane(chart := Scribble("Scribble", result=1))
    assert holder.isVisible()
    assert chart.canvas.tip_at(chart.canvas.texts[0][1].center()) == LONG


def test_controls_that_keys_or_a_screen_reader_miss_are_found(pane):
    skipped, flat = QPushButton("Skipped"), QPushButton("Flat")
    skipped.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    flat.setStyleSheet("border: none")
    switch = Segmented("Units", [(1, "One"), (2, "Two")])
    holder = pane(button("Sound"), skipped, flat, switch, QLineEdit())
    assert looks.unreachable(holder) == ["QPushButton “Skipped”"]
    assert looks.unmarked(holder) == ["QPushButton “Flat”"]
    assert looks.unnamed(holder) == ["QLineEdit “”"]
