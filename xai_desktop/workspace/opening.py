"""From files and examples to something that can be explained. All of it is slow: use a worker."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from xai_desktop.catalogue import localize_percent
from xai_desktop.engine.data.known_levels import known_by_name
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.data.roles import guess_outcome
from xai_desktop.engine.feeding.pairing import UnsettledError
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import Preparation
from xai_desktop.engine.preparation.chain import chains_for
from xai_desktop.engine.results import Notice
from xai_desktop.engine.steps import last
from xai_desktop.errors import XaiError
from xai_desktop.examples.image_baseline import train_image_baseline
from xai_desktop.examples.shared import shared_example
from xai_desktop.files.access import given_path
from xai_desktop.files.keys import read_text
from xai_desktop.files.models import ConsentNeeded, HostStopped, NeedsOwnPython
from xai_desktop.files.models.consent import hashed_while_read
from xai_desktop.files.models.feeding import column_called
from xai_desktop.files.models.folders import (
    SeveralModels,
    companions_beside,
    found_in,
    is_plain_folder,
)
from xai_desktop.files.models.formats import hub_name
from xai_desktop.files.models.hub_progress import download_steps
from xai_desktop.files.models.loading import load
from xai_desktop.files.tables import (
    AmbiguousTableError,
    ImportedTable,
    ImportOptions,
    Levels,
    import_steps,
)
from xai_desktop.messages import tr
from xai_desktop.wording import plain
from xai_desktop.workspace import assembling
from xai_desktop.workspace.feeding import inputs
from xai_desktop.workspace.gathering import sorted_files, suitable_tables
from xai_desktop.workspace.images.pairing import is_image_source
from xai_desktop.workspace.kinds import KINDS
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.state import Source

_VARIANTS = {"sticker-control": ("sticker", {"control": True})}
_ABOUT_DATA: dict[str, Any] = {
    "options": {},
    "roles": {},
    "mapping": {},
    "outcome": None,
    "against": None,
}


@dataclass(frozen=True, eq=False)
class Pieces:
    """A source, and those of its files that have been read."""

    source: Source = field(default_factory=Source)
    model: Model | None = None
    table: pd.DataFrame | None = None
    notices: tuple[Notice, ...] = ()  # from reading the table
    data_hash: str = ""  # of the bytes that the table was read from
    # Those that came together, of which one is to be the model and one the data.
    models: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    # The half that is left from before. It gives way if the new one is of another kind.
    older: Literal["model", "data"] | None = None
    # Of the model's other data. New data has that or none: a wrong guess would put it in doubt.
    known_outcome: object = None

    @property
    def levels(self) -> Levels:
        """Those that the model knows, under the names that the columns have in the file."""
        in_file = {name: key for key, name in self.source.mapping.items()}
        levels = known_by_name(self.model) if self.model else {}
        return {in_file.get(name, name): known for name, known in levels.items()}

    @property
    def roles(self) -> dict[str, Any]:
        """Those that are known. A column that the model names is never guessed to be another."""
        named = chains_for(self.model)[0].names if self.model else None
        roles = dict.fromkeys(named or (), "input") | dict(self.source.roles)
        if self.source.outcome is not None:  # it may have been changed since
            roles = {name: "input" if role == "outcome" else role for name, role in roles.items()}
            roles[self.source.outcome] = "outcome"
        return roles

    def with_files(
        self, files: Sequence[str], python: str | None = None, waiting: bool = False
    ) -> "Pieces":
        """Each file takes the place of the model or of the data.

        If these pieces are `waiting` for their other half, they never give way to it.
        """
        models, companions, preparation, data = sorted_files(files)
        pieces = self.changed(example=None)
        if models:
            pieces = pieces.without_model().changed(model=models[0], python=python)
            pieces = replace(pieces, models=models if models[1:] else ())
        elif data and self.source.model and self.model is None:  # it was refused, or declined
            pieces = pieces.without_model()
        if (companions or preparation) and not pieces.source.model:
            names = [Path(path).name for path in (*companions, preparation) if path]
            raise XaiError(
                "{names:quoted} cannot predict. Open it together with its model.", names=names
            )
        if companions and models:
            pieces = pieces.changed(companions=companions)
        elif companions:
            pieces = pieces.with_companions([*pieces.source.companions, *companions])
        if preparation:
            pieces = pieces.changed(preparation=read_text(preparation))
        if data[1:]:
            pieces = replace(pieces.without_data(), tables=data)
        elif data:
            pieces = pieces.without_data().changed(data=data[0])
        # Data that came with another model is not waiting for a folder that has its own.
        for_folder = self.source.model and models and Path(models[0]).is_dir()
        if (waiting and not for_folder) or bool(models) == bool(data):
            return replace(pieces, older=None)
        return replace(pieces, older="data" if models else "model")

    def changed(self, **source: Any) -> "Pieces":
        return replace(self, source=replace(self.source, **source))

    def without_model(self) -> "Pieces":
        bare = self.changed(model=None, companions=(), preparation=None, python=None, kind=None)
        bare = bare.changed(outcome=None, against=None, mapping={})
        stale = self.source.mapping or (self.model and known_by_name(self.model))
        table = None if stale else self.table
        return replace(bare, model=None, models=(), tables=(), table=table, known_outcome=None)

    def without_data(self) -> "Pieces":
        return replace(self.changed(data=None, **_ABOUT_DATA), table=None, notices=(), tables=())

    def with_python(self, python: str) -> "Pieces":
        return replace(self.changed(python=python), model=None)

    def with_companions(self, files: Sequence[str]) -> "Pieces":
        """In place of those that it has. What is prepared how is then worked out anew."""
        companions = tuple(dict.fromkeys(files))
        return replace(self.changed(companions=companions, preparation=""), model=None)

    def companions_beside(self) -> list[str]:
        """Those in the model's folder that it does not have."""
        return companions_beside(self.source.model or "", self.source.companions)

    def with_choice(self, file: str) -> "Pieces":
        """`file` is one of the models or tables that came together."""
        if file in self.tables:
            return replace(self.without_data().changed(data=file), tables=self.tables)
        if file in self.models:
            return replace(self.changed(model=file), models=())
        return self.with_model_of_folder(file)

    def with_model_of_folder(self, model: str | None = None) -> "Pieces":
        """The source's model is a folder. Its own data takes the place of any from before."""
        found = found_in(Path(self.source.model or ""), model)
        pieces = self.without_data() if found.tables and self.older == "data" else self
        preparation = found.preparation and read_text(found.preparation)
        companions = tuple(dict.fromkeys([*found.companions, *self.source.companions]))
        pieces = pieces.changed(model=found.model, companions=companions)
        pieces = pieces.changed(preparation=self.source.preparation or preparation)
        older = None if found.tables else self.older
        tables = () if pieces.source.data else self.tables or found.tables
        return replace(pieces, tables=tables, older=older)

    def with_reading(self, options: ImportOptions, roles: Mapping[Any, str]) -> "Pieces":
        """The table as the import preview has settled it."""
        given = {
            key: value for key, value in asdict(options).items() if value not in (None, (), {})
        }
        named = {str(key): role for key, role in roles.items()}
        outcome = next((name for name, role in named.items() if role == "outcome"), None)
        pieces = self.changed(options=plain(given), roles=named, outcome=outcome)
        return replace(pieces, table=None, older=None)

    def with_mapping(self, mapping: Mapping[Any, Any]) -> "Pieces":
        """`mapping` is {the table's name: the model's name}."""
        named = {str(key): plain(name) for key, name in mapping.items()}
        table = None if self.table is None else self.table.rename(columns=dict(mapping))
        return replace(self.changed(mapping={**self.source.mapping, **named}), table=table)


@dataclass(frozen=True, eq=False)
class Question:
    """What only the user can settle before opening goes on."""

    need: Literal["consent", "python", "data", "model", "reading", "outcome", "match", "choice"]
    error: XaiError | None = None
    choices: tuple[str, ...] = ()
    guess: str = ""
    draft: Preparation | None = None  # of a "match" that changing the preparation may mend


Answer = tuple[Pieces, Pairing | Question]
Steps = Generator[str, None, Answer]


def import_options(source: Source) -> ImportOptions:
    given = dict(source.options)
    try:
        given["missing"] = tuple(given.get("missing", ()))
        return ImportOptions(**given)
    except (TypeError, AttributeError) as error:
        raise XaiError("The saved way to read the table is damaged. Open it again.") from error


def advance(pieces: Pieces, trust: bool = False) -> Answer:
    """Read what is still unread, and go as far as is possible without asking."""
    answer = last(advance_steps(pieces, trust))
    assert not isinstance(answer, str)
    return answer


def advance_steps(pieces: Pieces, trust: bool = False) -> Generator[str | Answer, None, None]:
    """Says what is about to be done and, last, gives what `advance` returns."""
    source = pieces.source
    if source.example:
        name, choices = _VARIANTS.get(source.example, (source.example, {}))
        example = assembling.from_example(source, shared_example(name, **choices))
        example.pieces = pieces
        yield pieces, example
    elif pieces.models or (pieces.tables and not source.model and not source.data):
        yield pieces, Question("choice", choices=pieces.models or pieces.tables)
    elif source.model and not hub_name(source.model) and is_plain_folder(Path(source.model)):
        yield tr("Looking through {folder}…", folder=source.model_name)
        try:
            pieces = pieces.with_model_of_folder()
        except SeveralModels as error:
            yield pieces, Question("choice", error, error.models)
        else:
            yield from advance_steps(pieces, trust)
    elif source.model and pieces.model is None:
        yield (yield from _load_model(pieces, source.model, trust))
    else:
        yield (yield from _with_data(pieces))


def _load_model(pieces: Pieces, path: str, trust: bool) -> Steps:
    title = pieces.source.model_name
    if name := hub_name(path):
        for done, total in download_steps(name):
            so_far = tr(
                "Downloading {title}: {done:,} of {total:,} MB…",
                title=title,
                done=done,
                total=total,
            )
            yield so_far if total else tr("Looking for {title}…", title=title)
    yield tr("Loading {title}…", title=title)
    try:
        model = load(path, trust, pieces.source.python, pieces.source.companions)
    except ConsentNeeded as error:
        return pieces, Question("consent", error)
    except NeedsOwnPython as error:
        return pieces, Question("python", error)
    try:
        # The levels that it knows decide how their columns are read.
        table = None if known_by_name(model) else pieces.table
        return (yield from _with_data(replace(pieces, model=model, table=table)))
    except BaseException:
        if model.close:  # nobody else has it, and it may hold a child process
            model.close()
        raise


def _with_data(pieces: Pieces) -> Steps:
    if pieces.tables and not pieces.source.data and pieces.model and pieces.model.kind != "image":
        tables = suitable_tables(pieces.model, pieces.tables)
        pieces = replace(pieces.changed(data=tables[0]), tables=tables)
    data = pieces.source.data
    if data and pieces.table is None and not is_image_source(data):
        try:
            with hashed_while_read(given_path(data, "a table file")) as digest:
                read = yield from _read_table(data, import_options(pieces.source), pieces.levels)
        except AmbiguousTableError as error:
            return pieces, Question("reading", error)
        names = pieces.source.mapping
        table = read.frame.rename(columns=lambda key: names.get(str(key), key))
        pieces = replace(pieces, table=table, notices=read.notices, data_hash=digest)
    if pieces.older and not _suit_each_other(pieces):
        pieces = pieces.without_model() if pieces.older == "model" else pieces.without_data()
        return (yield from _with_data(replace(pieces, older=None)))
    if (known := pieces.known_outcome) is not None and pieces.table is not None:
        if pieces.source.outcome is None:
            same = match_columns([known], pieces.table.columns).get(known, "")
            pieces = pieces.changed(outcome=str(same))
        pieces = replace(pieces, known_outcome=None)
    pieces, result = yield from (_pair(pieces, pieces.model) if pieces.model else _alone(pieces))
    if isinstance(result, Pairing):
        result.pieces = replace(pieces, older=None)
        result.notices += (*pieces.notices, *_other_tables(pieces))
        result.hashes = dict(pieces.model.hashes if pieces.model else {})
        if data and pieces.data_hash and pieces.table is not None:
            result.hashes[data] = pieces.data_hash
    return replace(pieces, older=None), result


def _other_tables(pieces: Pieces) -> tuple[Notice, ...]:
    if not pieces.tables[1:] or pieces.source.data not in pieces.tables:
        return ()
    notice = Notice(
        "other-tables",
        "Of several tables, “{name}” is the one in use. To explain the rows of {others:quoted,3}, "
        "open that file.",
        name=Path(pieces.source.data).name,
        others=[Path(path).name for path in pieces.tables if path != pieces.source.data],
    )
    return (notice,)


def _read_table(
    path: str, options: ImportOptions, levels: Levels
) -> Generator[str, None, ImportedTable]:
    yield (doing := _reading(Path(path)))
    steps = import_steps(path, options, levels=levels)
    while True:
        try:
            share = next(steps)
        except StopIteration as end:
            return end.value
        yield f"{doing} " + localize_percent(f"{100 * share:.0f}")


def _suit_each_other(pieces: Pieces) -> bool:
    source, model, table = pieces.source, pieces.model, pieces.table
    if model is None or source.data is None:
        return True
    kind = KINDS[assembling.kind_of(model, source, table)]
    return kind.suits(source, table, strictly=pieces.older is not None)


def _pair(pieces: Pieces, model: Model) -> Steps:
    source, table = pieces.source, pieces.table
    kind = KINDS[assembling.kind_of(model, source, table)]
    if not _suit_each_other(pieces):
        error = XaiError("The model explains {takes}, and finds none.", takes=kind.takes)
        return pieces, Question("match", error)
    if table is not None:
        yield tr("Preparing {count:,} rows…", count=len(table))
    if not kind.by_columns:
        return pieces, kind.of_files(source, model, table)
    if table is None:
        undeclared = not (model.kind or model.columns or model.column_count)
        others = tuple(name for name, each in KINDS.items() if not each.by_columns)
        return pieces, Question("data", choices=others if undeclared else ())
    try:
        return pieces, kind.of_files(source, model, table)
    except UnsettledError as error:
        return pieces, Question("match", error, draft=error.draft)
    except HostStopped:
        raise
    except XaiError as error:
        return pieces, Question("match", error, draft=assembling.first_draft(source, model, table))


def _alone(pieces: Pieces) -> Steps:
    """Data without a model trains a stand-in, if it has anything to learn from."""
    source, table = pieces.source, pieces.table
    if source.data is None:
        raise XaiError("There is nothing to open. Choose a model, or data.")
    if table is None:
        if not Path(source.data).is_dir():
            return pieces, Question("model")
        yield tr("Training a stand-in on the pictures in {name}…", name=Path(source.data).name)
        return pieces, assembling.from_example(source, train_image_baseline(source.data))
    if not source.outcome:
        if not assembling.is_about_texts(source, table):
            usable = inputs(source, table)
            names = tuple(map(str, usable.columns))
            return pieces, Question("outcome", choices=names, guess=str(guess_outcome(usable)))
        if (label := assembling.text_label(source, table)) is None:
            return pieces, Question("model")
        pieces = pieces.changed(outcome=str(label))
    pieces = pieces.changed(outcome=str(column_called(pieces.source.outcome, table)))
    yield tr("Training a stand-in for {outcome}…", outcome=pieces.source.outcome)
    return pieces, assembling.stand_in(pieces.source, table)


def _reading(path: Path) -> str:
    if megabytes := path.stat().st_size // 10**6 if path.is_file() else 0:
        return tr("Reading {name} ({megabytes:,} MB)…", name=path.name, megabytes=megabytes)
    return tr("Reading {name}…", name=path.name)
