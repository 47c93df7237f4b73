"""CatBoost's own format: a FlatBuffer of trees and features, then one for each category statistic.

CatBoost checks that the buffers are whole, but not what their numbers point to.
"""

import json
import struct
from typing import Any, NamedTuple

import numpy as np

from xai_desktop.files.models.soundness.flatbuffer import Table
from xai_desktop.files.models.soundness.indices import (
    MOST,
    check_lengths,
    check_values,
    require,
    whole,
    within,
)

# The fields of its table of trees.
_DIMENSION, _SPLITS, _SIZES, _STARTS, _WORDS, _NUMBERS, _ONE_HOTS, _STATISTICS = range(8)
_VALUES, _WEIGHTS, _STEPS, _LEAF_OF_NODE, _TEXTS, _ESTIMATES = range(8, 14)
_BIASES, _BINS, _EMBEDDINGS = range(16, 19)
_DEEPEST = 16
_BUCKET = np.dtype([("hash", "<u8"), ("row", "<u4")])
_SPLIT = np.dtype([("feature", "<i4"), ("value", "<u4")])
_OUTSIDE = "a tree points outside its columns"


class _Columns(NamedTuple):
    """By index among their kind: the borders of each number, and the values of each category."""

    borders: dict[int, Any]
    words: set[int]  # those that the model uses
    one_hots: dict[int, Any]


def check_catboost(content: bytes) -> None:
    core, at = _buffer(content, 4)
    trees = core.table(1)
    columns = _columns(trees)
    statistics = trees.tables(_STATISTICS)
    tests = sum(map(len, [*columns.borders.values(), *columns.one_hots.values()]))
    tests += sum(len(each.array(1)) for each in statistics)
    tests += sum(len(each.array(3)) for each in trees.tables(_ESTIMATES))
    _check_trees(trees, tests)
    if statistics:
        tables = {}
        count, at = struct.unpack_from("<I", content, at)[0], at + 4
        for _ in range(count):
            table, at = _buffer(content, at)
            tables[_key(table.table(0))] = table
        for statistic in (each.table(0) for each in statistics):
            _check_combination(statistic.table(0).table(0), columns)
            _check_statistic(statistic, tables[_key(statistic.table(0))])


def check_catboost_json(content: bytes) -> None:
    """CatBoost turns it into its own format with few checks of its own."""
    model = dict(json.loads(content))
    info = dict(model["features_info"])
    numbers, words = (info.get(f"{kind}_features", []) for kind in ("float", "categorical"))
    for kind in (numbers, words):
        _check_places([each["feature_index"] for each in kind])
    _check_places(sorted(each["flat_feature_index"] for each in numbers + words))
    tests = sum(
        len(each.get("borders") or ()) for each in map(dict, numbers + info.get("ctrs", []))
    )
    tests += sum(len(each.get("values") or ()) for each in map(dict, words))
    scale, biases = model.get("scale_and_bias", (1, []))
    check_values(np.append(biases, scale))
    sizes = {np.size(biases)} - {0} if isinstance(biases, list) else set()
    for tree in model.get("oblivious_trees", ()):
        splits = [split["split_index"] for split in tree["splits"] or ()]
        require(len(splits) <= _DEEPEST and within(whole(splits), tests), _OUTSIDE)
        check_lengths(2 ** len(splits), *filter(len, [dict(tree).get("leaf_weights", ())]))
        check_values(tree["leaf_values"])
        sizes.add(len(tree["leaf_values"]) / 2 ** len(splits))
    for node in (nodes := list(model.get("trees", ()))):
        if "split" in node:
            require(within(whole([node["split"]["split_index"]]), tests), _OUTSIDE)
            nodes += node["left"], node["right"]
        else:
            check_values(node["value"])
            sizes.add(np.size(node["value"]))
    even = len(sizes) == 1 and min(sizes) >= 1 and min(sizes) % 1 == 0
    require(even, "its leaves do not have one value for each class")


def _buffer(content: bytes, at: int) -> tuple[Table, int]:
    """The table whose size stands at `at`, and where it ends."""
    end = at + 4 + struct.unpack_from("<I", content, at)[0]
    require(end <= len(content), "the file is cut short")
    return Table(content[at + 4 : end]), end


def _columns(trees: Table) -> _Columns:
    numbers, words = trees.tables(_NUMBERS), trees.tables(_WORDS)
    # A number's two indices follow a flag.
    kinds = [(numbers, 1), (words, 0), (trees.tables(_TEXTS), 0), (trees.tables(_EMBEDDINGS), 0)]
    for features, first in kinds:
        _check_places([each.number(first, -1) for each in features])
    _check_places(sorted(each.number(at + 1, -1) for features, at in kinds for each in features))
    used = {each.number(0) for each in words if each.number(3, 1, "B")}
    one_hots = {each.number(0, -1): each.array(1, "<u4") for each in trees.tables(_ONE_HOTS)}
    require(one_hots.keys() <= used, _OUTSIDE)
    return _Columns({each.number(1): each.array(3, "<u4") for each in numbers}, used, one_hots)


def _check_places(places: list[int]) -> None:
    require(places == list(range(len(places))), _OUTSIDE)


def _check_trees(trees: Table, tests: int) -> None:
    splits, sizes, starts = (whole(trees.array(field)) for field in (_SPLITS, _SIZES, _STARTS))
    values, outputs = trees.array(_VALUES, "<f8"), trees.number(_DIMENSION)
    check_values(np.append(values, biases := trees.array(_BIASES, "<f8")))
    require(0 < outputs < MOST and len(biases) in (0, outputs), "its classes do not agree")
    in_order = within(sizes, len(splits) + 1) and np.array_equal(starts, np.cumsum(sizes) - sizes)
    require(in_order and sizes.sum() == len(splits), "a tree points outside itself")
    steps = trees.array(_STEPS, "<u4").view("<u2").reshape(-1, 2)
    if len(steps):
        _check_uneven_trees(starts, sizes, steps, trees.array(_LEAF_OF_NODE), len(values), outputs)
        require(within(splits, max(tests, 1)), _OUTSIDE)
    else:
        require(within(sizes, _DEEPEST + 1) and within(splits, tests), _OUTSIDE)
        check_lengths(outputs * (2**sizes).sum(), values)
        check_lengths(0, trees.array(_LEAF_OF_NODE))  # or CatBoost takes the trees for uneven ones
    check_lengths(len(values) // outputs, *filter(len, [trees.array(_WEIGHTS, "<f8")]))
    check_lengths(len(splits), *filter(len, [trees.array(_BINS)]))


def _check_uneven_trees(
    starts: Any, sizes: Any, steps: Any, leaves: Any, values: int, outputs: int
) -> None:
    """A step leads forward to a child. A step of 0 ends in the node's own leaf."""
    check_lengths(sizes.sum(), steps, leaves)
    reached = np.arange(len(steps))[:, None] + steps
    inside = (sizes > 0).all() and (reached < (starts + sizes).repeat(sizes)[:, None]).all()
    require(inside, "a tree points outside itself")
    require(len(np.unique(reached[steps > 0])) == (steps > 0).sum(), "a tree reaches a node twice")
    used = leaves[(steps == 0).any(axis=1)]
    require(np.array_equal(np.sort(used), np.arange(0, values, outputs)), "a tree lacks a leaf")


def _key(base: Table) -> tuple[Any, ...]:
    """What a statistic and its table have in common: the columns, and the type."""
    columns = base.table(0)
    lists = columns.array(0), columns.array(1, _SPLIT), columns.array(2, _SPLIT)
    return *(each.tobytes() for each in lists), base.number(1, form="B"), base.number(2)


def _check_combination(combination: Table, columns: _Columns) -> None:
    require(set(combination.array(0).tolist()) <= columns.words, _OUTSIDE)
    for field, known in ((1, columns.borders), (2, columns.one_hots)):
        for feature, value in combination.array(field, _SPLIT).tolist():
            require(value in known.get(feature, ()), _OUTSIDE)


def _check_statistic(statistic: Table, table: Table) -> None:
    """Its table is a hash index, with room to spare, of rows of 32-bit counts."""
    buckets, counts = table.array(1, "u1").view(_BUCKET), len(table.array(2, "u1")) // 4
    rows = buckets["row"][buckets["hash"] != 2**64 - 1]
    kind, classes = statistic.table(0).number(1, form="B"), table.number(4)
    width = classes if kind < 2 else 2 if kind < 4 else 1  # by class, a sum and count, or a count
    require(
        len(buckets).bit_count() == 1
        and len(rows) < len(buckets)
        and width > 0
        and within(rows, counts // width)
        and (kind >= 2 or 0 <= statistic.number(1) < classes),
        "its statistics of categories are damaged",
    )
