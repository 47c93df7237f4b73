"""The metrics of a model in words, and what the exhibits on them have in common."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.influence import Metrics
from xai_desktop.engine.validation.metrics import misses_of
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.wording import number
from xai_desktop.workspace.exhibits.bridges import counted, rows_where
from xai_desktop.workspace.exhibits.display import Ink, Notation, RowSet, Series, Words
from xai_desktop.workspace.exhibits.notation import percent_number


class MetricWords(NamedTuple):
    name: Words
    meaning: Message
    sense: int  # 1 if higher is better, −1 if lower is, and 0 if nearer to 0 is
    notation: Notation = "score"


_WORDS = {
    "accuracy": MetricWords(Phrase("Accuracy"), Phrase("The share of rows that it gets right."), 1),
    "balanced_accuracy": MetricWords(
        Phrase("Balanced accuracy"), Phrase("The same, with classes counting equally."), 1
    ),
    "macro_f1": MetricWords(
        Phrase("Macro F1"), Phrase("Precision and recall, over all classes."), 1
    ),
    "macro_auc": MetricWords(Phrase("Macro AUC"), Phrase("Each class against the rest."), 1),
    "auc": MetricWords(
        "AUC", Phrase("How well it ranks. Guessing gives 0.5, and 1 is perfect."), 1
    ),
    "gini": MetricWords("Gini", Phrase("AUC, on a scale where guessing gives 0."), 1),
    "ks": MetricWords("KS", Phrase("The widest gap between events and other rows."), 1),
    "average_precision": MetricWords(
        Phrase("Average precision"), Phrase("Guessing gives the event rate, and 1 is perfect."), 1
    ),
    "brier": MetricWords(
        Phrase("Brier score"), Phrase("The probabilities' squared error. Lower is better."), -1
    ),
    "log_loss": MetricWords(
        Phrase("Log loss"), Phrase("Punishes confident mistakes. Lower is better."), -1
    ),
    "r2": MetricWords("R²", Phrase("The share of the outcome's variance that it explains."), 1),
    "rmse": MetricWords(
        "RMSE", Phrase("The usual error, with large ones counting more."), -1, "number"
    ),
    "mae": MetricWords("MAE", Phrase("The mean size of an error."), -1, "number"),
    "bias": MetricWords(
        Phrase("Bias"), Phrase("Prediction minus outcome, on average."), 0, "signed"
    ),
    "mae_unscaled": MetricWords(
        Phrase("MAE, in own units"),
        Phrase("With the scale undone. One wild row can dominate it."),
        -1,
        "number",
    ),
}
_OF_THE_EVENT = ("auc", "gini", "ks", "average_precision", "brier")


def shown_metrics(cohort: Cohort, found: Metrics) -> dict[str, MetricWords]:
    """In the order of reading. Of several classes, only the measures of them all."""
    hidden = _OF_THE_EVENT if has_several(cohort) else ()
    return {key: words for key, words in _WORDS.items() if key in found and key not in hidden}


def has_several(cohort: Cohort) -> bool:
    return len(cohort.model.classes or ()) > 2


def basis(whole: Cohort) -> Message:
    """The rows that a figure rests on."""
    known = whole.labelled
    if known.model.classes is None:
        scale = known.model.outcome_scale
        rows = Phrase("{rows}.", rows=counted(known))
        text = "The model predicts the {scale} of “{outcome}”, and errors are on that scale."
        rows = joined(rows, scale and Phrase(text, scale=scale, outcome=known.outcome))
    else:
        rows = Phrase(
            "{rows}, {events:,} of them “{event:cell}”.",
            rows=counted(known),
            events=int(known.is_event.sum()),
            event=known.event_name,
        )
    unknown = (
        "{count:,} more has no outcome to judge by.",
        "{count:,} more have no outcome to judge by.",
    )
    count = len(whole) - len(known)
    return joined(rows, Phrase(unknown, count=count) if count else None)


def cutoff_text(cohort: Cohort, cutoff: float, digits: int = 6) -> str:
    """With more digits than a share gets, since rare events have tiny cutoffs."""
    if cohort.model.units != "probability":
        return number(cutoff, digits)
    return percent_number(100 * cutoff, digits)


def worst_rows(cohort: Cohort, in_other: bool = False) -> RowSet:
    """The tenth on which the model is most wrong."""
    return RowSet(
        Phrase("Where “{model}” is most wrong", model=cohort.model_name),
        lambda: cohort.rows[np.argsort(-misses_of(cohort), kind="stable")[: -(-len(cohort) // 10)]],
        in_other,
    )


def by_score(title: Words, cohort: Cohort, kept: Mask, rising: bool = False) -> RowSet | None:
    keys = -cohort.score if rising else cohort.score
    return rows_where(title, cohort, kept, keys) if kept.any() else None


def flagged_from(cohort: Cohort, cutoff: float) -> RowSet:
    def find() -> Ints:
        kept = np.flatnonzero(cohort.score >= cutoff)
        return cohort.rows[kept[np.argsort(-cohort.score[kept], kind="stable")]]

    return RowSet(Phrase("Scored {cutoff} or more", cutoff=cutoff_text(cohort, cutoff, 4)), find)


def banded(name: Words, across: Floats, found: Sequence[Estimate | None], ink: Ink) -> Series:
    values, lows, highs, _ = np.array(found, float).T
    return Series(name, across, values, ink, (lows, highs))
