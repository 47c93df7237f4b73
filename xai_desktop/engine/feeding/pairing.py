"""A model, its companions and a table, put together and checked."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data.matching import MissingColumnsError, find_columns, match_columns
from xai_desktop.engine.data.roles import unfit_reason
from xai_desktop.engine.feeding import outcomes
from xai_desktop.engine.feeding.checking import checked, checked_texts
from xai_desktop.engine.feeding.classes import UNCLEAR, with_outcome
from xai_desktop.engine.feeding.scoring import all_scores
from xai_desktop.engine.feeding.targets import Production
from xai_desktop.engine.feeding.trials import MOST_ROWS
from xai_desktop.engine.feeding.verdict import TRAINING_ROWS, Evidence, Feeding
from xai_desktop.engine.feeding.working_out import Problem
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import Input, Preparation
from xai_desktop.engine.preparation.cells import as_numbers
from xai_desktop.engine.preparation.chain import named, prepared, settled_steps
from xai_desktop.engine.preparation.inputs import numbered_names
from xai_desktop.engine.protocols import UserValue
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase, joined

# Rows that are scored, for a model in this process and for one that may be slow.
_ROWS, _FEW_ROWS, _TEXTS, _FEW_TEXTS = 1000, 250, 2000, 40


class UnsettledError(MissingColumnsError):
    """Some of the model's inputs could not be made from the data. `draft` has the others."""

    def __init__(self, draft: Preparation, table: pd.DataFrame) -> None:
        missing = [each.name for each in draft.inputs if not each.settled]
        super().__init__(missing, [key for key in table if key not in draft.columns], "data")
        self.draft, self.renames = draft, False
        sources = dict.fromkeys(name.rpartition("_")[0] or name for name in missing)
        if draft.names[-1] in numbered_names(len(draft.inputs)):
            self.cause = Phrase(
                "The model was trained on {inputs} unnamed columns, and the data has {columns}, "
                "from which they could not be worked out.",
                inputs=len(draft.inputs),
                columns=len(table.columns),
            )
        elif len(sources) < len(missing) and not self.guesses():
            self.cause = Phrase(
                "The model takes {missing:quoted,3}, which seem to be made from "
                "{sources:quoted,3}. The data has no such column.",
                missing=missing,
                sources=sources,
            )
        else:  # other names for columns may be enough
            self.cause, self.renames = Phrase(self.message), True
        remedy = Phrase("A preparation can say how to make them (--preparation).")
        self.message = Message(self.code, joined(self.cause, remedy))


def paired(
    model: Model,
    table: pd.DataFrame,
    *,
    preparation: Preparation | None = None,
    outcome: UserValue = None,
    against: UserValue = None,
    set_aside: Collection[str] = (),
) -> Model:
    """The model that takes the table's own columns, with its `feeding`.

    `outcome` is None if it is to be found, and "" if there is none. `against` is a column of
    production scores, likewise. Columns that are `set_aside` feed only an input of their name.
    """
    keys = {str(key): key for key in table.columns}
    if len(keys) < len(table.columns):
        twice = table.columns[table.columns.map(str).duplicated()]
        raise XaiError(
            "The data has several columns called {twice:quoted}. Rename them.", twice=twice
        )
    table = table.set_axis(list(keys), axis=1)
    outcome, against = (None if key is None else str(key) for key in (outcome, against))
    stated, given = bool(outcome), preparation or Preparation()
    if against and match_columns(given.columns or model.columns or (), [against]):
        raise XaiError(
            "“{against}” is an input of the model. Name a column of production scores.",
            against=against,
        )
    earlier: list[Evidence] = []
    if not given.inputs and not (model.columns or model.column_count):
        # A function takes what it is given, and what that leaves out is for the user to say.
        taken = [key for key in keys if key not in (outcome, against, *set_aside)]
        model = replace(model, columns=tuple(keys[key] for key in taken))
        given = replace(given, inputs=tuple(Input(name=key, column=key) for key in taken), steps=())
    elif not given.inputs:
        found, guess, earlier = Problem(model, table, set_aside, outcome, against or None).solved()
        given, outcome = replace(given, inputs=found.inputs, steps=found.steps), guess or outcome
    if not all(each.settled for each in given.inputs):
        raise UnsettledError(given, table)
    given = settled_steps(model, given)
    used = find_columns(given.columns, list(keys), "data")
    some = table.sample(min(len(table), _ROWS if model.estimator else _FEW_ROWS), random_state=0)
    fed = prepared(model, given if model.output else replace(given, outcomes={}))
    try:
        scores = all_scores(fed, some, given)
    except XaiError as error:
        if type(error) is XaiError and preparation is not None and preparation.inputs:
            _blame_inputs(fed, given, some[used].set_axis(given.columns, axis=1), error)
        raise
    if model.output is None:  # a function, whose first answer has settled these
        model = replace(model, output=fed.output, classes=model.classes or fed.classes)
        fed = prepared(model, given)
    spare = [key for key in keys if key not in used]
    if against is None:
        against = _production_column(fed, scores, some, [key for key in spare if key != outcome])
    if outcome is None or (not stated and outcome == against):
        outcome = _outcome_among(fed, table, [key for key in spare if key != against])
    if outcome:
        read, evidence = with_outcome(fed, given, scores, some[outcome], table[outcome])
        if stated or outcomes.is_usual_name(outcome) or not _is_unclear(evidence):
            earlier += evidence
        else:
            outcome = None
        if read is not given:
            given, fed = read, prepared(model, read)
    earlier += _left_out(model, given) if preparation is None or not preparation.inputs else ()
    is_told = any(each.code == TRAINING_ROWS for each in earlier)
    if outcome and model.estimator is not None and len(table) <= MOST_ROWS and not is_told:
        earlier += Problem(model, table, set_aside, outcome, None).training_evidence(given)
    feeding = checked(fed, given, table, outcome or None, against or None, earlier, stated)
    feeding = replace(feeding, outcome=keys.get(feeding.outcome), against=keys.get(feeding.against))
    return with_feeding(fed, feeding)


def paired_texts(
    model: Model,
    texts: Sequence[str],
    others: pd.DataFrame,
    *,
    preparation: Preparation | None = None,
    outcome: UserValue = None,
    against: UserValue = None,
) -> Model:
    """As `paired`, for a model that reads texts. `others` are the table's other columns."""
    given = preparation or Preparation()
    if given.inputs:
        raise XaiError("This model reads texts, and the preparation lists inputs of a table.")
    model.scores(["A trial."])  # settles a function's classes
    fed, stated, evidence = named(model, given), outcome not in (None, ""), list[Evidence]()
    if outcome is None:
        outcome = _outcome_among(fed, others, [key for key in others if key != against])
    outcome = None if outcome == "" else outcome
    # A network takes seconds for a few dozen texts, so it is asked only to read the outcome.
    unread = outcome is not None and not outcomes.fits(fed, others[outcome])
    most = _TEXTS if model.estimator is not None else _FEW_TEXTS * unread
    count = len(texts) if against else min(len(texts), most)
    rows = np.sort(np.random.default_rng(0).permutation(len(texts))[:count])
    some = [texts[at] for at in rows]
    scores = fed.scores(some) if some else np.empty((0, len(fed.classes or (0,))))
    if outcome is not None and some:
        column = others[outcome]
        given, evidence = with_outcome(fed, given, scores, column.iloc[rows], column)
        if not stated and _is_unclear(evidence) and not outcomes.is_usual_name(outcome):
            outcome, evidence = None, []
        fed = named(model, given)
    feeding = checked_texts(
        fed, some, scores, others.iloc[rows], outcome, against or None, evidence
    )
    return with_feeding(fed, replace(feeding, preparation=given))


def with_feeding(model: Model, feeding: Feeding) -> Model:
    return replace(model, feeding=feeding, notices=(*feeding.notices, *model.notices))


def _blame_inputs(model: Model, given: Preparation, table: pd.DataFrame, error: XaiError) -> None:
    """A library's message names no input, so the one at fault is named first."""
    for each, (_, values) in zip(given.inputs, given.transform(table).items(), strict=True):
        if values.isna().all():
            raise XaiError(
                "The input “{name}” has no value in any row. {error}", name=each.name, error=error
            ) from error
        if np.isnan(as_numbers(values)).all() and each.column not in model.levels:
            raise XaiError(
                "The input “{name}” is text, and may need codes or “equals”. {error}",
                name=each.name,
                error=error,
            ) from error


def _is_unclear(evidence: list[Evidence]) -> bool:
    return any(each.code == UNCLEAR for each in evidence)


def _outcome_among(model: Model, table: pd.DataFrame, spare: list[UserValue]) -> UserValue:
    fit = [key for key in spare if not unfit_reason(table[key].head(_TEXTS))]
    return next(iter(outcomes.candidates(model, table, fit)), None)


def _left_out(model: Model, preparation: Preparation) -> Iterator[Evidence]:
    """Transformers that came with the model, and that the evidence gave no place."""
    steps = {step.companion for step in preparation.steps or ()}
    scaled = any(each.is_scaled for each in preparation.inputs)
    for each in model.companions:
        if each.role == "transformer" and each.name not in steps:
            fits = each.width_out == len(preparation.inputs)
            if fits and not steps and not scaled:
                yield Evidence(
                    "unused-companion",
                    "“{companion}” is not used: the model fits the data better without it.",
                    "open",
                    companion=each.name,
                )
            elif fits or not scaled:
                yield Evidence(
                    "unused-companion",
                    "“{companion}” is not used. It seems to belong to another model.",
                    companion=each.name,
                )


def _production_column(
    model: Model, scores: Floats, table: pd.DataFrame, spare: list[str]
) -> UserValue:
    """A spare column that holds this model's scores for most rows."""
    for key in spare:
        if table[key].dtype.kind == "f" and table[key].nunique() > 10:
            production = Production(model, table[key])
            rows = np.flatnonzero(np.isfinite(production.truth))
            fine = len(rows) > 0 and production.rounding < 0.02 * np.std(production.truth[rows])
            # A tree that has learnt its training rows by heart gives back the outcome itself.
            rote = model.classes is None and outcomes.is_usual_name(key)
            if fine and not rote and production.agrees(scores[rows], rows).mean() > 0.5:
                return key
    return None
