"""A preparation that is being changed, with the model and the table that it is for."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any

import pandas as pd

from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import CompanionStep, Input, Preparation
from xai_desktop.engine.preparation.chain import Chain, chains_for
from xai_desktop.engine.preparation.inputs import WHY
from xai_desktop.errors import XaiError
from xai_desktop.files.models.feeding import model_hash
from xai_desktop.files.preparations import preparation_text, remember_preparation
from xai_desktop.messages import tr
from xai_desktop.workspace.opening import Pieces
from xai_desktop.workspace.preparing.training import Training
from xai_desktop.workspace.state import Source

_ORIGIN = ("column", "formula", "equals", "codes")


@dataclass(frozen=True, kw_only=True)
class Draft:
    """Every change gives a new one. Lines are addressed by their places, from 0."""

    pieces: Pieces
    preparation: Preparation
    outcome: str | None = None  # as in `Source`
    against: str | None = None
    training: Training = field(default_factory=Training)
    labels: tuple[Any, ...] = ()  # the model's own, for its classes
    for_texts: bool = False
    worked_out: bool = False  # whether it is all as the evidence alone has made it

    @property
    def model(self) -> Model:
        assert self.pieces.model is not None
        return self.pieces.model

    @cached_property
    def table(self) -> pd.DataFrame:
        assert self.pieces.table is not None
        return self.pieces.table.rename(columns=str)

    @cached_property
    def training_rows(self) -> pd.DataFrame:
        return self.training.rows(self.table)

    @property
    def lines(self) -> tuple[Input, ...]:
        return self.preparation.inputs

    @property
    def steps(self) -> tuple[CompanionStep, ...]:
        return self.preparation.steps or ()

    @cached_property
    def chain(self) -> Chain:
        """What the lines are given to."""
        named = {each.name: each for each in self.model.companions}
        whole = (named.get(step.companion) for step in self.steps if not step.inputs)
        if self.preparation.steps is None:
            return chains_for(self.model)[0]
        return Chain(self.model, tuple(filter(None, whole)))

    @cached_property
    def is_taken_by_name(self) -> bool:
        """If so, the order of the lines does not matter, and their names do."""
        return sorted(self.chain.names or ()) == sorted(self.preparation.names) != []

    @property
    def numeric_columns(self) -> list[str]:
        return [name for name, kind in self.table.dtypes.items() if kind.kind in "iuf"]

    @property
    def source(self) -> Source:
        text = "" if self.worked_out else preparation_text(self.preparation)
        changes = {"preparation": text, "outcome": self.outcome, "against": self.against}
        return self.pieces.changed(**changes).source

    def applied(self) -> Pieces:
        """From now on, this model file opens with it."""
        if key := model_hash(self.model):
            remember_preparation(key, None if self.worked_out else self.preparation)
        return replace(self.pieces, source=self.source)

    def with_preparation(self, preparation: Preparation) -> "Draft":
        return replace(self, preparation=preparation, worked_out=False)

    def changed(self, **fields: Any) -> "Draft":
        return self.with_preparation(replace(self.preparation, **fields))

    def with_outcome(self, name: str | None) -> "Draft":
        """What the values of the former column stood for is forgotten."""
        # A function that names no inputs is given every column but the outcome.
        lines = tuple(line for line in self.lines if self.chain.width or line.columns != [name])
        return replace(self.changed(inputs=lines, outcomes={}, outcome_scale=None), outcome=name)

    def with_against(self, name: str | None) -> "Draft":
        return replace(self.changed(), against=name)

    def with_line(self, at: int, **fields: Any) -> "Draft":
        return self.with_lines([at], lambda line: replace(line, **fields))

    def with_lines(self, places: Collection[int], change: Callable[[Input], Input]) -> "Draft":
        lines, names = list(self.lines), {}
        for at in places:
            lines[at] = _edited(lines[at], change(lines[at]))
            names[self.lines[at].name] = lines[at].name
            if not lines[at].name.strip():
                raise XaiError("The input needs a name.")
        steps = [
            replace(step, inputs=tuple(names.get(name, name) for name in step.inputs))
            for step in self.steps
        ]
        return self.changed(inputs=tuple(lines), steps=tuple(steps) or self.preparation.steps)

    def accepted(self, places: Collection[int]) -> "Draft":
        """The user vouches for these lines."""
        sure = {at for at in places if self.lines[at].settled}
        lines = (_stated(line) if at in sure else line for at, line in enumerate(self.lines))
        return self.changed(inputs=tuple(lines))

    def added(self, new: Iterable[Input], at: int) -> "Draft":
        """Before the line at `at`. A name that is taken gets a number."""
        taken, fresh = set(self.preparation.names), []
        for line in new:
            numbered = (f"{line.name} ({n})" if n > 1 else line.name for n in count(1))
            taken.add(name := next(each for each in numbered if each not in taken))
            fresh.append(_stated(replace(line, name=name)))
        return self.changed(inputs=(*self.lines[:at], *fresh, *self.lines[at:]))

    def blank_line(self) -> Input:
        """Under the first of the model's own names that no line has."""
        taken = set(self.preparation.names)
        free = (name for name in self.chain.names or () if name not in taken)
        return Input(name=next(free, tr("New input")))

    def removed(self, places: Collection[int]) -> "Draft":
        return self.changed(inputs=self._without(places))

    def moved(self, places: Collection[int], to: int) -> "Draft":
        """The first of them comes to stand at `to`, and the others after it."""
        rest, moving = self._without(places), [self.lines[at] for at in sorted(places)]
        moving = [_edited(line, line) for line in moving]
        return self.changed(inputs=(*rest[:to], *moving, *rest[to:]))

    def with_steps(self, steps: Sequence[CompanionStep]) -> "Draft":
        return self.changed(steps=tuple(steps))

    def is_about(self, pieces: Pieces) -> bool:
        """Whether they have its model's file and its table, perhaps with other companions."""
        if pieces.model is None or pieces.table is None:
            return False
        same = pieces.source.files == self.pieces.source.files
        same = same and model_hash(pieces.model) == model_hash(self.model)
        same = same and pieces.model.kind == self.model.kind
        return same and list(map(str, pieces.table.columns)) == list(self.table.columns)

    def on(self, new: "Draft") -> "Draft":
        """With the pieces of `new`, and its outcome and production scores unless changed here."""
        old = self.pieces.source
        return replace(
            self,
            pieces=new.pieces,
            outcome=new.outcome if self.outcome == old.outcome else self.outcome,
            against=new.against if self.against == old.against else self.against,
            worked_out=False,
        )

    def carried_to(self, new: "Draft") -> "Draft":
        """`new` was worked out with other companions. What was set by hand stays."""
        draft, carried = self.on(new), new
        if (draft.outcome, draft.against) != (new.outcome, new.against):
            carried = carried.with_outcome(draft.outcome).with_against(draft.against)
        if any(map(_is_by_hand, self.lines)):
            found = {line.name: line for line in new.lines}
            lines = [one if _is_by_hand(one) else found.get(one.name, one) for one in self.lines]
            carried = carried.changed(inputs=tuple(lines))
        names = self.preparation.classes
        return carried.changed(classes=names) if names else carried

    def _without(self, places: Collection[int]) -> tuple[Input, ...]:
        gone = set(places)
        return tuple(line for at, line in enumerate(self.lines) if at not in gone)


def draft_of(pieces: Pieces, preparation: Preparation, fed: Model | None) -> Draft:
    """`fed` is the model with that preparation, if it is in use."""
    source, for_texts = pieces.source, fed is not None and not preparation.inputs
    classes = pieces.model.classes if pieces.model else None
    return Draft(
        pieces=pieces,
        preparation=preparation,
        outcome=source.outcome,
        against=source.against,
        # A function does not say how many it has until it has answered.
        labels=classes or tuple(range(len(fed.classes or ()) if fed else 0)),
        for_texts=for_texts,
    )


def _stated(line: Input) -> Input:
    return replace(line, source="stated", why=WHY["set"])


def _edited(old: Input, new: Input) -> Input:
    """Filling a gap or moving a line must not pass off its guessed column or codes as stated."""
    same = all(getattr(old, key) == getattr(new, key) for key in _ORIGIN)
    return replace(new, why=WHY["changed"]) if same and old.source == "guessed" else _stated(new)


def _is_by_hand(line: Input) -> bool:
    return line.why_code in ("set", "changed")
