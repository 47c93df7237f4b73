"""The stored form follows from the dataclasses, so these tests hold it still."""

import json
import math
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pytest

from tests.saved_work import VERSION_1
from xai_desktop import XaiError
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Attribution, Notice, Part
from xai_desktop.files.saved import container, read_work, write_work
from xai_desktop.lending.decision import Decision
from xai_desktop.lending.record import read_record
from xai_desktop.messages import Message

TABLE = VERSION_1 / "table.xai"
FIXTURES = sorted(VERSION_1.parent.glob("version-*/*.xai"))
ADDED = {
    "beside",
    "background_stderr",
    "tied",
    "reference_rows",
    "base_stderr",
    "class_words",
    "companions",
    "preparation",
    "identity",
    "decision",
    "template",
    "values",
    "only_known",
    "trade_off",
    "coverage_among",
    "event",
    "versus",
    "comparison",
    "choices",
    "token",
    "outline",
    "whole_preparation",
    "drawn_from",
    "language",
}


def stored(path):
    members = container.read_members(path)[0]
    return {name[:-5]: json.loads(text) for name, text in members.items() if name.endswith(".json")}


def reopened(path, **changes):
    work = read_work(TABLE)
    write_work(path, replace(work, case=replace(work.case, **changes)))
    return read_work(path).case


def altered(path, keys, value):
    members = inner = stored(TABLE)
    *way, last = (int(key) if key.isdigit() else key for key in keys.split("."))
    for key in way:
        inner = inner[key]
    if value is ...:
        del inner[last]
    else:
        inner[last] = value
    container.write_members(path, {f"{k}.json": container.as_json(v) for k, v in members.items()})
    return path


def without_additions(new, old):
    if isinstance(new, dict):
        kept = (key for key in new if key in old or key not in ADDED)
        return {key: without_additions(new[key], old[key]) for key in kept}
    if isinstance(new, list):
        return [without_additions(*pair) for pair in zip(new, old, strict=True)]
    return new


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_file_is_written_again_with_the_same_keys_and_values(tmp_path, path):
    write_work(tmp_path / "a.xai", read_work(path))
    old = stored(path)
    assert without_additions(stored(tmp_path / "a.xai"), old) == old


def test_decision_settings_are_kept_and_older_files_have_none(tmp_path):
    settings = DecisionSettings(event="1", cutoff=0.3, names=(("1", "Yes"),))
    assert reopened(tmp_path / "a.xai", decision=settings).decision == settings
    keys = {"event": "1", "cutoff": 0.3, "units": "probability", "names": [["1", "Yes"]]}
    assert stored(tmp_path / "a.xai")["case"]["decision"] == keys | {"comparison": ""}
    assert read_work(TABLE).case.decision is None


def test_a_new_method_is_saved_and_an_app_without_it_passes_it_over(tmp_path, monkeypatch):
    @dataclass(frozen=True, kw_only=True)
    class LeftOut(Attribution):
        method = "loo"
        spread: float

    result = LeftOut(
        target=np.int64(1),
        seed=np.int64(0),
        model_rows=3,
        units="value",
        prediction=np.float32(0.5),
        base=0,
        exact=np.True_,
        spread=-math.inf,
        parts=(Part(index=0, name="a\udcff", label="a", value=[1, "nan"], weight=0.5),),
    )
    with monkeypatch.context() as patch:
        patch.setitem(METHODS, "loo", SimpleNamespace(result=LeftOut))
        assert reopened(tmp_path / "a.xai", results={"loo": result}).results == {"loo": result}
    assert stored(tmp_path / "a.xai")["results"]["loo"]["spread"] == "-inf"
    assert read_work(tmp_path / "a.xai").case.results == {}


def test_a_notice_reopens_as_it_was(tmp_path):
    inner = Message("inner", ("{count} row", "{count} rows"), count=2)
    values = {"rows": inner, "names": ["inf", ("a", None)], "most": math.inf, "sure": True}
    notice = Notice("kept", "Kept {rows} of {names:quoted}, up to {most}.", **values)
    (found,) = reopened(tmp_path / "a.xai", notices=(notice,)).notices
    assert (found, type(found)) == (notice, Notice)
    (keys,) = stored(tmp_path / "a.xai")["case"]["notices"]
    assert list(keys) == ["code", "text", "template", "values"]
    assert keys["text"].startswith("Kept 2 rows of “inf”")


def test_a_record_keeps_whole_notices_and_a_decisions_json_only_their_words():
    notice = Notice("near-tie", "{pair:quoted} tie.", pair=("a", "b"))
    decision = Decision.from_dict(stored(VERSION_1 / "decision.xai")["decision"]["result"])
    decision = replace(decision, notices=(notice,))
    assert Decision.from_dict(json.loads(json.dumps(decision.to_record()))) == decision
    assert decision.to_dict()["notices"] == [{"code": "near-tie", "text": "“a” and “b” tie."}]


@pytest.mark.parametrize(
    ("part", "key", "value"),
    [
        *(("result", "score", 1.5), ("result", "decision", "maybe"), ("result", "exact", 1)),
        *(("review", "signed", "soon"), ("review", "override", "x"), ("letter", "paper", "A5")),
    ],
)
def test_a_wrong_value_in_a_record_is_named(part, key, value):
    record = stored(VERSION_1 / "decision.xai")["decision"]
    record[part][key] = value
    with pytest.raises(XaiError, match=rf"damaged \(.*{key}\)"):
        read_record(record)


@pytest.mark.parametrize("template", ["{gone}", "{n:quoted,x,y,z}", "{", ["a"], 7, "{n:99999999}"])
def test_a_notice_that_cannot_be_worded_keeps_its_stored_words(tmp_path, template):
    notice = {"code": "c", "text": "As {it} was.", "template": template, "values": {"n": 1}}
    case = read_work(altered(tmp_path / "a.xai", "case.notices", [notice])).case
    assert [each.to_dict() for each in case.notices] == [{"code": "c", "text": "As {it} was."}]


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        ("origin.opening", {"roles": {"a": 1}}),
        ("origin.model", {"path": "a\0", "relative": None, "sha256": None}),
        ("case.kind", "sound"),
        ("case.row", -1),
        ("case.row", "1"),
        ("case.facts", [[]]),
        ("case.notices", [{"code": "c"}]),
        ("case.edits", {"a": [1]}),
        ("case.prediction.index", 3),
        ("case.prediction.scores.0", "nan"),
        ("results.shap.base", "0.5"),
        ("results.shap.base", "inf"),
        ("results.shap.mode", "other"),
        ("results.shap.exact", 1),
        ("results.shap.parts.0.weight", ...),
        ("results.shap.parts.0.spans", [[2, 1]]),
        ("results.lime.progress", "nan"),
        ("results.anchor.precision", 1.1),
        ("results.anchor.band", [1]),
        ("results.anchor.parts", []),
        ("results.anchor.rounds.1.candidates.0.rule.0.part", -1),
    ],
)
def test_a_wrong_value_refuses_the_file(tmp_path, keys, value):
    with pytest.raises(XaiError, match="missing or wrong"):
        read_work(altered(tmp_path / "a.xai", keys, value))
