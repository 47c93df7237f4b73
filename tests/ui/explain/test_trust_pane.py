import numpy as np

from tests.ui.driver import classify, people
from xai_desktop import Explainer
from xai_desktop.engine.overview.trust import trust_steps
from xai_desktop.engine.steps import last
from xai_desktop.ui.app import application
from xai_desktop.ui.explain.panes.trust import TrustPane
from xai_desktop.wording import percent


def test_the_pane_shows_every_snapshot_and_the_models_own_scores(qtbot):
    application()
    rows = people(80).drop(columns="result")
    case = Explainer(classify, rows).case({"debt": 90, "age": 30, "home": "<b>x</b>"})
    results = last(case.shap()), last(case.lime(samples=256)), last(case.anchor(budget=5000))
    qtbot.addWidget(pane := TrustPane())
    pane.resize(700, 300)
    pane.show()
    for snapshot in trust_steps(case, *results):
        pane.show_result(snapshot)
    assert "agree on “debt”" in pane.summary.text()
    assert pane.badge.text() == "beats random"
    assert pane.chart.table()[-1][1] == percent(np.mean(classify(rows)[:, 1]))
    assert "debt = 90" in [text for text, _ in pane.chart.canvas.texts]
    pane.clear()
    assert pane.chart.result is None
