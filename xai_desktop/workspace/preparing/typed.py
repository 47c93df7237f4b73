"""Between what is typed on the preparation page and the values of a line."""

from collections.abc import Iterable, Sequence

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.data.columns.numbers import read_number
from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.cells import is_numeric, spelled
from xai_desktop.errors import XaiError
from xai_desktop.wording import cell_key
from xai_desktop.workspace.preparing.draft import Draft
from xai_desktop.workspace.preparing.examples import cells_of


def as_text(value: object) -> str:
    """With every digit, so that it reads back the same."""
    text = "" if value is None else spelled(value)
    return text if isinstance(value, str) else localize_digits(text)


def as_list_text(values: Iterable[object]) -> str:
    return "; ".join(map(as_text, values))


def typed_number(text: str, blank: float | None = None) -> float | None:
    if not text.strip():
        return blank
    if (value := _read(text)) is None:
        example = as_text(-1250.5)
        raise XaiError(
            "“{text:.40}” is not a number. Write it like {example}.",
            text=text.strip(),
            example=example,
        )
    return value


def _read(text: str) -> float | None:
    """Where the point is the decimal mark, a comma is refused: it may be meant to part values."""
    is_refused = "," in text and as_text(0.5) == "0.5"
    return None if is_refused else read_number(text)


def typed_names(labels: Sequence[object], texts: Sequence[str]) -> tuple[str, ...]:
    """A class that is given no name keeps its label."""
    names = tuple(
        text.strip() or cell_key(label) for label, text in zip(labels, texts, strict=True)
    )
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
