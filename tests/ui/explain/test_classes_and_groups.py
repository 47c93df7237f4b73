"""Colours, several classes and the comparison group, in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from scipy.special import softmax

from tests.ui import looks
from tests.ui.driver import people, risk
from xai_desktop.engine import speed
from xai_desktop.engine.batches import Cost
from xai_desktop.workspace.commands import SetOptions

pytestmark = pytest.mark.slow
TABLE = people(60)


@pytest.fixture(autouse=True)
def never_slow(monkeypatch):
    monkeypatch.setattr(speed, "_timed", lambda _: Cost(0.0, 1e-7))


def opened(app, *arguments, **fields):
    for method, options in (("lime", {"samples": 256}), ("anchor", {"budget": 2000})):
        app.workspace.apply(SetOptions(method, options))
    app.open(*arguments, table=TABLE, **fields)
    return app.view


def graded(count):
    def predict(table):
        return softmax(-np.abs(table[["debt"]].to_numpy() / 100 * count - np.arange(count)), axis=1)

    return predict, tuple(f"grade {at}" for at in range(count))


def test_orange_stays_with_the_event_through_a_flip(app):
    view = opened(app)
    for debt, label, tone in (("99", "bad", "toward"), ("1", "good", "away")):
        app.type(app.field("debt").input, debt)
        app.settle()
        curve = app.field("debt").strip.curve
        assert (view.header.prediction.label, view.header.meter.tone) == (label, tone)
        assert (curve.tone, curve[1][0] < curve[1][-1]) == ("toward", True)
        assert view.shap.result.target == view.panes["lime"].result.target == "bad"
        assert view.header.summary.text().startswith(f"Predicted “{label}”")
    assert not view.header.scores.isVisible()
    assert not view.shap.classes.isVisible()


def test_the_waterfall_names_its_group_and_an_empty_one_is_named_too(app):
    view = opened(app)
    app.click(view.comparison.button)
    app.click(view.comparison.form.others)
    app.settle()
    approved = risk(TABLE) <= 0.5
    named, chart = f"{approved.sum()} rows where predicted = good", view.shap.chart
    assert view.shap.result.base == pytest.approx(risk(TABLE)[approved].mean())
    assert named in [text for text, _ in chart.canvas.texts]
    assert named in chart.heading()[1]
    assert chart.table()[1][0] == named
    assert view.model_pane.decision.comparison.filter.text() == "predicted = good"

    app.click(view.comparison.button)
    app.type(view.comparison.form.filter, "age > 400")
    app.qtbot.keyClick(view.comparison.form.filter, Qt.Key.Key_Return)
    app.settle()
    assert "“age > 400” is empty" in view.shap.message.text()
    app.workspace.undo()
    app.settle()
    assert (view.shap.message.text(), chart.table()[1][0]) == ("", named)


@pytest.mark.parametrize("count", [3, 10, 1000])
def test_every_class_has_its_score_and_leads_to_why_not(app, count):
    predict, classes = graded(count)
    view, scores = opened(app, predict, classes=classes), predict(TABLE[:1])[0]
    strip, order = view.header.scores, np.argsort(-scores, kind="stable")
    assert looks.clipped(view.header) == []
    assert strip.all.isVisible() == (count > 3)
    assert strip.chips[0].text().startswith(f"{classes[order[1]]}: {100 * scores[order[1]]:.1f}")
    rival = order[1]
    if count == 3:
        app.click(strip.chips[0])
    else:
        app.click(strip.all)
        assert strip.all.table.topLevelItemCount() == count
        strip.all.finder.setText(classes[rival := count - 1])
        strip.all.table.itemActivated.emit(strip.all.table.topLevelItem(0), 0)
    app.settle()
    first, second = classes[order[0]], classes[rival]
    assert view.shap.chart.heading()[0] == f"Why “{first}” rather than “{second}”"
    assert view.shap.result.prediction == pytest.approx(scores[order[0]] - scores[rival])
    app.type(app.field("debt").input, "1")
    app.settle()
    assert view.header.prediction.label != first
    assert (view.shap.result.target, view.shap.result.versus) == (first, second)
    assert view.shap.rivals.currentText() == second
    if count == 3:
        app.click(view.header.trust)
        app.settle()
        assert "SHAP is here of one class" in view.trust.result.agreement
