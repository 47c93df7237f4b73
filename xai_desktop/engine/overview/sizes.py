"""How much the Overview works on. Costs are nominal: they follow from sizes, never from a clock."""

from typing import NamedTuple

from xai_desktop.engine.domains.fast_path import FastPath
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.shapley.many import ManyRows
from xai_desktop.engine.shapley.tree import trees_for
from xai_desktop.engine.steps import Work
from xai_desktop.messages import Message, Phrase

BLACK_BOX_SECONDS = 7e-6  # for one row, whatever the model
_SPLIT_SECONDS, _DEEP_SPLIT_SECONDS = 1e-8, 3e-8
_CALL_SECONDS = 0.1  # of `ExactShapley.most_rows`
_SUM_SECONDS = 5e-5
_CASE_SECONDS = 5e-3  # for a row that is explained by itself


class PictureSize(NamedTuple):
    """The most pictures of a folder that are used for each purpose."""

    scored: int
    gallery: int
    mapped: int  # in all the mean heat maps
    a_map: int
    maps: int


class Size(NamedTuple):
    title: Message
    seconds: float  # for the Shapley values
    background: int  # of a black box that cannot afford all rows
    candidates: int  # the most that the gallery picks from
    lime_samples: int  # the most for each of them
    searches: int
    anchor_draws: int
    rule_rows: int
    pictures: PictureSize


SMALL = Size(
    Phrase("Small samples"), 0.5, 10, 10, 512, 3, 8192, 400, PictureSize(200, 12, 48, 24, 4)
)
USUAL = Size(
    Phrase("Usual samples"),
    10.0,
    25,
    300,
    1024,
    6,
    100_000,
    20_000,
    PictureSize(1000, 24, 360, 60, 12),
)
LARGE = USUAL._replace(
    title=Phrase("Large samples"),
    seconds=200.0,
    background=100,
    pictures=PictureSize(5000, 24, 1200, 300, 12),
)
SIZES = (SMALL, USUAL, LARGE)


def round_count(wanted: float, least: int, most: int) -> int:
    """`most` if that can be had, else 1, 2 or 5 times a power of ten."""
    if wanted >= most:
        return most
    power = 10 ** (len(str(int(wanted))) - 1)
    return min(max(max(n * power for n in (0, 1, 2, 5) if n * power <= wanted), least), most)


def seconds_a_prediction(fast: FastPath) -> float:
    return fast.mix_seconds(False) or BLACK_BOX_SECONDS


def seconds_a_row(many: ManyRows) -> Work[float]:
    """For the values of one of its rows."""
    rows, trees = (yield from many.rows_each()), trees_for(many.fast, many.settings)
    if trees and rows == 1:
        each = _SPLIT_SECONDS if trees.affords(many.baseline.among) else _DEEP_SPLIT_SECONDS
        by_splits = each * max(int(trees.importances().splits.sum()), 100)
        return _CALL_SECONDS / trees.most_rows if trees.most_rows else by_splits
    probe = many.baseline.probe(many.output, many.raw, len(many.rows))
    link = (yield from probe.link()) if probe else None
    every = many.pairs or many.settings.enumerates(len(many.groups), TableNeighborhood.effort)
    each = many.fast.mix_seconds(every and not link) or BLACK_BOX_SECONDS
    return rows * each + (_SUM_SECONDS if link == "identity" else _CASE_SECONDS)
