"""No number follows from the clock, even for a model whose speed varies."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from xai_desktop import paths
from xai_desktop.engine import model as model_module
from xai_desktop.engine import speed
from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.overview.sizes import SMALL, USUAL
from xai_desktop.engine.steps import last
from xai_desktop.workspace.commands import SetOptions
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.overview.analyses import Survey
from xai_desktop.workspace.state import Source
from xai_desktop.workspace.workspace import Workspace

TABLE = pd.DataFrame(np.random.default_rng(0).random((400, 8))).add_prefix("x")
TABLE["y"] = TABLE["x0"] * TABLE["x1"]


@pytest.fixture
def opened(monkeypatch):
    """Opens one model file anew, on a computer where a row takes so many seconds."""
    clock = [0.0]
    for module in (speed, model_module):
        monkeypatch.setattr(module, "perf_counter", lambda: clock[0])

    def open_at(seconds):
        def model(batch):
            clock[0] += seconds * len(batch)
            return batch["x0"] * batch["x1"] + batch["x2"]

        loaded = replace(as_model(model), hashes={"m": "0" * 64}, columns=tuple(TABLE)[:-1])
        return advance(Pieces(Source(model="m", data="d", outcome="y"), loaded, TABLE))[1]

    return open_at


def numbers(survey):
    effects = last(filter(None, survey.effects(0, ())))
    drops = last(survey.permutation(())).drops
    return effects.rows.tolist(), effects.values.tolist(), effects.settings, drops


def test_a_model_that_was_slow_keeps_its_samples_and_budgets(opened):
    first, second = Survey.of(opened(3e-4)), Survey.of(opened(1e-7))
    assert first.size == second.size == SMALL
    assert first.speed.budgets == second.speed.budgets != {}
    assert numbers(first) == numbers(second)


def test_a_model_that_was_quick_keeps_them_too_but_waits_for_start(opened):
    first, second = Survey.of(opened(1e-7)), Survey.of(opened(3e-4))
    assert (second.size, second.speed.budgets) == (USUAL, {})
    assert (first.speed.slow, second.speed.slow) == (False, True)
    assert second.pairing.model.batch_rows == 256


def test_the_size_alone_settles_the_numbers(opened):
    surveys = []
    for seconds in (1e-7, 3e-4):
        pairing = opened(seconds)
        pairing.retimings = 1
        surveys.append(Survey.of(pairing))
    assert [each.size for each in surveys] == [USUAL, SMALL]
    assert numbers(surveys[0].sized(SMALL)) == numbers(surveys[1])


def test_a_model_can_be_timed_again(opened):
    Survey.of(opened(3e-4))
    workspace = Workspace()
    workspace.begin(opened(1e-7))
    workspace.wait(lambda: workspace.explaining.waiting)
    assert workspace.explaining.speed.slow
    workspace.explaining.time_again()
    workspace.wait(lambda: "shap" in workspace.explaining.newest)
    workspace.close()
    assert Survey.of(opened(3e-4)).size == USUAL


def test_explain_compares_with_all_rows_unless_the_user_says_otherwise():
    inputs = TABLE.drop(columns="y")
    model = LinearRegression().fit(inputs, TABLE["y"])
    workspace = Workspace()
    workspace.begin(advance(Pieces(Source(model="m", data="d"), as_model(model), inputs))[1])

    def waterfall():
        workspace.wait(lambda: getattr(workspace.explaining.newest.get("shap"), "done", False))
        return workspace.explaining.newest["shap"]

    assert (waterfall().background_rows, waterfall().exact) == (400, True)
    assert waterfall().base == pytest.approx(model.predict(inputs).mean())
    assert workspace.explained().options["shap"] == {}
    workspace.apply(SetOptions("shap", {"background": 100}))
    assert (waterfall().background_rows, waterfall().exact) == (100, False)
    workspace.close()


@pytest.mark.parametrize("text", ["", "[]", '{"call": 0, "row": NaN}', '{"call": "", "row": 0}'])
def test_a_damaged_memory_is_replaced(opened, text):
    Survey.of(opened(3e-4))
    (file,) = (paths.user_folder() / "speeds").iterdir()
    file.write_text(text)
    assert Survey.of(opened(1e-7)).size == Survey.of(opened(3e-4)).size == USUAL
