"""Showing how a table file will be read, and letting the user correct it."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from xai_desktop.engine.data.roles import Role, guess_roles
from xai_desktop.errors import XaiError
from xai_desktop.files.tables import (
    AmbiguousTableError,
    ImportedTable,
    ImportOptions,
    Levels,
    file_format,
    import_table,
)
from xai_desktop.files.tables.options import ColumnType
from xai_desktop.files.texts import is_text_table, label_column, text_column
from xai_desktop.messages import joined, tr
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.opening.import_settings import ImportSettings
from xai_desktop.ui.opening.preview_grid import PreviewGrid
from xai_desktop.ui.opening.question_dialog import QuestionDialog
from xai_desktop.ui.widgets import Label, NoticeList, column, isolate
from xai_desktop.wording import series

PREVIEW_ROWS = 1000
_RENAMES_COLUMNS = ("sheet", "delimiter", "encoding", "header")
_MOST_BUTTONS = 4  # further answers are in the settings


class _Preview(NamedTuple):
    format: str
    table: ImportedTable | XaiError
    roles: dict[Any, Role]
    doubt: AmbiguousTableError | None


class ImportPreviewDialog(QuestionDialog):
    """Reads the first rows in the background, again after each change."""

    chosen = Signal(object, object)  # ImportOptions for the whole file, and {column: Role}

    def __init__(
        self,
        path: str | os.PathLike[str],
        options: ImportOptions | None = None,
        roles: Mapping[Any, Role] | None = None,
        doubt: AmbiguousTableError | None = None,
        parent: QWidget | None = None,
        levels: Levels | None = None,
    ) -> None:
        """`doubt` is one that reading the whole file raised; the first rows may not show it.

        `levels` are those of the model that the table is read for.
        """
        why = tr(
            "This is how “{name}” will be read. Your file is not changed.",
            name=isolate(Path(path).name),
        )
        super().__init__(tr("Check the table"), why, tr("Open"), parent)
        self._path, self._options, self._doubt = Path(path), options or ImportOptions(), doubt
        self._given_roles, self._levels = dict(roles or {}), levels
        self._roles: dict[Any, Role] = {}
        self._sheets: tuple[str, ...] = ()
        self._format = "text"
        self.jobs = jobs_of(self)
        self.settings, self.grid, self.notices = ImportSettings(), PreviewGrid(), NoticeList()
        self.summary = Label("", "small", "muted")
        self.settings.hide()
        card = QFrame()
        card.setProperty("kind", "card")
        card.setLayout(column(self.grid, margins=4))
        content = column(self.settings, card, self.notices, spacing=12)
        content.setStretch(1, 1)
        self.buttons.insertWidget(0, self.summary)
        self.set_content(content, 940)
        self.resize(980, 620)
        self.settings.changed.connect(self._change)
        self.grid.type_chosen.connect(self._change_type)
        self.grid.role_chosen.connect(self._change_role)
        self.accepted.connect(self._choose)
        self._read()

    def done(self, result: int) -> None:
        self.jobs.close()
        super().done(result)

    def _read(self) -> None:
        self.confirm.setEnabled(False)
        self.summary.setText(tr("Reading…"))
        job = partial(_preview, self._path, self._options, self._levels)
        self.jobs.call("read", job, self._arrived, self._failed)

    def _arrived(self, answer: _Preview) -> None:
        self._format, table, guessed, doubt = answer
        if isinstance(table, XaiError):
            self._failed(table)
            return
        self._sheets = table.sheets
        given = {name: role for name, role in self._given_roles.items() if name in guessed}
        if "outcome" in given.values():
            guessed = _without_outcome(guessed)
        self._roles = guessed | given
        self._show_settings(table.options)
        self.grid.setEnabled(True)
        self.grid.show_table(table.frame, table.types, self._roles)
        offered = "units" if table.units else None  # the message below says it
        self.notices.set_notices(one for one in table.notices if one.code != offered)
        self.summary.setText(_size(table))
        self.message.clear()
        doubt = doubt or self._doubt
        self.confirm.setEnabled(doubt is None)
        if doubt:
            self._ask(doubt)
        elif table.units:
            self._offer_numbers(table.units)

    def _failed(self, error: BaseException) -> None:
        self.summary.clear()
        self.notices.set_notices(())
        if self._options.types and not isinstance(error, AmbiguousTableError):
            undo = [(tr("Detect the types again"), partial(self._change, "types", {}))]
            self.grid.setEnabled(False)
            self.message.show_message(str(error), "error", undo)
            return
        self.grid.show_table(pd.DataFrame(), {}, {})
        if isinstance(error, AmbiguousTableError):
            self._sheets = tuple(error.choices) if error.option == "sheet" else self._sheets
            self._ask(error)
        else:
            self.message.show_message(str(error), "error")
        self._show_settings(self._options)

    def _ask(self, doubt: AmbiguousTableError) -> None:
        answers = [
            (str(answer), partial(self._change, doubt.option, value))
            for answer, value in doubt.choices.items()
        ]
        self.message.show_message(doubt.question, "warning", answers[:_MOST_BUTTONS])

    def _offer_numbers(self, units: Mapping[str, tuple[str, ...]]) -> None:
        named = (
            tr(
                "“{column}” (mixed: {units:listing})"
                if found[1:]
                else "“{column}” ({units:listing})",
                column=isolate(name),
                units=found,
            )
            for name, found in units.items()
        )
        text = tr("Numbers with a unit are read as text: {columns:listing}.", columns=named)
        if any(found[1:] for found in units.values()):
            text = joined(text, tr("As numbers, mixed units are not converted.")).text
        types = {**self._options.types, **dict.fromkeys(units, "number")}
        read = partial(self._change, "types", types)
        self.message.show_message(text, "info", [(tr("Read as numbers"), read)])

    def _show_settings(self, options: ImportOptions) -> None:
        self.settings.show_options(options, self._sheets, text=self._format == "text")
        self.settings.setVisible(self._format != "parquet")
        self.widen(self.minimumWidth())

    def _change(self, field: str, value: Any, *_: object) -> None:
        changes: dict[str, Any] = {"types": {}} if field in _RENAMES_COLUMNS else {}
        if field == "sheet":
            changes["header"] = None
        self._options = replace(self._options, **changes | {field: value})
        if self._doubt and field in (self._doubt.option, "sheet"):
            self._doubt = None
        self._read()

    def _change_type(self, name: Any, kind: ColumnType) -> None:
        self._change("types", {**self._options.types, name: kind})

    def _change_role(self, name: Any, role: Role) -> None:
        if role == "outcome":
            self._roles = _without_outcome(self._roles)
            self._given_roles = _without_outcome(self._given_roles)
        self._roles[name] = self._given_roles[name] = role
        self.grid.show_roles(self._roles)

    def _choose(self) -> None:
        self.chosen.emit(self._options, dict(self._roles))


def _preview(path: Path, options: ImportOptions, levels: Levels | None) -> _Preview:
    """Columns whose values are in doubt are shown as written, beside the question."""
    kind, doubt = file_format(path), None
    try:
        try:
            table = import_table(path, options, PREVIEW_ROWS, levels=levels)
        except AmbiguousTableError as error:
            if not error.columns:
                raise
            doubt = error
            as_written: dict[str, ColumnType] = dict.fromkeys(error.columns, "text")
            types = {**options.types, **as_written}
            table = import_table(path, replace(options, types=types), PREVIEW_ROWS, levels=levels)
    except XaiError as error:
        return _Preview(kind, error, {}, None)
    roles = guess_roles(table.frame)
    if is_text_table(table.frame):
        text = text_column(table.frame)
        label = label_column(table.frame, text)
        roles = dict.fromkeys(roles, "ignore")
        roles[text] = "input"
        if label is not None:
            roles[label] = "outcome"
    return _Preview(kind, table, roles, doubt)


def _without_outcome(roles: dict[Any, Role]) -> dict[Any, Role]:
    return {name: "input" if role == "outcome" else role for name, role in roles.items()}


def _size(table: ImportedTable) -> str:
    rows, columns = table.frame.shape
    if table.complete:
        length = tr(("{count:,} row", "{count:,} rows"), count=rows)
    else:
        length = tr("The first {count:,} rows", count=rows)
    return series([length, tr(("{count:,} column", "{count:,} columns"), count=columns)])
