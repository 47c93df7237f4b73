"""`xai-desktop register`."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from xai_desktop.catalogue import current_language
from xai_desktop.cli.printing import inert, padded, print_note
from xai_desktop.engine.steps import last
from xai_desktop.errors import XaiError
from xai_desktop.files.atomic import spare_inputs
from xai_desktop.lending.audit.care import ERASED, check_words, dated_backup
from xai_desktop.lending.audit.period import Period
from xai_desktop.lending.outcomes import WORDS
from xai_desktop.lending.register.entry import Entry
from xai_desktop.lending.register.store import Register
from xai_desktop.messages import Phrase, tr
from xai_desktop.wording import moment

# The flags that only one action takes.
_BELONGING = {
    "list": ("find", "json"),
    "audit": ("from", "to", "trust", "python"),
    "erase": ("officer",),
}
_KINDS = {
    "decision": Phrase("decision", context="kind of entry in a register"),
    "correction": Phrase("correction", context="kind of entry in a register"),
    "override": Phrase("override", context="kind of entry in a register"),
    "letter": Phrase("letter", context="kind of entry in a register"),
    "erasure": Phrase("erasure", context="kind of entry in a register"),
}


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("registers", nargs="+", metavar="R", help="several only with --audit")
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--list", action="store_true", help="every entry, in order of number")
    action.add_argument("--check", action="store_true", help="exit with 0 only if it is whole")
    action.add_argument("--audit", metavar="FILE", help="write a .pdf, .docx, .html or .xlsx")
    action.add_argument("--backup", metavar="PATH", help="a file, or a folder for a dated one")
    action.add_argument(
        "--erase", type=int, nargs="+", metavar="N", help="erase these entries' applications"
    )
    parser.add_argument("--find", metavar="TEXT", help="list only by a part of a name or ID")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--from", type=_day, metavar="DAY", help="the audit's first day")
    parser.add_argument("--to", type=_day, metavar="DAY", help="the audit's last day")
    parser.add_argument("--trust", action="store_true", help="let a trusted signer's code run")
    parser.add_argument("--python", metavar="EXE", help="the Python to run that code in")
    parser.add_argument("--officer", metavar="NAME", help="who erases")


def run(arguments: Namespace, out: TextIO) -> int:
    given = {name for name, value in vars(arguments).items() if value not in (None, False)}
    for action, flags in _BELONGING.items():
        if action not in given and (strays := [each for each in flags if each in given]):
            raise XaiError("--{flag} goes with --{action}.", flag=strays[0], action=action)
    if "audit" in given:
        return _audit(arguments, out)
    if arguments.registers[1:]:
        raise XaiError("Only --audit takes several registers. Give one.")
    with closing(Register(arguments.registers[0], create=False)) as register:
        if arguments.check:
            return _check(register, out)
        if arguments.list:
            _list(register, arguments.find or "", arguments.json, out)
        elif arguments.erase:
            _erase(register, arguments.erase, (arguments.officer or "").strip(), out)
        else:
            _back_up(register, arguments.backup, out)
    return 0


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"write a day such as 2026-03-31, not “{text}”") from None


def _list(register: Register, text: str, as_json: bool, out: TextIO) -> None:
    entries = register.entries(text=text)
    if as_json:
        print(json.dumps([*map(_listed, entries)], indent=2), file=out)
        return
    entry = None
    for entry in entries:
        who = tr("(erased)") if entry.erased else f"{entry.reference}  {entry.name}".strip()
        when = moment(entry.at) if current_language().notation else entry.at[:16]
        kind, outcome = _KINDS.get(entry.kind, entry.kind), WORDS.get(entry.outcome, entry.outcome)
        line = (
            f"{entry.number:>6}  {when}  {padded(str(kind), 10)}  {padded(str(outcome), 12)}  {who}"
        )
        print(inert(line), file=out)
    if entry is None:
        print(
            tr("No entry matches." if text else "The register has no entry yet."), file=sys.stderr
        )


def _listed(entry: Entry) -> dict[str, object]:
    return {
        "number": entry.number,
        "reference": entry.reference,
        "name": entry.name,
        "decision": entry.outcome,
        "kind": entry.kind,
        "at": entry.at,
        "officer": entry.officer,
        "case": entry.case,
        "erased": entry.erased,
    }


def _check(register: Register, out: TextIO) -> int:
    found = last(register.check_steps())
    print(inert(check_words(found).text), file=out)
    if not found.fault:
        print(tr("Head: {checksum}", checksum=found.head), file=out)
        for each in found.signers:
            print(tr("Laptop: {fingerprint}", fingerprint=each.fingerprint), file=out)
    for notice in found.notices:
        print_note(notice)
    return 1 if found.fault else 0


def _erase(register: Register, numbers: list[int], officer: str, out: TextIO) -> None:
    if not officer:
        raise XaiError("An erasure is entered under a name. Give --officer NAME.")
    cases = {each.number: each.case for each in register.entries()}
    if unknown := [str(each) for each in numbers if each not in cases]:
        raise XaiError(
            "The register has no entry {numbers:listing,6,or}, so nothing was erased. See --list.",
            numbers=unknown,
        )
    for case in dict.fromkeys(cases[each] for each in numbers):
        erasure = register.erase(case, officer)
        said = "Entry {number} erases the application of entry {erased}."
        print(tr(said, number=erasure.number, erased=case), file=out)
    print_note(ERASED)


def _back_up(register: Register, place: str, out: TextIO) -> None:
    if place and Path(place).is_dir():
        place = str(dated_backup(register, Path(place)))
    else:
        register.backup(place)
    print(tr("Wrote {file}", file=place), file=out)


def _audit(arguments: Namespace, out: TextIO) -> int:
    # These load the engine and Qt, which a list or a check can do without.
    from xai_desktop.cli.reporting import check_report_path
    from xai_desktop.lending.audit.auditing import audit_steps
    from xai_desktop.lending.audit.findings import findings
    from xai_desktop.ui.charts.render import offscreen_app
    from xai_desktop.ui.documents.audit_report import audit_report
    from xai_desktop.ui.documents.report import encoded_report
    from xai_desktop.workspace.disk import write_file

    period = Period(getattr(arguments, "from") or date.min, arguments.to or date.max)
    check_report_path(path := Path(arguments.audit))
    spare_inputs(arguments.registers, [path])
    paths = [*map(Path, arguments.registers)]
    with tqdm(
        total=1.0, bar_format="{l_bar}{bar}| {remaining}", delay=2, leave=False, disable=None
    ) as bar:
        for news in audit_steps(paths, period, arguments.trust, arguments.python):
            bar.update(news.progress - bar.n)
    assert news.audit is not None
    offscreen_app()
    write_file(path, encoded_report(audit_report(news.audit), path))
    found = findings(news.audit)
    print(*(inert(each.text.text) for each in found), sep="\n", file=out)
    if any(each.omission == "consent" for each in news.audit.packages):
        print_note(tr("--trust lets a package run its code."))
    print(tr("Wrote {file}", file=path), file=sys.stderr)
    return int(found[0].gravity == "bad")
