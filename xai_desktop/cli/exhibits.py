"""What `validate` and `compare` share: the decision's flags, running exhibits, and printing."""

import json
import sys
from argparse import Namespace
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, TextIO

from xai_desktop.cli.printing import IN_DOUBT, inert
from xai_desktop.cli.reporting import check_report_path, write_report
from xai_desktop.cli.sources import input_files
from xai_desktop.engine.choices import Choices
from xai_desktop.engine.results import Notice, doubt_in
from xai_desktop.errors import XaiError
from xai_desktop.files.atomic import spare_inputs
from xai_desktop.messages import Message
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.display import Display
from xai_desktop.workspace.exhibits.exhibit import Exhibit
from xai_desktop.workspace.exhibits.notation import as_text
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.workspace import Workspace

_MOST_LINES = 15


def check_outputs(arguments: Namespace, *others: str | None) -> None:
    if arguments.report:
        check_report_path(arguments.report)
        spare_inputs((*input_files(arguments), *others), [arguments.report])


def set_decision(workspace: Workspace, pairing: Pairing, arguments: Namespace) -> None:
    model, cutoff = pairing.model, arguments.cutoff
    if arguments.event is None and cutoff is None:
        return
    if model.classes is None:
        raise XaiError("This model predicts a number, so it has no --event or --cutoff.")
    if cutoff is not None and model.units == "probability" and not 0 <= cutoff <= 1:
        raise XaiError("--cutoff is a probability from 0 to 1, not {cutoff:g}.", cutoff=cutoff)
    if arguments.event is not None:
        workspace.choose_event(model.class_index(arguments.event))
    workspace.choose_cutoff(cutoff)


def answer(
    workspace: Workspace,
    arguments: Namespace,
    out: TextIO,
    *,
    title: Message,
    topics: Collection[str],
    choices: Choices,
    keys: Mapping[str, Any],
) -> int:
    """`keys` are those of the JSON. One whose value is `...` must be worked out; the others have
    that value if they cannot be, and a notice says why.
    """
    state, pairing = workspace.document.current, workspace.pairing
    assert pairing is not None
    order = list(topics).index
    exhibits = [
        each for each in EXHIBITS.values() if each.topic in topics and each.applies(pairing)
    ]
    exhibits.sort(key=lambda each: order(each.topic))
    printed = [
        each
        for each in exhibits
        if keys.keys() & each.keys or not (arguments.json or each.asks_model)
    ]
    showings = workspace.exhibited([each.request(state.token, choices) for each in printed])
    notices: list[Notice] = [notice for each in workspace.pairings for notice in each.notices]
    found = {key: None if usual is ... else usual for key, usual in keys.items()}
    needed = {key for key, usual in keys.items() if usual is ...}
    given = {key for each in showings if each.display for key in each.display.json}
    for exhibit, showing in zip(printed, showings, strict=True):
        if showing.display:
            found |= {key: each for key, each in showing.display.json.items() if key in keys}
            notices += showing.display.notices
        elif not isinstance(error := showing.error, XaiError) or needed & {*exhibit.keys} - given:
            raise error or XaiError("The model stopped before this was worked out.")
        elif showing.is_fault or exhibit.keys:
            notices.append(
                Notice("not-worked-out", "{title}: {cause}", title=exhibit.title, cause=error)
            )
    if not any(showing.display for showing in showings):
        raise (
            showings[0].error if showings else XaiError("This kind of model has no such analysis.")
        )
    notices = list(dict.fromkeys(notices))
    if arguments.report:
        requests = [each.request(state.token, choices) for each in exhibits]
        said = zip(requests, workspace.exhibited(requests), strict=True)
        kept = [request for request, each in said if each.display or each.is_fault]
        write_report(workspace, kept, arguments.report, title.text)
        print(f"Wrote the report to {arguments.report}.", file=sys.stderr)
    if arguments.json:
        found["notices"] = [notice.to_dict() for notice in notices]
        print(json.dumps(found, allow_nan=False), file=out)
        return 0
    lines = [IN_DOUBT, ""] if doubt_in(notices) else []
    for exhibit, showing in zip(printed, showings, strict=True):
        lines += _lines(exhibit, showing.display) if showing.display else ()
    print("\n".join(map(inert, lines[:-1])), file=out)
    for notice in notices:
        print(f"Note: {inert(notice.text)}", file=sys.stderr)
    return 0


def _lines(exhibit: Exhibit, display: Display) -> Iterator[str]:
    yield exhibit.title.text
    yield from (f"  {conclusion.text}" for conclusion in display.conclusions)
    if len(display.table.lines) <= _MOST_LINES or exhibit.keys:
        header, *rows = as_text(display.table)
        yield from _aligned([header, *rows[:_MOST_LINES]]) if rows else ()
        if rows[_MOST_LINES:]:
            yield f"    and {len(rows) - _MOST_LINES:,} more"
    yield from (f"  {display.note}", "")


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield ("    " + "  ".join(map(str.ljust, row, widths))).rstrip()
