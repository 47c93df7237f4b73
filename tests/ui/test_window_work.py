"""The order of the work, handing it over, and checking it."""

import pytest
from sklearn.linear_model import LogisticRegression

from tests.ui.driver import paired, people
from xai_desktop.engine import speed
from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.batches import Cost
from xai_desktop.engine.compiled import warm_up
from xai_desktop.engine.domains import table as table_domain
from xai_desktop.workspace import pairing as pairing_module
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.state import Source


@pytest.fixture
def all_slow(monkeypatch):
    monkeypatch.setattr(speed, "SLOW_SECONDS", 0.0)


def test_a_slow_model_gets_lime_first_and_its_budgets_are_in_its_results_only(app, all_slow):
    app.open()
    finished = []
    app.view.explaining.arrived.connect(
        lambda name, result: getattr(result, "done", False) and finished.append(name)
    )
    app.view.start()
    assert app.view.status().text == "Fitting LIME"
    app.settle()
    work = app.workspace.explained()
    assert finished[0] == "lime"
    assert set(finished) == set(work.results) == {"shap", "lime", "anchor"}
    fitted = app.view.explaining.speed.options("lime")["samples"]
    assert (work.options["lime"], work.results["lime"].settings["samples"]) == ({}, fitted)


def test_restored_work_is_shown_as_it_was_and_goes_on(app):
    app.open()
    app.set_options("lime", {"features": 2, "seed": 5})
    app.workspace.choose_event(0)
    app.settle()
    work = app.workspace.explained()
    app.workspace.begin(paired())
    app.workspace.choose_event(0)
    app.view.explaining.restore(work.results)
    app.settle()
    assert app.workspace.explained() == work
    assert all(
        app.workspace.explained().results[name] is kept for name, kept in work.results.items()
    )
    app.type(app.field("debt").input, "99")
    app.settle()
    assert (app.view.panes["lime"].result.target, app.view.panes["lime"].result.seed) == ("good", 5)


@pytest.mark.slow
def test_the_trust_check_takes_no_room_or_time_until_asked_for(app):
    app.open()
    assert (app.view.trust.isVisible(), app.view.trust.result) == (False, None)
    app.click(app.view.header.trust)
    app.settle()
    assert (app.view.trust.isVisible(), app.view.panes["lime"].isVisible()) == (True, False)
    first = app.view.trust.result
    assert first.done
    app.type(app.field("debt").input, "1")
    app.settle()
    assert (first.target, app.view.trust.result.target) == ("bad", "bad")
    assert app.view.trust.result is not first
    app.click(app.view.header.trust)
    assert app.view.panes["lime"].isVisible()


@pytest.mark.slow
@pytest.mark.parametrize("ready_after", ["prediction", "lime"])
def test_a_model_with_a_quick_copy_never_waits_for_start(app, monkeypatch, ready_after):
    warm_up()
    monkeypatch.setattr(speed, "_timed", lambda _: Cost(0.0, 1e-3))
    ready, waited, table = [], [], people()
    for module in (table_domain, pairing_module):
        monkeypatch.setattr(module, "kernels_ready", lambda: bool(ready))
    explaining = app.view.explaining

    def compile_kernels(name, _):
        if name == ready_after and not ready:
            ready.append(True)
            app.workspace.kernels.changed.emit()

    explaining.arrived.connect(compile_kernels)
    explaining.status_changed.connect(lambda: waited.append(explaining.waiting))
    model = LogisticRegression().fit(table[["debt", "age"]], table["result"])
    source = Source(model="model.skops", data="people.csv")
    app.workspace.begin(advance(Pieces(source, as_model(model), table))[1])
    app.settle()
    app.type(app.field("debt").input, "7")
    app.settle()
    assert not any(waited)
    assert app.view.shap.result.predictor == "compiled"
    assert app.view.shap.result.background_rows == len(table)
