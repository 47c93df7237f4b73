"""Giving each column its type, and asking where the file does not settle it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from xai_desktop.catalogue import current_language, in_english, localize_digits
from xai_desktop.engine.arrays import Ints, Mask
from xai_desktop.engine.data import gaps
from xai_desktop.engine.protocols import UserValue
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.files.tables import dates, numbers, strays, units
from xai_desktop.files.tables.cells import (
    Texts,
    all_match,
    and_more,
    as_mask,
    blanked,
    is_ascii,
    matching,
    pc,
    shortened,
)
from xai_desktop.files.tables.levels import as_levels
from xai_desktop.files.tables.options import AmbiguousTableError, ColumnType, ImportOptions
from xai_desktop.messages import Message, Phrase
from xai_desktop.wording import exact_number

TRUTH = "(?i:true|false)"
_YES, _NO = "(?i:true|yes|y|t|1)", "(?i:false|no|n|f|0)"
_OPTION_OF: dict[ColumnType, str] = {"number": "decimal", "date": "dayfirst"}
_WANTED = {"number": Phrase("a number"), "date": Phrase("a date"), "boolean": Phrase("a boolean")}
_TYPES = {"number": Phrase("number"), "date": Phrase("date")}
_REMARKS = {
    "percent": Phrase("Percentages in {names:quoted} were read as fractions: 12 % is 0.12."),
    "code": Phrase(
        "The digits in {names:quoted} were kept as text, as numbers would lose leading zeros or "
        "digits."
    ),
    "question-mark": Phrase(
        "“?” was read as missing in {names:quoted}. To keep it, set the column's type to text."
    ),
    "kept-word": Phrase(
        "“NA” or “None” is a category in {names:quoted}. If it means missing, list it as such."
    ),
    "not-available": Phrase(
        "“NA” was read as missing in {names:quoted}, as it is among this file's numbers."
    ),
    "spelling": Phrase(
        "Categories in {names:quoted} differ only in case, spaces or punctuation, and stay apart."
    ),
}


@dataclass
class _Column:
    name: str
    type: ColumnType
    readings: dict[Any, Any]  # the values, by decimal mark or by `dayfirst`; else under None
    texts: Texts = None  # kept while there is more than one reading


class Typist:
    """Takes a table's columns one by one. What one column shows can settle another's doubt."""

    def __init__(self, options: ImportOptions, lines: Ints) -> None:
        self.options = options
        self._lines = lines
        self._columns: list[_Column] = []
        self._notices: list[Notice] = []
        self._remarks: dict[str, list[str]] = {}
        self._writes_na = False
        self.units: dict[str, tuple[str, ...]] = {}

    @property
    def types(self) -> dict[str, ColumnType]:
        return {column.name: column.type for column in self._columns}

    @property
    def notices(self) -> list[Notice]:
        remarks = self._remarks.items()
        return self._notices + [Notice(code, _REMARKS[code], names=of) for code, of in remarks]

    def add(
        self,
        name: str,
        cells: Texts,
        stored_numbers: Mask | None = None,
        levels: Sequence[UserValue] | None = None,
    ) -> None:
        """`levels` are those that a model knows for this column."""
        wanted = self.options.types.get(name)
        if levels is not None and wanted in (None, "category"):
            known = as_levels(name, cells, levels, self.options.missing)
            if known is not None:
                self._columns.append(_Column(name, "category", {None: known}))
                return
        if wanted == "text":
            verbatim = _strings(blanked(cells, pc.equal(cells, "")))
            self._columns.append(_Column(name, "text", {None: verbatim}))
            return
        trimmed = pc.utf8_trim_whitespace(cells)
        always = gaps.ALWAYS + gaps.spellings(self.options.missing)
        marked = trimmed.filter(pc.is_in(trimmed, pa.array(always + gaps.AMONG_VALUES)))
        markers = set(pc.unique(marked).to_pylist())
        words = _without(trimmed, markers & set(always))
        if "?" in markers:
            self._remark("question-mark", name)
        values = _without(words, markers - set(always))
        only_words = values.null_count == len(values) > words.null_count  # such as “None”
        column = None
        if wanted != "category" and (wanted or not only_words):
            column = self._typed(name, values, wanted, stored_numbers)
        self._writes_na |= column is not None and "NA" in markers
        self._columns.append(column or _Column(name, "category", {}, _composed(words)))

    def frame(self) -> pd.DataFrame:
        for kind, option in _OPTION_OF.items():
            shown = {key for c in self._of(kind) if len(c.readings) == 1 for key in c.readings}
            if getattr(self.options, option) is None and len(shown - {None}) == 1:
                self.options = replace(self.options, **{option: (shown - {None}).pop()})
        arrays = {column.name: self._settled(column) for column in self._columns}
        return pd.DataFrame(arrays, copy=False)

    def _of(self, kind: ColumnType) -> list[_Column]:
        return [column for column in self._columns if column.type == kind]

    def _typed(
        self, name: str, texts: Texts, wanted: ColumnType | None, stored: Mask | None
    ) -> _Column | None:
        if wanted in (None, "number"):
            if wanted is None and numbers.is_code(texts):
                self._remark("code", name)
                return None
            if readings := _numbers(texts, stored):
                if wanted is None and numbers.has_stray_dashes(texts):
                    dash = self._where(name, texts, int(matching(texts, ".*-").argmax()))
                    cause = Phrase("{cell} ends in a dash, which may not be a minus", cell=dash)
                    self._stays_text(cause, "number")
                    return None
                if matching(texts[:200], ".*%.*").any():
                    self._remark("percent", name)
                return _Column(name, "number", readings, texts if len(readings) > 1 else None)
        if wanted in (None, "boolean") and all_match(texts, TRUTH):
            return _Column(name, "boolean", {None: _booleans(texts)})
        if wanted in (None, "date") and (days := dates.read_dates(texts)):
            return _Column(name, "date", days, texts if len(days) > 1 else None)
        if wanted:
            return self._forced(name, texts, wanted, stored)
        if column := self._around_words(name, texts, stored):
            return column
        if found := units.units_of(texts):
            self.units[name] = found
            self._note(
                "units",
                "{units}, so it is text. Set its type to number to read them.",
                units=_with_units(name, found),
            )
        else:
            self._note_strays(name, texts)
        return None

    def _around_words(self, name: str, texts: Texts, stored: Mask | None) -> _Column | None:
        """Numbers or dates, with a gap for a word such as "unknown"."""
        if (words := strays.words_for_gaps(texts)) is None:
            return None
        rest = blanked(texts, words)
        kind: ColumnType = "number"
        if not (readings := _numbers(rest, stored)):
            kind, readings = "date", dates.read_dates(rest)
        if not readings or numbers.is_code(rest) or numbers.has_stray_dashes(rest):
            return None
        if matching(rest[:200], ".*%.*").any():
            self._remark("percent", name)
        self._note_unread(name, texts, kind, words)
        return _Column(name, kind, readings, rest)

    def _forced(self, name: str, texts: Texts, kind: ColumnType, stored: Mask | None) -> _Column:
        """The type that the user chose. Cells that do not fit it become missing."""
        present = as_mask(texts.is_valid())
        if kind == "number" and (found := units.units_of(texts)):
            texts = units.without_units(texts)
            self._note(
                "unit-left-out",
                "{units}. Nothing was converted."
                if found[1:]
                else "{units}. The unit was left out.",
                units=_with_units(name, found),
            )
        if kind == "number":
            values, unread = numbers.read_what_is_numeric(texts, self.options.decimal)
            readings = _numbers(blanked(texts, unread), stored) or {None: values}
        elif kind == "date":
            unread = dates.undated(texts)
            readings = dict(dates.read_dates(blanked(texts, unread)))
        else:
            unread = present & ~matching(texts, f"{_YES}|{_NO}")
            readings = {None: _booleans(blanked(texts, unread))}
        if unread.any() and unread.sum() == present.sum():
            first = self._where(name, texts, int(unread.argmax()))
            raise XaiError(
                "{first} is not {wanted}, nor is any other. Choose another type.",
                first=first,
                wanted=_WANTED[kind],
            )
        if unread.any():
            self._note_unread(name, texts, kind, unread)
        return _Column(name, kind, readings, blanked(texts, unread))

    def _note_unread(self, name: str, texts: Texts, kind: ColumnType, unread: Mask) -> None:
        first = self._where(name, texts, int(unread.argmax()))
        self._note(
            "unread",
            "{cell} is not {wanted}. It was read as missing{others}.",
            cell=first,
            wanted=_WANTED[kind],
            others=and_more(unread.sum()),
        )

    def _note_strays(self, name: str, texts: Texts) -> None:
        """Says why a column that is nearly all numbers or dates has stayed text."""
        sample = texts.drop_null()[:200]
        kinds = {"number": numbers.LOOKS_NUMERIC, "date": dates.LOOKS_LIKE_DATE}
        for kind in ("date", "number"):
            if matching(sample, kinds[kind]).mean() < 0.7:
                continue
            if kind == "number":
                odd = numbers.read_what_is_numeric(texts, self.options.decimal)[1]
            else:
                odd = dates.undated(texts)
            cause = Phrase("“{name}” mixes units", name=name)
            if odd.any():
                where = self._where(name, texts, int(odd.argmax()))
                cause = Phrase(
                    "{cell} is not {wanted} like the rest{others}",
                    cell=where,
                    wanted=_WANTED[kind],
                    others=and_more(odd.sum()),
                )
            self._stays_text(cause, kind)
            return

    def _stays_text(self, cause: Message, kind: str) -> None:
        self._note(
            "stray",
            "{cause}, so the column is text. Correct the file, or set its type to {kind}.",
            cause=cause,
            kind=_TYPES[kind],
        )

    def _note(self, code: str, template: str, /, **values: object) -> None:
        self._notices.append(Notice(code, template, **values))

    def _settled(self, column: _Column) -> Any:
        if not column.readings:
            return self._categories(column)
        if len(column.readings) == 1:
            return next(iter(column.readings.values()))
        choice = getattr(self.options, _OPTION_OF[column.type])
        if choice is not None:
            return column.readings[choice]
        first, second = (pd.Series(values) for values in column.readings.values())
        at = int(((first != second) & first.notna()).argmax())
        # Programs write plain decimal points. Only semicolons hint at another convention.
        written = column.texts[at].as_py()
        plain = all_match(column.texts, r"[-+\d.]+") and self.options.delimiter not in (";", None)
        if column.type == "number" and plain:
            return column.readings["."]
        choices = {_spelled(values[at]): key for key, values in column.readings.items()}
        where = self._where(column.name, column.texts, at)
        raise AmbiguousTableError(
            Phrase("{cell} can mean {meanings:listing,6,or}.", cell=where, meanings=choices),
            _OPTION_OF[column.type],
            {
                Phrase("“{written}” means {meaning}", written=written, meaning=meaning).text: key
                for meaning, key in choices.items()
            },
            tuple(one.name for one in self._columns if len(one.readings) > 1),
        )

    def _categories(self, column: _Column) -> Any:
        texts = column.texts
        if self._writes_na and not texts.null_count and _holds(texts, "NA"):
            texts = _without(texts, {"NA"})
            self._remark("not-available", column.name)
        if _holds(texts, "NA") or _holds(texts, "None"):
            self._remark("kept-word", column.name)
        if len(pc.unique(texts[:1000])) <= 100 and len(levels := pc.unique(texts)) <= 200:
            spellings = levels.drop_null().to_pylist()
            if len({_folded(spelling) for spelling in spellings}) < len(spellings):
                self._remark("spelling", column.name)
        return _strings(texts)

    def _where(self, name: str, texts: Texts, at: int) -> Message:
        line, cell = self._lines[at], shortened(texts[at].as_py())
        return Phrase("On line {line:,}, {cell} in “{name}”", line=line, cell=cell, name=name)

    def _remark(self, code: str, name: str) -> None:
        self._remarks.setdefault(code, []).append(name)


def infinite_notices(frame: pd.DataFrame, lines: Ints) -> list[Notice]:
    """A division by zero leaves such a value, and no model can be explained on it."""
    for name, values in frame.items():
        if values.dtype.kind != "f":
            continue
        if (found := np.isinf(values.to_numpy(np.float64, na_value=np.nan))).any():
            notice = Notice(
                "infinite",
                "On line {line:,}, “{name}” is infinite{others}. To have a gap there, list “inf” "
                "and “-inf” as missing.",
                line=lines[found.argmax()],
                name=name,
                others=and_more(found.sum()),
            )
            return [notice]
    return []


def _with_units(name: str, found: tuple[str, ...]) -> Message:
    words = [Phrase("no unit") if each == units.NO_UNIT else each for each in found]
    if words[1:]:
        return Phrase(
            "“{name}” holds numbers in mixed units ({units:listing})", name=name, units=words
        )
    return Phrase("“{name}” holds numbers in {unit}", name=name, unit=words[0])


def _numbers(texts: Texts, stored: Mask | None) -> dict[Any, Any]:
    """A spreadsheet's stored numbers are what they are, whatever is typed in beside them."""
    if stored is None or not stored.any():
        return numbers.read_numbers(texts)
    exact = numbers.read_what_is_numeric(blanked(texts, ~stored), ".")[0]
    typed = blanked(texts, stored)
    if typed.null_count == len(typed):
        return {None: exact}
    readings = numbers.read_numbers(typed).items()
    return {mark: _whole_if_possible(np.where(stored, exact, rest)) for mark, rest in readings}


def _whole_if_possible(values: Any) -> Any:
    whole = (np.abs(values) < 2**53).all() and (values == np.floor(values)).all()
    return values.astype(np.int64) if whole else values


def _booleans(texts: Texts) -> Any:
    flags = matching(texts, _YES)
    return (
        np.where(as_mask(texts.is_null()), np.nan, flags.astype(object))
        if texts.null_count
        else flags
    )


def _strings(texts: Texts) -> Any:
    return pd.array(texts, dtype="str")


def _without(texts: Texts, markers: set[str]) -> Texts:
    for marker in markers:
        texts = blanked(texts, pc.equal(texts, marker))
    return texts


def _holds(texts: Texts, word: str) -> bool:
    return bool(pc.any(pc.equal(texts, word)).as_py())


def _composed(texts: Texts) -> Texts:
    """An accent that is stored apart from its letter would make a second category."""
    return texts if is_ascii(texts) else pc.utf8_normalize(texts, "NFC")


def _folded(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).translate(str.maketrans("–—‘’“”", "--''\"\""))
    return plain.casefold().rstrip(".")


def _spelled(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        notation = current_language().notation
        english = f"{value.day} {value.month_name()} {value.year}"
        return notation.date(value) if notation else english
    with in_english():
        digits = exact_number(float(value)).replace(",", "")
    return localize_digits(digits)
