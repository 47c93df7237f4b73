import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVR

from xai_desktop import Explainer
from xai_desktop.engine import model as model_module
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


@pytest.mark.parametrize("words", [4, 7, 9, 11, 14])
def test_a_short_text_is_not_estimated_like_a_long_one(monkeypatch, words):
    clock = [0.0]
    monkeypatch.setattr(speed, "perf_counter", lambda: clock[0])

    def model(texts):
        clock[0] += 0.015 * len(texts)
        return np.eye(2)[[int("w0" in text and "w2" in text) for text in texts]]

    case = Explainer(model, kind="text").case(" ".join(f"w{at}" for at in range(words)))
    found = speed.measure(case)
    assert found.slow == (words > 10)  # the methods share what the model has answered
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


def costing(monkeypatch, call, row, delays=()):
    """A model on a clock of its own. Its calls are held up by `delays`, one after the other."""
    clock, calls, delays = [0.0], [], iter(delays)
    for module in (speed, model_module):
        monkeypatch.setattr(module, "perf_counter", lambda: clock[0])

    def model(batch):
        calls.append(len(batch))
        clock[0] += call + row * len(batch) + next(delays, 0.0)
        return np.sin(3 * batch.to_numpy()).prod(axis=1)

    rows = pd.DataFrame(np.random.default_rng(0).random((200, 9)))
    return Explainer(model, rows), rows.iloc[0], calls


@pytest.mark.parametrize(("call", "row"), [(0.05, 4e-6), (0.06, 2.8e-6), (0.0, 8.8e-6)])
def test_a_busy_computer_does_not_make_a_quick_model_slow(monkeypatch, call, row):
    random = np.random.default_rng(0)
    for _ in range(20):
        delays = random.exponential(0.05, 40) * (random.random(40) < 0.3)
        explainer, instance, _ = costing(monkeypatch, call, row, delays)
        found = speed.measure(explainer.case(instance))
        assert (found.slow, found.budgets) == (False, {})
        assert explainer.model.rows_per_call("table") >= 4096


@pytest.mark.parametrize(("call", "row"), [(0.05, 4e-6), (0.001, 0.01), (0.3, 0.002)])
def test_the_cost_of_a_call_and_of_a_row_are_told_apart(monkeypatch, call, row):
    explainer, instance, _ = costing(monkeypatch, call, row)
    assert speed.measure(explainer.case(instance)).cost == pytest.approx((call, row))


def test_a_copy_is_judged_by_its_size_and_never_timed(monkeypatch):
    rows = pd.DataFrame(np.random.default_rng(0).random((200, 4)))
    case = Explainer(SVR().fit(rows, rows[0] * rows[1]), rows).case(rows.iloc[0])
    monkeypatch.setattr(speed, "perf_counter", None)
    assert not speed.measure(case).slow
    monkeypatch.setattr(
        case.neighborhood.fast, "mix_seconds", lambda every: 1e-8 if every else 0.01
    )
    found = speed.measure(case)
    assert (found.slow, found.cost, set(found.budgets)) == (True, None, {"lime", "anchor"})


def test_a_script_gets_large_batches_too_and_the_same_numbers(monkeypatch):
    results, counts = [], []
    for call in (0.0, 0.05):
        explainer, instance, calls = costing(monkeypatch, call, 4e-6)
        results.append([explainer.shap(instance).parts, explainer.lime(instance).parts])
        counts.append(max(calls))
    assert counts[0] == 4096 < counts[1] / 2
    assert results[0] == results[1]


@pytest.mark.parametrize("method", ["shap", "lime", "anchor"])
def test_the_size_of_batches_changes_no_number(monkeypatch, method):
    results = []
    for rows in (128, None, 65_536):
        explainer, instance, _ = costing(monkeypatch, 0.0, 0.0)
        explainer.model.batch_rows = rows
        options = {"shap": {"background": 20}, "lime": {"samples": 2048}}.get(
            method, {"budget": 9000}
        )
        results.append(getattr(explainer, method)(instance, **options).to_dict())
        del results[-1]["model_rows"]  # a row that repeats within a batch is asked about once
    assert results[0] == results[1] == results[2]
