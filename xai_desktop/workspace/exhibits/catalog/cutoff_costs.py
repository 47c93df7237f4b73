"""The cutoff that costs least, given the price of a miss and of a false alarm."""

from collections.abc import Iterator

import numpy as np

from xai_desktop.engine.choices import Choices
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.bands import Flagging, Tally
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.costs import FOLDS, Cheapest, cheapest_steps
from xai_desktop.engine.validation.metrics import judged
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.exhibits.bridges import ScoreWords
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    Landmark,
    LinePlot,
    Ruler,
    Series,
    TableRow,
    Value,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, NothingChosen, for_classes
from xai_desktop.workspace.exhibits.measures import (
    banded,
    basis,
    by_score,
    cutoff_text,
    flagged_from,
)
from xai_desktop.workspace.exhibits.notation import said

_COST = Phrase("Cost per row")
_POINTS = 100


def _cheapest(cohort: Cohort, choices: Choices) -> Work[Cheapest]:
    if not min(choices.miss_cost, choices.alarm_cost) > 0:
        raise NothingChosen("Give both a miss and a false alarm a cost above 0.")
    return cheapest_steps(cohort, choices.miss_cost, choices.alarm_cost, choices.seed)


def _prices(choices: Choices) -> Message:
    return Phrase(
        "A miss costs {miss:number}, and a false alarm {alarm:number}.",
        miss=choices.miss_cost,
        alarm=choices.alarm_cost,
    )


def _where(cohort: Cohort, found: Cheapest) -> Conclusion:
    starts, flagged = found.tally.starts, found.tally.band >= found.best
    best, low, high = (
        cutoff_text(cohort, starts[at]) for at in (found.best, found.low, found.high)
    )
    if not flagged.any():
        first = Phrase("It is cheapest to flag none of these rows.")
    elif flagged.all():
        first = Phrase("It is cheapest to flag all of these rows.")
    else:
        first = Phrase("The cheapest cutoff in these rows is {best}.", best=best)
    alike = Phrase("The truly cheapest may lie anywhere from {low} to {high}.", low=low, high=high)
    rows = flagged_from(cohort, starts[found.best]) if flagged.any() else None
    return Conclusion("muted", joined(first, alike if low != high else None), rows)


def _curve(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort, choices = judged(inquiry.cohort), inquiry.choices
    found = yield from _cheapest(cohort, choices)
    tally, starts = found.tally, found.tally.starts
    # Up to the first cutoff that flags nothing, or further if the cheapest is.
    first, last = max(int(tally.band.min()), 0), min(int(tally.band.max()) + 1, len(tally) - 1)
    even = np.searchsorted(starts, np.linspace(starts[first], starts[last], _POINTS))
    near = np.clip(np.linspace(found.low, found.high, _POINTS // 4, dtype=np.intp), first, last)
    shown = np.unique([*np.minimum(even, last), *near, found.best])
    costs = [tally.upward(at).priced(choices.miss_cost, choices.alarm_cost) for at in shown]
    lines = [
        TableRow([float(starts[at]), cost], flagged_from(cohort, starts[at]))
        for at, cost in zip(shown, costs, strict=True)
    ]
    curve, alike = (
        banded(_COST, starts[shown], costs, "first"),
        (found.low <= shown) & (shown <= found.high),
    )
    series = [curve, Series(Phrase("May be cheapest"), curve.x[alike], curve.y[alike], "good")]
    marks = [Landmark(float(starts[found.best]), Phrase("Cheapest"))]
    if cohort.cutoff is not None and cohort.cutoff != starts[found.best]:
        marks.append(Landmark(cohort.cutoff, Phrase("Now")))
    across = Ruler(Phrase("Cutoff"), ScoreWords.of(cohort).level)
    yield Display(
        table=DataTable([Header(across.title, across.notation), Header(_COST, "number")], lines),
        drawing=LinePlot(across, Ruler(_COST), series, marks),
        conclusions=[_where(cohort, found)],
        note=joined(
            basis(inquiry.cohort),
            _prices(choices),
            Phrase("The range is 95 %, and so is the band at each cutoff."),
        ),
    )


def _choice(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort, choices = judged(inquiry.cohort), inquiry.choices
    found = yield from _cheapest(cohort, choices)
    tally, prices = found.tally, (choices.miss_cost, choices.alarm_cost)
    now, best = Flagging.of(cohort), float(tally.starts[found.best])

    def offer(name: Message, at: int) -> TableRow:
        cutoff, cost = float(tally.starts[at]), found.cost if at == found.best else None
        values: list[Value] = [name, cutoff_text(cohort, cutoff), tally.upward(at).flagged, cost]
        return TableRow(values, flagged_from(cohort, cutoff), chooses={"cutoff": cutoff})

    ends = {found.low: Phrase("Low end of its range"), found.high: Phrase("High end of its range")}
    cutoff = None if cohort.cutoff is None else cutoff_text(cohort, cohort.cutoff)
    everyone, no_one = (Tally(cohort, np.array([start])).upward(0) for start in (-np.inf, np.inf))
    lines = [
        TableRow(
            [Phrase("Now"), cutoff, now.flagged, now.priced(*prices)],
            by_score(Phrase("Flagged"), cohort, cohort.flagged),
        ),
        offer(Phrase("Cheapest"), found.best),
        *(offer(name, at) for at, name in ends.items() if at != found.best),
        TableRow([Phrase("Flag no row"), None, 0.0, no_one.priced(*prices)]),
        TableRow([Phrase("Flag every row"), None, 1.0, everyone.priced(*prices)]),
    ]
    headers = [
        Header(Phrase("Choice")),
        Header(Phrase("Cutoff")),
        Header(Phrase("Flagged"), "percent"),
    ]
    method = Phrase(
        "The cheapest is judged on rows that did not choose it ({folds} folds, seed {seed}). "
        "Intervals are 95 %. In the app, choosing a line sets its cutoff everywhere.",
        folds=FOLDS,
        seed=choices.seed,
    )
    yield Display(
        table=DataTable([*headers, Header(_COST, "number")], lines),
        conclusions=[_saving(cohort, found, best)],
        note=joined(basis(inquiry.cohort), _prices(choices), method),
    )


def _saving(cohort: Cohort, found: Cheapest, best: float) -> Conclusion:
    moved = cohort.flagged != (cohort.score >= best)
    if not moved.any():
        text = Phrase(
            "No cutoff is cheaper in these rows. If this one was chosen on them, expect a cost of "
            "{cost} per row.",
            cost=said(found.cost, "number"),
        )
        return Conclusion("good", text, by_score(Phrase("Flagged"), cohort, cohort.flagged))
    rows = by_score(Phrase("Decided differently at the cheapest cutoff"), cohort, moved)
    values = {"best": cutoff_text(cohort, best), "saving": said(found.saving, "number")}
    low, high = found.tally.starts[[found.low, found.high]]
    if cohort.cutoff is not None and low <= cohort.cutoff <= high:
        text = Phrase(
            "Its cutoff, {now}, may be the cheapest: these rows cannot tell it from {best}.",
            now=cutoff_text(cohort, cohort.cutoff),
            best=values["best"],
        )
        return Conclusion("muted", text, rows)
    if found.saving.low > 0:
        text = Phrase("Moving the cutoff to {best} would save {saving} per row.", **values)
        return Conclusion("warn", text, rows)
    text = Phrase(
        "A cutoff of {best} looks cheaper, but its saving is unsure: {saving} per row.", **values
    )
    return Conclusion("muted", text, rows)


EXHIBITS = (
    Exhibit(
        name="cost_curve",
        title=Phrase("What each cutoff costs"),
        method=Phrase("Expected cost"),
        term="cutoff-cost",
        topic="cutoff",
        order=30,
        steps=_curve,
        uses=("weights", "miss_cost", "alarm_cost"),
        applies=for_classes,
    ),
    Exhibit(
        name="cheapest_cutoff",
        title=Phrase("Is another cutoff cheaper?"),
        method=Phrase("Cross-validated cost"),
        term="cutoff-cost",
        topic="cutoff",
        order=40,
        steps=_choice,
        uses=("weights", "miss_cost", "alarm_cost", "seed"),
        applies=for_classes,
    ),
)
