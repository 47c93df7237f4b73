"""What every method owes on every kind of input."""

import copy
import json
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest

from xai_desktop import Explainer, XaiError
from xai_desktop.engine.anchors import stopped


def two_classes(chance):
    chance = np.asarray(chance, dtype=float)
    return np.column_stack([1 - chance, chance])


class Table:
    kind, cause, ignored, options = "table", "cause", "ignored", {}
    random = np.random.default_rng(0)
    reference = pd.DataFrame(
        {
            "minor": random.normal(size=600),
            "cause": random.choice(["a", "b", "c"], 600),
            "ignored": random.normal(size=600),
        }
    )
    instance = pd.Series({"minor": 1.0, "cause": "b", "ignored": 0.3})

    @staticmethod
    def model(rows):
        return two_classes(0.1 + 0.7 * (rows["cause"] == "b") + 0.1 * (rows["minor"] > 0))


class Text:
    kind, cause, ignored, options = "text", "superb", "film", {}
    reference = ("a superb day", "the film", "a long film", "superb")
    instance = "A long film, but a superb one."

    @staticmethod
    def model(texts):
        return two_classes([0.1 + 0.7 * ("superb" in t) + 0.1 * ("long" in t) for t in texts])


class Image:
    kind, cause, ignored, reference = "image", "region 5", "region 0", None
    instance = np.full((24, 24, 3), 250, dtype=np.uint8)
    options = MappingProxyType(
        {"segments": np.kron(np.arange(9).reshape(3, 3), np.ones((8, 8), dtype=int))}
    )

    @staticmethod
    def model(images):
        return two_classes(
            0.1 + 0.7 * (images[:, 12, 20, 0] > 200) + 0.1 * (images[:, 20, 4, 0] > 200)
        )


@pytest.fixture(params=[Table, Text, Image])
def setup(request):
    return request.param


@pytest.fixture(params=["shap", "lime", "anchor"])
def method(request):
    return request.param


def explain(setup, method, model=None, **keywords):
    explainer = Explainer(model or setup.model, setup.reference, kind=setup.kind)
    return getattr(explainer, method)(setup.instance, **setup.options, **keywords)


def test_the_planted_cause_is_found(setup, method):
    result = explain(setup, method)
    if method == "anchor":
        assert [condition["name"] for condition in result.rule] == [setup.cause]
        assert result.certified
    else:
        assert result.parts[0].name == setup.cause
        assert result.parts[0].weight > 0.3 > result.parts[1].weight
    assert result.target == 1


def test_an_ignored_part_gets_nothing(setup, method):
    result = explain(setup, method)
    if method == "anchor":
        assert setup.ignored not in result.text
    else:
        part = next(part for part in result.parts if part.name == setup.ignored)
        assert abs(part.weight) < (1e-12 if method == "shap" else 0.003)


def test_the_same_call_twice_gives_the_same_result(setup, method):
    call = getattr(Explainer(setup.model, setup.reference, kind=setup.kind), method)
    first, second = (call(setup.instance, seed=3, **setup.options).to_dict() for _ in range(2))
    assert first == explain(setup, method, seed=3).to_dict()
    # The second time, a text or picture costs only its prediction.
    assert second == first | ({} if setup.kind == "table" else {"model_rows": 1})
    assert first["seed"] == 3


def test_inputs_stay_unchanged_even_if_the_model_overwrites_its_batch(setup, method):
    def vandal(batch):
        answer = setup.model(batch)
        if isinstance(batch, pd.DataFrame):
            batch.loc[:, "minor"] = 0.0
        else:
            batch[:] = [0] * len(batch) if isinstance(batch, list) else 0
        return answer

    before = copy.deepcopy((setup.instance, setup.reference))
    assert explain(setup, method, vandal).to_dict() == explain(setup, method).to_dict()
    assert np.array_equal(before[0], setup.instance)
    assert np.array_equal(before[1], setup.reference)


def test_stopping_asks_the_model_no_more(setup, method):
    calls = []

    def counted(batch):
        calls.append(len(batch))
        return setup.model(batch)

    explainer = Explainer(counted, setup.reference, kind=setup.kind)
    explainer.model.batch_rows = 4
    steps = getattr(explainer.case(setup.instance, **setup.options), method)()
    snapshot = next(steps)
    for _ in range(3):
        before = len(calls)
        snapshot = next(steps)
        assert len(calls) - before <= 1
    steps.close()
    assert not snapshot.done
    assert max(calls[2:]) <= 4
    if method == "anchor":
        result = stopped(snapshot)
        assert result.done
        assert not result.certified
        assert "not-certified" in [notice.code for notice in result.notices]


def test_results_are_json_with_the_promised_keys(setup, method):
    rows = []

    def counted(batch):
        rows.append(len(batch))
        return setup.model(batch)

    found = json.loads(json.dumps(explain(setup, method, counted).to_dict(), allow_nan=False))
    assert found["method"] == method
    assert found["model_rows"] == sum(rows[setup.kind == "table" :])  # less the trial
    where = {"table": set(), "text": {"span"}, "image": {"segment"}}[setup.kind]
    if method == "anchor":
        assert {"text", "certified", "precision", "precision_lower", "coverage"} <= found.keys()
        assert ("real_precision" in found) == (setup.kind == "table")
        assert where <= found["rule"][0].keys()
    else:
        assert {"units", "prediction", "base", "exact"} <= found.keys()
        assert {"name", "value", "weight", "stderr"} | where <= found["parts"][0].keys()
        sizes = [abs(part["weight"]) for part in found["parts"]]
        assert sizes == sorted(sizes, reverse=True)


def test_a_found_rule_can_be_tested_again_by_hand(setup):
    found = explain(setup, "anchor")
    again = explain(setup, "anchor", rule=found.rule, seed=1)
    assert (again.text, again.coverage, again.certified) == (found.text, found.coverage, True)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda n: 1 / 0, "ZeroDivisionError"),
        (lambda n: np.full((n, 2), np.nan), "NaN"),
        (lambda n: np.full((n, 2), 42.0), "not probabilities"),
        (lambda n: np.zeros((n + 1, 2)), "shape"),
        (lambda n: ["yes"] * n, "other than numbers"),
    ],
)
def test_a_broken_model_is_named(setup, answer, cause):
    with pytest.raises(XaiError, match=cause):
        explain(setup, "lime", lambda batch: answer(len(batch)))


def test_pick_is_for_rows_and_texts(setup):
    explainer = Explainer(setup.model, setup.reference, kind=setup.kind)
    if setup.kind == "image":
        with pytest.raises(XaiError, match="rows and texts only"):
            explainer.pick([setup.instance])
        return
    few, every = (explainer.pick(setup.reference[:4], count) for count in (1, 4))
    assert sorted(every.rows) == [0, 1, 2, 3]
    assert few.rows == every.rows[:1]
    assert 0 < few.coverage < every.coverage == 1


def test_an_unknown_setting_is_named(setup, method):
    with pytest.raises(XaiError, match="no setting “colour”"):
        explain(setup, method, colour="red")
