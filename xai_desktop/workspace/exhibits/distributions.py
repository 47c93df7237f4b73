"""A column's or a score's shares in two data sets, bin by bin, and what its PSI says."""

import re
from functools import partial
from itertools import pairwise

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.comparison.shared_columns import Overlap
from xai_desktop.engine.comparison.stability import (
    LARGE,
    MODERATE,
    Binning,
    ColumnSample,
    Stability,
)
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.overview.estimates import Estimate, share_from
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.messages import Message, Phrase
from xai_desktop.wording import cell
from xai_desktop.workspace.exhibits.bridges import counted, side_names
from xai_desktop.workspace.exhibits.display import (
    BarPlot,
    Conclusion,
    DataTable,
    Display,
    Gravity,
    Header,
    RowSet,
    Ruler,
    TableRow,
    Words,
)
from xai_desktop.workspace.exhibits.exhibit import Inquiry
from xai_desktop.workspace.exhibits.notation import percent_number, said

_MOST_BARS, _MOST_LINES = 12, 500


def overlap_of(inquiry: Inquiry) -> Overlap:
    assert inquiry.other is not None
    terms = inquiry.choices.split.split(";")
    named = (found[1] for term in terms if (found := re.match(r"\s*(.+?)\s*(!=|[=<>≤≥≠])", term)))
    return Overlap.of(inquiry.cohort, inquiry.other, named)


def reading(found: Stability, tests: int = 1) -> tuple[Gravity, Message]:
    """An alarm needs the whole interval beyond a limit, and more than chance among `tests`."""
    psi, is_real = found.psi, found.chance < 0.05 / tests
    if is_real and psi.low >= LARGE:
        return "bad", Phrase("large shift")
    if is_real and psi.low >= MODERATE:
        return "warn", Phrase("shifted")
    if psi.high < MODERATE:
        return "good", Phrase("stable")
    return "muted", Phrase("some shift") if is_real else Phrase("may be noise")


def psi_note(first: Cohort, other: Cohort, seed: int) -> Message:
    return Phrase(
        "From {first} to {other}, in the first's deciles or levels. By custom, {moderate:g} is a "
        "shift and {large:g} a large one; to count, the whole interval must pass it. Noise and "
        "95 % intervals are simulated (seed {seed}).",
        first=counted(first),
        other=counted(other),
        moderate=MODERATE,
        large=LARGE,
        seed=seed,
    )


def distribution(
    name: Words,
    found: Stability,
    samples: tuple[ColumnSample, ColumnSample],
    cohorts: tuple[Cohort, Cohort],
    seed: int,
    in_percent: bool = False,
    tests: int = 1,
) -> Display:
    """Of many levels, those that add most to the PSI are shown, and the rest as one."""
    codes = [found.binning.codes(each.cells) for each in samples]
    (ticks, labels), sides = _labels(found.binning, in_percent), side_names(*cohorts)
    sums = [_sums(own, each.weights, len(labels)) for own, each in zip(codes, samples, strict=True)]
    used, terms = np.flatnonzero(found.shares.any(axis=0)), found.terms
    if len(used) > _MOST_BARS:
        used = used[np.argsort(-terms[used], kind="stable")]

    def line(names: list[str], bins: Ints) -> tuple[Words, list[Estimate], RowSet, float]:
        others = Phrase("{count:,} others", count=len(bins))
        label, in_full = (each[bins[0]] if len(bins) == 1 else others for each in (names, labels))
        shares = [_share(own, bins, len(rows)) for own, rows in zip(sums, codes, strict=True)]
        side = int(shares[1].value > 0)
        title = Phrase("{name}: {bin}", name=name, bin=in_full)
        rows = RowSet(title, partial(_rows_in, cohorts[side], codes[side], bins), bool(side))
        return label, shares, rows, float(terms[bins].sum())

    lines, bars = (
        [line(names, bins) for bins in np.split(used, range(1, min(most, len(used))))]
        for names, most in ((labels, _MOST_LINES), (ticks, _MOST_BARS))
    )
    gravity, verdict = reading(found, tests)
    text = Phrase(
        "{name} has a PSI of {psi}: {verdict}. Noise alone would give up to {noise}.",
        name=name,
        psi=said(found.psi, "score"),
        verdict=verdict,
        noise=said(found.noise, "score"),
    )
    grown = max(lines, key=lambda each: each[3] * (each[1][1].value > each[1][0].value))
    headers = [Header(name), *(Header(side, "percent") for side in sides)]
    return Display(
        table=DataTable(
            [*headers, Header(Phrase("Part of the PSI"), "score")],
            [TableRow([label, *shares, term], rows) for label, shares, rows, term in lines],
        ),
        drawing=BarPlot(
            [bar[0] for bar in bars],
            [
                (sides[0], [bar[1][0] for bar in bars], "first"),
                (sides[1], [bar[1][1] for bar in bars], "other"),
            ],
            Ruler(Phrase("Share of rows"), "percent"),
            name,
            [bar[2] for bar in bars],
        ),
        conclusions=[Conclusion(gravity, text, grown[2])],
        note=psi_note(*cohorts, seed),
    )


def _rows_in(cohort: Cohort, codes: Ints, bins: Ints) -> Ints:
    return cohort.rows[np.isin(codes, bins)]


def _sums(codes: Ints, weights: Floats | None, count: int) -> Floats:
    """2 × bins: of the weights, and of their squares."""
    weights = np.ones(len(codes)) if weights is None else weights / weights.max()
    return np.array([np.bincount(codes, weights**power, count) for power in (1, 2)])


def _share(sums: Floats, bins: Ints, rows: int) -> Estimate:
    inside, outside = sums[:, bins].sum(axis=1), np.delete(sums, bins, axis=1).sum(axis=1)
    return share_from(tuple(inside.tolist()), tuple(outside.tolist()), rows)


def _labels(binning: Binning, in_percent: bool) -> tuple[list[str], list[str]]:
    """Short for an axis, and with both ends for a table, where "≤" would read as a running sum."""
    column, cuts = binning
    if cuts is None:
        levels = [*map(column.text, range(len(column.levels))), cell(None)]
        return levels, levels
    assert isinstance(column, OrderedColumn)
    if not len(cuts):
        whole = [Phrase("any value").text, cell(None)]
        return whole, whole
    is_split = len(cuts) == 2 and np.nextafter(cuts[0], np.inf) == cuts[1]
    shown = cuts[1:] if is_split else cuts
    if not column.numeric:  # a decile that falls between two days is told by the earlier
        shown = shown // column.grain * column.grain
    edges = [*shown * 100, 100.0] if in_percent else [*shown]
    for digits in (2, 3, 4, 6, 17) if in_percent else (4, 6, 17):
        if len({column.text(edge, digits) for edge in edges}) == len({*edges}):
            break
    texts = [
        percent_number(edge, digits) if in_percent else column.text(edge, digits)
        for edge in edges[: len(shown)]
    ]
    below = [f"< {texts[0]}", texts[0]] if is_split else [f"≤ {text}" for text in texts]
    ticks = [*below, f"> {texts[-1]}", cell(None)]
    between = [column.above_text(low, high) for low, high in pairwise(texts)]
    return ticks, [ticks[0], *between, *ticks[len(texts) :]]
