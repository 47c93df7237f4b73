"""The orders in which people lay out a table's columns for a model that keeps no names."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise, product
from typing import NamedTuple

from xai_desktop.engine.feeding.habits import Field
from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.formula import bracketed

_MOST_LAYOUTS, _MOST_DROPPED, _MOST_DUMMIES = 200, 40, 500
_DROP = 2.5  # the prior cost of leaving out a column that looks usable
# What becomes of text with two levels, of text with more, and of numbers with few; and the prior.
_STYLES = (
    ("one", "one", "one", 0.0),
    ("all", "all", "one", 0.0),
    ("rest", "rest", "one", 0.0),
    ("one", "all", "one", 0.7),
    ("one", "rest", "one", 0.7),
    ("none", "none", "one", 1.5),
    ("all", "all", "all", 2.0),
    ("rest", "rest", "rest", 2.0),
)
_PLACES = {"last": 0.0, "in place": 1.0, "first": 1.0, "after numbers": 2.0}


class InputLayout(NamedTuple):
    inputs: tuple[Input, ...]
    prior: float


class _Block(NamedTuple):
    inputs: list[Input]
    dummies: bool
    text: bool
    name_like: bool = False  # text with so many levels that it is more often dropped than used


def dummies_of(field: Field) -> list[Input]:
    name = field.name
    return [Input(name=f"{name}_{level}", column=name, equals=level) for level in field.levels]


def layouts(usable: Sequence[Field], every: Sequence[Field], width: int) -> list[InputLayout]:
    """Those of `width` inputs, the likeliest first. `every` also has IDs and constant columns."""
    found: dict[tuple[Input, ...], float] = {}
    constant = [field for field in every if field in usable or len(field.counts) == 1]
    numeric = [field for field in every if field in constant or field.numeric]
    sets = {tuple(every): 3.0, tuple(numeric): 2.0, tuple(constant): 1.0, tuple(usable): 0.0}
    if len(every) == width:  # the file is just the inputs
        sets[tuple(every)] = -1.0
    for (fields, of_set), (*style, of_style) in product(sets.items(), _STYLES):
        blocks = [block for field in fields if (block := _block(field, *style)).inputs]
        fitted = list(_fitted(blocks, fields, width, drops=fields == tuple(usable)))
        for kept, of_fit in [*fitted, *_with_ages(fitted, fields)]:
            for place, of_place in _PLACES.items():
                inputs = tuple(each for block in _placed(kept, place) for each in block.inputs)
                prior = of_set + of_style + of_fit + of_place + sum(one.name_like for one in kept)
                found[inputs] = min(prior, found.get(inputs, math.inf))
    ranked = sorted(found.items(), key=lambda pair: pair[1])
    return [InputLayout(*pair) for pair in ranked[:_MOST_LAYOUTS]]


def _block(field: Field, two: str, more: str, few: str) -> _Block:
    count = len(field.counts)
    if field.is_amount:
        style = few if field.numeric and 1 < count <= 5 else "one"
    else:
        style = two if count <= 2 else more if count <= _MOST_DUMMIES or more == "one" else "none"
    text = not field.is_amount
    if style in ("one", "none"):
        inputs = [Input(name=field.name, column=field.name)] * (style == "one")
        return _Block(inputs, False, text, text and count > 40)
    return _Block(dummies_of(field)[style == "rest" :], True, True, text and count > 40)


def _fitted(
    blocks: list[_Block], fields: Sequence[Field], width: int, drops: bool
) -> Iterator[tuple[list[_Block], float]]:
    """The blocks with some left out, or one cut into bands, so that they have the width."""
    excess = sum(len(block.inputs) for block in blocks) - width
    if excess == 0:
        yield blocks, 0.0
    elif excess > 0 and drops:
        counts = range(1, min(excess, len(blocks) - 1, _MOST_DROPPED) + 1)
        subsets = (out for count in counts for out in _subsets(blocks, count, excess))
        for out in islice(subsets, _MOST_LAYOUTS // 4):
            kept = [block for at, block in enumerate(blocks) if at not in out]
            dropped = sum(not blocks[at].name_like for at in out)
            yield kept, _DROP * min(dropped, 1 + len(kept) / 2)
    elif -12 < excess < -1 and drops and any(block.dummies for block in blocks):
        for field in fields:
            if field.numeric and len(field.counts) > 12:
                kept = [block for block in blocks if block.inputs[0].column != field.name]
                yield [*kept, _Block(_bands(field, 1 - excess), True, True)], 5.0


def _with_ages(
    fitted: list[tuple[list[_Block], float]], fields: Sequence[Field]
) -> Iterator[tuple[list[_Block], float]]:
    """A year is often dropped, for an age that is added after the other columns."""
    for field in fields:
        if ages := field.numeric and field.ages:
            age = _Block([ages[2].apply(Input(name=f"{field.name} as an age"))], False, False)
            for blocks, prior in fitted[:3]:
                others = [block for block in blocks if block.inputs[0].column != field.name]
                if len(others) < len(blocks):
                    yield [*others, age], prior + 2.0


def _subsets(blocks: list[_Block], count: int, total: int) -> Iterator[tuple[int, ...]]:
    """The places of `count` blocks with `total` inputs, the last blocks first."""
    widths = [len(block.inputs) for block in blocks]
    # For each place, the sums that so many of the blocks before it can make, as bits.
    sums = [[1] + [0] * count]
    for width in widths:
        sums.append([1, *(same | fewer << width for fewer, same in pairwise(sums[-1]))])

    def below(end: int, left: int, wanted: int) -> Iterator[tuple[int, ...]]:
        if not left:
            yield ()
        for at in reversed(range(end) if left else ()):
            if (rest := wanted - widths[at]) >= 0 and sums[at][left - 1] >> rest & 1:
                yield from ((at, *others) for others in below(at, left - 1, rest))

    return below(len(blocks), count, total)


def _bands(field: Field, count: int) -> list[Input]:
    step, column = float(field.values.max()) / count, bracketed(field.name)
    edges = [f"{step * at:.12g}" for at in range(count + 1)]
    pairs = pairwise(edges)
    blank = Input(name="")
    return [
        replace(blank, name=f"{field.name} {low} to {high}", formula=f"{low} < {column} <= {high}")
        for low, high in pairs
    ]


def _placed(blocks: list[_Block], place: str) -> list[_Block]:
    if place == "after numbers":
        return sorted(blocks, key=lambda block: (block.dummies, block.text))
    if place == "in place":
        return blocks
    return sorted(blocks, key=lambda block: block.dummies == (place == "last"))
