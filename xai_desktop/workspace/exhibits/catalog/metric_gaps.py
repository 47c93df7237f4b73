"""The metrics side by side: of two models on the same rows, or of one model on two data sets."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xai_desktop.engine.overview.estimates import Estimate, difference_of, share_of
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.influence import Metrics
from xai_desktop.engine.validation.metrics import (
    judged,
    metric_steps,
    misses_of,
    paired_differences,
)
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.exhibits.bridges import rows_where, side_names
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    Notation,
    TableRow,
    Words,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, NothingChosen
from xai_desktop.workspace.exhibits.measures import MetricWords, basis, shown_metrics, worst_rows
from xai_desktop.workspace.exhibits.notation import as_json, said
from xai_desktop.workspace.overview.quality import is_on_training_rows

Gaps = dict[str, Estimate]


class _SideBySide:
    """Gaps are the other's minus the first's."""

    def __init__(self, cohort: Cohort, found: Metrics, its: Metrics, gaps: Gaps) -> None:
        self.found, self.its, self.gaps = found, its, gaps
        self.words: dict[str, MetricWords] = {
            key: words for key, words in shown_metrics(cohort, found).items() if key in gaps
        }
        self.main = next(key for key in ("macro_auc", "auc", "rmse") if key in gaps)
        self.has_classes = cohort.model.classes is not None
        self.change: Notation = "change" if self.has_classes else "signed"

    def lead(self, key: str) -> int:
        """1 if the other is clearly better, −1 if the first is, and else 0."""
        gap = self.gaps[key]
        return self.words[key].sense * ((gap.low > 0) - (gap.high < 0))

    def figures(self, key: str, one: Words, two: Words) -> Message:
        return Phrase(
            "{measure} is {first} for {one} and {other} for {two}, a difference of {gap}.",
            one=one,
            two=two,
            measure=self.words[key].name,
            first=said(self.found[key].estimate.value, self.words[key].notation),
            other=said(self.its[key].estimate.value, self.words[key].notation),
            gap=said(self.gaps[key], self.change),
        )

    def dissent(self) -> str | None:
        """The measure of another kind, if it is clear and the main one does not say the same."""
        key = "log_loss" if self.has_classes else "mae"
        return (
            key if key in self.words and self.lead(key) not in (0, self.lead(self.main)) else None
        )

    def table(self, first: Words, other: Words, marks_worse: bool = False) -> DataTable:
        level: Notation = "score" if self.has_classes else "number"
        headers = [Header(Phrase("Measure")), Header(first, level), Header(other, level)]
        lines = [
            TableRow(
                [words.name, self.found[key].estimate, self.its[key].estimate, self.gaps[key]],
                gravity="warn" if marks_worse and self.lead(key) < 0 else None,
            )
            for key, words in self.words.items()
        ]
        return DataTable([*headers, Header(Phrase("Difference"), self.change)], lines)

    def as_json(self) -> dict[str, object]:
        return {
            key: {
                "first": as_json(self.found[key].estimate),
                "other": as_json(self.its[key].estimate),
                "difference": as_json(gap),
            }
            for key, gap in self.gaps.items()
        }


def _models(inquiry: Inquiry) -> Iterator[Display | None]:
    assert inquiry.other is not None
    first, other = judged(inquiry.cohort), judged(inquiry.other)
    found = yield from metric_steps(first)
    its = yield from metric_steps(other)
    both = _SideBySide(first, found, its, (yield from paired_differences(first, found, other, its)))
    names = [Phrase("“{model}”", model=each.model_name) for each in (first, other)]
    gains = misses_of(first) - misses_of(other)

    def verdict(key: str) -> Conclusion:
        lead, measure = both.lead(key), both.words[key].name
        better = (other if lead > 0 else first).model_name
        if lead:
            text = Phrase("By {measure}, “{model}” is better.", measure=measure, model=better)
            title = Phrase("Where “{model}” does better", model=better)
        else:
            text = Phrase("By {measure}, neither is clearly better.", measure=measure)
            title = Phrase("Where the models differ most")
        keys = gains * lead if lead else np.abs(gains)
        rows = rows_where(title, first, keys > 0, keys) if (keys > 0).any() else None
        return Conclusion("muted", joined(text, both.figures(key, *names)), rows)

    method = Phrase(
        "Differences are “{other}” minus “{first}”, paired row by row, with 95 % intervals. "
        "A model that was trained on these rows is flattered.",
        first=first.model_name,
        other=other.model_name,
    )
    conclusions = [verdict(key) for key in (both.main, both.dissent()) if key]
    if seen := [each.model_name for each in (first, other) if is_on_training_rows(each.model)]:
        text = Phrase(
            "The data holds the training rows of {models:quoted}. On those, a model that learns "
            "them by heart wins, so compare on other rows.",
            models=seen,
        )
        conclusions.append(Conclusion("warn", text))
    yield Display(
        table=both.table(first.model_name, other.model_name),
        conclusions=conclusions,
        note=joined(basis(inquiry.cohort), method),
        json={"auc_difference": as_json(both.gaps.get("auc")), "model_metrics": both.as_json()},
    )


def _data_sets(inquiry: Inquiry) -> Iterator[Display | None]:
    assert inquiry.other is not None
    for cohort in (inquiry.other, inquiry.cohort):
        if np.isnan(cohort.truth).all():
            raise NothingChosen(
                "There are no known outcomes in {data} yet, so the model cannot be judged on it. "
                "Its scores and columns can still be compared.",
                data=cohort.name,
            )
    first, other = judged(inquiry.cohort), judged(inquiry.other)
    found = yield from metric_steps(first)
    its = yield from metric_steps(other)
    gaps = {
        key: difference_of(found[key].estimate, its[key].estimate) for key in found if key in its
    }
    both = _SideBySide(first, found, its, gaps)
    conclusions = [_holds_up(both, first, other)]
    if key := both.dissent():
        worse = both.lead(key) < 0
        rows = worst_rows(other, True) if worse else worst_rows(first)
        conclusions.append(
            Conclusion(
                "warn" if worse else "muted", both.figures(key, first.name, other.name), rows
            )
        )
    table = both.table(*side_names(first, other), marks_worse=True)
    if both.has_classes and (moved := _event_rates(first, other)):
        conclusions.append(moved)
    method = Phrase(
        "Differences are the second minus the first, with 95 % intervals for separate rows."
    )
    yield Display(
        table=table,
        conclusions=conclusions,
        note=joined(basis(inquiry.cohort), basis(inquiry.other), method),
        json={"data_metrics": both.as_json()},
    )


def _holds_up(both: _SideBySide, first: Cohort, other: Cohort) -> Conclusion:
    """Nothing tells which data set it was trained on, so the reading is left to the analyst."""
    lead, figures = both.lead(both.main), both.figures(both.main, first.name, other.name)
    if not lead:
        text = Phrase("It does not clearly do better or worse on {other}.", other=other.name)
        return Conclusion("muted", joined(text, figures), worst_rows(other, True))
    better, worse = (other, first) if lead > 0 else (first, other)
    reading = Phrase(
        "If it was trained on {better}, that points to overfitting. If not, the rows differ, or it "
        "has decayed.",
        better=better.name,
    )
    text = Phrase("It does worse on {worse}.", worse=worse.name)
    return Conclusion("warn", joined(text, figures, reading), worst_rows(worse, lead < 0))


def _event_rates(first: Cohort, other: Cohort) -> Conclusion | None:
    one, two = (share_of(each.is_event, each.weights) for each in (first, other))
    assert one is not None
    assert two is not None
    if (gap := difference_of(one, two)).low <= 0 <= gap.high:
        return None
    text = Phrase(
        "The rate of “{event:cell}” goes from {one} to {two}. That alone moves every measure that "
        "depends on how common a class is; AUC does not.",
        event=first.event_name,
        one=said(one, "percent"),
        two=said(two, "percent"),
    )
    title = Phrase("Really “{event:cell}”", event=other.event_name)
    return Conclusion("muted", text, rows_where(title, other, other.is_event, -other.score, True))


_HOLDS_UP = Exhibit(
    name="train_test",
    title=Phrase("Is it as good on other data?"),
    method=Phrase("Training against test"),
    term="overfitting",
    topic="stability",
    order=10,
    steps=_data_sets,
    against="data",
)
EXHIBITS = (
    Exhibit(
        name="model_metrics",
        title=Phrase("Which is better?"),
        method=Phrase("Paired differences"),
        term="paired-difference",
        topic="models",
        order=10,
        steps=_models,
        against="model",
        keys=("auc_difference",),
    ),
    _HOLDS_UP,
    replace(
        _HOLDS_UP,
        name="data_metrics",
        title=Phrase("Is it as good on both?"),
        method="",
        topic="data",
        order=40,
    ),
)
