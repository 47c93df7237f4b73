"""The same model, fed in the same way, on next month's file. It reads, so use a worker."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.preparation import Input, Preparation
from xai_desktop.errors import XaiError
from xai_desktop.files.preparations import preparation_text
from xai_desktop.files.tables import import_table
from xai_desktop.workspace.feeding import given_preparation
from xai_desktop.workspace.images.pairing import is_image_source
from xai_desktop.workspace.opening import import_options
from xai_desktop.workspace.state import Source

_PEEKED_ROWS = 20


def taking_as_they_are(source: Source, columns: Iterable[str]) -> Source:
    """Saved work lists no inputs for a model that took its `columns` so. It must go on doing so."""
    preparation = given_preparation(source) or Preparation()
    if preparation.inputs:
        return source
    inputs = tuple(Input(name=name, column=name) for name in columns)
    return replace(source, preparation=preparation_text(replace(preparation, inputs=inputs)))


def with_newer_data(source: Source, file: str, outcome: object) -> Source:
    """It keeps the `outcome` column in use, or has none: outcomes may not be known yet."""
    if not (source.model and source.data):
        raise XaiError(
            "“{name}” is an example or a stand-in, which stays with its own data.",
            name=source.title,
        )
    if not Path(file).exists():
        raise XaiError("There is no file “{path}”.", path=file)
    is_alike = Path(file).suffix.lower() == Path(source.data).suffix.lower()
    newer = replace(
        source, data=str(Path(file).absolute()), options=source.options if is_alike else {}
    )
    if is_image_source(file):
        return newer
    newer = replace(newer, outcome="" if outcome is None else str(outcome))
    with suppress(XaiError):  # opening it will say what is wrong
        keys = import_table(file, import_options(newer), most_rows=_PEEKED_ROWS).frame.columns
        columns = [source.mapping.get(str(key), key) for key in keys]
        for role in ("outcome", "against"):
            if (name := getattr(newer, role)) and not match_columns([name], columns):
                newer = replace(newer, **{role: ""})  # type: ignore[arg-type]
    return newer
