"""Between recipes and the user's own columns, values and words."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.agreement import place_of
from xai_desktop.engine.counterfactuals.result import Alteration
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.neighborhoods.base import Neighborhood, Recipes
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.neighborhoods.words import folded
from xai_desktop.engine.protocols import UserValue
from xai_desktop.errors import XaiError
from xai_desktop.wording import cell as cell_text
from xai_desktop.wording import dated, quantity


def locked_parts(around: Neighborhood, locked: Any) -> list[int]:
    """Their positions. A word is locked wherever it stands."""
    given = (
        list(locked) if isinstance(locked, Iterable) and not isinstance(locked, str) else [locked]
    )
    wanted, names = [str(name) for name in given], [part.name for part in around.parts]
    if around.masked:
        present, words = set(map(folded, names)), set(map(folded, wanted))
        if unknown := [word for word in wanted if folded(word) not in present]:
            raise XaiError("The text has no {unknown:quoted,6,or} to lock.", unknown=unknown)
        return [at for at, name in enumerate(names) if folded(name) in words]
    found = {name: match_columns([name], names).get(name) for name in wanted}
    if unknown := [name for name, column in found.items() if column is None]:
        raise XaiError(
            "The model has no column {unknown:quoted,6,or} to lock. It has {names:quoted,12}.",
            unknown=unknown,
            names=names,
        )
    return [at for at, name in enumerate(names) if name in found.values()]


def alterations(around: Neighborhood, recipe: Recipes) -> tuple[Alteration, ...]:
    if not isinstance(around, TableNeighborhood):
        return tuple(Alteration(part=around.parts[at]) for at in np.flatnonzero(~recipe))
    origin, found = around.origin[0], []
    for at in np.flatnonzero((recipe != origin) & ~np.isnan(recipe)):
        column = around.schema.columns[at]
        old, new = _value(column, origin[at]), _value(column, recipe[at])
        before, after = _text(column, old), _text(column, new)
        if before == after:
            before, after = (
                localize_digits(str(each)) if isinstance(each, float) else dated(str(each))
                for each in (old, new)
            )
        found.append(Alteration(part=around.parts[at], value=new, before=before, after=after))
    return tuple(found)


def altered(around: Neighborhood, changes: Sequence[Alteration]) -> Recipes:
    """Raises `XaiError` if they are not changes of this instance."""
    recipe, parts = around.origin[0].copy(), {place_of(part): part for part in around.parts}
    for change in changes:
        part = parts.get(place_of(change.part))
        if part is None or (part.name, part.value) != (change.part.name, change.part.value):
            raise XaiError("The case has no “{label}”.", label=change.part.label)
        if isinstance(around, TableNeighborhood):
            column = around.schema.columns[part.index]
            holder, recipe[part.index] = column.encode_one(change.value)
            if holder is not column:
                raise XaiError(
                    "Column “{name}” cannot take “{value}”.", name=part.name, value=change.value
                )
        else:
            recipe[part.index] = False
    return recipe


def _value(column: Column, cell: float) -> UserValue:
    """In single precision 0.3 is stored as 0.30000001, and is read back as that."""
    value = column.value(cell)
    is_single = column.dtype == np.dtype(np.float32) and isinstance(value, float)
    return float(str(np.float32(value))) if is_single else value


def _text(column: Column, value: UserValue) -> str:
    if value is None:
        return cell_text(None)
    return column.typed_text(value) if isinstance(column, OrderedColumn) else quantity(value)
