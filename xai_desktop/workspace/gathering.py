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
from xai_desktop.errors import XaiError
from xai_desktop.files.models.folders import has_model, is_plain_folder, role_of
from xai_desktop.files.models.formats import format_of, hub_name, located
from xai_desktop.files.tables import import_table
from xai_desktop.files.texts import is_text_table
from xai_desktop.wording import quoted

_MOST_TABLES, _PEEKED_ROWS = 12, 300


class Dropped(NamedTuple):
    models: tuple[str, ...]  # files, or folders that hold one
    companions: tuple[str, ...]
    preparation: str | None
    data: tuple[str, ...]


def sorted_files(files: Sequence[str]) -> Dropped:
    """They may be all of a project's files, with its programs and notes among them."""
    paths = [file if hub_name(file) else str(Path(file).absolute()) for file in files]
    if lost := [path for path in paths if not hub_name(path) and not Path(path).exists()]:
        raise XaiError(
            "There is no file {lost:quoted}. It may have been moved or renamed.", lost=lost
        )
    roles = {path: _role(path) for path in paths}

    def having(*wanted: str) -> tuple[str, ...]:
        """Those of the first of these roles that any has."""
        found = (tuple(path for path in roles if roles[path] == role) for role in wanted)
        return next(filter(None, found), ())

    preparations, data = having("preparation"), having("table", "other")
    if preparations[1:] or (data[1:] and not having("table")):
        names = quoted(Path(path).name for path in (preparations if preparations[1:] else data))
        raise XaiError(
            "{names} cannot be open together. Open one of them, or their folder.", names=names
        )
    models = (path if hub_name(path) else str(located(path)) for path in having("model", "script"))
    preparation = next(iter(preparations), None)
    return Dropped(tuple(dict.fromkeys(models)), having("companion"), preparation, data)


def _role(path: str) -> str:
    if hub_name(path):
        return "model"
    if is_plain_folder(place := located(path)):
        return "model" if has_model(place) else "other"
    role = role_of(place)
    if role in ("table", "other") and format_of(place) is not None:
        return "model"
    return "other" if role == "table" and place.suffix.lower() == ".txt" else role


def suitable_tables(model: Model, tables: Sequence[str]) -> tuple[str, ...]:
    """Best first: by the model's inputs that each gives; then those with outcomes; then by size."""
    by_size = sorted(tables, key=lambda path: -Path(path).stat().st_size)[:_MOST_TABLES]
    if not tables[1:]:
        return tuple(tables)
    merits = {path: _merit(model, path) for path in by_size}
    ranked = sorted(by_size, key=merits.__getitem__, reverse=True)
    return tuple(path for path in ranked if merits[path][0] >= merits[ranked[0]][0] / 2)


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
