"""From the flags that name a model and data to what the window would open."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from xai_desktop.cli.printing import print_note
from xai_desktop.engine.vocabulary import input_words
from xai_desktop.errors import XaiError
from xai_desktop.files.keys import read_text
from xai_desktop.files.models.formats import hub_name
from xai_desktop.files.tables import AmbiguousTableError
from xai_desktop.workspace.commands import AddPairing, ChooseRow, Select
from xai_desktop.workspace.opening import Pieces, Question, advance
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.state import Source
from xai_desktop.workspace.workspace import Workspace

_CLOSING_SECONDS = 5.0  # after Ctrl+C, for the step that is under way


def passing_workspace() -> Workspace:
    """A command has no unsaved work, which the window would offer at its next start."""
    workspace = Workspace()
    workspace.changed.disconnect(workspace.saver.follow_soon)
    return workspace


@contextmanager
def open_workspace(
    arguments: Namespace, kind: str | None = None
) -> Iterator[tuple[Workspace, Pairing]]:
    """With its one pairing. `kind` is the kind of input, if a flag has settled it."""
    # Not by the workspace's opener: a command asks no questions, and is no recent file.
    pieces, pairing = advance(Pieces(replace(_source(arguments), kind=kind)), arguments.trust)
    workspace = passing_workspace()
    try:
        pairing = _ready(pieces, pairing)
        if kind not in (None, pairing.kind):
            raise XaiError(
                "This model explains {kind} input, not {other}.",
                kind=input_words(pairing.kind),
                other=input_words(str(kind)),
            )
        workspace.begin(pairing)
        yield workspace, pairing
    finally:
        workspace.close()
        opened = (pieces, *(each.pieces for each in workspace.pairings))
        for model in {each.model for each in opened if each}:
            if model and model.close:
                model.close()
        workspace.scheduler.release(_CLOSING_SECONDS)


def add_other_model(workspace: Workspace, first: Pairing, arguments: Namespace) -> str:
    """On the same data. Gives its token, and leaves `first` selected."""
    if not first.source.data:
        raise XaiError("--other-model needs a data file. Give it with --data.")
    source = replace(
        first.source,
        model=_whole(arguments.other_model),
        companions=tuple(filter(None, map(_whole, arguments.other_with))),
        preparation=arguments.other_preparation and read_text(arguments.other_preparation),
    )
    return _add(workspace, first, Pieces(source), arguments.trust)


def add_other_data(workspace: Workspace, first: Pairing, arguments: Namespace) -> str:
    """Read, and prepared for the model, in the same way. It need not have the outcomes."""
    if not (first.source.model and first.pieces):
        raise XaiError("--other-data needs a model file. Name it with --model.")
    source = replace(first.source, data=_whole(arguments.other_data), outcome=None)
    source = replace(source, preparation=first.whole_preparation or source.preparation)
    outcome = "" if first.outcome is None else first.outcome
    pieces = Pieces(source, first.pieces.model, known_outcome=outcome)
    return _add(workspace, first, pieces, arguments.trust)


def _add(workspace: Workspace, first: Pairing, pieces: Pieces, trust: bool) -> str:
    try:
        workspace.apply(AddPairing(_ready(*advance(pieces, trust))))
    except XaiError as error:
        raise XaiError("{files}: {cause}", files=pieces.source.title, cause=error) from error
    token = workspace.document.current.token
    workspace.apply(Select(first))
    return token


def _ready(pieces: Pieces, pairing: Pairing | Question) -> Pairing:
    if isinstance(pairing, Question):
        raise unanswered(pairing)
    pairing.wait_for_fast_path()
    for title, text in pairing.notes if pairing.is_stand_in else ():
        print(f"{title}: {text}", file=sys.stderr)
    for notice in pieces.notices:
        print_note(notice)
    return pairing


def choose_row(workspace: Workspace, pairing: Pairing, number: int) -> None:
    if not len(pairing.table):
        raise XaiError("--row picks a row of the data. Give the file with --data.")
    workspace.apply(ChooseRow(number))


def input_files(arguments: Namespace) -> tuple[str | None, ...]:
    return (arguments.model, arguments.data, arguments.preparation, *arguments.companions)


def reading_options(arguments: Namespace) -> dict[str, Any]:
    """The flags that say how to read the table, as fields of `ImportOptions`."""
    flags = ("sheet", "delimiter", "encoding", "header", "decimal", "dayfirst")
    options: dict[str, Any] = {flag: getattr(arguments, flag) for flag in flags}
    options |= {"missing": arguments.missing or None, "types": dict(arguments.types) or None}
    if arguments.header == 0:
        options["header"] = False
    if arguments.dates:
        options["dayfirst"] = arguments.dates == "day-first"
    return {name: value for name, value in options.items() if value is not None}


def _whole(path: str | None) -> str | None:
    return path if not path or hub_name(path) else str(Path(path).expanduser().absolute())


def _source(arguments: Namespace) -> Source:
    if arguments.example and (arguments.model or arguments.data):
        raise XaiError("--example stands in for --model and --data. Give one or the others.")
    if not arguments.model and (arguments.companions or arguments.preparation):
        raise XaiError("--with and --preparation belong to a model. Name it with --model.")
    trainable = arguments.data and (arguments.label or Path(arguments.data).is_dir())
    if not (arguments.example or arguments.model or trainable):
        raise XaiError(
            "Name a model with --model, or an --example; or give --data and its outcome column "
            "as --label, to train a stand-in."
        )
    return Source(
        example=arguments.example,
        model=_whole(arguments.model),
        companions=tuple(filter(None, map(_whole, arguments.companions))),
        preparation=arguments.preparation and read_text(arguments.preparation),
        data=_whole(arguments.data),
        outcome=arguments.label,
        against=getattr(arguments, "against", None),
        python=arguments.python,
        options=reading_options(arguments),
        roles=dict.fromkeys(arguments.ignore, "ignore"),
        mapping=dict(arguments.rename),
    )


def unanswered(question: Question) -> XaiError:
    """The window's question, as an error that names the flag for its answer."""
    if isinstance(doubt := question.error, AmbiguousTableError):
        fixes = [f"--{doubt.option} {value!r}" for value in doubt.choices.values()]
        if doubt.option == "dayfirst":
            fixes = ["--dates day-first", "--dates month-first"]
        if doubt.option == "missing":
            return XaiError(
                "{question} Or give --missing = to read such cells as gaps.",
                question=doubt.question,
            )
        return XaiError(
            "{question} Give {fixes:listing,6,or}.", question=doubt.question, fixes=fixes
        )
    if question.need == "data":
        return XaiError("A table model needs rows to explain. Give them with --data.")
    return question.error or XaiError("This data needs a model. Name one with --model.")
