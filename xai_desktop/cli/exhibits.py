"""What `validate` and `compare` share: the decision's flags, running exhibits, and printing."""

import json
import sys
from argparse import Namespace
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, TextIO

from xai_desktop.cli.printing import IN_DOUBT, inert, padded, print_note
from xai_desktop.cli.reporting import check_report_path, write_report
from xai_desktop.cli.sources import input_files
from xai_desktop.engine.choices import Choices
from xai_desktop.engine.results import Notice, doubt_in
from xai_desktop.engine.validation.cohort import event_name
from xai_desktop.errors import XaiError
from xai_desktop.files.atomic import spare_inputs
from xai_desktop.messages import Message, tr
from xai_desktop.spacing import columns_of
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.display import Display
from xai_desktop.workspace.exhibits.exhibit import Exhibit
from xai_desktop.workspace.exhibits.exhibiting import Showing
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
    if not printed:
        raise XaiError(
            "This needs a model of a table's columns, and this one takes {takes}.",
            takes=pairing.takes,
        )
    showings = workspace.exhibited([each.request(state.token, choices) for each in printed])
    found, told = _gathered(printed, showings, keys, arguments.json)
    notices = [*dict.fromkeys([*_notices(workspace, pairing, arguments), *told])]
    if arguments.report:
        requests = [each.request(state.token, choices) for each in exhibits]
        said = zip(requests, workspace.exhibited(requests), strict=True)
        kept = [request for request, each in said if each.display or each.is_fault]
        write_report(workspace, kept, arguments.report, title.text)
        print(tr("Wrote the report to {file}.", file=arguments.report), file=sys.stderr)
    if arguments.json:
        found["notices"] = [notice.to_dict() for notice in notices]
        print(json.dumps(found, allow_nan=False), file=out)
        return 0
    lines = [IN_DOUBT.text, ""] if doubt_in(notices) else []
    for exhibit, showing in zip(printed, showings, strict=True):
        lines += _lines(exhibit, showing.display) if showing.display else ()
    print("\n".join(map(inert, lines[:-1])), file=out)
    for notice in notices:
        print_note(notice)
    return 0


def _gathered(
    exhibits: Sequence[Exhibit], showings: Sequence[Showing], keys: Mapping[str, Any], as_json: bool
) -> tuple[dict[str, Any], list[Notice]]:
    found = {key: None if usual is ... else usual for key, usual in keys.items()}
    needed = {key for key, usual in keys.items() if usual is ...}
    given = {key for each in showings if each.display for key in each.display.json}
    notices: list[Notice] = []
    for exhibit, showing in zip(exhibits, showings, strict=True):
        owed = (keys.keys() & exhibit.keys) - given
        if display := showing.display:
            found |= {key: each for key, each in display.json.items() if key in keys}
            notices += display.notices
            if owed and as_json:
                notices.append(_not_worked_out(exhibit, display.conclusions[0].text))
        elif not isinstance(error := showing.error, XaiError):
            raise error or XaiError("The model stopped before this was worked out.")
        elif owed & needed or not any(each.display for each in showings):
            raise error
        elif owed or showing.is_fault:
            notices.append(_not_worked_out(exhibit, error))
    nulls = {key for key in given & keys.keys() if found[key] is None}
    promised = {key for each in exhibits for key in each.keys}
    if as_json and (unfit := [key for key in keys if key not in promised or key in nulls]):
        text = "This kind of model has no {keys:quoted,6,or}."
        notices.append(Notice("not-worked-out", text, keys=unfit))
    return found, notices


def _not_worked_out(exhibit: Exhibit, cause: object) -> Notice:
    text = "“{title}” has no answer. {cause}"
    return Notice("not-worked-out", text, title=exhibit.title, cause=cause)


def _notices(workspace: Workspace, first: Pairing, arguments: Namespace) -> Iterator[Notice]:
    for pairing in workspace.pairings:  # the exhibits count unscored rows, among those they judge
        yield from (notice for notice in pairing.notices if notice.code != "unscored-rows")
    model, event = first.model, arguments.event
    if event is None and model.classes and arguments.json and getattr(arguments, "by", None):
        yield Notice(  # the text says so under each table
            "event-guessed",
            "Rows count as approved unless they are flagged as “{event}”. --event names another.",
            event=event_name(model, first.event, first.outcome),
        )
    if event in model.aliases and model.aliases[event] != (at := model.class_index(event)):
        yield Notice(
            "event-spelling",
            "--event {event} is taken as the model's class, which is “{code:cell}” in “{outcome}”.",
            event=event,
            code=model.outcome_names[at],
            outcome=first.outcome,
        )


def _lines(exhibit: Exhibit, display: Display) -> Iterator[str]:
    yield exhibit.title.text
    yield from (f"  {conclusion.text}" for conclusion in display.conclusions)
    if len(display.table.lines) <= _MOST_LINES or exhibit.keys:
        header, *rows = as_text(display.table)
        yield from _aligned([header, *rows[:_MOST_LINES]]) if rows else ()
        if rows[_MOST_LINES:]:
            yield "    " + tr("and {count:,} more", count=len(rows) - _MOST_LINES)
    yield from (f"  {display.note}", "")


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(columns_of, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield ("    " + "  ".join(map(padded, row, widths))).rstrip()
