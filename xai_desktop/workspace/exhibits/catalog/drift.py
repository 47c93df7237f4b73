"""Two data sets under one model: how the score and each column are distributed in them."""

from collections.abc import Generator, Hashable, Iterator
from dataclasses import replace

import numpy as np

from xai_desktop.engine.comparison.shared_columns import Overlap
from xai_desktop.engine.comparison.stability import ColumnSample, Stability, stability_of
from xai_desktop.engine.data.columns import NumberColumn
from xai_desktop.engine.overview.estimates import difference_of, mean_of, share_of
from xai_desktop.engine.results import Notice
from xai_desktop.engine.validation.cohort import Cohort, column_named
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.exhibits.bridges import ScoreWords, mean_moved, rows_where
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    TableRow,
)
from xai_desktop.workspace.exhibits.distributions import distribution, overlap_of, psi_note, reading
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, for_tables
from xai_desktop.workspace.exhibits.notation import said
from xai_desktop.workspace.exhibits.previews import previewed


def _score(inquiry: Inquiry) -> Iterator[Display]:
    first, other, seed = inquiry.cohort, inquiry.other, inquiry.choices.seed
    assert other is not None
    words, samples = (
        ScoreWords.of(first),
        (ColumnSample(first.score, first.weights), ColumnSample(other.score, other.weights)),
    )
    found = stability_of(NumberColumn("score", np.dtype(float)), *samples, seed)
    shown = distribution(
        words.title, found, samples, (first, other), seed, words.level == "percent"
    )
    before, after = (float(np.average(each.cells, weights=each.weights)) for each in samples)
    conclusions = [*shown.conclusions]
    if first.model.classes is not None:
        conclusions.append(_flagged(first, other))
    if first.domain is None:  # a table's waterfall gives the means
        one, two = (mean_of(each.cells, weights=each.weights) for each in samples)
        shift = difference_of(one, two) if one and two else after - before
        conclusions.append(Conclusion("muted", mean_moved(words, before, shift)))
    json = {"score_psi": found.psi.value, "shift": after - before}
    yield replace(shown, conclusions=conclusions, json=json)


def _flagged(first: Cohort, other: Cohort) -> Conclusion:
    one, two = (share_of(each.flagged, each.weights) for each in (first, other))
    text = Phrase(
        "The share that is flagged goes from {before} to {after}.",
        before=said(one, "percent"),
        after=said(two, "percent"),
    )
    title = Phrase("Flagged in {data}", data=other.name)
    return Conclusion("muted", text, rows_where(title, other, other.flagged, other.score, True))


def _stabilities(
    overlap: Overlap, keys: list[Hashable], seed: int
) -> Generator[float, None, dict[Hashable, Stability]]:
    """The surest shift first."""
    found = {}
    for at, key in enumerate(keys):
        if shared := overlap.column(key):
            found[key] = stability_of(shared.column, shared.first, shared.other, seed)
        yield at / len(keys)
    return dict(sorted(found.items(), key=lambda each: (-each[1].psi.low, -each[1].psi.value)))


def _columns(inquiry: Inquiry) -> Iterator[Display | float]:
    overlap = overlap_of(inquiry)
    first, other, seed = overlap.first, overlap.other, inquiry.choices.seed
    found = yield from _stabilities(overlap, [*overlap.keys], seed)
    inputs = overlap.inputs - overlap.splitters
    judged = {key: each for key, each in found.items() if key in inputs}
    found = judged | found
    lines = []
    for key, each in found.items():
        gravity, verdict = reading(each, len(overlap.inputs))
        if key in overlap.splitters:
            gravity, verdict = "muted", Phrase("makes the split")
        name = str(key) if key in overlap.inputs else Phrase("{name} (no input)", name=key)
        if key == first.outcome:
            is_plain = str(key).casefold() == "outcome"
            name = str(key) if is_plain else Phrase("{name} (outcome)", name=key)
        lines.append(
            TableRow(
                [name, each.psi, each.noise, verdict],
                gravity=gravity if gravity in ("bad", "warn") else None,
                chooses={"column": str(key)},
            )
        )
    headers = [
        Header(Phrase("Column")),
        Header("PSI", "score"),
        Header(Phrase("Noise alone, up to"), "score"),
        Header(Phrase("Reading", context="interpretation")),
    ]
    yield Display(
        table=DataTable(headers, lines),
        conclusions=[
            _summary(judged, len(overlap.inputs)),
            *_aside(overlap.splitters & overlap.inputs),
        ],
        note=psi_note(first, other, seed),
        notices=[*_left_out(overlap, [key for key in overlap.keys if key not in found])],
        json={"psi": {str(key): each.psi.value for key, each in found.items()}},
    )


def _aside(splitters: frozenset[Hashable]) -> Iterator[Conclusion]:
    if splitters:
        text = "That sets aside {names:quoted}, which the split makes differ."
        yield Conclusion("muted", Phrase(text, names=sorted(map(str, splitters))))


def _summary(inputs: dict[Hashable, Stability], total: int) -> Conclusion:
    gravities = {key: reading(each, total)[0] for key, each in inputs.items()}
    shifted = [key for key, gravity in gravities.items() if gravity in ("bad", "warn")]
    unsettled = sum(gravity == "muted" for gravity in gravities.values())
    doubt: Message | None = Phrase(
        (
            "For {count:,} column, these rows cannot tell whether the PSI reaches 0.1.",
            "For {count:,} columns, these rows cannot tell whether the PSI reaches 0.1.",
        ),
        count=unsettled,
    )
    doubt = doubt if unsettled else None
    if not shifted and not doubt:
        return Conclusion(
            "good", Phrase("Every column of the model is stable, with a PSI below 0.1.")
        )
    if not shifted:
        return Conclusion(
            "muted", joined(Phrase("No column of the model has clearly shifted."), doubt)
        )
    text = Phrase(
        (
            "{count:,} of the model's {inputs:,} columns has shifted: {columns:quoted,4}. Its "
            "PSI is {psi}.",
            "{count:,} of the model's {inputs:,} columns have shifted: {columns:quoted,4}. The "
            "first has a PSI of {psi}.",
        ),
        count=len(shifted),
        inputs=total,
        columns=shifted,
        psi=said(inputs[shifted[0]].psi, "score"),
    )
    return Conclusion("bad" if "bad" in gravities.values() else "warn", text)


def _left_out(overlap: Overlap, unlike: list[Hashable]) -> Iterator[Notice]:
    for cohort, keys in ((overlap.first, overlap.only_first), (overlap.other, overlap.only_other)):
        if keys:
            text = "Only {data} has {names:quoted}, which the model does not take."
            yield Notice("unshared-columns", text, data=cohort.name, names=keys)
    if unlike:
        yield Notice(
            "uncompared-columns",
            "Left out, as names of rows or as of another type in each data set: {names:quoted}.",
            names=unlike,
        )


def _one_column(inquiry: Inquiry) -> Iterator[Display | float]:
    overlap = overlap_of(inquiry)
    first, other, choices = overlap.first, overlap.other, inquiry.choices
    keys = overlap.judged or [key for key in overlap.keys if key in overlap.inputs]
    if choices.column:
        keys = [column_named(first.table, choices.column, first.name).name]
        if keys[0] not in overlap.keys:
            raise XaiError("There is no column “{name}” in {data}.", name=keys[0], data=other.name)
    if not (found := (yield from _stabilities(overlap, keys, choices.seed))):
        raise XaiError(
            "“{name}” names rows, or is of another type in each data set, so it has no "
            "distributions to compare.",
            name=keys[0],
        )
    key, stability = next(iter(found.items()))
    shared = overlap.column(key)
    assert shared is not None
    samples, tests = (shared.first, shared.other), len(overlap.inputs)
    shown = distribution(str(key), stability, samples, (first, other), choices.seed, tests=tests)
    if key in overlap.splitters:
        text = Phrase("“{name}” makes the split, so it differs by design.", name=key)
        shown = replace(
            shown, conclusions=[shown.conclusions[0]._replace(gravity="muted", text=text)]
        )
    yield shown


EXHIBITS = (
    Exhibit(
        name="score_drift",
        title=Phrase("Has the score shifted"),
        method="PSI",
        term="psi",
        topic="data",
        order=10,
        steps=_score,
        uses=("weights", "seed"),
        keys=("shift", "score_psi"),
        against="data",
    ),
    Exhibit(
        name="psi",
        title=Phrase("Which columns have shifted"),
        method="PSI",
        term="psi",
        topic="data",
        order=20,
        steps=previewed(_columns),
        uses=("weights", "seed"),
        keys=("psi",),
        against="data",
        applies=for_tables,
    ),
    Exhibit(
        name="column_drift",
        title=Phrase("One column in both"),
        term="psi",
        topic="data",
        order=25,
        steps=previewed(_one_column),
        uses=("column", "weights", "seed"),
        against="data",
        applies=for_tables,
    ),
)
