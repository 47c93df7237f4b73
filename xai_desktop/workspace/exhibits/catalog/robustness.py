"""Whether scores and decisions hold up when inputs are a little wrong, or missing."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.robustness import Upset, noisy, upset
from xai_desktop.engine.validation.varying import Varied
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.exhibits.bridges import ScoreWords
from xai_desktop.workspace.exhibits.catalog.varied import (
    basis,
    left_out,
    refined,
    rows_by_size,
)
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Gravity,
    Header,
    IntervalPlot,
    RowSet,
    Ruler,
    TableRow,
    Tiles,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, NothingChosen, for_tables
from xai_desktop.workspace.exhibits.measures import cutoff_text
from xai_desktop.workspace.exhibits.notation import as_json, said

_MANY_FLIPS, _MUCH_AUC, _MUCH_ERROR = 0.05, 0.01, 0.05  # the last is a share of the error
_JUDGING_ASKS = 3  # the figures of a row cost about as much as asking about it so often


class ColumnUpset(NamedTuple):
    """One column, disturbed."""

    name: str
    found: Upset | None  # None if the model refuses it
    gaps: float  # the share of the rows in which it is missing already


def _noise_steps(inquiry: Inquiry) -> Iterator[Display | None]:
    everyone, noise = _sample_for_noise(inquiry), inquiry.choices.noise

    def show(seconds: float) -> Work[Display]:
        sample = everyone.affordable(seconds, 2 * _JUDGING_ASKS)
        cells = sample.cells.copy()
        for at in range(len(sample.columns)):
            cells[:, at] = noisy(sample, at, noise)
            yield None
        if not (found := (yield from upset(sample, (yield from sample.ask(sample.cells)), cells))):
            raise XaiError("The model cannot score the rows with this much noise. Try less.")
        return _noise_display(found, noise)

    yield from refined(show, lambda seconds: len(everyone.affordable(seconds, 2 * _JUDGING_ASKS)))


def _sample_for_noise(inquiry: Inquiry) -> Varied:
    if not inquiry.choices.noise:
        raise NothingChosen("Choose a noise above 0 to see what it changes.")
    return Varied.of(inquiry.cohort, inquiry.choices.seed)


def _noise_display(found: Upset, noise: float) -> Display:
    cohort, words = found.before, ScoreWords.of(found.before)
    rows, quality = _moved(found, Phrase("noise")), _quality(cohort)
    lines = [
        TableRow((words.header(Phrase("A score moves by")), found.size), rows, None, words.size),
        TableRow(
            (words.header(Phrase("Change in the mean")), found.shift), None, None, words.change
        ),
    ]
    text = Phrase(
        "With noise in every input, the {score} moves by {size} on average.",
        score=words.name,
        size=words.changed(found.size, signed=False),
    )
    if found.flips:
        lines.insert(
            0, TableRow((Phrase("Decisions that flip"), found.flips), rows, None, "percent")
        )
        flips = said(found.flips, "percent")
        text = Phrase("With noise in every input, {share} of decisions flip.", share=flips)
    conclusions = [Conclusion("warn" if _is_shaken(found) else "muted", text, rows)]
    if change := found.quality_change:
        lines.append(TableRow((quality.title, change), notation=quality.notation))
        conclusions.append(_quality_conclusion(found))
    return Display(
        table=DataTable([Header(Phrase("Measure")), Header(Phrase("Value"), "number")], lines),
        drawing=Tiles(),
        conclusions=conclusions,
        notices=left_out(found.refused),
        note=basis(found.sample, _noise_note(found, noise), _decision_note(cohort)),
        json={"noise": _as_json(found)},
    )


def _noise_note(found: Upset, noise: float) -> Message:
    return Phrase(
        "Numbers get noise of {noise:number} standard deviations and keep to values in the data; "
        "{share:percent,0} of categories are drawn anew (seed {seed}).",
        noise=noise,
        share=min(noise, 1),
        seed=found.sample.seed,
    )


def _decision_note(cohort: Cohort) -> Message:
    if cohort.cutoff is None:
        return Phrase("95 % intervals.")
    return Phrase("Cutoff {cutoff}. 95 % intervals.", cutoff=cutoff_text(cohort, cohort.cutoff))


def _quality(cohort: Cohort) -> Header:
    if cohort.model.classes is None:
        return Header(Phrase("Change in mean error"), "signed")
    return Header(Phrase("Change in AUC"), "change")


def _quality_conclusion(found: Upset) -> Conclusion:
    change, for_number = found.quality_change, found.flipped is None
    assert change is not None
    figure = said(change, _quality(found.before).notation)
    if for_number:
        text = Phrase("The mean absolute error changes by {change}.", change=figure)
    else:
        text = Phrase("The AUC changes by {change}.", change=figure)
    worse = change.high < -_MUCH_AUC
    if for_number:
        errors = np.abs(found.before.score - found.before.truth)
        worse = change.low > _MUCH_ERROR * np.nanmean(errors)
    return Conclusion("warn" if worse else "muted", text)


def _by_column(
    everyone: Varied,
    disturb: Callable[[Varied, int], Floats],
    display: Callable[[Varied, list[ColumnUpset]], Display],
) -> Iterator[Display | None]:
    asks = _JUDGING_ASKS * len(everyone.columns)

    def show(seconds: float) -> Work[Display]:
        sample, trials = everyone.affordable(2 * seconds, asks), []
        own = yield from sample.ask(sample.cells)
        for at, column in enumerate(sample.columns):
            cells = sample.cells.copy()
            cells[:, at] = disturb(sample, at)
            found = yield from upset(sample, own, cells)
            gaps = np.average(np.isnan(sample.cells[:, at]), weights=sample.weights)
            trials.append((_harm(found), ColumnUpset(column.name, found, float(gaps))))
        trials.sort(key=lambda each: each[0], reverse=True)
        return display(sample, [trial for _, trial in trials])

    return refined(show, lambda seconds: len(everyone.affordable(2 * seconds, asks)))


def _harm(found: Upset | None) -> tuple[float, float]:
    if found is None:
        return -1.0, 0.0
    _ = found.quality_change  # worked out here, where each column has a step of its own
    return found.flips.value if found.flips else 0.0, found.size.value


def _column_noise_steps(inquiry: Inquiry) -> Iterator[Display | None]:
    noise = inquiry.choices.noise

    def display(sample: Varied, trials: list[ColumnUpset]) -> Display:
        name, top, _ = trials[0]
        if top is None:
            raise XaiError("The model cannot score the rows with this much noise. Try less.")
        cause = Phrase("noise in {name}", name=name)
        text = Phrase(
            "Noise in {name} alone flips {share} of decisions."
            if top.flips
            else "Noise in {name} alone moves the {score} by {size} on average.",
            name=name,
            **_effect(top),
        )
        if not top.size.value:
            text = Phrase("Noise in any one input moved none of these scores.")
        table = _table(sample, trials, lambda name: Phrase("noise in {name}", name=name))
        return Display(
            table=table,
            drawing=_bars(table),
            conclusions=[
                Conclusion("warn" if _is_shaken(top) else "muted", text, _moved(top, cause))
            ],
            notices=left_out(max(each.found.refused for each in trials if each.found)),
            note=basis(sample, _noise_note(top, noise), _decision_note(sample.cohort)),
            json={"noise_by_column": {each.name: _as_json(each.found) for each in trials}},
        )

    return _by_column(_sample_for_noise(inquiry), lambda some, at: noisy(some, at, noise), display)


def _gap_steps(inquiry: Inquiry) -> Iterator[Display | None]:
    everyone = Varied.of(inquiry.cohort, inquiry.choices.seed)
    return _by_column(everyone, lambda some, _: np.full(len(some), np.nan), _gap_display)


def _gap_display(sample: Varied, trials: list[ColumnUpset]) -> Display:
    def cause(name: str) -> Message:
        return Phrase("a gap in {name}", name=name)

    words, conclusions = ScoreWords.of(sample.cohort), []
    name, top, _ = trials[0]
    if top is not None:
        text = Phrase(
            "Losing {name} flips {share} of decisions."
            if top.flips
            else "Losing {name} moves the {score} by {size} on average.",
            name=name,
            **_effect(top),
        )
        shift = Phrase("The mean score changes by {shift}.", shift=words.changed(top.shift))
        unmoved = Phrase("Where the model takes a gap, it moved none of these scores.")
        text = joined(text, shift) if top.size.value else unmoved
        gravity: Gravity = "warn" if _is_shaken(top) else "muted"
        conclusions.append(Conclusion(gravity, text, _moved(top, cause(name))))
    if refused := [each.name for each in trials if each.found is None]:
        text = Phrase("The model gives no score with a gap in {names:listing,3,or}.", names=refused)
        if top is None:
            text = Phrase("The model gives no score to a row with a gap in any input.")
        remedy = Phrase("Such rows need another route, or a preparation that fills the gap.")
        conclusions.append(Conclusion("warn", joined(text, remedy)))
    if unseen := [each.name for each in trials if not each.gaps and _is_shaken(each.found)]:
        text = Phrase(
            "These rows have no gaps in {names:listing,3,or}, yet the model would score them "
            "without complaint, and flip many decisions.",
            names=unseen,
        )
        conclusions.append(Conclusion("warn", text))
    table = _table(sample, trials, cause)
    note = Phrase("Each input in turn is made missing in every row.")
    return Display(
        table=table,
        drawing=_bars(table) if top else None,
        conclusions=conclusions,
        notices=left_out(max((each.found.refused for each in trials if each.found), default=0)),
        note=basis(sample, note, _decision_note(sample.cohort)),
        json={"gaps_by_column": {each.name: _as_json(each.found) for each in trials}},
    )


def _table(sample: Varied, trials: list[ColumnUpset], cause: Callable[[str], Message]) -> DataTable:
    cohort, words = sample.cohort, ScoreWords.of(sample.cohort)
    headers = [
        Header(Phrase("Decisions that flip"), "percent"),
        Header(words.header(Phrase("Moves by")), words.size),
        _quality(cohort),
    ]
    figures = [(f.flips, f.size, f.quality_change) if f else () for _, f, _ in trials]
    shown = [at for at in range(3) if any(each and each[at] for each in figures)] or [1]
    lines = []
    for (name, found, _), values in zip(trials, figures, strict=True):
        if found and values:
            lines.append(
                TableRow((name, *(values[at] for at in shown)), _moved(found, cause(name)))
            )
        else:
            blanks = [None] * (len(shown) - 1)
            lines.append(TableRow((name, Phrase("no score"), *blanks), gravity="warn"))
    return DataTable([Header(Phrase("Input")), *(headers[at] for at in shown)], lines)


def _bars(table: DataTable) -> IntervalPlot:
    return IntervalPlot([1], Ruler(notation=table.headers[1].notation), as_bars=True)


def _effect(found: Upset) -> dict[str, object]:
    if found.flips:
        return {"share": said(found.flips, "percent")}
    words = ScoreWords.of(found.before)
    return {"score": words.name, "size": words.changed(found.size, signed=False)}


def _is_shaken(found: Upset | None) -> bool:
    return bool(found and found.flips and found.flips.low >= _MANY_FLIPS)


def _moved(found: Upset, cause: Message) -> RowSet | None:
    if found.flipped is None:
        title = Phrase("Moved most by {cause}", cause=cause)
        return rows_by_size(title, found.sample, found.changes, found.changes != 0)
    title = Phrase("Flipped by {cause}", cause=cause)
    return rows_by_size(title, found.sample, found.changes, found.flipped)


def _as_json(found: Upset | None) -> dict[str, Any] | None:
    if found is None:
        return None
    quality = "error_change" if found.flipped is None else "auc_change"
    figures = {"flips": found.flips, "size": found.size, "shift": found.shift}
    return {key: as_json(each) for key, each in (figures | {quality: found.quality_change}).items()}


EXHIBITS = tuple(
    Exhibit(
        name=name,
        title=title,
        method=Phrase("Robustness"),
        term="robustness",
        topic="stability",
        order=order,
        steps=steps,
        uses=("weights", "seed", *uses),
        applies=for_tables,
        asks_model=True,
    )
    for name, title, order, steps, uses in (
        ("noise", Phrase("If all inputs are a little off"), 20, _noise_steps, ["noise"]),
        ("noise_by_column", Phrase("If one input is off"), 30, _column_noise_steps, ["noise"]),
        ("gaps_by_column", Phrase("If one input is missing"), 40, _gap_steps, []),
    )
)
