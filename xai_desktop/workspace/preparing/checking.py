"""What a draft gives. All of it reads the table or calls the model: use a worker."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from xai_desktop.engine.feeding.outcomes import truth_of
from xai_desktop.engine.feeding.pairing import UnsettledError
from xai_desktop.engine.feeding.verdict import Feeding
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import Preparation
from xai_desktop.engine.preparation.cells import spelled
from xai_desktop.engine.preparation.chain import settled_steps
from xai_desktop.errors import XaiError
from xai_desktop.files.preparations import read_preparation
from xai_desktop.messages import Phrase, joined
from xai_desktop.workspace.assembling import fed_by
from xai_desktop.workspace.preparing.draft import Draft
from xai_desktop.workspace.preparing.examples import Examples, Shown

_MOST_OUTCOMES, _FIRST_LINES = 60, 20


@dataclass(frozen=True, kw_only=True)
class Checked:
    draft: Draft
    shown: tuple[Shown, ...] = ()  # for each line, or for the first ones
    feeding: Feeding | None = None
    problem: str = ""  # why there is no feeding
    # The outcome column's values, each with the position of its class, if it has one.
    outcomes: Mapping[str, int | None] = field(default_factory=dict)

    @property
    def done(self) -> bool:
        return self.feeding is not None or bool(self.problem)


def check_steps(draft: Draft, examples: Examples, fed: Model | None = None) -> Iterator[Checked]:
    """The examples first, since the model may be slow. `fed` is the result, if that is known."""
    yield Checked(draft=draft, shown=tuple(map(examples.of, draft.lines[:_FIRST_LINES])))
    yield (checked := Checked(draft=draft, shown=tuple(map(examples.of, draft.lines))))
    try:
        _check_lines(checked)
        fed = fed or _fed(draft)
    except XaiError as error:
        yield replace(checked, problem=str(error))
    else:
        yield replace(checked, feeding=fed.feeding, outcomes=_outcomes(draft, fed))


def doubted(feeding: Feeding | None) -> set[str]:
    """The inputs that a failed check names, or whose column it names."""
    if feeding is None:
        return set()
    failed = {subject for each in feeding.failures for subject in each.subjects}
    return {one.name for one in feeding.preparation.inputs if failed & {one.name, one.column}}


def worked_out(draft: Draft) -> tuple[Draft, Model | None]:
    """From the evidence alone, but for the names of the classes."""
    try:
        fed = _fed(replace(draft, worked_out=True))
    except UnsettledError as error:
        return draft.with_preparation(replace(error.draft, classes=draft.preparation.classes)), None
    assert fed.feeding is not None
    new = replace(draft, preparation=fed.feeding.preparation, worked_out=True)
    names = draft.preparation.classes
    return (new.changed(classes=names), None) if names else (new, fed)


def with_file(draft: Draft, path: str | Path) -> Draft:
    found = read_preparation(path)
    if not found.inputs:  # it only names the classes
        found = replace(found, inputs=draft.lines, steps=draft.preparation.steps)
    elif draft.for_texts:
        raise XaiError("This model reads texts, and the preparation lists inputs of a table.")
    return draft.with_preparation(settled_steps(draft.model, found))


def to_save(draft: Draft, checked: Checked) -> Preparation:
    """With what its check has settled, such as the class of each outcome."""
    feeding = checked.feeding if checked.draft is draft else None
    return feeding.preparation if feeding else draft.preparation


def _fed(draft: Draft) -> Model:
    assert draft.pieces.table is not None
    return fed_by(draft.source, draft.model, draft.pieces.table)


def _check_lines(checked: Checked) -> None:
    draft = checked.draft
    if draft.for_texts:
        return
    count, wanted = len(draft.lines), draft.chain.width
    if not count and not wanted:
        raise XaiError("The model takes some inputs, and the list has 0. Add them.")
    if wanted not in (0, count):
        takes = Phrase(
            (
                "The model takes {count} input, and the list has {listed}.",
                "The model takes {count} inputs, and the list has {listed}.",
            ),
            count=wanted,
            listed=count,
        )
        add, remove = (
            Phrase("Add {count}.", count=wanted - count),
            Phrase("Remove {count}.", count=count - wanted),
        )
        raise XaiError(joined(takes, remove if count > wanted else add))
    if names := [line.name for line in draft.lines if not line.settled]:
        raise XaiError(
            (
                "Say where {names:quoted,3} comes from: a column, or a formula.",
                "Say where {names:quoted,3} come from: a column, or a formula.",
            ),
            names=names,
            count=len(names),
        )
    for line, shown in zip(draft.lines, checked.shown, strict=True):
        if shown.fault:
            raise XaiError(
                "The input “{name}” cannot be made. {fault}", name=line.name, fault=shown.fault
            )


def _outcomes(draft: Draft, fed: Model) -> dict[str, int | None]:
    if fed.classes is None or fed.feeding is None or fed.feeding.outcome is None:
        return {}
    values = draft.table[str(fed.feeding.outcome)].dropna().drop_duplicates().head(_MOST_OUTCOMES)
    pairs = zip(map(spelled, values), truth_of(fed, values), strict=True)
    return {value: None if np.isnan(at) else int(at) for value, at in sorted(pairs)}
