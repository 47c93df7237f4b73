"""`xai-desktop report`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from xai_desktop.cli.printing import inert, print_note
from xai_desktop.cli.reporting import check_report_path, standard_report, write_outline
from xai_desktop.cli.sources import passing_workspace
from xai_desktop.errors import XaiError
from xai_desktop.files.atomic import spare_inputs
from xai_desktop.files.saved import Origin, SavedPairing, SavedWork, read_work
from xai_desktop.files.saved.locations import Location
from xai_desktop.messages import Message, Phrase, tr
from xai_desktop.workspace.document import Document, PairingState
from xai_desktop.workspace.newer_data import taking_as_they_are, with_newer_data
from xai_desktop.workspace.opening import Pieces, Question, advance
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.renewal import with_other_rows, without_rows
from xai_desktop.workspace.report import tokens_of
from xai_desktop.workspace.saved import sources
from xai_desktop.workspace.saved.headings import with_translated_headings
from xai_desktop.workspace.saved.project import document_of, project_of, restored
from xai_desktop.workspace.saved.saving import source_of

_CLOSING_SECONDS = 5.0
Swaps = Mapping[str, str]  # new files, by the saved paths of those that they replace


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="PROJECT.xai")
    add("--out", required=True, type=Path, metavar="FILE", help="DOCX, PDF, HTML or XLSX")
    add("--data", metavar="NEW", help="newer data, in place of the project's one data set")
    add(
        "--replace",
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="another file in place of one of the project's; can be repeated",
    )
    add("--trust", action="store_true", help="let the model files run code")
    add("--python", metavar="EXE", help="the Python to run the models in")


def run(arguments: Namespace, out: TextIO) -> int:
    """1 if the report is written, but says of some of its parts that they have failed."""
    check_report_path(arguments.out)
    work = with_translated_headings(read_work(arguments.file))
    if work.case is None:
        raise XaiError("“{name}” is a customer's record, not a project.", name=arguments.file)
    swaps = _swaps(project_of(work).pairings, arguments)
    with ExitStack() as closing:
        workspace = passing_workspace()
        closing.callback(workspace.scheduler.release, _CLOSING_SECONDS)
        closing.callback(workspace.close)
        document, remarks = _opened(work, swaps, arguments, closing)
        workspace.load(document)
        for remark in remarks:
            print_note(remark)
        outline = document.outline
        if not outline.entries:
            print_note(tr("nothing is pinned, so this is the standard report."))
            outline = standard_report(workspace)
        problems = write_outline(workspace, outline, arguments.out, remarks)
    for problem in problems:
        print(tr("Not worked out: {problem}", problem=inert(problem)), file=sys.stderr)
    print(tr("Wrote the report to {file}.", file=arguments.out), file=sys.stderr)
    return 1 if problems else 0


def _swaps(pairings: Sequence[SavedPairing], arguments: Namespace) -> Swaps:
    origins, swaps = [each.origin for each in pairings], {}
    if arguments.data:
        data = {each.data.path: each.data.name for each in origins if each.data}
        if not data:
            raise XaiError("This project has no data file for --data to replace.")
        if len(data) > 1:
            raise XaiError(
                "This project has the data sets {names:quoted}. Say which to replace, as in "
                "--replace {first}={new}.",
                names=data.values(),
                first=next(iter(data.values())),
                new=arguments.data,
            )
        swaps[next(iter(data))] = arguments.data
    places = {place.path: place for origin in origins for place in _places(origin)}
    for pair in arguments.replace:
        found = [
            (path, pair[at + 1 :])
            for at, letter in enumerate(pair)
            for path in places
            if letter == "=" and _is_called(path, pair[:at])
        ]
        if len(found) != 1 or not found[0][1] or found[0][0] in swaps:
            raise XaiError(
                "--replace takes OLD=NEW, where OLD is one of the project's files, and is replaced "
                "once. “{pair}” is not that. The files are {paths:quoted,12}.",
                pair=pair,
                paths=list(places),
            )
        swaps.update(found)
    return swaps


def _places(origin: Origin) -> list[Location]:
    return [place for place in (origin.model, *origin.companions, origin.data) if place]


def _is_called(path: str, name: str) -> bool:
    """By its name, with as many of its folders as are given."""
    whole, end = (each.replace("\\", "/").removeprefix("./") for each in (path, name))
    return whole == end or whole.endswith(f"/{end}")


def _opened(
    work: SavedWork, swaps: Swaps, arguments: Namespace, closing: ExitStack
) -> tuple[Document, list[str]]:
    """With the pairings that the report needs; and what a reader must know of their files."""
    project, document = project_of(work), document_of(work)
    outline, states = document.outline, []
    remarks: list[str] = []
    needed = {token for pin in outline.pinned for token in tokens_of(pin)}
    first = project.pairings[project.selected]
    for saved in sorted(project.pairings, key=lambda each: each is not first):
        if needed and saved.token not in needed:
            continue
        then = saved.origin
        now = _found(then, arguments.file, swaps)
        spare_inputs([arguments.file, *(each.path for each in _places(now))], [arguments.out])
        pairing = _pairing(saved, now, arguments, closing)
        state = restored(saved, pairing)
        if saved is first and work.case and _hashes(then) == _hashes(now):
            for difference in sources.fingerprint_changes(work.case, pairing.explainer):
                raise XaiError(
                    "{cause} Open the project in the window, and save it anew.",
                    cause=difference.message,
                )
        if then.data and now.data and then.data.sha256 != now.data.sha256:
            outline = without_rows(outline, state, then.data.name)
            state = with_other_rows(state, PairingState(pairing))
        remarks += map(str, _changes(then, now))
        states.append(state)
    if not states:
        raise XaiError("None of the models that the report is about is in the project.")
    return replace(document, states=tuple(states), outline=outline), [*dict.fromkeys(remarks)]


def _found(then: Origin, project: str, swaps: Swaps) -> Origin:
    """Where its files are now. A model's must be the same, unless the user has replaced them."""

    def settled(old: Location, new: Location | None, may_change: bool = False) -> Location:
        if old.path in swaps:
            if not (new := Location.of(swaps[old.path])).sha256:
                raise XaiError("There is no file “{path}” to read.", path=swaps[old.path])
        elif new is None or not new.sha256:
            raise XaiError(
                "“{name}” is no longer at “{path}”. Say where it is with --replace {name}=FILE.",
                name=old.name,
                path=old.path,
            )
        elif (changes := sources.file_changes(old, new)) and not may_change:
            raise XaiError(
                "{changes:sentences} To report on it as it is now, give --replace {name}={path}.",
                changes=changes,
                name=old.name,
                path=new.path,
            )
        return new

    now = sources.found_again(then, project)
    return replace(
        now,
        model=then.model and settled(then.model, now.model),
        companions=tuple(map(settled, then.companions, now.companions)),
        data=then.data and settled(then.data, now.data, may_change=then.model is not None),
    )


def _pairing(saved: SavedPairing, now: Origin, arguments: Namespace, closing: ExitStack) -> Pairing:
    then = saved.origin
    if then.python and not arguments.python:
        print_note(tr("it was run by “{python}”. See --python.", python=then.python))
    source = replace(source_of(now), python=arguments.python if now.model else None)
    if then.data and now.data and then.data.sha256 != now.data.sha256:
        if saved.case.kind == "table" and _hashes(then)[:-1] == _hashes(now)[:-1]:
            source = taking_as_they_are(source, saved.case.input["values"])
        source = with_newer_data(
            replace(source, data=then.data.path), now.data.path, saved.case.outcome
        )
    try:
        pieces, answer = advance(Pieces(source), arguments.trust)
        if pieces.model and pieces.model.close:
            closing.callback(pieces.model.close)
        if isinstance(answer, Question):
            raise answer.error or XaiError("Only the window can settle how to open this.")
    except XaiError as error:
        raise XaiError("{files}: {cause}", files=source.title, cause=error) from error
    answer.wait_for_fast_path()
    return answer


def _hashes(origin: Origin) -> list[str | None]:
    return [place.sha256 for place in _places(origin)]


def _changes(then: Origin, now: Origin) -> Iterator[Message]:
    for old, new in zip(_places(then), _places(now), strict=True):
        if old.sha256 != new.sha256:
            yield Phrase(
                "“{new}” stands in place of the “{old}” that the project was saved with, whose "
                "SHA-256 began {then}. Any notes were written about that file.",
                new=new.name,
                old=old.name,
                then=str(old.sha256)[:12],
            )
