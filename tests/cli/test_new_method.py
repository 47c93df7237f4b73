"""A method that is registered, and named nowhere else, runs, saves and verifies."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
import skops.io

from tests.saved_work import later_engine, write_files
from xai_desktop import Explainer
from xai_desktop.cli import main
from xai_desktop.engine.game_method import GameMethod, GameSettings
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Attribution
from xai_desktop.engine.settings import Number, setting
from xai_desktop.engine.steps import last
from xai_desktop.files.saved import read_work, write_work
from xai_desktop.lessons.texts import Library
from xai_desktop.ui.documents import report_content
from xai_desktop.ui.documents.markup import markup
from xai_desktop.ui.methods import chart_of
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.saved.saving import completed, gathered
from xai_desktop.workspace.saved.verifying import verify
from xai_desktop.workspace.state import CaseState, ExplainWork


@dataclass(frozen=True, kw_only=True)
class AloneResult(Attribution):
    method = "alone"


@dataclass(frozen=True, kw_only=True)
class AloneSettings(GameSettings):
    scale_by: float = setting(1.0, Number("Scale", "100 % is 1.", 0, 9, decimals=1), flag=True)


class Alone(GameMethod):
    """What each part adds when it is the only one."""

    result, settings, title = AloneResult, AloneSettings, "Alone"

    def weigh(self, value_function, settings):
        base, _ = yield from value_function.ends()
        return settings.scale_by * (
            (yield from value_function.of(np.eye(value_function.count, dtype=bool))) - base
        )


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setitem(METHODS, "alone", Alone())
    return write_files(tmp_path)


def test_it_has_flags_and_prints(source, capsys):
    flags = ["explain", "--model", source.model, "--data", source.data, "--row", "5"]
    settings = ["--method", "alone", "--scale-by", "2", "--background", "500", "--target", "good"]
    assert main([*flags, *settings, "--json"]) == 0
    weights = {one["name"]: one["weight"] for one in json.loads(capsys.readouterr().out)["parts"]}
    model, table = skops.io.load(source.model), pd.read_csv(source.data)
    base, alone = (
        model.predict_proba(rows)[:, 1].mean()
        for rows in (table, table.assign(debt=table["debt"][5]))
    )
    assert weights["debt"] == pytest.approx(2 * (alone - base))
    assert main([*flags, *settings]) == 0
    assert "Alone for “good”, in probability" in capsys.readouterr().out
    assert main([*flags, "--scale-by", "2"]) == 2
    assert "--scale-by does not apply to --method shap" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        main(["explain", "--help"])
    assert "Alone: 100 % is 1." in capsys.readouterr().out


def test_it_is_saved_verified_and_reported(source, tmp_path, monkeypatch, qapp):
    pairing, state, path = advance(Pieces(source))[1], CaseState(row=5), tmp_path / "a.xai"
    case = pairing.case(state)
    result = last(METHODS["alone"].run(case, scale_by=2.0))
    work = ExplainWork(results={"alone": result}, prediction=case.predict())
    write_work(path, completed(gathered(pairing, state, work), pairing))
    saved = read_work(path)
    monkeypatch.setattr(report_content, "chart_of", lambda *_: chart_of(last(case.shap())))
    html = "".join(map(markup, report_content.case_report(saved, Library())))
    assert "Units: probability; seed 0; variations tried" in html
    assert "scale_by 2" in html
    later_engine(monkeypatch)
    verdict = verify(str(path))
    assert (verdict.differences, verdict.checked[1:]) == ([], ["Alone"])
    changed = replace(result, settings={**result.settings, "scale_by": 1.0})
    write_work(path, replace(saved, case=replace(saved.case, results={"alone": changed})))
    assert {each.message.code for each in verify(str(path)).differences} == {"weight"}


def test_a_given_background_is_not_kept_in_its_settings():
    table = pd.DataFrame({"x": [0.0, 1.0, 5.0]})
    case = Explainer(lambda rows: 2 * rows["x"], table).case({"x": 5.0})
    result = last(Alone().run(case, background=table.head(2)))
    assert (result.settings["background"], result.parts[0].weight) == ("given", 9.0)
