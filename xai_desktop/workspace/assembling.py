"""Putting a model and its data together as the `Pairing` of their kind."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from xai_desktop.engine.feeding.habits import Field
from xai_desktop.engine.feeding.naming import by_name
from xai_desktop.engine.model import Kind, Model
from xai_desktop.engine.preparation import CompanionStep, Preparation
from xai_desktop.engine.preparation.chain import chains_for
from xai_desktop.engine.preparation.inputs import numbered_names
from xai_desktop.examples import Example
from xai_desktop.examples.baseline import train_baseline
from xai_desktop.examples.text_baseline import train_text_baseline
from xai_desktop.files.models.feeding import (
    takes_texts,
)
from xai_desktop.files.texts import is_text_table, label_column, text_column
from xai_desktop.workspace.feeding import fed_from, given_preparation, inputs
from xai_desktop.workspace.images.pairing import is_image_source
from xai_desktop.workspace.kinds import KINDS
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.state import Source


def kind_of(model: Model, source: Source, table: pd.DataFrame | None) -> Kind:
    """What the model takes. A function that does not say takes what it is given."""
    if model.kind or model.columns or model.column_count:
        return model.kind or "table"
    if source.data and is_image_source(source.data):
        return "image"
    if source.kind in ("text", "image"):
        return "text" if source.kind == "text" else "image"
    return "text" if table is not None and takes_texts(model, table) else "table"


def from_example(source: Source, example: Example) -> Pairing:
    return KINDS[example.kind].of_example(source, example)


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
    return fed_from(source, model, table, texts=kind_of(model, source, table) == "text")


def first_draft(source: Source, model: Model, table: pd.DataFrame) -> Preparation:
    """Where to start from by hand, when pairing has failed."""
    if (given := given_preparation(source)) and given.inputs:
        return given
    chain, columns = chains_for(model)[0], table.rename(columns=str)
    names = chain.names or numbered_names(chain.width)
    lines = by_name(names, {key: Field(values) for key, values in columns.items()})
    steps = tuple(CompanionStep(each.name, each.kind) for each in chain.companions)
    return replace(given or Preparation(), inputs=tuple(lines), steps=steps)
