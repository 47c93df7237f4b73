"""From what is open to a saved file. It reads files and asks the model, so use a worker."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from xai_desktop.files.saved import Origin, SavedWork, write_work
from xai_desktop.files.saved.locations import Location
from xai_desktop.workspace.state import Source

_OPENING = ("kind", "options", "roles", "mapping")


def origin_of(source: Source) -> Origin:
    model, data = (Location.of(path) if path else None for path in (source.model, source.data))
    return Origin(
        example=source.example,
        model=model,
        data=data,
        outcome=source.outcome,
        python=source.python,
        opening={key: value for key, value in source.to_json().items() if key in _OPENING},
    )


def save_decision(path: str | os.PathLike[str], source: Source, record: Mapping[str, Any]) -> None:
    """One customer's record and the model's identity. Only a stand-in's includes its data file."""
    named = replace(source, data=None, options={}, roles={}, mapping={}) if source.model else source
    write_work(path, SavedWork(origin=origin_of(named), decision=record))
