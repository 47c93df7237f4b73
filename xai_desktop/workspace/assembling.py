"""Putting a model and its data together as the `Pairing` of their kind."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.data.roles import FREE_TEXT, unfit_reason
from xai_desktop.engine.feeding.habits import Field
from xai_desktop.engine.feeding.naming import by_name
from xai_desktop.engine.model import Kind, Model
from xai_desktop.engine.preparation import CompanionStep, Preparation
from xai_desktop.engine.preparation.chain import chains_for, named
from xai_desktop.examples import Example
from xai_desktop.examples.baseline import train_baseline
from xai_desktop.examples.text_baseline import train_text_baseline
from xai_desktop.explainer import Explainer
from xai_desktop.files.models.feeding import (
    column_called,
    fed,
    identity,
    stored_preparation,
    takes_texts,
    texts_in,
)
from xai_desktop.files.preparations import parse_preparation
from xai_desktop.files.texts import is_text_table, label_column, text_column
from xai_desktop.workspace import outcomes
from xai_desktop.workspace.images.pairing import images_from_example, is_image_source
from xai_desktop.workspace.pairing import Pairing, TablePairing
from xai_desktop.workspace.state import Source
from xai_desktop.workspace.text.pairing import TextPairing

_FEW_ROWS = 20  # too few to tell sentences from categories


def kind_of(model: Model, source: Source, table: pd.DataFrame | None) -> Kind:
    """What the model takes. A function that does not say takes what it is given."""
    if model.kind or model.columns or model.column_count:
        return model.kind or "table"
    if source.data and is_image_source(source.data):
        return "image"
    if source.kind in ("text", "image"):
        return "text" if source.kind == "text" else "image"
    return "text" if table is not None and takes_texts(model, table) else "table"


def has_texts(source: Source, table: pd.DataFrame, strictly: bool) -> bool:
    """`strictly`: whole sentences, since nobody has said that this table is for a text model."""
    columns = [values for _, values in inputs(source, table).items() if values.dtype.kind == "O"]
    if len(table) <= _FEW_ROWS or len(source.inputs) == 1 or not strictly:
        return bool(columns)
    return any(unfit_reason(values) == FREE_TEXT for values in columns)


def inputs(source: Source, table: pd.DataFrame) -> pd.DataFrame:
    """The table without the columns that the user has set aside."""
    return table.drop(columns=[key for key in table.columns if str(key) in source.set_aside])


def from_example(source: Source, example: Example) -> Pairing:
    if example.kind == "image":
        return images_from_example(source, example)
    rows = example.rows
    fields: dict[str, Any] = {"title": example.title, "notes": example.notes}
    fields |= {"source": source, "outcome": example.outcome}
    if example.kind == "text":
        return TextPairing.of(example.model, rows, example.text_column, **fields)
    explainer = Explainer(example.model, rows.drop(columns=example.outcome))
    return TablePairing(explainer=explainer, table=rows, **fields)


def is_about_texts(source: Source, table: pd.DataFrame) -> bool:
    return source.kind == "text" or is_text_table(inputs(source, table))


def text_label(source: Source, table: pd.DataFrame) -> Any:
    usable = inputs(source, table)
    return label_column(usable, text_column(usable))


def stand_in(source: Source, table: pd.DataFrame) -> Pairing:
    """Trains one for `source.outcome`. Columns that are set aside can still be browsed."""
    usable = inputs(source, table)
    if is_about_texts(source, table):
        example = train_text_baseline(usable, label=source.outcome)
    else:
        example = train_baseline(usable, source.outcome)
    pairing = from_example(source, example)
    if len(usable.columns) < len(table.columns):
        pairing.table = pd.concat([table.drop(columns=usable.columns), pairing.table], axis=1)
    pairing.title = Path(source.data or "").name
    pairing.outcome_choices = tuple(key for key in usable.columns if key != example.text_column)
    return pairing


def fed_by(source: Source, model: Model, table: pd.DataFrame) -> Model:
    """The loaded `model` as it takes this table's own columns, with its `feeding`."""
    return fed(
        model,
        table,
        preparation=_preparation(source),
        outcome=source.outcome,
        against=source.against,
        set_aside=source.set_aside,
        texts=kind_of(model, source, table) == "text",
    )


def with_table(source: Source, loaded: Model, table: pd.DataFrame) -> Pairing:
    model = fed_by(source, loaded, table)
    assert model.feeding is not None
    taken = match_columns(model.feeding.preparation.columns, table.columns).values()
    return TablePairing(
        explainer=Explainer(model, table[list(taken)]),
        table=table,
        outcome_choices=tuple(key for key in table.columns if key not in taken),
        **_fields(source, loaded, model, table),
    )


def first_draft(source: Source, model: Model, table: pd.DataFrame) -> Preparation:
    """Where to start from by hand, when pairing has failed."""
    if (given := _preparation(source)) and given.inputs:
        return given
    chain, columns = chains_for(model)[0], table.rename(columns=str)
    names = chain.names or [f"Input {at + 1}" for at in range(chain.width)]
    lines = by_name(names, {key: Field(values) for key, values in columns.items()})
    steps = tuple(CompanionStep(each.name, each.kind) for each in chain.companions)
    return replace(given or Preparation(), inputs=tuple(lines), steps=steps)


def with_texts(source: Source, loaded: Model, table: pd.DataFrame | None) -> Pairing:
    if table is None:
        loaded.scores(["A trial."])  # settles a function's classes
        model = named(loaded, _preparation(source) or Preparation())
        return TextPairing.of(model, pd.DataFrame(), None, source=source, title=source.model_name)
    model = fed_by(source, loaded, table)
    column = texts_in(table, column_called(source.outcome, table), source.set_aside)
    choices = tuple(key for key in table.columns if key != column)
    fields = _fields(source, loaded, model, table)
    return TextPairing.of(model, table, column, outcome_choices=choices, **fields)


def _preparation(source: Source) -> Preparation | None:
    if source.preparation is None:
        return None
    return parse_preparation(source.preparation) if source.preparation else Preparation()


def _fields(source: Source, loaded: Model, model: Model, table: pd.DataFrame) -> dict[str, Any]:
    outcome = model.feeding.outcome if model.feeding else None
    return {
        "source": source,
        "title": source.model_name,
        "outcome": outcome,
        "notices": () if outcome is None else outcomes.notices(model, table[outcome]),
        "identity": identity(loaded, model),
        "preparation": stored_preparation(loaded, model),
    }
