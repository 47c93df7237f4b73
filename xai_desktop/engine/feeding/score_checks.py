"""Checks of a model's scores: by themselves, against the outcome, and against production."""

from collections.abc import Iterator

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.feeding.misfit import FEWEST_ROWS
from xai_desktop.engine.feeding.quality import in_words
from xai_desktop.engine.feeding.targets import Production, overlooked
from xai_desktop.engine.feeding.verdict import Evidence, OutcomeFit, ScoreMismatch
from xai_desktop.engine.model import Model
from xai_desktop.engine.protocols import UserValue
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.wording import number

_LIKELY_CAUSE = Phrase("Its inputs are probably unscaled, in other units or in another order.")
_FEWEST_SCORES = 8  # fewer may all be alike by chance


def is_skilled(model: Model, quality: OutcomeFit | None) -> bool:
    if quality is None:
        return False
    floors = {"AUC": 0.55, "R²": 0.05, "accuracy": 1.15 / len(model.classes or (1,))}
    return quality.low > floors[quality.measure]


def spread(model: Model, scores: Floats, vouched: bool) -> Iterator[Evidence]:
    """`vouched`: other evidence shows that the inputs are right, whatever the scores look like."""
    if len(scores) < _FEWEST_SCORES:
        return
    if np.ptp(scores, axis=0).max() <= 1e-9 * max(np.abs(scores).max(), 1e-300):
        found = Phrase("All {rows:,} rows get the same score.", rows=len(scores))
    elif model.classes is not None and is_saturated(model, scores):
        counts = np.bincount(model.predicted(scores))
        found = Phrase(
            "The model is all but certain of most rows, and calls {share:percent,0} of them "
            "“{label:cell}”.",
            share=counts.max() / len(scores),
            label=model.class_names[counts.argmax()],
        )
    else:
        found, vouched = Phrase("The scores are neither constant nor saturated."), True
    if vouched:
        yield Evidence("score-spread", found)
    else:
        yield Evidence("score-spread", joined(found, _LIKELY_CAUSE), "failed")


def is_saturated(model: Model, scores: Floats) -> bool:
    ordered = np.sort(scores, axis=1)
    if model.units == "probability":
        # Exactly 0 is as far as a probability can go, but also what a vote gives.
        lead = np.log(ordered[:, -1]) - np.log(ordered[:, -2].clip(1e-300))
    else:
        lead = (ordered[:, -1] - ordered[:, -2]) / 2
    one_sided = np.bincount(model.predicted(scores)).max() >= 0.97 * len(scores)
    is_vote = model.margin is None and np.isin(scores, (0, 1)).all()
    return bool(np.median(lead) > (11 if one_sided else np.inf if is_vote else 60))


def against_outcome(
    model: Model,
    scores: Floats,
    truth: Floats,
    quality: OutcomeFit,
    outcome: UserValue,
    vouched: bool,
) -> Evidence:
    """A weak model is no fault. One that is sure of itself and wrong is, unless `vouched` for."""
    fit = Phrase("Against “{outcome}”: {fit}.", outcome=outcome, fit=in_words(quality))
    if model.outcome_scale:
        fit = joined(
            fit, Phrase("The model predicts the {scale} of it.", scale=model.outcome_scale)
        )
    if quality.measure == "AUC" and quality.high < 0.4:
        cause = Phrase(
            "The scores point the wrong way: the classes, or a code table, may be reversed."
        )
        return Evidence("outcome", joined(cause, fit), "failed")
    fault = _fault(model, scores, truth) if len(scores) >= FEWEST_ROWS else None
    if fault is None:
        return Evidence("outcome", fit)
    if vouched:
        # A regression that is far off predicts something else, such as a scaled outcome.
        return Evidence("outcome", joined(fit, fault), "passed" if model.classes else "open")
    return Evidence("outcome", joined(fault, _LIKELY_CAUSE, fit), "failed")


def _fault(model: Model, scores: Floats, truth: Floats) -> Message | None:
    if model.classes is None:
        predicted = scores[:, 0]
        if np.median(np.abs(predicted - truth)) < 1.5 * truth.std():
            return None
        return Phrase(
            "The predictions, around {predicted:number,3}, are far from the outcomes, around "
            "{actual:number,3}.",
            predicted=np.median(predicted),
            actual=np.median(truth),
        )
    called = model.predicted(scores)
    right, commonest = np.mean(called == truth), np.bincount(called).argmax()
    share, real_share = np.mean(called == commonest), np.mean(truth == commonest)
    if share > 0.9 and real_share < min(0.35, 1 / len(model.classes)):
        return Phrase(
            "The model calls {share:percent,0} of the rows “{label:cell}”, and {actual:percent,0} "
            "are.",
            share=share,
            label=model.class_names[commonest],
            actual=real_share,
        )
    if model.units == "probability" and not np.isin(scores, (0, 1)).all():
        sure = scores.max(axis=1).mean()
        gap = 0.12 if share > 0.97 and sure > 0.97 else 0.25
        if sure - right > gap + 1 / np.sqrt(len(truth)):
            return Phrase(
                "The model is {sure:percent,0} sure on average, and right for {right:percent,0}.",
                sure=sure,
                right=right,
            )
    return None


def linear_fit(model: Model, inputs: Floats, scores: Floats, truth: Floats) -> Iterator[Evidence]:
    """On the values that it was fitted on, a linear model's errors follow none of its inputs."""
    if (overlooked(model, inputs, scores, truth) or 0.0) < 25 + 3 * inputs.shape[1]:
        return
    yield Evidence(
        "coefficients",
        "Other coefficients would fit these rows clearly better. The model may be heavily "
        "regularised or trained on other people, or its inputs were changed for training.",
        "open",
    )


def reconciled(
    model: Model, scores: Floats, production: Production, column: UserValue
) -> tuple[Evidence, tuple[ScoreMismatch, ...]]:
    rows = np.flatnonzero(np.isfinite(production.truth))
    ours, agrees = production.ours(scores[rows], rows), production.agrees(scores[rows], rows)
    pairs = zip(rows[~agrees].tolist(), ours[~agrees].tolist(), strict=True)
    found = tuple(ScoreMismatch(row, score, float(production.truth[row])) for row, score in pairs)
    if found:
        first = found[0]
        differ = Evidence(
            "production-scores",
            "The scores differ from “{against}” in {count:,} of {total:,} rows: {rows:listing,10}. "
            "Row {row} gets {ours}, where the file has {theirs:number,6}.",
            "failed",
            against=column,
            count=len(found),
            total=len(rows),
            rows=[each.row for each in found],
            row=first.row,
            ours=Phrase("no score") if np.isnan(first.ours) else number(first.ours, 6),
            theirs=first.theirs,
        )
        return differ, found
    agree = Phrase(
        "The scores agree with “{against}” in all {rows:,} rows.", against=column, rows=len(rows)
    )
    if len(rows) < min(_FEWEST_SCORES, len(scores)):
        agree = Phrase(
            "The scores agree with “{against}”, but it has only {rows} to compare.", **agree.values
        )
    elif production.rounding > 0.1 * np.std(production.truth[rows]) and len(rows) > 1:
        agree = joined(agree, Phrase("It is rounded too far to prove much."))
    else:
        return Evidence("production-scores", agree), ()
    return Evidence("production-scores", agree, "open"), ()
