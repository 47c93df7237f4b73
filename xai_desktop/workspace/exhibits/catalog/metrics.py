"""How good a model is, in the usual figures; and for several classes, class by class."""

from collections.abc import Iterator

import numpy as np

from xai_desktop.engine.arrays import Ints
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.validation.bands import masses_of, share_in
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.influence import Metrics, shares_of
from xai_desktop.engine.validation.metrics import (
    LEAST_CHANCE,
    chance_given,
    decided,
    judged,
    metric_steps,
    misses_of,
)
from xai_desktop.examples.stand_in import StandIn
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.wording import cell
from xai_desktop.workspace.exhibits.bridges import rows_where
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    RowSet,
    TableRow,
    Tiles,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry
from xai_desktop.workspace.exhibits.measures import basis, has_several, shown_metrics, worst_rows
from xai_desktop.workspace.exhibits.notation import as_json, said
from xai_desktop.workspace.overview.quality import (
    FLATTERED,
    TOO_GOOD,
    TOO_GOOD_DOUBT,
    is_on_training_rows,
)

_PROMISED = ("auc", "gini", "ks", "brier", "log_loss", "average_precision")
_FEW_EVENTS = 30
_HEAVY_ROWS, _HEAVY_SHARE = 3, 0.3


def _metrics(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort = judged(inquiry.cohort)
    found = yield from metric_steps(cohort)
    lines = [
        TableRow([words.name, found[key].estimate, words.meaning], notation=words.notation)
        for key, words in shown_metrics(cohort, found).items()
    ]
    headers = [
        Header(Phrase("Measure")),
        Header(Phrase("Value"), "score"),
        Header(Phrase("Meaning")),
    ]
    if cohort.model.classes is None:
        conclusions = [_fit(cohort, found), _bias(cohort, found), _heavy_errors(cohort)]
    else:
        conclusions = [_skill(cohort, found), _certain_mistakes(cohort), _few(cohort)]
    is_flattered = is_on_training_rows(cohort.model)
    conclusions.append(Conclusion("warn", FLATTERED) if is_flattered else None)
    flattery = Phrase("If the model was trained on these rows, that flatters it.")
    margins = Phrase("Its scores are not probabilities, so it has no Brier score or log loss.")
    estimates = {key: as_json(metric.estimate) for key, metric in found.items()}
    yield Display(
        table=DataTable(headers, lines),
        drawing=Tiles(),
        conclusions=[*filter(None, conclusions)],
        note=joined(
            basis(inquiry.cohort),
            Phrase("Intervals are 95 %, for other rows like these."),
            margins if cohort.model.classes and "brier" not in found else None,
            None if is_flattered or isinstance(cohort.model, StandIn) else flattery,
        ),
        json={"metrics": dict.fromkeys(_PROMISED if cohort.model.classes else ()) | estimates},
    )


def _skill(cohort: Cohort, found: Metrics) -> Conclusion:
    auc = found["macro_auc" if has_several(cohort) else "auc"].estimate
    if has_several(cohort):
        shares = np.bincount(cohort.truth.astype(np.intp), shares_of(cohort.weights, len(cohort)))
        figures = Phrase(
            "Macro AUC is {auc}. It is right on {right} of rows, where always answering "
            "“{label:cell}” is right on {share:percent}.",
            auc=said(auc, "score"),
            right=said(found["accuracy"].estimate, "percent"),
            label=cohort.model.outcome_names[shares.argmax()],
            share=shares.max(),
        )
    else:
        figures = Phrase(
            "AUC for “{event:cell}” is {auc}, a Gini of {gini}.",
            event=cohort.event_name,
            auc=said(auc, "score"),
            gini=said(found["gini"].estimate, "score"),
        )
    rows = worst_rows(cohort)
    if auc.high < 0.5:
        verdict = Phrase("It ranks worse than guessing, so its classes may be the wrong way round.")
        return Conclusion("bad", joined(verdict, figures), rows)
    if auc.low <= 0.5:
        verdict = Phrase("It is not clearly better than guessing.")
        return Conclusion("bad", joined(verdict, figures), rows)
    if auc.low > TOO_GOOD:
        verdict = Phrase("It ranks almost perfectly.")
        return Conclusion("warn", joined(verdict, figures, TOO_GOOD_DOUBT), rows)
    return Conclusion("good", joined(Phrase("It ranks better than guessing."), figures), rows)


def _certain_mistakes(cohort: Cohort) -> Conclusion | None:
    if cohort.model.units != "probability":
        return None
    if not (impossible := chance_given(cohort) <= LEAST_CHANCE).any():
        return None
    texts = (
        "On {count:,} row it gave what happened no chance at all. Log loss counts that as 36, "
        "by convention.",
        "On {count:,} rows it gave what happened no chance at all. Log loss counts each as 36, "
        "by convention.",
    )
    rows = rows_where(Phrase("Given no chance"), cohort, impossible, cohort.score)
    return Conclusion("warn", Phrase(texts, count=int(impossible.sum())), rows)


def _few(cohort: Cohort) -> Conclusion | None:
    counts = np.bincount(cohort.truth.astype(np.intp))
    rarest = int(np.where(counts > 0, counts, len(cohort)).argmin())
    if counts[rarest] >= _FEW_EVENTS:
        return None
    label = cohort.model.outcome_names[rarest]
    texts = (
        "Only {count} row is “{label:cell}”, so these figures are rough.",
        "Only {count} rows are “{label:cell}”, so these figures are rough.",
    )
    rows = _of_class(cohort, rarest)
    return Conclusion("muted", Phrase(texts, count=int(counts[rarest]), label=label), rows)


def _fit(cohort: Cohort, found: Metrics) -> Conclusion:
    size, scale = said(found["mae"].estimate, "number"), cohort.model.outcome_scale
    error = Phrase("It is off by {size} on average.", size=size)
    if scale:
        error = Phrase(
            "On the {scale} scale, it is off by {size} on average.", scale=scale, size=size
        )
    if "r2" not in found:
        same = Phrase("Every outcome is the same, so there is no R².")
        return Conclusion("muted", joined(error, same), worst_rows(cohort))
    fit = found["r2"].estimate
    if fit.low > 0:
        verdict = Phrase("It does better than always guessing the mean.")
    elif fit.high < 0:
        verdict = Phrase("It does worse than always guessing the mean.")
    else:
        verdict = Phrase("It is not clearly better than always guessing the mean.")
    text = joined(verdict, Phrase("R² is {fit}.", fit=said(fit, "score")), error)
    return Conclusion("good" if fit.low > 0 else "bad", text, worst_rows(cohort))


def _bias(cohort: Cohort, found: Metrics) -> Conclusion | None:
    bias = found["bias"].estimate
    if bias.low <= 0 <= bias.high:
        return None
    if bias.value > 0:
        text = Phrase("It predicts too high: its bias is {bias}.", bias=said(bias, "signed"))
    else:
        text = Phrase("It predicts too low: its bias is {bias}.", bias=said(bias, "signed"))
    errors = (cohort.score - cohort.truth) * np.sign(bias.value)
    title = Phrase("Predicted too high") if bias.value > 0 else Phrase("Predicted too low")
    matters = abs(bias.value) > 0.1 * found["rmse"].estimate.value
    return Conclusion(
        "warn" if matters else "muted", text, rows_where(title, cohort, errors > 0, errors)
    )


def _heavy_errors(cohort: Cohort) -> Conclusion | None:
    """Where a few rows decide the squared error, so may a few that the sample lacks."""
    squares = shares_of(cohort.weights, len(cohort)) * misses_of(cohort) ** 2
    largest = np.argpartition(squares, -_HEAVY_ROWS)[-_HEAVY_ROWS:]
    if squares[largest].sum() <= _HEAVY_SHARE * squares.sum():
        return None
    text = Phrase(
        "{count} rows make {share:percent,0} of the squared error, so the intervals of RMSE and "
        "R² may be too narrow. MAE is steadier.",
        count=_HEAVY_ROWS,
        share=squares[largest].sum() / squares.sum(),
    )
    return Conclusion("muted", text, rows_where(Phrase("Largest errors"), cohort, largest, squares))


def _of_class(cohort: Cohort, at: int) -> RowSet:
    def find() -> Ints:
        own = np.flatnonzero(cohort.truth == at)
        return cohort.rows[own[np.argsort(cohort.scores[own, at], kind="stable")]]

    return RowSet(Phrase("Really “{label:cell}”", label=cohort.model.outcome_names[at]), find)


def _classes(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort = inquiry.cohort.labelled
    names, truth, answers = (
        cohort.model.outcome_names,
        cohort.truth.astype(np.intp),
        decided(cohort),
    )
    yield None
    actual, called = (
        masses_of(2 * each + (truth != answers), cohort.weights, 2 * len(names)).reshape(-1, 2, 3)
        for each in (truth, answers)
    )
    recalls: dict[int, Estimate | None] = {
        at: share_in(*actual[at])
        for at in range(len(names))
        if actual[at].any() or called[at].any()
    }
    order = sorted(recalls, key=lambda at: found.value if (found := recalls[at]) else 2.0)
    lines = [
        TableRow(
            [cell(names[at]), int(actual[at, :, 2].sum()), share_in(*called[at]), recalls[at]],
            _of_class(cohort, at) if recalls[at] else None,
        )
        for at in order
    ]
    headers = [Header(Phrase("Class")), Header(Phrase("Rows"), "count")]
    headers += [Header(Phrase("Precision"), "percent"), Header(Phrase("Recall"), "percent")]
    explained = Phrase(
        "Precision is how often that answer is right, and recall how many of the class are found. "
        "Intervals are 95 %, each on its own."
    )
    yield Display(
        table=DataTable(headers, lines),
        conclusions=[_hardest(cohort, order[0], recalls[order[0]], answers)],
        note=joined(basis(inquiry.cohort), explained),
    )


def _hardest(cohort: Cohort, at: int, recall: Estimate | None, answers: Ints) -> Conclusion:
    names, wrong = cohort.model.outcome_names, (cohort.truth == at) & (answers != at)
    if not wrong.any():
        return Conclusion("good", Phrase("It gets every one of these rows right."))
    instead = np.bincount(answers[wrong], shares_of(cohort.weights, len(cohort))[wrong]).argmax()
    text: Message = Phrase(
        "In these rows it finds “{label:cell}” least often: {recall}. It most often answers "
        "“{instead:cell}” instead.",
        label=names[at],
        recall=said(recall, "percent"),
        instead=names[instead],
    )
    title = Phrase("“{label:cell}”, but not found", label=names[at])
    return Conclusion("muted", text, rows_where(title, cohort, wrong, misses_of(cohort)))


EXHIBITS = (
    Exhibit(
        name="metrics",
        title=Phrase("The main figures"),
        term="metrics",
        topic="quality",
        order=10,
        steps=_metrics,
        keys=("metrics",),
        wide=True,
    ),
    Exhibit(
        name="class_metrics",
        title=Phrase("Class by class"),
        method=Phrase("Precision and recall"),
        term="recall",
        topic="quality",
        order=15,
        steps=_classes,
        applies=lambda pairing: len(pairing.model.classes or ()) > 2,
    ),
)
