import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtGui import QColor, QFontInfo, QFontMetricsF, QTextDocument
from PySide6.QtWidgets import QLineEdit, QPushButton, QSpinBox

from tests.ui.chart_samples import pixels, shap, shown, where
from xai_desktop.ui.charts.waterfall import Waterfall
from xai_desktop.ui.theme import DARK, LIGHT, apply, font, icon, theme
from xai_desktop.ui.widgets import InlineMessage, Label, Segmented, column, tooltip
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.ui.widgets.layout import discard


def contrast(one, other):
    """As WCAG 2 defines it."""

    def luminance(colour):
        c = np.array(QColor(colour).getRgbF()[:3])
        return np.where(c <= 0.04045, c / 12.92, ((c + 0.055) / 1.055) ** 2.4) @ (
            0.2126,
            0.7152,
            0.0722,
        )

    low, high = sorted(map(luminance, (one, other)))
    return (high + 0.05) / (low + 0.05)


@pytest.mark.parametrize("palette", [LIGHT, DARK], ids=["light", "dark"])
def test_text_is_readable_on_its_background(palette):
    tones = ("text", "muted", "faint", "accent", "toward", "away", "good", "warn", "bad")
    grounds = (palette.surface, palette.window, palette.sunken)
    pairs = [(palette.ink(tone), ground) for tone in tones for ground in grounds]
    tints = (palette.accent_soft, palette.good_soft, palette.warn_soft, palette.bad_soft)
    pairs += [(ink, tint) for ink in (palette.text, palette.muted) for tint in tints]
    pairs += [
        (palette.ink(t), getattr(palette, f"{t}_soft")) for t in ("accent", "good", "warn", "bad")
    ]
    pairs += [(palette.on_accent, ground) for ground in (palette.accent, palette.accent_hover)]
    pairs += [(palette.text, palette.raised), (palette.faint, palette.accent_soft)]
    assert [pair for pair in pairs if contrast(*pair) < 4.5] == []


def test_charts_icons_and_widgets_follow_the_theme(qtbot, qapp):
    apply(qapp)
    chart, sign = shown(qtbot, Waterfall(shap())), icon("square-fill", "good")
    before = theme().mode
    try:
        for mode, palette in (("dark", DARK), ("light", LIGHT)):
            theme().set_mode(mode)
            assert where(pixels(chart.grab().toImage()), palette.surface).mean() > 0.5
            assert where(pixels(sign.pixmap(32).toImage()), palette.good).any()
            assert qapp.palette().window().color().name() == palette.window
    finally:
        theme().set_mode(before)


def test_figures_are_tabular(qapp):
    metrics = QFontMetricsF(font())
    assert QFontInfo(font()).family() == "Inter"
    assert metrics.horizontalAdvance("1111") == pytest.approx(
        metrics.horizontalAdvance("8888"), abs=0.1
    )


def test_markup_stays_text(qtbot):
    text = "<b>x</b> &amp;  {{7*7}}"
    document = QTextDocument()
    document.setHtml(tooltip(text))
    assert document.toPlainText() == text
    label = shown(qtbot, Label(text))
    assert label.sizeHint().width() >= label.fontMetrics().horizontalAdvance(text) - 1


def test_an_eliding_label_never_widens_its_pane(qtbot):
    label = shown(qtbot, Label("long " * 200, elide=True), 80, 20)
    assert label.minimumSizeHint().width() == 0
    assert pixels(label.grab().toImage()).std() > 0


def test_a_switch_reports_only_the_users_changes(qtbot):
    switch, changes = shown(qtbot, Segmented("Units", [(None, "R&D"), (2, "Two")])), []
    switch.changed.connect(changes.append)
    switch.set_value(2)
    first, second = switch.findChildren(QPushButton)
    second.click()
    first.click()
    assert (changes, first.shortcut().isEmpty()) == ([None], True)


def test_a_message_runs_its_action_and_drops_it_with_the_next(qtbot):
    message, calls = shown(qtbot, InlineMessage()), []
    message.show_message("Trust it?", "warning", [("Yes", lambda: calls.append(1))])
    message.buttons[0].click()
    message.show_message("Opened.")
    assert (calls, message.buttons) == ([1], [])


def test_start_up_imports_nothing_heavy(pytestconfig):
    code = (
        "import sys, xai_desktop.ui.widgets.card;"
        "print(*{'numpy', 'pandas', 'pyqtgraph', 'qtawesome'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=pytestconfig.rootpath).strip()
        == b""
    )


@pytest.mark.parametrize("kind", [QLineEdit, QSpinBox])
def test_a_discarded_form_confirms_nothing_half_typed_and_still_says_when_it_is_gone(qtbot, kind):
    field, other, heard = kind(), QLineEdit(), []
    form = holder(column(field))
    window = holder(column(form, other))
    qtbot.addWidget(window)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    field.setFocus()
    qtbot.keyClicks(field, "7")
    field.editingFinished.connect(lambda: heard.append("confirmed"))
    form.destroyed.connect(lambda: heard.append("gone"))
    discard(form)
    qtbot.waitUntil(lambda: "gone" in heard)
    assert heard == ["gone"]


def test_an_icon_installs_no_font_for_the_user(tmp_path):
    code = (
        "from PySide6.QtWidgets import QApplication; from xai_desktop.ui import theme;"
        "app = QApplication([]); drawn = theme.icon('folder-open').pixmap(24).toImage();"
        "print(any(drawn.pixelColor(x, 12).alpha() for x in range(24)))"
    )
    (local := tmp_path / "Local").mkdir()
    settings = os.environ | {"LOCALAPPDATA": str(local)}
    assert subprocess.check_output([sys.executable, "-c", code], env=settings).strip() == b"True"
    assert list(local.iterdir()) == []
