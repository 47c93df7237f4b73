"""From files and examples to something that can be explained. All of it is slow: use a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from xai_desktop.engine.matching import MissingColumnsError
from xai_desktop.engine.model import Model
from xai_desktop.engine.wording import quoted
from xai_desktop.errors import XaiError
from xai_desktop.examples import Example, load_example
from xai_desktop.examples.baseline import train_baseline
from xai_desktop.explainer import Explainer
from xai_desktop.files.models import (
    ConsentNeeded,
    MissingLibrary,
    VersionMismatch,
    load_model,
    looks_like_model,
)
from xai_desktop.files.roles import guess_outcome
from xai_desktop.files.tables import read_table
from xai_desktop.workspace import outcomes
from xai_desktop.workspace.opened import Opened, OpenedTable
from xai_desktop.workspace.state import Source


@dataclass(frozen=True, eq=False)
class Pieces:
    """A source, and those of its files that have been read."""

    source: Source = field(default_factory=Source)
    model: Model | None = None
    table: pd.DataFrame | None = None

    def with_files(self, files: Sequence[str], python: str | None = None) -> "Pieces":
        """Each file takes the place of the model or of the data."""
        paths = [str(Path(file).absolute()) for file in files]
        if lost := [path for path in paths if not Path(path).exists()]:
            raise XaiError(f"There is no file {quoted(lost)}. It may have been moved or renamed.")
        models = [path for path in paths if looks_like_model(path)]
        tables = [path for path in paths if path not in models]
        if models[1:] or tables[1:]:
            names = quoted(Path(path).name for path in paths)
            raise XaiError(f"{names} cannot be open together. Open one model and one data file.")
        pieces = self.changed(example=None, outcome=None)
        if models:
            pieces = replace(pieces.changed(model=models[0], python=python), model=None)
        if tables:
            pieces = replace(pieces.changed(data=tables[0]), table=None)
        return pieces

    def changed(self, **source: Any) -> "Pieces":
        return replace(self, source=replace(self.source, **source))

    def without_model(self) -> "Pieces":
        return replace(self.changed(model=None, outcome=None), model=None)


@dataclass(frozen=True, eq=False)
class Question:
    """What only the user can settle before opening goes on."""

    need: Literal["consent", "python", "data", "outcome", "match"]
    error: XaiError | None = None
    choices: tuple[str, ...] = ()
    guess: str = ""


def advance(pieces: Pieces, trust: bool = False) -> tuple[Pieces, Opened | Question]:
    """Read what is still unread, and go as far as is possible without asking."""
    source = pieces.source
    if source.example:
        return pieces, _from_example(source, load_example(source.example))
    if source.model and pieces.model is None:
        try:
            model = load_model(source.model, trust=trust, python=source.python)
        except ConsentNeeded as error:
            return pieces, Question("consent", error)
        except (VersionMismatch, MissingLibrary) as error:
            return pieces, Question("python", error)
        try:
            return _with_data(replace(pieces, model=model))
        except Exception:
            if model.close:  # nobody else has it, and it may hold a child process
                model.close()
            raise
    return _with_data(pieces)


def _with_data(pieces: Pieces) -> tuple[Pieces, Opened | Question]:
    source = pieces.source
    if source.data is None:
        return pieces, Question("data")
    table = read_table(source.data) if pieces.table is None else pieces.table
    pieces = replace(pieces, table=table)
    if pieces.model:
        try:
            return pieces, _from_files(source, pieces.model, table)
        except MissingColumnsError as error:
            return pieces, Question("match", error)
    if not source.outcome:
        names = tuple(map(str, table.columns))
        return pieces, Question("outcome", choices=names, guess=str(guess_outcome(table)))
    opened = _from_example(source, train_baseline(table, source.outcome))
    opened.title, opened.outcome_choices = Path(source.data).name, tuple(table.columns)
    return pieces, opened


def _from_example(source: Source, example: Example) -> Opened:
    _require_table(example.kind)
    return OpenedTable(
        source=source,
        title=example.title,
        explainer=Explainer(example.model, example.rows.drop(columns=example.outcome)),
        table=example.rows,
        outcome=example.outcome,
        notes=example.notes,
    )


def _from_files(source: Source, model: Model, table: pd.DataFrame) -> Opened:
    _require_table(model.kind or "table")
    choices = outcomes.choices(model, table)
    outcome = next((key for key in choices if str(key) == source.outcome), None)
    if source.outcome is None:
        outcome = outcomes.guess(model, table)
    explainer = Explainer(model, table if outcome is None else table.drop(columns=outcome))
    return OpenedTable(
        source=source,
        title=Path(source.model or "").name,
        explainer=explainer,
        table=table,
        outcome=outcome,
        outcome_choices=choices,
        notices=() if outcome is None else outcomes.notices(explainer.model, table[outcome]),
    )


def _require_table(kind: str) -> None:
    if kind != "table":
        raise XaiError(f"The window explains models of tables, and this one takes {kind} input.")
