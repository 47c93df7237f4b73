"""Between what is typed on the preparation page and the values of a line."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress

from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.cells import is_numeric, spelled
from xai_desktop.errors import XaiError
from xai_desktop.wording import cell
from xai_desktop.workspace.preparing.draft import Draft
from xai_desktop.workspace.preparing.examples import cells_of


def as_text(value: object) -> str:
    """With every digit, so that it reads back the same."""
    return "" if value is None else spelled(value)


def as_list_text(values: Iterable[object]) -> str:
    return "; ".join(map(as_text, values))


def typed_number(text: str, blank: float | None = None) -> float | None:
    if not text.strip():
        return blank
    with suppress(ValueError):
        if math.isfinite(value := float(text.replace("−", "-"))):
            return value
    raise XaiError("“{text:.40}” is not a number. Write it like -1250.5.", text=text.strip())


def typed_names(labels: Sequence[object], texts: Sequence[str]) -> tuple[str, ...]:
    """A class that is given no name keeps its label."""
    names = tuple(text.strip() or cell(label) for label, text in zip(labels, texts, strict=True))
    if len(set(names)) < len(names):
        raise XaiError("Two classes cannot have the same name.")
    return names if any(map(str.strip, texts)) else ()


def typed_cell(draft: Draft, line: Input, text: str) -> float | str | None:
    """A value of the line's column: a number if that holds numbers. None if nothing is typed."""
    columns = [values for _, values in cells_of(line, draft.table).items()]
    if any(map(is_numeric, columns)):
        try:
            return typed_number(text)
        except XaiError:
            if line.equals is None and line.codes is None and all(map(is_numeric, columns)):
                raise
    return text.strip() or None


def typed_cells(draft: Draft, line: Input, text: str) -> tuple[float | str | None, ...]:
    """Those between semicolons."""
    return tuple(typed_cell(draft, line, part) for part in text.split(";") if part.strip())
