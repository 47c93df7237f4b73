"""PSI against pandas' own bins, and what is new in a later sample."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.cohorts import of_model, of_scores, pairing_of, shown
from tests.compared import linear, lines_of, people, said_in
from xai_desktop.engine.choices import Choices
from xai_desktop.errors import XaiError
from xai_desktop.workspace.exhibits.cohorts import split_in_two
from xai_desktop.workspace.exhibits.notation import as_text


def psi(first, other):
    if first.dtype.kind in "if":
        edges = [-np.inf, *np.unique(first.quantile(np.arange(1, 10) / 10)), np.inf]
        first, other = (pd.cut(each, edges, labels=False) for each in (first, other))
    shares = [each.fillna(-1).value_counts(normalize=True) for each in (first, other)]
    p, q = pd.concat(shares, axis=1).fillna(0).clip(lower=1e-4).to_numpy().T
    return np.sum((q - p) * np.log(q / p))


def both(first, other, inputs=None, **choices):
    def constant(table):
        return np.zeros(len(table))

    sides = ((first, "old.csv"), (other, "new.csv"))
    return [of_model(constant, t, None, inputs, ("model", name), **choices) for t, name in sides]


def samples():
    first, other = people(900), people(700, 1, 0.8)
    first["count"], other["count"] = (
        np.round(np.abs(t.c) ** 2 / 2).astype(int) for t in (first, other)
    )
    first.loc[::20, "b"], other.loc[::3, "b"] = np.nan, np.nan
    other["kind"] = other["kind"].replace("y", "new")
    return first, other


def test_psi_follows_its_definition_with_ties_gaps_and_new_levels():
    first, other = samples()
    display = shown("psi", *both(first, other))
    assert display.json["psi"] == pytest.approx({key: psi(first[key], other[key]) for key in first})
    lines = lines_of(display)
    assert (next(iter(lines)), lines["kind"].gravity) == ("kind", "bad")
    assert lines["a"].chooses == {"column": "a"}
    assert display.conclusions[0].gravity == "bad"


def test_the_most_shifted_column_is_drawn_unless_one_is_chosen():
    first, other = samples()
    cohorts = both(first, other)
    assert shown("column_drift", *cohorts).drawing.across == "kind"
    display = shown("column_drift", *cohorts, column="b")
    assert sum(line.values[3] for line in display.table.lines) == pytest.approx(
        psi(first.b, other.b)
    )
    gaps = lines_of(display)["missing"]
    assert [share.value for share in gaps.values[1:3]] == [
        first.b.isna().mean(),
        other.b.isna().mean(),
    ]
    assert (gaps.rows.in_other, gaps.rows.find().tolist()) == (True, [*range(0, 700, 3)])
    with pytest.raises(XaiError, match="no column “nothing”"):
        shown("column_drift", *cohorts, column="nothing")


@pytest.mark.parametrize("rows", [60, 2000])
def test_two_halves_of_one_file_raise_no_alarm(rows):
    table = people(rows).assign(town=np.random.default_rng(1).zipf(1.5, rows).astype(str))
    cohorts = both(table[::2], table[1::2])
    for name in ("psi", "column_drift", "novelties"):
        display = shown(name, *cohorts)
        assert {each.gravity for each in display.conclusions} <= {"good", "muted"}
        assert not any(line.gravity for line in display.table.lines)


def test_a_fall_from_a_value_that_fills_every_decile_shows():
    first = pd.DataFrame({"flag": [1] * 95 + [0] * 5, "fee": 7.5})
    other = pd.DataFrame({"flag": [1] * 50 + [0] * 50, "fee": 7.0})
    found = shown("psi", *both(first, other)).json["psi"]
    assert found["flag"] == pytest.approx(psi(first.flag.astype(str), other.flag.astype(str)))
    assert found["fee"] == pytest.approx(2 * 0.9999 * np.log(1e4))
    assert [*lines_of(shown("column_drift", *both(first, other), column="flag"))] == ["< 1", "1"]


def test_weights_count_as_repeated_rows():
    random = np.random.default_rng(0)
    tables = [each.assign(w=random.integers(1, 5, len(each))) for each in samples()]
    found = shown("psi", *both(*tables, ["a", "kind"], weights="w"), weights="w").json["psi"]
    first, other = (each.loc[each.index.repeat(each.w)] for each in tables)
    assert found["kind"] == pytest.approx(psi(first.kind, other.kind))
    assert found["a"] == pytest.approx(psi(first.a, other.a), rel=0.01)


def test_columns_that_cannot_be_compared_are_named_and_odd_ones_stay_finite():
    ids, days = [f"id{at}" for at in range(120)], pd.date_range("2020-01-01", periods=120)
    first = pd.DataFrame({"x": 1.0, "id": ids, "day": days, "empty": np.nan, "mixed": 1, "old": 1})
    other = first.drop(columns="old").assign(day=days + pd.Timedelta(days=90), mixed="a", new=1)
    first["ratio"], other["ratio"] = [np.inf, 1, 2] * 40, [-np.inf, 1, np.inf] * 40
    cohorts = both(first, other.assign(empty=np.arange(120.0)), ["x"])
    display = shown("psi", *cohorts)
    assert display.json["psi"].keys() == {"x", "day", "empty", "ratio"}
    json.dumps(display.json, allow_nan=False)
    told = " ".join(map(str, display.notices))
    assert all(name in told for name in ("“old”", "“new”", "“id” and “mixed”"))
    assert display.conclusions[0].gravity == "good"
    for column in display.json["psi"]:
        assert "nan" not in str(as_text(shown("column_drift", *cohorts, column=column).table))
    assert "≤ 2020-01-12" in lines_of(shown("column_drift", *cohorts, column="day"))
    with pytest.raises(XaiError, match="no column “old” in “new"):
        shown("column_drift", *cohorts, column="old")


def test_of_many_levels_those_that_moved_are_drawn():
    towns = np.arange(4000) % 400
    first, other = (
        pd.DataFrame({"town": each.astype(str)}) for each in (towns, towns.clip(0, 350))
    )
    plot = shown("column_drift", *both(first, other)).drawing
    assert (plot.names[0], str(plot.names[-1])) == ("350", "389 others")
    assert [sum(bar.value for bar in bars) for _, bars, _ in plot.heights] == pytest.approx([1, 1])


def test_new_and_vanished_levels_gaps_and_extremes_open_their_rows():
    first, other = samples()
    display = shown("novelties", *both(first, other))
    found = {
        (line.values[0], str(line.values[1]).split(",")[0]): line for line in display.table.lines
    }
    wanted = {
        ("kind", "the new level “new”"): other.kind == "new",
        ("kind", "the vanished level “y”"): first.kind == "y",
        ("b", "more gaps"): other.b.isna(),
        ("c", "above the old maximum"): other.c > first.c.max(),
        ("c", "below the old minimum"): other.c < first.c.min(),
    }
    for key, marked in wanted.items():
        rows = found[key].rows
        assert sorted(rows.find()) == np.flatnonzero(marked).tolist()
        assert (rows.in_other, found[key].gravity) == (len(marked) == len(other), "warn")
        assert found[key].values[2 + rows.in_other].value == marked.mean()
    assert found["c", "above the old maximum"].rows.find()[0] == other.c.argmax()


def test_rows_that_the_model_refuses_still_count_for_the_columns():
    first, other = samples()
    one, two = both(first, other)
    refused = (other.kind == "new").to_numpy()
    two = replace(two.only(~refused), unscored=two.only(refused))
    assert shown("psi", one, two).json["psi"]["kind"] == pytest.approx(psi(first.kind, other.kind))
    display = shown("novelties", one, two)
    assert f"cannot score {refused.sum()} rows" in said_in(display)
    assert "the new level “new”" in said_in(display)


def test_a_split_names_its_sides_and_its_own_column_raises_no_alarm():
    pairing, split = pairing_of(linear, people(300)), "Unused > 0"
    *_, scored = pairing.score_steps()
    halves = split_in_two(pairing, scored, Choices(split=split))
    table, drawn, novel = (
        shown(n, *halves, split=split) for n in ("psi", "column_drift", "novelties")
    )
    assert [str(name) for name, _, _ in drawn.drawing.heights] == ["The rest", split]
    assert table.json["psi"]["unused"] > 5
    assert str(lines_of(table)["unused"].values[3]) == "makes the split"
    assert drawn.drawing.across != "unused"
    assert "unused" not in lines_of(novel)
    chosen = shown("column_drift", *halves, split=split, column="unused")
    gravities = {each.gravity for one in (table, drawn, novel, chosen) for each in one.conclusions}
    assert gravities <= {"good", "muted"}


def test_a_model_without_columns_gets_its_scores_drift():
    random = np.random.default_rng(0)
    one, two = random.beta(2, 5, 500), random.beta(3, 4, 400)
    display = shown("score_drift", of_scores(one, one > 0.5), of_scores(two, two > 0.5))
    wanted = {"score_psi": psi(pd.Series(one), pd.Series(two)), "shift": two.mean() - one.mean()}
    assert display.json == pytest.approx(wanted)
    assert "The mean probability of “y = 1” goes from" in said_in(display)
    assert sorted(display.conclusions[1].rows.find()) == np.flatnonzero(two >= 0.5).tolist()


def test_a_bin_in_a_table_has_both_its_ends():
    table = pd.DataFrame({"x": np.arange(101.0)})
    display = shown("column_drift", *both(table, table, ["x"]), column="x")
    names = [*lines_of(display)]
    assert [*names[:2], *names[-2:]] == ["≤ 10", "over 10 to 20", "over 80 to 90", "> 90"]
