import numpy as np

from tests.lending.bank import INPUTS, LEAST, customers
from xai_desktop import Explainer
from xai_desktop.engine.domains import table as table_domain
from xai_desktop.engine.steps import finish
from xai_desktop.lending.comparison import draw_comparison_group
from xai_desktop.lending.policy import parse_policy


def test_known_scores_give_the_same_group_without_asking_the_model(monkeypatch):
    monkeypatch.setattr(table_domain, "MOST_REFERENCE_ROWS", 90)
    rows, calls = customers()[list(INPUTS)], []

    def predict(table):
        calls.append(len(table))
        risk = table["ratio"].to_numpy()
        return np.column_stack([1 - risk, risk])

    domain = Explainer(predict, rows, classes=["good", "bad"]).domain
    policy, scores = parse_policy(LEAST + 'reference = "near-cutoff"'), predict(rows)
    asked = finish(draw_comparison_group(domain, policy, ()))
    calls.clear()
    known = finish(draw_comparison_group(domain, policy, (), scores))
    np.testing.assert_array_equal(known.background, asked.background)
    assert calls == []
