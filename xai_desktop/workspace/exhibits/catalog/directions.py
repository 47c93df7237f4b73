"""Whether the model keeps to the directions that the analyst states, and the rows that do not."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from xai_desktop.engine.choices import Trend
from xai_desktop.engine.results import Notice
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.monotonicity import Ascent, Breaches, ascent_of, breaches
from xai_desktop.engine.validation.varying import Varied
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.exhibits.bridges import ScoreWords
from xai_desktop.workspace.exhibits.catalog.varied import (
    basis,
    cell_words,
    refined,
    rows_by_size,
)
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    RowSet,
    TableRow,
    Value,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, NothingChosen, for_tables
from xai_desktop.workspace.exhibits.notation import as_json, said

_LISTED = 100


Show = Callable[[Sequence[Breaches], list[Notice]], Display]


def _steps(show: Show, waiting: Message, inquiry: Inquiry) -> Iterator[Display | None]:
    if not inquiry.choices.trends:
        raise NothingChosen(waiting)
    everyone = Varied.of(inquiry.cohort, inquiry.choices.seed)
    stated: list[tuple[int, Trend, Ascent]] = []
    problems = []
    for name, trend in dict(inquiry.choices.trends).items():
        try:
            at = everyone.position(name)
            stated.append((at, trend, ascent_of(everyone, at)))
        except XaiError as error:
            problems.append(error)
        yield None
    if not stated:
        raise problems[0]
    asks = sum(len(ascent.cells) for _, _, ascent in stated)
    like = np.vstack([everyone.with_values(at, ascent.cells[::8]) for at, _, ascent in stated])

    def sample(seconds: float) -> Varied:
        return everyone.affordable(seconds, asks, like)

    def work(seconds: float) -> Work[Display]:
        found, some = [], sample(seconds)
        for at, trend, ascent in stated:
            found.append((yield from breaches(some, at, trend, ascent)))
        found.sort(key=lambda each: -np.abs(each.steps * each.broken).max())
        notices = [Notice("direction-unchecked", error.message) for error in problems]
        if refusing := [_name(each) for each in found if each.refused]:
            text = "The model refuses some values of {names:quoted,4}. Those are not checked."
            notices.append(Notice("varied-values-refused", text, names=refusing))
        return show(found, notices)

    yield from refined(work, lambda seconds: len(sample(seconds)))


def _summary(found: Sequence[Breaches], notices: list[Notice]) -> Display:
    sample, words = found[0].sample, ScoreWords.of(found[0].sample.cohort)
    headers = [
        Header(Phrase("More of")),
        Header(Phrase("Rows that break it"), "percent"),
        Header(words.header(Phrase("Worst step")), words.change),
        Header(Phrase("Between")),
        Header(Phrase("Checked at")),
    ]
    lines = []
    for each in found:
        title = Phrase(
            "{name} should raise the score"
            if each.trend == "rising"
            else "{name} should lower the score",
            name=_name(each),
        )
        worst: tuple[Value, Value] = None, None
        if is_broken := each.broken.any():
            worst = each.steps[place := each.worst_first[0]], _between(each, place)
        values = title, each.share(each.broken), *worst, _checked(each.ascent)
        lines.append(TableRow(values, _rows(each), "bad" if is_broken else None))
    conclusions = [_breach(each) for each in found if each.broken.any()][:2]
    if kept := [each for each in found if not each.broken.any()]:
        text = Phrase(
            "None of {rows:,} rows breaks the direction of {names:listing,4,or} at the values "
            "checked.",
            rows=len(sample),
            names=[_name(each) for each in kept],
        )
        conclusions.append(Conclusion("good", text))
    note = Phrase(
        "Each row is taken from the input's lowest value in the data to its highest; gaps have no "
        "place in that order. The model's rounding does not count. 95 % intervals.",
    )
    return Display(
        table=DataTable(headers, lines),
        conclusions=conclusions,
        notices=notices,
        note=basis(sample, note),
        json={"monotonicity": [_as_json(each) for each in found]},
    )


def _breach(found: Breaches) -> Conclusion:
    words, worst = ScoreWords.of(found.sample.cohort), found.worst_first[0]
    values = {
        "share": said(found.share(found.broken), "percent"),
        "name": _name(found),
        "score": words.name,
        "step": words.changed(abs(found.steps[worst]), signed=False),
    }
    if found.trend == "rising":
        text = Phrase(
            "For {share} of rows, some rise of {name} lowers the {score}, by up to {step}.",
            **values,
        )
    else:
        text = Phrase(
            "For {share} of rows, some rise of {name} raises the {score}, by up to {step}.",
            **values,
        )
    if found.crossing is not None:
        share = said(found.share(found.crossing), "percent")
        text = joined(text, Phrase("For {share} it can cross the cutoff.", share=share))
    return Conclusion("bad", text, _rows(found))


def _listing(found: Sequence[Breaches], notices: list[Notice]) -> Display:
    sample, words = found[0].sample, ScoreWords.of(found[0].sample.cohort)
    if not (count := sum(int(each.broken.sum()) for each in found)):
        raise NothingChosen("None of the rows that were checked breaks a stated direction.")
    headers = [
        Header(Phrase("Row")),
        Header(Phrase("Input")),
        Header(Phrase("Its own value")),
        Header(Phrase("Set to")),
        Header(Phrase("Score"), words.level),
        Header(Phrase("Raised to")),
        Header(Phrase("Score then"), words.level),
        Header(words.header(Phrase("Change", context="noun")), words.change),
    ]
    # The inputs take turns, so that the first lines show the worst of each.
    turns = [
        (rank, each, at) for each in found for rank, at in enumerate(each.worst_first[:_LISTED])
    ]
    turns.sort(key=lambda turn: turn[0])
    lines = [_line(each, at) for _, each, at in turns[: max(_LISTED, len(found))]]
    conclusions = [
        Conclusion(
            "warn",
            Phrase(
                "For {share} of rows, a move from their own {name} already breaks its direction.",
                share=said(each.share(each.from_own), "percent"),
                name=_name(each),
            ),
            rows_by_size(_title(each), sample, each.steps, each.from_own),
        )
        for each in found[:2]
        if each.broken.any()
    ]
    note = Phrase(
        "{listed:,} of {count:,} breaks, the worst of each input first. The row's other values "
        "stay as they are.",
        listed=len(lines),
        count=count,
    )
    return Display(
        table=DataTable(headers, lines), conclusions=conclusions, note=basis(sample, note)
    )


def _line(found: Breaches, place: int) -> TableRow:
    column, row = found.sample.columns[found.at], found.sample.rows[[place]]
    low, high = (cell_words(column, value, exact=True) for value in found.cells[place])
    own = cell_words(column, found.sample.cells[place, found.at])
    before, after = found.scores[place]
    values = str(row[0]), column.name, own, low, before, high, after, after - before
    return TableRow(values, RowSet(_title(found), lambda: row))


def _name(found: Breaches) -> str:
    return found.sample.columns[found.at].name


def _title(found: Breaches) -> Message:
    return Phrase("Against the direction of {name}", name=_name(found))


def _rows(found: Breaches) -> RowSet | None:
    return rows_by_size(_title(found), found.sample, found.steps, found.broken)


def _between(found: Breaches, place: int) -> Message:
    column = found.sample.columns[found.at]
    low, high = (cell_words(column, value, exact=True) for value in found.cells[place])
    return Phrase("{low} and {high}", low=low, high=high)


def _checked(ascent: Ascent) -> Message:
    count = len(ascent.cells)
    if ascent.covers == "ranges":
        return Phrase(("its {count:,} step", "all {count:,} steps"), count=count)
    if ascent.covers == "values":
        return Phrase("all its values")
    return Phrase("{count:,} values", count=count)


def _as_json(found: Breaches) -> dict[str, Any]:
    column, worst = found.sample.columns[found.at], found.worst_first[:1]
    steps = [
        {
            "row": int(found.sample.rows[at]),
            "values": [column.value(value) for value in found.cells[at]],
            "scores": found.scores[at].tolist(),
        }
        for at in worst
    ]
    return {
        "column": column.name,
        "trend": found.trend,
        "broken": as_json(found.share(found.broken)),
        "worst": steps[0] if steps else None,
        "checked": found.ascent.covers,
    }


EXHIBITS = (
    Exhibit(
        name="monotonicity",
        title=Phrase("Does it keep to the expected directions?"),
        method=Phrase("Monotonicity"),
        term="monotonicity",
        topic="behaviour",
        order=30,
        steps=partial(
            _steps,
            _summary,
            Phrase("Say which way an input should move the score, such as more debt, more risk."),
        ),
        uses=("weights", "seed", "trends"),
        applies=for_tables,
        asks_model=True,
    ),
    Exhibit(
        name="monotonicity_rows",
        title=Phrase("Rows that break a direction"),
        term="monotonicity",
        topic="behaviour",
        order=50,
        steps=partial(_steps, _listing, Phrase("State a direction to see them.")),
        uses=("weights", "seed", "trends"),
        applies=for_tables,
        asks_model=True,
        wide=True,
    ),
)
