"""`xai-desktop verify`."""

from argparse import Namespace
from typing import TextIO, get_args

from xai_desktop.cli.printing import print_note
from xai_desktop.cli.sources import reading_options
from xai_desktop.engine.agreement import Area
from xai_desktop.messages import Phrase, tr
from xai_desktop.workspace.saved.verifying import verify

_DIFFERS = {
    "model": Phrase("The model differs."),
    "data": Phrase("The data differs."),
    "policy": Phrase("The policy differs."),
    "result": Phrase("The result differs."),
}


def run(arguments: Namespace, out: TextIO) -> int:
    verdict = verify(
        arguments.file,
        arguments.trust,
        arguments.model,
        arguments.python,
        arguments.companions,
        arguments.preparation,
        reading_options(arguments),
    )
    for note in verdict.notes:
        print_note(note)
    if not verdict.differences:
        print(
            tr("Everything matches. Worked out again: {what:listing}.", what=verdict.checked),
            file=out,
        )
    for area in get_args(Area):
        if texts := [each.text for each in verdict.differences if each.area == area]:
            print(_DIFFERS[area], *(f"  - {text}" for text in texts), sep="\n", file=out)
    for limit in verdict.limits:
        print(limit, file=out)
    return int(bool(verdict.differences))
