"""From dropped files and folders to the parts of a source."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from xai_desktop.engine.feeding.habits import Field
from xai_desktop.engine.feeding.naming import by_name
from xai_desktop.engine.feeding.outcomes import candidates, is_usual_name
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation.chain import chains_for
from xai_desktop.engine.wording import quoted
from xai_desktop.errors import XaiError
from xai_desktop.files.models.folders import has_model, is_plain_folder, role_of
from xai_desktop.files.models.formats import format_of, hub_name, located
from xai_desktop.files.tables import import_table
from xai_desktop.files.texts import is_text_table

_MOST_TABLES, _PEEKED_ROWS = 12, 300


class Dropped(NamedTuple):
    model: str | None  # a file, or a folder that holds one
    companions: tuple[str, ...]
    preparation: str | None
    data: str | None


def sorted_files(files: Sequence[str]) -> Dropped:
    paths = [file if hub_name(file) else str(Path(file).absolute()) for file in files]
    if lost := [path for path in paths if not hub_name(path) and not Path(path).exists()]:
        raise XaiError(f"There is no file {quoted(lost)}. It may have been moved or renamed.")
    roles = {path: _role(path) for path in paths}
    models, companions, preparations, data = (
        [path for path in roles if roles[path] == role]
        for role in ("model", "companion", "preparation", "data")
    )
    if models[1:] or data[1:] or preparations[1:]:
        names = quoted(Path(path).name for path in paths)
        raise XaiError(f"{names} cannot be open together. Open one model and one data file.")
    model = next((path if hub_name(path) else str(located(path)) for path in models), None)
    return Dropped(model, tuple(companions), next(iter(preparations), None), next(iter(data), None))


def _role(path: str) -> str:
    if hub_name(path):
        return "model"
    if is_plain_folder(place := located(path)):
        return "model" if has_model(place) else "data"
    role = role_of(place)
    if role in ("companion", "preparation"):
        return role
    return "data" if format_of(place) is None else "model"


def best_table(model: Model, tables: Sequence[str]) -> str:
    """The one that gives most of the model's inputs; then one with outcomes; then the largest."""
    by_size = sorted(tables, key=lambda path: -Path(path).stat().st_size)[:_MOST_TABLES]
    return max(by_size, key=lambda path: _merit(model, path)) if tables[1:] else tables[0]


def _merit(model: Model, path: str) -> tuple[float, bool]:
    with suppress(XaiError):
        table = import_table(path, most_rows=_PEEKED_ROWS).frame.rename(columns=str)
        chain = chains_for(model)[0]
        lists = (each.names for each in model.companions if each.role == "names")
        names = chain.names or next((one for one in lists if len(one or ()) == chain.width), None)
        if model.kind == "text":
            fit = float(is_text_table(table))
        elif names:
            inputs = by_name(names, {key: Field(table[key]) for key in table})
            fit = sum(each.settled for each in inputs) / len(inputs)
        else:
            fit = min(len(table.columns) / max(chain.width, 1), 1.0) > 0.3
        return fit, any(map(is_usual_name, candidates(model, table, list(table.columns))))
    return 0.0, False
