"""A large background's tables, against the mean over parts of it that are too small for any."""

from dataclasses import replace

import numpy as np
import pytest

from tests.engine.trees.test_kernels import cells, flatten, grow
from xai_desktop.engine.trees import shapley as shapley_module
from xai_desktop.engine.trees import tables
from xai_desktop.engine.trees.shapley import TreeShapley

PLAYERS = np.arange(8)


@pytest.fixture(scope="module")
def flat():
    random = np.random.default_rng(2)
    flat = flatten([*(grow(random, 8, depth) for depth in (6, 6, 5, 7, 6, 5)), 0.25], 8)
    return replace(flat, values=flat.values * (random.random(len(flat.nodes)) < 0.7))


@pytest.fixture(scope="module")
def many():
    return cells(np.random.default_rng(3), 900, 8)


@pytest.fixture
def made(monkeypatch):
    """The tables, as they are made."""
    found = []

    def make(*arguments):
        found.append(tables.LeafTables(*arguments))
        return found[-1]

    monkeypatch.setattr(shapley_module, "LeafTables", make)
    return found


def assert_equal_to_parts(shapley, output, players, many):
    for method in (shapley.shap, shapley.interactions):
        for rows in (many[:2], many[:150]):
            values, base = method(rows, output, players, many)
            parts = [method(rows, output, players, part) for part in np.split(many, 3)]
            assert np.abs(values - np.mean([part[0] for part in parts], axis=0)).max() < 1e-12
            assert base == pytest.approx(np.mean([part[1] for part in parts]), abs=1e-12)


def test_both_classes_share_one_summary_that_is_counted_in_blocks(flat, many, made, monkeypatch):
    monkeypatch.setattr(tables, "_COUNTED_ROWS", 250)
    shapley = TreeShapley(flat, both_classes_total=1.0)
    for output in (0, 1):
        assert_equal_to_parts(shapley, output, PLAYERS, many)
    assert len(made) == 1


@pytest.mark.parametrize("shared", [False, True])
def test_one_summary_serves_several_outputs(flat, many, made, shared):
    if shared:
        several = replace(flat, values=np.vstack([flat.values, np.roll(flat.values, 1)]))
    else:
        several = replace(flat, outputs=np.arange(len(flat.outputs)) % 2)
    shapley = TreeShapley(replace(several, intercepts=np.array([0.5, -2.0])))
    for output in (0, 1):
        assert_equal_to_parts(shapley, output, PLAYERS // 2, many)
    assert len(made) == 1


def test_trees_whose_tables_do_not_fit_are_walked(flat, many, made, monkeypatch):
    TreeShapley(flat).shap(many[:1], 0, PLAYERS, many)
    monkeypatch.setattr(tables, "_MOST_ENTRIES", most := made[0].layout.entries - 1)
    assert_equal_to_parts(TreeShapley(flat), 0, PLAYERS, many)
    assert 0 < made[1].layout.entries <= most


def test_a_path_too_long_for_a_table_limits_the_rows_that_are_afforded(flat):
    chain = 1.0
    for column in range(40):
        chain = (column, range(2, 3), [99, 1], chain, 0.0)
    shapley = TreeShapley(flatten([chain] * 50, 40))
    assert shapley.affords(1000)
    assert not shapley.affords(100_000)
    assert TreeShapley(flat).affords(100_000)
    values, _ = shapley.shap(np.ones((1, 40)), 0, np.arange(40), np.zeros((500, 40)))
    assert values == pytest.approx(np.full((1, 40), 50 / 40))


def test_small_backgrounds_and_other_players_do_not_evict_a_summary(flat, many, made):
    shapley = TreeShapley(flat)
    for _ in range(2):
        shapley.shap(many[:1], 0, PLAYERS, many)
        shapley.shap(many[:1], 0, PLAYERS // 2, many.copy())
        for at in range(20):
            shapley.shap(many[:100], 0, PLAYERS, many[at : 2 * at + 1])
    assert len(made) == 2


def test_a_background_that_differs_in_one_row_is_another(flat, many):
    shapley, other = TreeShapley(flat), many.copy()
    other[1] = many[0]
    values = [shapley.shap(many[:1], 0, PLAYERS, rows)[0] for rows in (many, other)]
    alone, _ = shapley.shap(many[:1], 0, PLAYERS, many[1:2])
    assert alone.any()
    assert values[0] - values[1] == pytest.approx(alone / len(many), abs=1e-12)


def test_a_column_in_which_no_row_differs_gets_exactly_nothing(flat, many):
    alike = np.where(PLAYERS == 3, 1.0, many)
    values, _ = TreeShapley(flat).shap(alike[:50], 0, PLAYERS, alike)
    assert values.any(axis=0).tolist() == (PLAYERS != 3).tolist()
