"""How far the score sets events apart: ROC curves and gains."""

from collections.abc import Iterator

import numpy as np

from xai_desktop.engine.validation.bands import Tally
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.metrics import judged
from xai_desktop.engine.validation.ranking import Ranking
from xai_desktop.messages import Message, Phrase, joined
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
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, for_classes
from xai_desktop.workspace.exhibits.measures import basis, by_score, cutoff_text, flagged_from
from xai_desktop.workspace.exhibits.notation import said

_WHOLE = np.array([0.0, 1.0])
_GUESSING = Series(Phrase("Guessing"), _WHOLE, _WHOLE, "faint", style="dashed")
_ALARMS = Ruler(Phrase("Other rows flagged"), "percent", (0, 1))
_ALARM_RATES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)


def _caught(cohort: Cohort) -> Message:
    return Phrase("“{event:cell}” caught", event=cohort.event_name)


def _roc(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort = judged(inquiry.cohort)
    ranking = Ranking(cohort.score, cohort.is_event, cohort.weights)
    yield None
    ks, at = ranking.ks().estimate, ranking.widest()
    yield None
    levels = np.unique([at, *np.searchsorted(ranking.alarms, _ALARM_RATES)])
    tally = Tally(cohort, ranking.levels[levels[::-1]])
    lines = []
    for band in reversed(range(len(tally))):
        flagging, start = tally.upward(band), tally.starts[band]
        values = [cutoff_text(cohort, start, 4), flagging.alarm_rate, flagging.recall]
        lines.append(TableRow(values, flagged_from(cohort, start)))
    alarms, recall, cutoff = ranking.alarms[at], ranking.recall[at], ranking.levels[at]
    text = Phrase(
        "KS is {ks}. The gap is widest near a cutoff of {cutoff}, which in these rows catches "
        "{recall:percent} of “{event:cell}” and flags {alarms:percent} of the others.",
        ks=said(ks, "score"),
        cutoff=cutoff_text(cohort, cutoff, 3),
        recall=recall,
        alarms=alarms,
        event=cohort.event_name,
    )
    if not ks.value:
        text = Phrase(
            "Events and other rows have the same scores: KS is {ks}.", ks=said(ks, "score")
        )
    series = [
        Series(cohort.model_name, *ranking.curve()),
        _GUESSING,
        Series("KS", np.array([alarms, alarms]), np.array([alarms, recall]), "muted"),
    ]
    headers = [
        Header(Phrase("Cutoff")),
        Header(_ALARMS.title, "percent"),
        Header(_caught(cohort), "percent"),
    ]
    yield Display(
        table=DataTable(headers, lines),
        drawing=LinePlot(_ALARMS, Ruler(_caught(cohort), "percent", (0, 1)), series),
        conclusions=[Conclusion("muted", text, flagged_from(cohort, cutoff))],
        note=joined(
            basis(inquiry.cohort),
            Phrase("KS is the largest of many gaps, and its 95 % interval allows for that."),
        ),
    )


def _gains(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort = judged(inquiry.cohort)
    tally = Tally.in_bands(cohort, 50)
    yield None
    falling = [tally.upward(band) for band in reversed(range(len(tally)))]
    lines, points = [], [(0.0, 0.0, 0.0, 0.0)]
    for start, flagging in zip(tally.starts[::-1], falling, strict=True):
        flagged, recall = flagging.flagged, flagging.recall
        assert flagged is not None
        assert recall is not None
        points.append((flagged.value, *recall[:3]))
        values: list[Value] = [cutoff_text(cohort, start, 4), flagged.value, recall, flagging.lift]
        lines.append(TableRow(values, flagged_from(cohort, start)))
    flagged_shares, recalls, *band = np.array(points).T
    rate = float(np.average(cohort.is_event, weights=cohort.weights))
    series = [
        Series(cohort.model_name, flagged_shares, recalls, band=(band[0], band[1])),
        Series(
            Phrase("Perfect"),
            np.array([0, rate, 1]),
            np.array([0.0, 1, 1]),
            "muted",
            style="dashed",
        ),
        _GUESSING,
    ]
    at = int(np.abs(flagged_shares[1:] - 0.2).argmin())
    text = Phrase(
        "The top {share:percent,0} of rows hold {recall} of all “{event:cell}”, a lift of {lift}.",
        share=flagged_shares[at + 1],
        recall=said(falling[at].recall, "percent"),
        event=cohort.event_name,
        lift=said(falling[at].lift, "score"),
    )
    across = Ruler(Phrase("Rows flagged, highest scores first"), "percent", (0, 1))
    headers = [Header(Phrase("Cutoff")), Header(Phrase("Rows flagged"), "percent")]
    headers += [Header(_caught(cohort), "percent"), Header(Phrase("Lift"), "score")]
    yield Display(
        table=DataTable(headers, lines),
        drawing=LinePlot(across, Ruler(_caught(cohort), "percent", (0, 1)), series),
        conclusions=[Conclusion("muted", text, lines[at].rows)],
        note=joined(
            basis(inquiry.cohort),
            Phrase(
                "Lift is their event rate over that of all rows. The band is 95 % at each cutoff."
            ),
        ),
    )


def _both_rocs(inquiry: Inquiry) -> Iterator[Display | None]:
    assert inquiry.other is not None
    cohorts, rankings = [judged(inquiry.cohort), judged(inquiry.other)], []
    for cohort in cohorts:
        rankings.append(Ranking(cohort.score, cohort.is_event, cohort.weights))
        yield None
    lines = [
        TableRow([rate, *(each.recall_at(rate) for each in rankings)]) for rate in _ALARM_RATES
    ]
    first, other = cohorts
    text = Phrase(
        "In these rows, when a tenth of the others are flagged, “{first}” catches {one:percent} "
        "of “{event:cell}” and “{other}” {two:percent}.",
        first=first.model_name,
        other=other.model_name,
        event=first.event_name,
        one=rankings[0].recall_at(0.1),
        two=rankings[1].recall_at(0.1),
    )
    series = [
        Series(first.model_name, *rankings[0].curve()),
        Series(other.model_name, *rankings[1].curve(), "other"),
        _GUESSING,
    ]
    headers = [
        Header(_ALARMS.title, "percent"),
        *(Header(c.model_name, "percent") for c in cohorts),
    ]
    yield Display(
        table=DataTable(headers, lines),
        drawing=LinePlot(_ALARMS, Ruler(_caught(first), "percent", (0, 1)), series),
        conclusions=[Conclusion("muted", text, _caught_by_one(first, other, rankings))],
        note=joined(
            basis(inquiry.cohort),
            Phrase("The curves are exact for these rows. The AUCs say whether they really differ."),
        ),
    )


def _caught_by_one(first: Cohort, other: Cohort, rankings: list[Ranking]) -> RowSet | None:
    one, two = (
        cohort.score > ranking.levels[np.searchsorted(ranking.alarms, 0.1, "right")]
        for cohort, ranking in zip((first, other), rankings, strict=True)
    )
    return by_score(Phrase("Caught by one model only"), first, first.is_event & (one != two))


EXHIBITS = (
    Exhibit(
        name="roc",
        title=Phrase("How well it separates"),
        method=Phrase("ROC and KS"),
        term="ks",
        topic="quality",
        order=20,
        steps=_roc,
        applies=for_classes,
    ),
    Exhibit(
        name="gains",
        title=Phrase("What the top scores catch"),
        method=Phrase("Gains and lift"),
        term="lift",
        topic="quality",
        order=30,
        steps=_gains,
        applies=lambda pairing: len(pairing.model.classes or ()) == 2,
    ),
    Exhibit(
        name="both_rocs",
        title=Phrase("How well each separates"),
        method="ROC",
        term="accuracy",
        topic="models",
        order=15,
        steps=_both_rocs,
        against="model",
        applies=for_classes,
    ),
)
