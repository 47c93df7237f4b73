"""From pairings, their scores and the analyst's choices to the rows that are judged."""

from dataclasses import replace

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.choices import Choices
from xai_desktop.engine.data.filter_text import shown_filter
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.feeding.outcomes import truth_of
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation.cells import as_numbers
from xai_desktop.engine.validation.cohort import Cohort, column_named
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.errors import XaiError
from xai_desktop.examples.stand_in import may_judge
from xai_desktop.messages import Message, Phrase
from xai_desktop.wording import cell_key
from xai_desktop.workspace.document import data_set_of, model_of
from xai_desktop.workspace.exhibits.exhibit import NothingChosen
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.rows import Scored
from xai_desktop.workspace.tables.comparison import passing


def cohort_of(
    pairing: Pairing, scored: Scored, choices: Choices, event: int | None = None
) -> Cohort:
    """The rows that pass the filter, that the model can score, and that weigh something."""
    model = pairing.model
    name = _data_name(pairing, choices.rows)
    kept = _passing(pairing, scored, choices.rows)
    weights = _weights(pairing, choices.weights, kept) if choices.weights else None
    rows = np.flatnonzero(kept if weights is None else kept & (weights > 0))
    if not len(rows):
        raise XaiError("There are no rows in {data}.", data=name)
    if not (taken := scored.taken[rows]).any():
        raise XaiError("The model can score no row of {data}.", data=name)
    truth = np.full(len(rows), np.nan) if scored.truth is None else scored.truth[rows]
    event = pairing.event if event is None else event
    every = Cohort(
        name=name,
        model_name=model_of(pairing).name,
        model=model,
        domain=pairing.explainer.table_domain if pairing.by_columns else None,
        table=pairing.table,
        outcome=pairing.outcome,
        rows=rows,
        scores=scored.scores[rows],
        truth=np.where(may_judge(model, rows), truth, np.nan),
        weights=None if weights is None else weights[rows],
        event=event,
        cutoff=model.cutoff_for(event),
    )
    return every if taken.all() else replace(every.only(taken), unscored=every.only(~taken))


def two_models(
    first: Pairing, scored: Scored, other: Pairing, its_scores: Scored, choices: Choices
) -> tuple[Cohort, Cohort]:
    """On the rows that both can score, judged by the first's outcomes."""
    one = cohort_of(first, scored, choices)
    model, names = other.model, (one.model_name, model_of(other).name)
    if not (model.classes and one.model.classes):  # ranks and decisions need no common scale
        check_same_units(one.model, model, names)
    positions = _same_classes(one.model, model, scored, its_scores, names)
    two = cohort_of(other, its_scores, choices, int(positions[one.event]) if len(positions) else 0)
    shared, mine, theirs = np.intersect1d(one.rows, two.rows, True, return_indices=True)
    if not len(shared):
        raise XaiError("No row of {data} can be scored by both models.", data=one.name)
    one, two = one.only(mine), two.only(theirs)
    truth = its_truth = np.where(may_judge(model, shared), one.truth, np.nan)
    if len(positions):
        its_truth = np.append(positions, np.nan)[np.nan_to_num(truth, nan=-1).astype(np.intp)]
    has_cutoff = first.decision.cutoff is not None and model.units == one.model.units
    if has_cutoff and other.decision.cutoff is None:
        two = replace(two, cutoff=one.cutoff)  # it spells the event differently
    if names[0] == names[1]:
        one, two = (
            replace(one, model_name=f"{names[0]} (1)"),
            replace(two, model_name=f"{names[1]} (2)"),
        )
    return replace(one, truth=truth), replace(two, truth=its_truth, outcome=one.outcome)


def check_same_units(first: Model, other: Model, names: tuple[str, str]) -> None:
    units = [" ".join(filter(None, (each.outcome_scale, each.units))) for each in (first, other)]
    if units[0] != units[1]:
        raise NothingChosen(
            "“{first}” gives a {units} and “{other}” a {other_units}, so their scores cannot be "
            "compared.",
            first=names[0],
            other=names[1],
            units=units_words(units[0]),
            other_units=units_words(units[1]),
        )


def two_data_sets(
    first: Pairing, scored: Scored, other: Pairing, its_scores: Scored, choices: Choices
) -> tuple[Cohort, Cohort]:
    """The first's outcome column holds for both, unless the user has named another."""
    one, outcome = cohort_of(first, scored, choices), other.outcome
    if one.outcome is not None and not other.source.outcome:
        outcome = match_columns([one.outcome], other.table.columns).get(one.outcome)
        truth = None if outcome is None else truth_of(one.model, other.table[outcome])
        its_scores = replace(its_scores, truth=truth)
    return one, replace(cohort_of(other, its_scores, choices, one.event), outcome=outcome)


def split_in_two(pairing: Pairing, scored: Scored, choices: Choices) -> tuple[Cohort, Cohort]:
    """The other rows, and those that pass `choices.split`."""
    whole = cohort_of(pairing, scored, choices)
    in_second = _passing(pairing, scored, choices.split)
    passes = in_second[whole.rows]
    if passes.all() or not passes.any():
        split = shown_filter(choices.split, pairing.table)
        every = Phrase("Every row of {data} meets “{split}”.", data=whole.name, split=split)
        none = Phrase("No row of {data} meets “{split}”.", data=whole.name, split=split)
        raise XaiError(
            "{cause} A split needs rows on both sides.", cause=every if passes.any() else none
        )
    text = "; ".join(filter(None, (choices.rows.strip(), choices.split.strip())))
    rest = Phrase("the rest of {data}", data=whole.name)

    def part(members: Mask, name: Message) -> Cohort:
        unscored = whole.unscored and whole.unscored.only(members[whole.unscored.rows])
        return replace(whole.only(members[whole.rows]), name=name, unscored=unscored or None)

    return part(~in_second, rest), part(in_second, _data_name(pairing, text))


def _data_name(pairing: Pairing, text: str) -> Message:
    name = member.name if (member := data_set_of(pairing)) else pairing.title
    if not text.strip():
        return Phrase("“{data}”", data=name)
    return Phrase(
        "“{data}” where {filter}", data=name, filter=shown_filter(text.strip(), pairing.table)
    )


def _passing(pairing: Pairing, scored: Scored, text: str) -> Mask:
    return passing(pairing.table, text, pairing.model, pairing.event, lambda: scored.scores)


def _weights(pairing: Pairing, name: str, kept: Mask) -> Floats:
    values = column_named(pairing.table, name, _data_name(pairing, ""))
    weights = as_numbers(values)
    if len(bad := np.flatnonzero(kept & ~(np.isfinite(weights) & (weights >= 0)))):
        raise XaiError(
            "A weight must be a number from 0 upward, but “{name}” is {value:cell} in row {row}.",
            name=values.name,
            value=values.iloc[bad[0]],
            row=bad[0],
        )
    return weights


def _same_classes(
    first: Model, other: Model, scored: Scored, its_scores: Scored, names: tuple[str, str]
) -> Ints:
    """The other's position for each of the first's classes: by the outcomes, or else by label."""
    mine, theirs = ([cell_key(label) for label in each.classes or ()] for each in (first, other))
    if mine and scored.truth is not None and its_scores.truth is not None:
        known = ~np.isnan(scored.truth + its_scores.truth)
        pairs = np.unique((scored.truth * len(theirs) + its_scores.truth)[known]).astype(np.intp)
        own, found = np.divmod(pairs, len(theirs))
        if len(pairs) == len({*own}) == len({*found}) == len(mine) == len(theirs):
            return found
    if sorted(mine) != sorted(theirs):
        raise XaiError(
            "“{first}” has the classes {mine:quoted} and “{other}” has {theirs:quoted}, and no "
            "outcome column tells which is which.",
            first=names[0],
            other=names[1],
            mine=mine,
            theirs=theirs,
        )
    return np.array([theirs.index(label) for label in mine], np.intp)
