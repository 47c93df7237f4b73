"""The verdict on a prepared model with a table."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from xai_desktop.engine.adapters import is_linear
from xai_desktop.engine.adapters.steps import is_a, unwrap
from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.data.matching import select_columns
from xai_desktop.engine.feeding import score_checks, value_checks
from xai_desktop.engine.feeding.misfit import Summary
from xai_desktop.engine.feeding.outcomes import is_usual_name, truth_of
from xai_desktop.engine.feeding.quality import quality_of
from xai_desktop.engine.feeding.scaling import may_be_scaled
from xai_desktop.engine.feeding.scoring import all_scores, as_spelled, tried_scores
from xai_desktop.engine.feeding.targets import Production
from xai_desktop.engine.feeding.traces import Trace, routed_steps, traces_of
from xai_desktop.engine.feeding.verdict import Evidence, Feeding, ScoreMismatch
from xai_desktop.engine.feeding.word_checks import against_vocabulary
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import Input, Preparation
from xai_desktop.engine.preparation.cells import as_numbers
from xai_desktop.engine.preparation.grounds import words_of
from xai_desktop.engine.preparation.handover import Handover
from xai_desktop.engine.preparation.inputs import WHY
from xai_desktop.engine.protocols import Estimator, UserValue
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase, joined

_MOST_COMPARED, _MOST_SCORED, _MOST_GLANCED = 50_000, 2000, 300
_LOST_SCALER = (
    "The model seems to need scaled values. Its scaler is missing, and no outcome confirms the "
    "guess. Open the scaler with the model."
)
_UNCONFIRMED = (
    "The model keeps nothing of the values that it was trained on, and no outcome shows that it "
    "works on these. It may need a scaler, or another one than it is given."
)


def checked(
    model: Model,
    preparation: Preparation,
    table: pd.DataFrame,
    outcome: UserValue = None,
    against: UserValue = None,
    earlier: Iterable[Evidence] = (),
    outcome_stated: bool = True,
) -> Feeding:
    """`model` has the preparation in front. `earlier` was found while that was worked out."""
    some = table.sample(min(len(table), _MOST_COMPARED), random_state=0)
    used = select_columns(some, preparation.columns, "data")
    made, inputs = preparation.transform(used), preparation.inputs
    steps = _steps_behind(model)
    traces = traces_of(steps, len(inputs))
    found = [*value_checks.against_traces(preparation.names, _summaries(made, traces), traces)]
    found += value_checks.unread_cells(inputs, used, made)
    found += value_checks.merged_marks(inputs, used)
    found += value_checks.absent_levels(inputs, used, made)
    if model.levels:
        spelled = as_spelled(model, select_columns(some, model.columns or (), "data"))
        found += value_checks.unknown_levels(model, spelled)
        routed = routed_steps(steps, len(inputs))
        imputed = (routes for step, routes in routed if is_a(step, "_BaseImputer"))
        filled = {inputs[route.input].column for routes in imputed for route in routes}
        found += value_checks.gaps_as_levels(
            model, spelled.drop(columns=[*filled], errors="ignore")
        )

    scored = some.iloc[: _MOST_SCORED // (1 if model.estimator is not None else 8)]
    scores = all_scores(model, scored, preparation)
    taken = np.isfinite(scores[:, 0])
    found += _refusals(taken)
    truth = np.full(len(scored), np.nan) if outcome is None else truth_of(model, scored[outcome])
    quality, known = quality_of(model, scores, truth), taken & np.isfinite(truth)
    guessed = [each for each in inputs if each.source == "guessed"]
    bare = all(isinstance(step, Handover) for step in steps[:-1]) and model.estimator is not None
    remembered = any(trace.of_predictor for each in traces for trace in each)
    # What the last step is given is known if it remembers its inputs, or has its own steps.
    has_steps = not bare and not preparation.steps and model.estimator is not None
    # Naive Bayes on counts is sure of itself by nature, and is never given scaled values.
    safe = remembered or has_steps or (bare and is_a(steps[-1], "_BaseDiscreteNB"))
    vouched = safe and all(each.finding != "failed" for each in found)
    skilled, judged = score_checks.is_skilled(model, quality), []
    if quality and (outcome_stated or skilled or is_usual_name(outcome)):
        shaky = any(each.is_scaled for each in guessed) or len(guessed) > 0.7 * len(inputs)
        weighted = skilled and isinstance(getattr(steps[-1], "class_weight", None), dict)
        sound = (vouched or weighted) and not shaky
        judged = [
            score_checks.against_outcome(
                model, scores[known], truth[known], quality, outcome, sound
            )
        ]
        skilled = skilled and judged[0].finding == "passed"
    found += [*score_checks.spread(model, scores[taken], vouched or skilled), *judged]
    if (taken & made.isna().any(axis=1).to_numpy()[: len(scored)]).any():
        found += value_checks.unmet_gaps(made, traces)
    if model.estimator is not None and not (remembered or has_steps):  # only scores can tell
        numbers = np.column_stack([as_numbers(values) for _, values in made.items()])
        fitted = numbers[: len(scored)][known]
        affine = any(step is steps[-1] for step, _ in routed_steps(steps, len(inputs)))
        if quality and is_linear(model) and affine and np.isfinite(fitted).all():
            found += score_checks.linear_fit(model, fitted, scores[known], truth[known])
        if bare:
            found += value_checks.stray_zeros(
                [each for each in inputs if each not in guessed], used
            )
        # What was saved in one file, as "parts.pkl[scaler]", belongs together.
        apart = judged or not all(step.companion.endswith("]") for step in preparation.steps or ())
        if not skilled and any(each.is_scaled for each in guessed):
            found.append(Evidence("lost-scaler", _LOST_SCALER, "failed"))
        elif not skilled and (apart if preparation.steps else _may_lack_scaler(model, numbers)):
            found.append(Evidence("unconfirmed", _UNCONFIRMED, "open"))
    if not skilled and any(each.why_code == "open-order" for each in guessed):
        found.append(Evidence("input-order", WHY["open-order"], "failed"))
    found += [*earlier, *_guesses(guessed)]
    differences: tuple[ScoreMismatch, ...] = ()
    if against is not None:
        every = all_scores(model, table, preparation)
        found, differences = _reconciled(found, model, every, table[against])
    return Feeding.of(
        found,
        preparation=preparation,
        outcome=outcome,
        quality=quality,
        against=against,
        differences=differences,
    )


def checked_texts(
    model: Model,
    texts: Sequence[str],
    scores: Floats,
    others: pd.DataFrame,
    outcome: UserValue,
    against: UserValue,
    earlier: Iterable[Evidence],
) -> Feeding:
    found, quality = [*against_vocabulary(model, texts)], None
    vouched = not found or found[0].finding == "passed"
    found += score_checks.spread(model, scores, vouched)
    if outcome is not None:
        truth = truth_of(model, others[outcome])
        if quality := quality_of(model, scores, truth):
            known = np.isfinite(truth)
            found.append(
                score_checks.against_outcome(
                    model, scores[known], truth[known], quality, outcome, vouched
                )
            )
            apart = any(each.role == "vectorizer" for each in model.companions)
            if apart and not score_checks.is_skilled(model, quality):
                found.append(
                    Evidence(
                        "unconfirmed",
                        "The scores are no better than chance. The vectorizer may be another "
                        "model's.",
                        "open",
                    )
                )
    found += earlier
    differences: tuple[ScoreMismatch, ...] = ()
    if against is not None:
        found, differences = _reconciled(found, model, scores, others[against])
    return Feeding.of(
        found, outcome=outcome, quality=quality, against=against, differences=differences
    )


def glanced(model: Model, table: pd.DataFrame) -> tuple[Notice, ...]:
    """For a model that is paired with its columns in code: the checks that need no outcome."""
    if model.estimator is None:
        return ()
    steps, made = _steps_behind(model), table.head(_MOST_COMPARED)
    if isinstance(front := next(iter(unwrap(model.estimator).transformers), None), Preparation):
        made = front.transform(made)
    traces = traces_of(steps, len(made.columns))
    names = list(map(str, made.columns))
    found = [*value_checks.against_traces(names, _summaries(made, traces), traces)]
    if len(steps) == 1 and not any(traces) and model.margin is not None:
        scores = tried_scores(model, table.iloc[:: len(table) // _MOST_GLANCED + 1])
        if scores is not None:
            found += score_checks.spread(model, scores, not np.any(getattr(steps[0], "coef_", 0)))
    return Feeding.of(found).notices


def _may_lack_scaler(model: Model, numbers: Floats) -> bool:
    columns = dict(enumerate(map(Summary, numbers.T)))
    amounts = {at: each.moments for at, each in columns.items() if len(each.distinct) > 2}
    unscaled = any(abs(mean) > 1.5 or spread > 3 for mean, spread, _ in amounts.values())
    spreads = {at: moments[1] for at, moments in amounts.items()}
    return unscaled and may_be_scaled(model, spreads, len(columns))


def _steps_behind(model: Model) -> list[Estimator]:
    transformers, final, _ = unwrap(model.estimator)
    return [step for step in (*transformers, final) if not isinstance(step, Preparation)]


def _summaries(made: pd.DataFrame, traces: Sequence[Sequence[Trace]]) -> list[Summary]:
    return [
        Summary(as_numbers(values) if kept else np.empty(0))
        for (_, values), kept in zip(made.items(), traces, strict=True)
    ]


def _reconciled(
    found: list[Evidence], model: Model, scores: Floats, column: pd.Series
) -> tuple[list[Evidence], tuple[ScoreMismatch, ...]]:
    """Scores that equal those of production settle whatever else was open."""
    if not np.isfinite(as_numbers(column)).any():
        raise XaiError(
            "“{name}” holds no numbers. Name a column of production scores.", name=column.name
        )
    agreement, differences = score_checks.reconciled(
        model, scores, Production(model, column), column.name
    )
    if agreement.finding == "passed":
        found = [Evidence(each.code, each) for each in found]
    return [agreement, *found], differences


def _refusals(taken: Mask) -> Iterator[Evidence]:
    if not taken.all():
        yield Evidence(
            "unscored-rows",
            "The model cannot score {refused:,} of the {rows:,} rows tried.",
            "failed" if taken.mean() < 0.5 else "passed",
            refused=(~taken).sum(),
            rows=len(taken),
        )


def _guesses(guessed: list[Input]) -> Iterator[Evidence]:
    names = dict.fromkeys(one.columns[0] if len(one.columns) == 1 else one.name for one in guessed)
    if names:
        guess = Phrase(
            (
                "How {names:quoted,4} is prepared for the model is a guess.",
                "How {names:quoted,4} are prepared for the model is a guess.",
            ),
            names=names,
            count=len(names),
        )
        same = len({each.why for each in guessed}) == 1 or len(names) == 1
        yield Evidence("guessed", joined(guess, words_of(guessed[0].why) if same else None), "open")
