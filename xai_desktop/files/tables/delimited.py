"""CSV and its relatives, read a block at a time."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
from clevercsv import Detector

from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.files.tables import limits, r_tables
from xai_desktop.files.tables.cells import (
    HEAD_RECORDS,
    Cells,
    Reading,
    TableLine,
    as_texts,
    not_a_table,
    pc,
    shortened,
)
from xai_desktop.files.tables.options import AmbiguousTableError, ImportOptions
from xai_desktop.files.tables.records import split_records, well_quoted
from xai_desktop.messages import Phrase, joined, tr

DELIMITERS = {
    Phrase("Comma", context="separator"): ",",
    Phrase("Semicolon", context="separator"): ";",
    Phrase("Tab", context="separator"): "\t",
    Phrase("Bar", context="separator"): "|",
    Phrase("None", context="separator"): "",
}
ENCODINGS = {
    "utf-8": Phrase("Unicode (UTF-8)"),
    "utf-16": Phrase("Unicode (UTF-16)"),
    "utf-16-le": Phrase("Unicode (UTF-16 LE)"),
    "utf-16-be": Phrase("Unicode (UTF-16 BE)"),
    "cp1252": Phrase("Western European"),
    "cp1251": Phrase("Cyrillic"),
    "gb18030": Phrase("Chinese, simplified"),
    "big5": Phrase("Chinese, traditional"),
    "cp932": Phrase("Japanese"),
    "cp949": Phrase("Korean"),
    "cp1250": Phrase("Central European"),
    "cp1253": Phrase("Greek"),
    "cp1254": Phrase("Turkish"),
    "cp1255": Phrase("Hebrew"),
    "cp1256": Phrase("Arabic"),
    "mac-roman": Phrase("Western European (Mac)"),
}
_DETECTED = [*ENCODINGS, "utf-8-sig"]
_BLOCK = 1 << 21  # small enough that no step holds the GIL for long
_NOT_A_TABLE = re.compile(r'\s*(%PDF|\{\\rtf|<\?xml|<!doctype|<html|<table|\[?\s*\{\s*")', re.I)


class TextFile:
    sheets: tuple[str, ...] = ()
    share = 0.3
    keeps_long_lines = False  # cut to the table's width and listed, and not refused

    def __init__(self, path: Path, options: ImportOptions) -> None:
        self._path = path
        self._encoding = _codec(options.encoding or _detect_encoding(path))
        self.notices: list[Notice] = []
        text, _ = next(self._blocks(1), ("", 1.0))
        start = text[:2000]
        if (
            _NOT_A_TABLE.match(start)
            or len(re.findall("[\1-\b\x0e-\x19]", start)) > len(start) / 50
        ):
            raise not_a_table(path)
        given = options.delimiter
        self._delimiter = _detect_delimiter(text) if given is None else given
        text = r_tables.unescaped(text, self._delimiter)
        records = (one for one in split_records(text, self._delimiter, 1) if _filled(one.cells))
        self.head = list(islice(records, HEAD_RECORDS + (options.header or 0)))
        self.options = replace(options, encoding=self._encoding, delimiter=self._delimiter)
        if r_tables.has_row_names(text, self.head, self._delimiter):
            self._name_rows(quoted=text.lstrip().startswith('"'))
        if options.encoding is None and not self._encoding.startswith("utf"):
            self._note_encoding(text)

    def body(self, first_line: int, width: int, most_rows: int | None) -> Reading[Cells]:
        parts: list[Cells] = []
        line, rows = first_line, 0
        for text, share in self._blocks(first_line):
            text = r_tables.unescaped(text, self._delimiter)
            parts.append(self._regular(text, line, width) or self._irregular(text, line, width))
            line += text.count("\n")
            rows += len(parts[-1].lines)
            limits.check_shape(rows, width)
            if most_rows is not None and rows > most_rows:
                break
            yield share
        return Cells(
            [pa.chunked_array([p.columns[at] for p in parts], pa.string()) for at in range(width)],
            np.concatenate([np.empty(0, np.intp), *(part.lines for part in parts)]),
            [line for part in parts for line in part.short_lines],
            long_lines=[line for part in parts for line in part.long_lines],
        )

    def _regular(self, text: str, line: int, width: int) -> Cells | None:
        """A block that is valid CSV, by Arrow's parser."""
        if not self._delimiter or not well_quoted(text, self._delimiter):
            return None
        names = [str(at) for at in range(width)]
        data = text.encode()
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(data),
                arrow_csv.ReadOptions(
                    use_threads=False, block_size=len(data) + 1, column_names=names
                ),
                arrow_csv.ParseOptions(
                    delimiter=self._delimiter, newlines_in_values=True, ignore_empty_lines=False
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            return None
        columns = [column.combine_chunks() for column in table.columns]
        heights = np.ones(len(table), np.intp)
        if '"' in text and len(table) != text.count("\n"):
            heights += sum(pc.count_substring(column, "\n").to_numpy() for column in columns)
        return Cells(columns, line + np.cumsum(heights) - heights)

    def _irregular(self, text: str, first_line: int, width: int) -> Cells:
        rows, lines, short = [], [], []
        long: list[int] = []
        padded: list[int] = []
        for line, cells in split_records(text, self._delimiter, first_line, width):
            if self.keeps_long_lines and len(cells) > width and _filled(cells):
                (long if _filled(cells[width:]) else padded).append(line)
            elif _filled(cells[width:]):
                raise XaiError(
                    "Line {line:,} has {count} cells where the table has {width} columns; {filled} "
                    "is left over. If a value holds the separator, put it in double quotes, or "
                    "choose another separator.",
                    line=line,
                    count=len(cells),
                    width=width,
                    filled=shortened(_filled(cells[width:])[0]),
                )
            if len(cells) < width:
                if not _filled(cells):
                    continue
                short.append(line)
            rows.append(cells + [""] * (width - len(cells)))
            lines.append(line)
        # An empty cell is left over too, unless separators at the end are this file's habit.
        long += padded if len(padded) <= len(rows) / 2 else []
        return Cells(as_texts(rows, width), np.array(lines, np.intp), short, long_lines=long)

    def _blocks(self, first_line: int) -> Iterator[tuple[str, float]]:
        """Whole lines and, as far as quotes tell, whole records; and the share of the file read."""
        encoding = "utf-8-sig" if self._encoding == "utf-8" else self._encoding
        try:
            with self._path.open("rb") as raw, io.TextIOWrapper(raw, encoding) as file:
                size = max(self._path.stat().st_size, 1)
                lines = iter(lambda: _whole(file.readline(limits.LONGEST_LINE)), "")
                for _ in islice(lines, first_line - 1):
                    pass
                while block := file.read(_BLOCK):
                    pieces = [block, next(lines, "")]
                    quotes, extra = sum(piece.count('"') for piece in pieces), 0
                    while quotes % 2 and extra < _BLOCK and (piece := next(lines, "")):
                        pieces.append(piece)
                        quotes, extra = quotes + piece.count('"'), extra + len(piece)
                    # Fixed-width exports pad with NUL, and old ones end in Ctrl-Z.
                    text = "".join(pieces).replace("\0", "").removesuffix("\x1a")
                    yield text, raw.tell() / size
        except UnicodeError as error:
            raise _unknown_encoding(self._path, self._encoding) from error

    def _name_rows(self, quoted: bool) -> None:
        self.head[0].cells.insert(0, "")
        if self.options.header is None:
            self.options = replace(self.options, header=self.head[0].line)
        if not quoted:
            self.notices.append(
                Notice(
                    "row-names",
                    "The header is one name short, so the first column was taken as the rows' "
                    "names.",
                )
            )

    def _note_encoding(self, text: str) -> None:
        word = re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", text[:20_000])
        encoding = ENCODINGS.get(self._encoding, self._encoding)
        read = Phrase("The file is not Unicode, and was read as {encoding}.", encoding=encoding)
        remedy = Phrase("If letters look wrong, choose its encoding.")
        if word:
            remedy = Phrase("If {word} looks wrong, choose its encoding.", word=shortened(word[0]))
        self.notices.append(Notice("encoding", joined(read, remedy)))


class PastedText(TextFile):
    """Rows from the clipboard, which never touch the disk."""

    def __init__(self, text: str, options: ImportOptions) -> None:
        self._text = re.sub(r"\r\n?", "\n", text.replace("\0", "").removeprefix("\ufeff"))
        super().__init__(Path(tr("the pasted text")), replace(options, encoding="utf-8"))

    def _blocks(self, first_line: int) -> Iterator[tuple[str, float]]:
        for rest in self._text.split("\n", first_line - 1)[first_line - 1 :]:
            if rest:
                yield rest, 1.0


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _whole(line: str) -> str:
    if len(line) >= limits.LONGEST_LINE:
        raise XaiError(
            "A line is longer than {longest_line:,} characters. Save one row on each line.",
            longest_line=limits.LONGEST_LINE,
        )
    return line


def _codec(encoding: str) -> str:
    with suppress(LookupError, ValueError):
        "a".encode(encoding)
        return codecs.lookup(encoding).name
    raise XaiError("There is no encoding “{encoding}”. Try “utf-8” or “cp1252”.", encoding=encoding)


def _detect_encoding(path: Path) -> str:
    found = chardet.detect(_telling_bytes(path), include_encodings=_DETECTED, max_bytes=2 * _BLOCK)
    if found["encoding"] is None:
        raise not_a_table(path)
    return found["encoding"]


def _telling_bytes(path: Path) -> bytes:
    """The first block that is more than ASCII, which is the same in nearly every encoding."""
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            if b"\0" in block[:8]:  # UTF-16, in which a line does not end at a byte
                return block
            if not block.isascii():
                return block + file.readline(_BLOCK)
    return b""


def _unknown_encoding(path: Path, tried: str | None) -> AmbiguousTableError:
    return AmbiguousTableError(
        Phrase(
            "“{name}” cannot be read as {encoding}. It is damaged, is not a table, or is in "
            "another encoding.",
            name=path.name,
            encoding=ENCODINGS.get(tried, tried) if tried else Phrase("text"),
        ),
        "encoding",
        {name.text: codec for codec, name in ENCODINGS.items() if not codec.startswith("utf")},
    )


def _detect_delimiter(text: str) -> str:
    if told := re.match(r'"?sep=([\t !#-/:-@^|~])"?\W*\n', text[:200]):  # Excel's own way to say it
        return told[1]
    if r_tables.is_spaced(text):
        return " "
    lines = [line for line in text[:100_000].split("\n", 100)[:100] if line.strip()]
    # The detector is slow, so of long lines it gets fewer.
    count = np.searchsorted(np.cumsum([len(line) for line in lines]), 6000)
    sample = "\n".join(lines[: max(int(count), 8)])
    if not any(mark and mark in sample for mark in DELIMITERS.values()):
        return ""
    dialect = Detector().detect(sample, delimiters=[mark for mark in DELIMITERS.values() if mark])
    if dialect is None or dialect.delimiter not in DELIMITERS.values():
        raise AmbiguousTableError(
            Phrase("It is unclear what separates the cells in {line}.", line=shortened(lines[0])),
            "delimiter",
            {name.text: mark for name, mark in DELIMITERS.items() if mark in sample},
        )
    mark = str(dialect.delimiter)
    return "" if _is_one_column(list(split_records(sample, mark, 1)), mark) else mark


def _is_one_column(records: list[TableLine], mark: str) -> bool:
    """Whether the marks belong to the cells, as in one sentence a line or a list of prices."""
    widths = Counter(len(record.cells) for record in records[len(records) // 2 :])
    usual, count = widths.most_common(1)[0]
    rows = [record.cells for record in records]
    top = rows[0]
    if usual == 1 and (len(top) == 1 or top[1].startswith(" ")):
        return True
    rest = [mark.join(row) for row in rows[1:]]
    if len(top) == 1 and all(re.fullmatch(r"-?[\d.]+(,\d+)?", line) for line in rest):
        return True
    after_marks = [cell for row in rows for cell in row[1:]] or [""]
    spaced = [cell.startswith(" ") for cell in after_marks]
    ragged = count < 0.8 * widths.total() or (len(top) == 1 and len({*map(len, rows)}) > 2)
    wordy = np.mean([len(cell.split()) for cell in after_marks]) >= 1.5
    return bool(ragged and wordy and np.mean(spaced) > 0.9)
