import numpy as np
import pandas as pd
import pytest

from xai_desktop import Explainer
from xai_desktop.engine import speed


@pytest.mark.parametrize(("seconds_a_row", "slow"), [(1e-6, False), (0.01, True)])
def test_a_slow_model_gets_budgets_that_match_the_estimate(monkeypatch, seconds_a_row, slow):
    clock = [0.0]
    monkeypatch.setattr(speed, "perf_counter", lambda: clock[0])

    def model(batch):
        clock[0] += seconds_a_row * len(batch)
        return np.eye(2)[(batch[0] + batch[1] > 1) * 1]

    rows = pd.DataFrame(np.random.default_rng(0).random((200, 12)))
    case = Explainer(model, rows).case(rows.iloc[0])
    found = speed.measure(case)
    assert found.slow == slow == bool(found.options("lime"))
    if slow:
        clock[0] = 0
        for method in ("shap", "lime", "anchor"):
            assert list(getattr(case, method)(**found.options(method)))[-1].done
        assert 0.4 < clock[0] / found.seconds < 1.5
        assert case.model.batch_rows * seconds_a_row <= 0.1


@pytest.mark.parametrize("words", [4, 7, 9, 14])
def test_a_short_text_is_not_estimated_like_a_long_one(monkeypatch, words):
    clock = [0.0]
    monkeypatch.setattr(speed, "perf_counter", lambda: clock[0])

    def model(texts):
        clock[0] += 0.015 * len(texts)
        return np.eye(2)[[int("w0" in text and "w2" in text) for text in texts]]

    case = Explainer(model, kind="text").case(" ".join(f"w{at}" for at in range(words)))
    found = speed.measure(case)
    assert found.slow == (words > 7)
    clock[0] = 0
    for method in ("shap", "lime", "anchor"):
        assert list(getattr(case, method)(**found.options(method)))[-1].done
    assert 0.4 < clock[0] / found.seconds < 1.5


def test_lime_asks_about_each_variation_of_a_short_text_once():
    asked = []

    def model(texts):
        asked.extend(texts)
        return np.array([len(text) for text in texts], dtype=float)

    result = Explainer(model, kind="text").lime("a bb ccc dddd eeeee")
    assert len(asked) == result.model_rows <= 2**5 + 1
    assert [part.name for part in result.parts] == ["eeeee", "dddd", "ccc", "bb", "a"]


def test_a_model_that_is_only_slow_to_call_keeps_large_batches(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(speed, "perf_counter", lambda: clock[0])

    def model(batch):
        clock[0] += 0.15 + 1e-6 * len(batch)
        return batch[0].to_numpy()

    rows = pd.DataFrame(np.random.default_rng(0).random((200, 4)))
    case = Explainer(model, rows).case(rows.iloc[0])
    assert not speed.measure(case).slow
    assert case.model.rows_per_call("table") >= 1000
