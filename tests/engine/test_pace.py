import numpy as np
import pandas as pd
import pytest

from xai_desktop import Explainer
from xai_desktop.engine import pace


@pytest.mark.parametrize(("seconds_a_row", "slow"), [(1e-6, False), (0.01, True)])
def test_a_slow_model_gets_budgets_that_match_the_estimate(monkeypatch, seconds_a_row, slow):
    clock = [0.0]
    monkeypatch.setattr(pace, "perf_counter", lambda: clock[0])

    def model(batch):
        clock[0] += seconds_a_row * len(batch)
        return np.eye(2)[(batch[0] + batch[1] > 1) * 1]

    rows = pd.DataFrame(np.random.default_rng(0).random((200, 12)))
    case = Explainer(model, rows).case(rows.iloc[0])
    found = pace.measure(case)
    assert found.slow == slow == bool(found.lime)
    if slow:
        clock[0] = 0
        for method in ("shap", "lime", "anchor"):
            assert list(getattr(case, method)(**getattr(found, method)))[-1].done
        assert 0.4 < clock[0] / found.seconds < 1.5
        assert case.model.batch_rows * seconds_a_row <= 0.1
