"""A loaded model as it takes a table's columns, in the way that a source says."""

from typing import Any

import pandas as pd

from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import Preparation
from xai_desktop.files.models.feeding import fed, identity, stored_preparation
from xai_desktop.files.preparations import parse_preparation
from xai_desktop.workspace import outcomes
from xai_desktop.workspace.state import Source


def inputs(source: Source, table: pd.DataFrame) -> pd.DataFrame:
    """The table without the columns that the user has set aside."""
    return table.drop(columns=[key for key in table.columns if str(key) in source.set_aside])


def given_preparation(source: Source) -> Preparation | None:
    if source.preparation is None:
        return None
    return parse_preparation(source.preparation) if source.preparation else Preparation()


def fed_from(source: Source, loaded: Model, table: pd.DataFrame, texts: bool = False) -> Model:
    return fed(
        loaded,
        table,
        preparation=given_preparation(source),
        outcome=source.outcome,
        against=source.against,
        set_aside=source.set_aside,
        texts=texts,
    )


def pairing_fields(
    source: Source, loaded: Model, model: Model, table: pd.DataFrame
) -> dict[str, Any]:
    """`model` is what `fed_from` made of `loaded`."""
    outcome = model.feeding.outcome if model.feeding else None
    given = given_preparation(source)
    return {
        "source": source,
        "title": source.model_name,
        "outcome": outcome,
        "notices": () if outcome is None else outcomes.notices(model, table[outcome]),
        "identity": identity(loaded, model),
        "preparation": stored_preparation(loaded, model, bool(given and given.inputs)),
    }
