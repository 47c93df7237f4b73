"""From files and examples to something that can be explained. All of it is slow: use a worker."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from xai_desktop.engine.data.matching import MissingColumnsError
from xai_desktop.engine.model import Model
from xai_desktop.engine.results import Notice
from xai_desktop.engine.steps import last
from xai_desktop.engine.wording import plain, quoted
from xai_desktop.errors import XaiError
from xai_desktop.examples import load_example
from xai_desktop.examples.image_baseline import train_image_baseline
from xai_desktop.files.models import ConsentNeeded, NeedsOwnPython, load_model, looks_like_model
from xai_desktop.files.models.formats import hub_name, located
from xai_desktop.files.models.hub_progress import download_steps
from xai_desktop.files.roles import guess_outcome
from xai_desktop.files.tables import AmbiguousTableError, ImportedTable, ImportOptions, import_steps
from xai_desktop.workspace import pairing
from xai_desktop.workspace.images.opened import images_from_files, is_image_source
from xai_desktop.workspace.opened import Opened
from xai_desktop.workspace.state import Source

_VARIANTS = {"sticker-control": ("sticker", {"control": True})}
_ABOUT_DATA: dict[str, Any] = {"options": {}, "roles": {}, "mapping": {}, "outcome": None}


@dataclass(frozen=True, eq=False)
class Pieces:
    """A source, and those of its files that have been read."""

    source: Source = field(default_factory=Source)
    model: Model | None = None
    table: pd.DataFrame | None = None
    notices: tuple[Notice, ...] = ()  # from reading the table
    # The half that is left from before. It gives way if the new one is of another kind.
    older: Literal["model", "data"] | None = None

    def with_files(
        self, files: Sequence[str], python: str | None = None, waiting: bool = False
    ) -> "Pieces":
        """Each file takes the place of the model or of the data.

        If these pieces are `waiting` for their other half, they never give way to it.
        """
        paths = [file if hub_name(file) else str(Path(file).absolute()) for file in files]
        if lost := [path for path in paths if not hub_name(path) and not Path(path).exists()]:
            raise XaiError(f"There is no file {quoted(lost)}. It may have been moved or renamed.")
        models = [path for path in paths if looks_like_model(path)]
        data = [path for path in paths if path not in models]
        if models[1:] or data[1:]:
            names = quoted(Path(path).name for path in paths)
            raise XaiError(f"{names} cannot be open together. Open one model and one data file.")
        pieces = self.changed(example=None)
        if models:
            model = models[0] if hub_name(models[0]) else str(located(models[0]))
            pieces = pieces.without_model().changed(model=model, python=python)
        if data:
            pieces = pieces.without_data().changed(data=data[0])
        return replace(
            pieces, older=None if waiting or (models and data) else "data" if models else "model"
        )

    def changed(self, **source: Any) -> "Pieces":
        return replace(self, source=replace(self.source, **source))

    def without_model(self) -> "Pieces":
        bare = self.changed(model=None, python=None, kind=None, outcome=None, mapping={})
        return replace(bare, model=None, table=None if self.source.mapping else self.table)

    def without_data(self) -> "Pieces":
        return replace(self.changed(data=None, **_ABOUT_DATA), table=None, notices=())

    def with_python(self, python: str) -> "Pieces":
        return replace(self.changed(python=python), model=None)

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

    need: Literal["consent", "python", "data", "model", "reading", "outcome", "match"]
    error: XaiError | None = None
    choices: tuple[str, ...] = ()
    guess: str = ""


Answer = tuple[Pieces, Opened | Question]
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
        yield pieces, pairing.from_example(source, load_example(name, **choices))
    elif source.model and pieces.model is None:
        yield (yield from _load_model(pieces, source.model, trust))
    else:
        yield (yield from _with_data(pieces))


def _load_model(pieces: Pieces, path: str, trust: bool) -> Steps:
    title = pieces.source.model_name
    if name := hub_name(path):
        for done, total in download_steps(name):
            so_far = f"Downloading {title}: {done:,} of {total:,} MB…"
            yield so_far if total else f"Looking for {title}…"
    yield f"Loading {title}…"
    try:
        model = load_model(path, trust=trust, python=pieces.source.python)
    except ConsentNeeded as error:
        return pieces, Question("consent", error)
    except NeedsOwnPython as error:
        return pieces, Question("python", error)
    try:
        return (yield from _with_data(replace(pieces, model=model)))
    except BaseException:
        if model.close:  # nobody else has it, and it may hold a child process
            model.close()
        raise


def _with_data(pieces: Pieces) -> Steps:
    data = pieces.source.data
    if data and pieces.table is None and not is_image_source(data):
        try:
            read = yield from _read_table(data, import_options(pieces.source))
        except AmbiguousTableError as error:
            return pieces, Question("reading", error)
        names = pieces.source.mapping
        table = read.frame.rename(columns=lambda key: names.get(str(key), key))
        pieces = replace(pieces, table=table, notices=read.notices)
    if pieces.older and not _suit_each_other(pieces):
        pieces = pieces.without_model() if pieces.older == "model" else pieces.without_data()
        return (yield from _with_data(replace(pieces, older=None)))
    pieces, result = yield from (_pair(pieces, pieces.model) if pieces.model else _alone(pieces))
    if isinstance(result, Opened):
        result.notices += pieces.notices
    return replace(pieces, older=None), result


def _read_table(path: str, options: ImportOptions) -> Generator[str, None, ImportedTable]:
    yield (doing := f"Reading {Path(path).name}{_size(path)}…")
    steps = import_steps(path, options)
    while True:
        try:
            share = next(steps)
        except StopIteration as end:
            return end.value
        yield f"{doing} {100 * share:.0f} %"


def _suit_each_other(pieces: Pieces) -> bool:
    source, model, table = pieces.source, pieces.model, pieces.table
    if model is None or source.data is None:
        return True
    kind = pairing.kind_of(model, source, table)
    if table is None or kind == "image":
        return table is None and kind == "image"
    return kind == "table" or pairing.has_texts(source, table)


def _pair(pieces: Pieces, model: Model) -> Steps:
    source, table = pieces.source, pieces.table
    kind = pairing.kind_of(model, source, table)
    if not _suit_each_other(pieces):
        takes = {"table": "rows of a table", "text": "texts", "image": "pictures"}[kind]
        return pieces, Question("match", XaiError(f"The model explains {takes}, and finds none."))
    if kind == "image":
        return pieces, images_from_files(source, model)
    if table is not None:
        yield f"Preparing {len(table):,} rows…"
    if kind == "text":
        return pieces, pairing.with_texts(source, model, table)
    if table is None:
        undeclared = not (model.kind or model.columns or model.column_count)
        return pieces, Question("data", choices=("text", "image") if undeclared else ())
    try:
        return pieces, pairing.with_table(source, model, table)
    except MissingColumnsError as error:
        return pieces, Question("match", error)


def _alone(pieces: Pieces) -> Steps:
    """Data without a model trains a stand-in, if it has anything to learn from."""
    source, table = pieces.source, pieces.table
    if source.data is None:
        raise XaiError("There is nothing to open. Choose a model, or data.")
    if table is None:
        if not Path(source.data).is_dir():
            return pieces, Question("model")
        yield f"Training a stand-in on the pictures in {Path(source.data).name}…"
        return pieces, pairing.from_example(source, train_image_baseline(source.data))
    if not source.outcome:
        if not pairing.is_about_texts(source, table):
            usable = pairing.inputs(source, table)
            names = tuple(map(str, usable.columns))
            return pieces, Question("outcome", choices=names, guess=str(guess_outcome(usable)))
        if (label := pairing.text_label(source, table)) is None:
            return pieces, Question("model")
        pieces = pieces.changed(outcome=str(label))
    yield f"Training a stand-in for {pieces.source.outcome}…"
    return pieces, pairing.stand_in(pieces.source, table)


def _size(path: str) -> str:
    megabytes = Path(path).stat().st_size // 10**6 if Path(path).is_file() else 0
    return f" ({megabytes:,} MB)" if megabytes else ""
