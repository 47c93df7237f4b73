"""Every kernel against enumeration, on random trees with repeats, blanks and category sets."""

from dataclasses import replace
from itertools import combinations
from math import factorial

import numpy as np
import pytest

from tests.oracle import shapley_of_game
from xai_desktop.engine.trees.flat import NODE, FlatTrees
from xai_desktop.engine.trees.shapley import TreeShapley

CUTS = np.array([0.0, 1.0, 2.0, 3.0])


def grow(random, columns, depth):
    """A leaf is its value; a split is (column, codes inside, covers, inside, outside)."""
    if depth == 0 or random.random() < 0.15:
        return float(random.normal())
    low, high = sorted(random.integers(6, size=2))
    scattered = np.flatnonzero(random.random(6) < 0.5)
    codes = range(low, high + 1) if random.random() < 0.6 else scattered.tolist()
    covers = random.permutation([random.integers(4), random.integers(1, 9)])  # some are empty
    children = [grow(random, columns, depth - 1) for _ in range(2)]
    return (random.integers(columns), codes, covers, *children)


def flatten(trees, columns):
    nodes, values, covers, lookups = [], [], [], [0]

    def add(tree, cover):
        at = len(nodes)
        nodes.append((0,) * 6)
        values.append(tree if isinstance(tree, float) else 99.0)
        covers.append(cover)
        if not isinstance(tree, float):
            column, codes, shares, *children = tree
            test = (codes[0], codes[-1], 0) if isinstance(codes, range) else (0, 0, len(lookups))
            lookups.extend(code in codes for code in range(6))
            places = {side: add(children[side], shares[side]) for side in (at % 2, 1 - at % 2)}
            nodes[at] = (column, *test, places[0], places[1])
        return at

    starts = [add(tree, 1) for tree in trees]
    return FlatTrees(
        cuts=[CUTS] * columns,
        nodes=np.array(nodes, dtype=NODE),
        lookups=np.array(lookups, dtype=np.uint8),
        starts=np.array([*starts, len(nodes)]),
        outputs=np.zeros(len(trees), dtype=np.intp),
        values=np.array([values]),
        intercepts=np.array([0.5]),
        cover=np.array(covers, dtype=float),
        gain=None,
    )


def expectation(tree, row, known):
    """Follows `row` on the `known` columns, and the covers on the others."""
    if isinstance(tree, float):
        return tree
    column, codes, covers, *children = tree
    if known[column]:
        code = 0 if np.isnan(row[column]) else 1 + int((row[column] > CUTS).sum())
        return expectation(children[code not in codes], row, known)
    return np.average([expectation(child, row, known) for child in children], weights=covers)


def output(trees, row):
    return 0.5 + sum(expectation(tree, row, [True] * len(row)) for tree in trees)


def game(trees, row, players, background):
    """The worth of every coalition."""
    worth, count = {}, players.max() + 1
    for members in (set_ for size in range(count + 1) for set_ in combinations(range(count), size)):
        known = np.isin(players, members)
        if background is None:
            value = 0.5 + sum(expectation(tree, row, known) for tree in trees)
        else:
            value = np.mean([output(trees, mix) for mix in np.where(known, row, background)])
        worth[frozenset(members)] = value
    return worth


def interactions_of_game(worth, count):
    halves = np.zeros((count, count))
    for members, neither in worth.items():
        for i, j in combinations(set(range(count)) - members, 2):
            size = len(members)
            weight = factorial(size) * factorial(count - size - 2) / factorial(count - 1)
            effect = worth[members | {i, j}] - worth[members | {i}] - worth[members | {j}] + neither
            halves[[i, j], [j, i]] += weight * effect / 2
    return halves + np.diag(shapley_of_game(worth.get, count) - halves.sum(axis=1))


def cells(random, rows, columns):
    return random.choice([np.nan, -1, 0, 1, 1.5, 3, np.nextafter(3, 4)], size=(rows, columns))


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("mode", ["interventional", "tables", "path"])
def test_values_and_interactions_equal_enumeration(seed, mode):
    random = np.random.default_rng(seed)
    columns = random.integers(1, 7)
    trees = [grow(random, columns, random.integers(7)) for _ in range(3)]
    joined = np.unique(random.integers(columns, size=columns), return_inverse=True)[1]
    players = joined if seed % 2 else np.arange(columns)
    rows = cells(random, [1, 37][seed // 2 % 2], columns)
    background = None if mode == "path" else cells(random, 5, columns)[[0, 1, 2, 3, 4, 0]]
    shapley = TreeShapley(flatten(trees, columns))

    given = np.repeat(background, 100, axis=0) if mode == "tables" else background

    values, base = shapley.shap(rows, 0, players, given)
    pairs, same_base = shapley.interactions(rows, 0, players, given)

    count = players.max() + 1
    for at in {0, len(rows) - 1}:
        worth = game(trees, rows[at], players, background)
        assert base == same_base == pytest.approx(worth[frozenset()], abs=1e-12)
        assert values[at] == pytest.approx(shapley_of_game(worth.get, count), abs=1e-12)
        assert pairs[at] == pytest.approx(interactions_of_game(worth, count), abs=1e-12)


@pytest.mark.parametrize("depth", [0, 1, 3, 6, 12])
def test_prediction_follows_the_trees_and_is_the_same_in_any_batch(depth):
    random = np.random.default_rng(depth)
    trees = [grow(random, 4, depth) for _ in range(6)]
    rows, flat = cells(random, 1030, 4), flatten(trees, 4)
    found = flat.predict(np.asfortranarray(rows))
    assert found[:, 0] == pytest.approx([output(trees, row) for row in rows], abs=1e-12)
    for count in (1, 3, 50, 130):
        assert (flat.predict(rows[:count]) == found[:count]).all()


def test_large_and_small_trees_add_to_their_own_outputs_whatever_their_covers():
    random = np.random.default_rng(1)
    trees = [grow(random, 4, depth) for depth in (13, 13, 2, 2, 2, 2, 2, 13, 0, 13)]
    rows, flat = cells(random, 200, 4), flatten(trees, 4)
    assert np.diff(flat.starts).max() > 1000
    cover = random.choice([np.nan, np.inf, -1, 0, 5], len(flat.nodes))
    flat = replace(flat, outputs=np.arange(10) % 2, intercepts=np.full(2, 0.5), cover=cover)
    expected = [[output(trees[first::2], row) for first in range(2)] for row in rows]
    assert flat.predict(rows) == pytest.approx(np.array(expected), abs=1e-12)


@pytest.mark.parametrize("cuts", [5, 2**15, 2**16 - 3, 2**16 - 2, 70_000])
def test_prediction_tells_the_highest_codes_apart(cuts):
    """Its splits are intervals only, and the first of them is empty."""
    tree = (0, range(1, 2), [1, 1], 9.0, (0, range(cuts, cuts + 1), [1, 1], 1.0, 2.0))
    flat = replace(flatten([tree], 1), cuts=[np.arange(float(cuts))])
    flat.nodes["high"][0] = 0
    rows = np.array([[np.nan], [0], [cuts - 2], [cuts - 1], [cuts]])
    for some in (rows, rows[3:4]):
        assert (
            flat.predict(some)[:, 0].tolist() == np.where(some == cuts - 1, 1.5, 2.5)[:, 0].tolist()
        )


@pytest.mark.parametrize("length", [17, 63, 64, 65, 150])
@pytest.mark.parametrize("rows", [2, 50])
def test_a_path_of_any_length_shares_its_leaf_evenly(length, rows):
    """One leaf needs every column at 1, so symmetry gives the values."""
    tree = 1.0
    for column in range(length):
        tree = (column, range(2, 3), [99, 1], tree, 0.0)
    shapley, players = TreeShapley(flatten([tree], length)), np.arange(length)
    ones = np.ones((rows, length))
    background = np.zeros((2, length))
    background[1, 1:-1] = 1  # lacks the two ends of the path only

    values, base = shapley.shap(ones, 0, players, None)
    assert base == pytest.approx(0.5 + 0.99**length)
    assert values == pytest.approx(ones * (1 - 0.99**length) / length, rel=1e-9)

    expected = np.full(length, 0.5 / length)
    expected[[0, -1]] += 0.25
    assert shapley.shap(ones, 0, players, background)[0][0] == pytest.approx(expected, rel=1e-9)
    backwards, _ = shapley.shap(np.tile(background, (rows // 2, 1)), 0, players, ones)
    assert backwards.mean(axis=0) == pytest.approx(-expected, rel=1e-9)

    pairs = shapley.interactions(ones[:1], 0, players, background)[0][0]
    assert pairs[1, 2] == pytest.approx(0.25 / (length - 1))
    assert pairs[0, -1] == pytest.approx(0.25 / (length - 1) + 0.25)
    pairs = shapley.interactions(ones[:1], 0, players, None)[0][0]
    assert pairs[0, -1] == pytest.approx(0.01 * (1 - 0.99 ** (length - 1)) / (length - 1) / 2)


def test_a_deep_tree_on_few_columns_stays_exact():
    random = np.random.default_rng(0)
    tree = 1.0
    for _ in range(200):
        tree = (random.integers(3), range(1, 6), [50, 1], tree, float(random.normal()))
    row, players = np.array([1, 1, np.nan]), np.arange(3)
    values, _ = TreeShapley(flatten([tree], 3)).shap(row[None], 0, players, None)
    expected = shapley_of_game(game([tree], row, players, None).get, 3)
    assert values[0] == pytest.approx(expected, abs=1e-12)


@pytest.fixture(scope="module")
def forest():
    random = np.random.default_rng(1)
    flat = flatten([grow(random, 8, 6) for _ in range(3)], 9)
    return flat, TreeShapley(flat), np.arange(9), cells(random, 6000, 9)


@pytest.mark.parametrize("rows", [0, 20])
def test_blocks_and_threads_do_not_change_a_rows_values(forest, rows):
    _, shapley, players, many = forest
    background = many[:rows] if rows else None
    for method in (shapley.shap, shapley.interactions):
        together, _ = method(many[:2100], 0, players, background, threads=2)
        assert together == pytest.approx(method(many[:2100], 0, players, background)[0], abs=1e-13)
        alone, _ = method(many[2099:2100], 0, players, background)
        assert together[-1] == pytest.approx(alone[0], abs=1e-13)
        assert not together[:, 8].any()  # no tree reads that column


@pytest.mark.parametrize("rows", [1, 50])
def test_a_large_background_is_used_whole(forest, rows):
    flat, shapley, players, many = forest
    values, base = shapley.shap(many[:rows], 0, players, many)
    parts = [shapley.shap(many[:rows], 0, players, part)[0] for part in np.split(many, 20)]
    assert base == pytest.approx(flat.predict(many).mean())
    assert values == pytest.approx(np.mean(parts, axis=0), abs=1e-12)


@pytest.mark.parametrize("rows", [10, 1000])
def test_a_background_changed_in_place_is_prepared_again(forest, rows):
    _, shapley, players, many = forest
    background = many[:rows].copy()
    assert shapley.shap(many[:1], 0, players, background)[0].any()
    background[:] = many[0]
    assert not shapley.shap(many[:1], 0, players, background)[0].any()


def test_no_rows_give_no_values(forest):
    flat, shapley, players, many = forest
    assert flat.predict(many[:0]).shape == (0, 1)
    assert shapley.shap(many[:0], 0, players, None, threads=2)[0].shape == (0, 9)


def test_shapes_that_would_read_out_of_bounds_are_refused(forest):
    _, shapley, players, many = forest
    with pytest.raises(ValueError, match="9 cells"):
        shapley.shap(many[:1, :8], 0, players, None)
    with pytest.raises(ValueError, match="player"):
        shapley.shap(many[:1], 0, players - 1, None)
