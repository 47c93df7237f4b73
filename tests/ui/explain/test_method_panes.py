from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QDoubleSpinBox, QWidget

from tests.ui.chart_samples import anchor, assert_legible, lime, pixels, shap, shown, texts, where
from xai_desktop.engine.anchors import AnchorSettings
from xai_desktop.engine.lime import LimeSettings
from xai_desktop.engine.results import Notice, Prediction
from xai_desktop.engine.shapley import ShapSettings
from xai_desktop.ui.methods.anchor import AnchorPane
from xai_desktop.ui.methods.lime import LimePane
from xai_desktop.ui.methods.shap import ShapPane
from xai_desktop.ui.theme import theme

BINARY = Prediction(classes=("repaid", "default"), scores=(0.4, 0.6), index=1, units="probability")
NUMBER = Prediction(classes=None, scores=(3.0,), index=0, units="value")


def control(pane, name):
    return next(
        each
        for each in pane.findChildren(QWidget)
        if each.accessibleName() == name and not each.isHidden()
    )


def test_the_last_chart_stays_dimmed_until_its_replacement_can_be_drawn(qtbot):
    pane, good = shown(qtbot, ShapPane(), 790, 270), shap()

    def is_bright():
        return where(pixels(pane.grab().toImage()), theme().palette.toward).any()

    pane.show_result(good)
    pane.show_result(shap((), done=False, progress=0.1))
    assert pane.result is good
    assert is_bright(), "a quick answer must not flicker"
    qtbot.waitUntil(lambda: not is_bright())
    pane.show_result(shap(margin=0.1, done=False, progress=0.5))
    assert is_bright()
    assert pane.badge.text() == "refining"


def test_an_error_replaces_the_claims_and_the_next_result_clears_it(qtbot):
    pane = shown(qtbot, LimePane(), 340, 290)
    pane.show_result(lime(notices=(Notice("fit", "A poor fit."),)))
    assert pane.notices.isVisible()
    pane.show_error("The model raised <b>x</b>.")
    assert pane.message.text() == "The model raised <b>x</b>."
    assert (pane.stale, pane.badge.isVisible(), pane.notices.isVisible()) == (True, False, False)
    pane.show_result(lime())
    assert (pane.stale, pane.message.isVisible()) == (False, False)
    pane.clear()
    assert " ".join(texts(pane.chart)) == pane.purpose.text


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (
            ShapPane,
            {"units": "probability", "background": 30, "algorithm": "sampled", "budget": 64},
        ),
        (LimePane, {"features": 4, "boost": 0.3, "distance": "gower", "width": 1.25, "seed": 7}),
        (AnchorPane, {"threshold": 0.905, "delta": 0.01, "beam": 3}),
    ],
)
def test_options_come_back_as_given_and_defaults_are_left_out(qtbot, kind, options):
    pane = shown(qtbot, kind())
    pane.set_context("table", BINARY)
    assert pane.options() == {}
    with qtbot.assertNotEmitted(pane.options_changed):
        pane.set_options(options)
        assert pane.options() == options
        assert list(map(type, map(pane.options().get, options))) == list(
            map(type, options.values())
        )
        pane.set_options({})
    assert pane.options() == {}


@pytest.mark.parametrize(
    ("kind", "settings", "required"),
    [
        (ShapPane, ShapSettings, {}),
        (LimePane, LimeSettings, {"samples": 100}),
        (AnchorPane, AnchorSettings, {"beam": 1, "budget": 100}),
    ],
)
def test_the_engine_takes_every_value_that_the_form_offers(qtbot, kind, settings, required):
    pane, offered = shown(qtbot, kind()), []
    pane.set_context("table", NUMBER)
    pane.options_changed.connect(lambda: offered.append(pane.options()))
    for field in pane.form.findChildren(QDoubleSpinBox):
        for value in (field.maximum(), field.minimum(), field.minimum() + 10 ** -field.decimals()):
            field.setValue(value)
    for field in pane.form.findChildren(QComboBox):
        for position in reversed(range(field.count())):
            field.setCurrentIndex(position)
    assert len(offered) > 8
    for options in offered:
        assert options.items() <= vars(settings(**required | options)).items()


def test_settings_that_do_not_apply_are_not_passed_on(qtbot):
    pane = shown(qtbot, LimePane())
    pane.set_options({"distance": "gower", "boost": 0.5, "features": 3})
    pane.set_context("text", BINARY)
    assert pane.options() == {"features": 3}


def test_the_class_switch_offers_the_five_likeliest_and_keeps_the_choice(qtbot):
    pane, chosen = shown(qtbot, ShapPane()), []
    pane.target_changed.connect(chosen.append)
    many = Prediction(
        classes=tuple(range(8)), scores=tuple(range(8, 0, -1)), index=0, units="margin"
    )
    pane.set_context("table", many)
    assert pane.classes.count() == 6
    qtbot.keyClick(pane.classes, Qt.Key.Key_Down)
    pane.set_context("table", replace(many, scores=tuple(range(8)), index=7))
    assert pane.target == 0
    qtbot.keyClick(pane.classes, Qt.Key.Key_Up)
    assert chosen == [0, None]
    pane.set_context("table", NUMBER)
    assert not pane.classes.isVisible()


def test_units_can_be_switched_only_where_they_differ(qtbot):
    pane = shown(qtbot, ShapPane())
    pane.set_context("table", BINARY)
    pane.show_result(shap(units="probability", sigmoid=False))
    assert not pane.units.isVisible()
    pane.show_result(shap())
    with qtbot.waitSignal(pane.options_changed):
        control(pane, "Probability").click()
    assert pane.options() == {"units": "probability"}
    pane.set_context("table", NUMBER)
    assert (pane.options(), pane.units.isVisible()) == ({}, False)


def test_a_finished_search_replays_round_by_round(qtbot):
    pane, seen = shown(qtbot, AnchorPane(), 440, 290), []
    pane.show_result(anchor(done=False, certified=False))
    assert (pane.badge.text(), pane.replay.isEnabled()) == ("searching", False)
    pane.show_result(anchor())
    pane.replay.moved.connect(lambda: seen.append(" ".join(texts(pane.chart))))
    pane.replay.timer.setInterval(1)
    pane.replay.play.click()
    qtbot.waitUntil(lambda: not pane.replay.timer.isActive())
    titles = ["Trying no condition", "Rules of length 1", "Longer rules", "steps that led"]
    assert all(title in frame for title, frame in zip(titles, seen, strict=True))


def test_a_hand_built_rule_has_a_way_back(qtbot):
    pane = shown(qtbot, AnchorPane(), 440, 290)
    with qtbot.waitSignal(pane.edit_rule_requested):
        pane.edit_button.click()
    pane.set_hand_built(True)
    pane.show_result(anchor(certified=False, rounds=anchor().rounds[-1:]))
    assert (pane.badge.text(), pane.replay.isVisible()) == ("not certified", False)
    with qtbot.waitSignal(pane.search_requested):
        qtbot.mouseClick(pane.back_button, Qt.MouseButton.LeftButton)


def test_each_anchor_view_is_legible_and_expanding_shows_them_all(qtbot):
    pane, captions = shown(qtbot, AnchorPane(), 440, 290), set()
    pane.show_result(anchor())
    for name, caption in (
        ("Trade-off", "against coverage"),
        ("Exceptions", "meet the rule"),
        ("Search", "steps"),
    ):
        control(pane, name).click()
        assert_legible(pane.chart)
        captions.add(next(text for text in texts(pane.chart) if caption in text))
    with qtbot.waitSignal(pane.expand_toggled, check_params_cb=bool):
        control(pane, "Expand").click()
    pane.resize(790, 560)
    assert captions <= set(texts(pane.chart))


@pytest.mark.parametrize("kind", [ShapPane, LimePane, AnchorPane])
def test_every_control_has_a_name(qtbot, kind):
    pane = shown(qtbot, kind())
    assert all(b.accessibleName() or b.text() for b in pane.findChildren(QAbstractButton))
    assert all(field.accessibleName() for field in [*pane.findChildren(QComboBox), pane.chart])


def test_the_background_is_automatic_all_rows_or_a_typed_number(qtbot):
    pane = shown(qtbot, ShapPane())
    box = next(each for each in pane.form.findChildren(QComboBox) if each.isEditable())
    assert (box.currentText(), pane.options()) == ("Automatic", {})
    for typed, rows, text in [
        *(("100", 100, "100"), ("2,500", 2500, "2,500"), ("many", 2500, "2,500"), ("0", 1, "1")),
        *(("all", "all", "All rows"), ("", None, "Automatic")),
    ]:
        box.setEditText(typed)
        qtbot.keyClick(box.lineEdit(), Qt.Key.Key_Return)
        assert (pane.options().get("background"), box.currentText()) == (rows, text)


def test_a_sampled_background_is_never_badged_exact(qtbot):
    pane = shown(qtbot, ShapPane())
    drawn = shap(margin=0.3, algorithm="tree", reference_rows=5960)
    first, second, third = drawn.parts
    pane.show_result(replace(drawn, parts=(first, replace(second, tied=True), third)))
    assert pane.badge.text() == "sample of 100"
    assert {"Average of 100 of 5,960 rows", "tied"} <= set(texts(pane.chart))
    assert ["tied" in row[2] for row in pane.chart.table()[2:5]] == [False, False, True]
    pane.show_result(shap(settings={"background": 100}))  # as older files have it
    assert pane.badge.text() == "sample of 100"
    pane.show_result(shap(settings={"background": 100}, reference_rows=100))
    assert pane.badge.text() == "exact"
