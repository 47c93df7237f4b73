"""What happens in each band of the score: event rates, calibration, or a number's errors."""

from collections.abc import Iterator

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.overview.estimates import Estimate, difference_of
from xai_desktop.engine.validation.bands import (
    Tally,
    calibration_of,
    reversal_in,
)
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.error_bands import ErrorBand, error_band_steps
from xai_desktop.engine.validation.metrics import judged, misses_of
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.wording import number
from xai_desktop.workspace.exhibits.bridges import ScoreWords
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    LinePlot,
    RowSet,
    Ruler,
    Series,
    TableRow,
    Value,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, for_classes, for_numbers
from xai_desktop.workspace.exhibits.measures import basis, cutoff_text, worst_rows
from xai_desktop.workspace.exhibits.notation import said

_BANDS = Phrase("Bands are of like size, and equal scores stay together. Intervals are 95 %.")
# A gap that is certain may still be too small to matter: this share of the nearer end, 0 or 1.
_MATTERS = 0.1


def _names(cohort: Cohort, starts: Floats) -> list[Message | str]:
    """With as few digits as tell the bands apart."""
    for digits in range(3, 16):
        texts = [cutoff_text(cohort, start, digits) for start in starts]
        if len({*texts}) == len(texts):
            break
    factor = 100 if cohort.model.units == "probability" else 1
    between = [
        Phrase("{low} to {high}", low=number(factor * low, digits), high=high)
        for low, high in zip(starts, texts[1:], strict=False)
    ]
    if between:
        between[0] = Phrase("under {high}", high=texts[1])
    if factor == 100 and starts[-1] == 1:  # nothing lies above certainty
        return [*between, texts[-1]]
    return [*between, Phrase("{low} or more", low=texts[-1])]


def _rows_in(cohort: Cohort, starts: Floats, at: int, name: Message | str) -> RowSet:
    """The model's worst mistakes come first."""

    def find() -> Ints:
        kept = np.flatnonzero(np.searchsorted(starts, cohort.score, "right") == at + 1)
        return cohort.rows[kept[np.argsort(-misses_of(cohort)[kept], kind="stable")]]

    return RowSet(Phrase("Scored {band}", band=name), find)


def _dots(name: Message | str, across: list[float], up: list[Estimate]) -> Series:
    values, lows, highs, _ = np.array(up).T
    return Series(name, np.array(across), values, band=(lows, highs), style="dots")


def _diagonal(low: float, high: float) -> Series:
    ends = np.array([low, high])
    return Series(Phrase("Perfect"), ends, ends, "faint", style="dashed")


def _bands(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort = judged(inquiry.cohort)
    tally = Tally.in_bands(cohort)
    yield None
    names, lines = _names(cohort, tally.starts), []
    for at in reversed(range(len(tally))):
        band = tally.alone(at)
        values: list[Value] = [names[at], int(tally.masses[at, :, 2].sum()), band.precision]
        rows = _rows_in(cohort, tally.starts, at, names[at])
        lines.append(TableRow([*values, tally.upward(at).recall, band.lift], rows))
    text = Phrase(
        "“{event:cell}” makes up {top} of the top band, and {bottom} of the bottom one.",
        event=cohort.event_name,
        top=said(lines[0].values[2], "percent"),
        bottom=said(lines[-1].values[2], "percent"),
    )
    if len(tally) == 1:
        text = Phrase("All rows fall into one band, as their scores hardly differ.")
    conclusions = [Conclusion("muted", text, lines[0].rows)]
    if (reversal := reversal_in(tally)) is not None:
        text = Phrase(
            "The order is reversed beyond chance: the band “{band}” has a lower rate than the one "
            "below it.",
            band=names[reversal],
        )
        conclusions.append(Conclusion("warn", text, lines[-1 - reversal].rows))
    headers = [Header(Phrase("Score")), Header(Phrase("Rows"), "count")]
    headers += [Header(Phrase("Event rate"), "percent"), Header(Phrase("Caught so far"), "percent")]
    yield Display(
        table=DataTable([*headers, Header(Phrase("Lift"), "score")], lines),
        conclusions=conclusions,
        note=joined(basis(inquiry.cohort), _BANDS),
    )


def _calibration(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort = judged(inquiry.cohort)
    tally = Tally.in_bands(cohort)
    yield None
    promises, names = calibration_of(cohort, tally), _names(cohort, tally.starts)
    lines = [
        TableRow(
            [name, each.seen.rows, each.said, each.seen], _rows_in(cohort, tally.starts, at, name)
        )
        for at, (name, each) in enumerate(zip(names, promises, strict=True))
    ]
    mean, rate = float(np.average(cohort.score, weights=cohort.weights)), tally.upward(0).event_rate
    assert rate is not None
    overall = Phrase(
        "Overall it expects {mean:percent} to be “{event:cell}”, and {rate} are.",
        mean=mean,
        event=cohort.event_name,
        rate=said(rate, "percent"),
    )
    is_off = max(rate.low - mean, mean - rate.high) > 0
    matters = is_off and _matters(mean, rate)
    conclusions = [Conclusion("warn" if matters else "muted", overall, worst_rows(cohort))]
    if off := [at for at, each in enumerate(promises) if each.surely_off]:
        at = max(off, key=lambda at: promises[at].surely_off)
        texts = (
            "{count} band is off beyond chance. Where it says {said:percent}, it is {seen}.",
            "{count} bands are off beyond chance. Where it says {said:percent}, it is {seen}.",
        )
        worst = promises[at]
        text = Phrase(texts, count=len(off), said=worst.said, seen=said(worst.seen, "percent"))
        matters = any(_matters(*promises[each][:2]) for each in off)
        conclusions.append(Conclusion("warn" if matters else "muted", text, lines[at].rows))
    else:
        text = Phrase("No single band is further from its prediction than chance allows.")
        furthest = np.argmax([abs(each.said - each.seen.value) for each in promises])
        conclusions.append(Conclusion("muted", text, lines[furthest].rows))
    dots = _dots(
        cohort.model_name, [each.said for each in promises], [each.seen for each in promises]
    )
    top = max(max(each.said, each.seen.high) for each in promises)
    across, up = (
        Ruler(ScoreWords.of(cohort).title, "percent"),
        Ruler(Phrase("Actual rate"), "percent"),
    )
    headers = [Header(Phrase("Score")), Header(Phrase("Rows"), "count")]
    headers += [Header(Phrase("Predicted"), "percent"), Header(up.title, "percent")]
    yield Display(
        table=DataTable(headers, lines),
        drawing=LinePlot(across, up, [dots, _diagonal(0, top)]),
        conclusions=conclusions,
        note=joined(basis(inquiry.cohort), _BANDS),
    )


def _matters(said: float, seen: Estimate) -> bool:
    return abs(seen.value - said) > _MATTERS * min(said, 1 - said)


def _error_lines(cohort: Cohort, bands: list[ErrorBand]) -> list[tuple[Message | str, RowSet]]:
    starts = np.array([band.start for band in bands])
    return [
        (name, _rows_in(cohort, starts, at, name)) for at, name in enumerate(_names(cohort, starts))
    ]


def _outcomes(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort = judged(inquiry.cohort)
    bands = yield from error_band_steps(cohort)
    lines = [
        TableRow([name, band.bias.rows, band.predicted, band.actual], rows)
        for band, (name, rows) in zip(bands, _error_lines(cohort, bands), strict=True)
    ]
    at = max(range(len(bands)), key=lambda at: bands[at].surely_off)
    text = Phrase("No band is further from its prediction than chance allows.")
    conclusion = Conclusion("muted", text, worst_rows(cohort))
    if (worst := bands[at]).surely_off:
        text = Phrase(
            "Where it predicts {predicted:number}, the mean outcome is {actual}. "
            "That is off beyond chance.",
            predicted=worst.predicted,
            actual=said(worst.actual, "number"),
        )
        matters = abs(worst.bias.value) > _MATTERS * worst.error.value
        conclusion = Conclusion("warn" if matters else "muted", text, lines[at].rows)
    dots = _dots(
        cohort.model_name, [band.predicted for band in bands], [band.actual for band in bands]
    )
    across, up = Ruler(ScoreWords.of(cohort).title), Ruler(Phrase("Mean outcome"))
    headers = [Header(Phrase("Prediction")), Header(Phrase("Rows"), "count")]
    headers += [Header(Phrase("Mean prediction"), "number"), Header(up.title, "number")]
    yield Display(
        table=DataTable(headers, lines),
        drawing=LinePlot(across, up, [dots, _diagonal(dots.x[0], dots.x[-1])]),
        conclusions=[conclusion],
        note=joined(basis(inquiry.cohort), _BANDS),
    )


def _errors(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort = judged(inquiry.cohort)
    bands = yield from error_band_steps(cohort)
    lines = [
        TableRow([name, band.bias.rows, band.error, band.bias], rows)
        for band, (name, rows) in zip(bands, _error_lines(cohort, bands), strict=True)
    ]
    bottom, top = bands[0].error, bands[-1].error
    gap = difference_of(bottom, top)
    text: Message = Phrase(
        "It is off by {top} on average in the top band, and by {bottom} in the bottom one.",
        top=said(top, "number"),
        bottom=said(bottom, "number"),
    )
    if len(bands) == 1:
        text = Phrase("All rows fall into one band, as they are few or alike.")
    elif gap.low <= 0 <= gap.high:
        text = joined(text, Phrase("That difference may be chance."))
    headers = [Header(Phrase("Prediction")), Header(Phrase("Rows"), "count")]
    headers += [Header("MAE", "number"), Header(Phrase("Bias"), "signed")]
    yield Display(
        table=DataTable(headers, lines[::-1]),
        conclusions=[Conclusion("muted", text, lines[-1 if gap.value > 0 else 0].rows)],
        note=joined(basis(inquiry.cohort), _BANDS),
    )


EXHIBITS = (
    Exhibit(
        name="calibration",
        title=Phrase("Can its probabilities be believed?"),
        method=Phrase("Calibration"),
        term="calibration",
        topic="quality",
        order=40,
        steps=_calibration,
        applies=lambda pairing: pairing.model.units == "probability",
    ),
    Exhibit(
        name="score_bands",
        title=Phrase("Band by band"),
        method=Phrase("Score bands"),
        term="lift",
        topic="quality",
        order=50,
        steps=_bands,
        applies=for_classes,
    ),
    Exhibit(
        name="outcome_bands",
        title=Phrase("Predicted against actual"),
        method=Phrase("Calibration"),
        term="residuals",
        topic="quality",
        order=20,
        steps=_outcomes,
        applies=for_numbers,
    ),
    Exhibit(
        name="error_bands",
        title=Phrase("Error by size of prediction"),
        term="residuals",
        topic="quality",
        order=30,
        steps=_errors,
        applies=for_numbers,
    ),
)
