"""`xai-desktop decide`."""

import getpass
import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from tqdm import tqdm

from xai_desktop.cli.arguments import add_source_flags
from xai_desktop.cli.decide_basis import DecidingBasis, from_model, from_package, register_path
from xai_desktop.cli.printing import IN_DOUBT, inert, print_note
from xai_desktop.engine.steps import finish, last
from xai_desktop.errors import XaiError
from xai_desktop.files.atomic import replacing
from xai_desktop.lending.applicants import Applicant
from xai_desktop.lending.batch import Batch, BatchOrder, batch_steps
from xai_desktop.lending.batch_entering import issue_batch, leave_out_moved
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.deadlines import notice_due
from xai_desktop.lending.decision import Review, timestamp
from xai_desktop.lending.letter import CANNOT_SIGN, Letter, write_letter
from xai_desktop.lending.lines import decision_lines
from xai_desktop.lending.read_value import are_only_unusual
from xai_desktop.lending.recall import Recalled, kept_apart, recall, with_typed_details
from xai_desktop.lending.register.entry import Entry
from xai_desktop.lending.register.store import Register, kind_of
from xai_desktop.lending.resuming import carried_review, issued_letter
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.workspace.disk import write_file


def add_flags(parser: ArgumentParser) -> None:
    add_source_flags(parser)
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument("--row", type=int, metavar="N", help="a data row, counted from 0")
    who.add_argument("--rows", choices=["all"], help="letters for the whole file")
    add = parser.add_argument
    add("--policy", metavar="P.toml", help="the loans example has its own")
    add("--package", metavar="B.xaipack", help="head office's, in place of a model and a policy")
    add("--register", metavar="R", help="enter it there; under a package, this profile's if none")
    add("--json", action="store_true")
    add("--letter", metavar="PDF", help="also write the letter")
    add("--sign-off", metavar="NAME", help="who signs the letters; else drafts")
    add("--reprint", action="store_true", help="with --rows all: also letters issued before")
    add("--save", metavar="F.xai", help="also save a record that can be verified")


def run(arguments: Namespace, out: TextIO) -> int:
    path = register_path(arguments)
    if arguments.rows and (arguments.save or not (arguments.letter or path)):
        raise XaiError("--rows all writes letters: give --letter, and leave out --save.")
    if arguments.letter and Path(arguments.letter).suffix.lower() != ".pdf":
        raise XaiError(
            "A letter cannot be saved as “{letter}”. End the name in .pdf.", letter=arguments.letter
        )
    if arguments.sign_off is not None and not (arguments.letter or arguments.save):
        raise XaiError("--sign-off signs a letter: give --letter or --save too.")
    if arguments.reprint and not (arguments.rows and arguments.letter and path):
        raise XaiError("--reprint needs --rows all, --letter, and a package or a register.")
    with (from_model if arguments.package is None else from_package)(arguments) as basis:
        if arguments.rows:
            _decide_all(basis, Register(path) if path else None, arguments, out)
        else:
            in_file = _row(basis, arguments.row)
            _decide_one(basis, in_file, Register(path) if path else None, arguments, out)
    return 0


def _row(basis: DecidingBasis, row: int) -> Applicant:
    if row not in range(count := len(basis.applicants)):
        raise XaiError(
            "There is no row {row}: the data's rows run from 0 to {last}.", row=row, last=count - 1
        )
    return basis.applicants.at(row)


def _decide_one(
    basis: DecidingBasis,
    in_file: Applicant,
    register: Register | None,
    arguments: Namespace,
    out: TextIO,
) -> None:
    decider, faults = basis.decider, basis.applicants.faults(arguments.row)
    found = _recalled(in_file, faults, register)
    if found.applicant.corrects is not None:  # an officer has seen to them
        faults = {}
    if not are_only_unusual(faults):
        raise XaiError(
            "Application “{reference}” is not decided. {faults:sentences} Correct the file.",
            reference=in_file.reference,
            faults=faults.values(),
        )
    work = Casework(
        policy=decider.policy,
        comparison=decider.comparison,
        applicant=found.applicant,
        decision=finish(decider.assess(found.applicant))[1],
        package=basis.package.stamp if basis.package else None,
    )
    work = replace(work, review=carried_review(work, found.work))
    notes = [fault.text for fault in faults.values()] + _register_notes(found, register)

    def enter(work: Casework) -> Entry | None:
        kind, content = kind_of(work, found.work), basis.package.content if basis.package else None
        return register.add(kind, work, _officer(arguments), content) if register else None

    with ExitStack() as drafts:
        try:
            if faults and arguments.sign_off is not None:
                raise XaiError(
                    "{faults:sentences} It cannot be signed off until that is confirmed in the "
                    "window.",
                    faults=faults.values(),
                )
            written = _with_letter(work, basis, arguments)
            pdf = _painted([written.letter]) if arguments.letter and written.letter else b""
            # So that no letter counts as issued whose folder cannot be written in.
            paths = filter(None, (arguments.save, arguments.letter))
            files = {path: drafts.enter_context(replacing(path)) for path in paths}
        except XaiError:
            enter(work)  # the decision stands, though its letter cannot be written
            raise
        entry = enter(work := written)
        if arguments.letter:
            files[arguments.letter].write_bytes(pdf)
        if arguments.save:
            basis.save(str(files[arguments.save]), work)
    if arguments.letter and work.letter:
        _tell_written([work.letter], arguments.letter, bool(work.decision.doubt))
    if arguments.json:
        _print_json(work.decision.to_dict(), out)
    else:
        lines = [IN_DOUBT.text] * bool(work.decision.doubt) + [
            *decision_lines(work, _due(work, entry))
        ]
        print("\n".join(map(inert, lines)), file=out)
        notes = [notice.text for notice in work.decision.notices] + notes
    for note in notes:
        print_note(note)
    if register and entry:
        said = tr(
            "Entered in “{file}” as number {number}.", file=register.path, number=entry.number
        )
        print(said, file=sys.stderr)


def _recalled(in_file: Applicant, faulty: Collection[str], register: Register | None) -> Recalled:
    """Only an officer's correction stands in for the row. Another name is another application."""
    found = recall(register, in_file, faulty) if register else Recalled(in_file)
    if not found.work or (found.applicant.corrects is not None and not found.clash):
        return found
    if not found.clash:
        return replace(found, applicant=with_typed_details(in_file, found))
    if in_file.name.casefold() not in ("", found.work.applicant.name.casefold()):
        return Recalled(kept_apart(in_file))
    return replace(found, applicant=replace(in_file, origin=found.work.applicant.origin))


def _register_notes(found: Recalled, register: Register | None) -> list[str]:
    notes = []
    if found.applicant.corrects is not None:
        notes.append(tr("It is decided on the corrected values that the register has."))
    elif found.work and found.work.applicant.inputs != found.applicant.inputs:
        notes.append(
            tr("The register has this application with other values, which these correct.")
        )
    if register and (sent := issued_letter(register, found)):
        notes.append(
            tr("A letter for it was signed off before, on {day:day}.", day=sent.review.signed[:10])
        )
    return notes


def _with_letter(work: Casework, basis: DecidingBasis, arguments: Namespace) -> Casework:
    review, decision = work.review, work.decision
    if arguments.sign_off is not None:
        review = replace(review, reviewer=arguments.sign_off, signed=timestamp())
    if not (arguments.letter or review.signed or (arguments.save and not decision.stop)):
        return work
    if review.signed and decision.disagreement and not review.override:
        raise XaiError(
            "It cannot be signed off until it has been reviewed in the window. {why}",
            why=decision.disagreement,
        )
    template = basis.templates.for_policy(work.policy)
    letter = write_letter(template, work.policy, work.applicant, decision, review)
    if review.signed and letter.lacking:
        raise XaiError(
            "The letter cannot be signed off without {lacking:listing,12}. Complete the "
            "policy, or leave out --sign-off for a draft.",
            lacking=letter.needs,
        )
    return replace(work, review=review, letter=letter)


def _due(work: Casework, entry: Entry | None) -> date | None:
    """Without a register or a date, nothing says when the application came in."""
    if entry:
        return date.fromisoformat(entry.due) if entry.due else None
    if not work.applicant.date or work.review.signed:
        return None
    return notice_due(work.policy, work.applicant, date.today())


def _decide_all(
    basis: DecidingBasis, register: Register | None, arguments: Namespace, out: TextIO
) -> None:
    decider, applicants, package, name = (
        basis.decider,
        basis.applicants,
        basis.package,
        arguments.sign_off,
    )
    order = BatchOrder(
        review=Review() if name is None else Review(reviewer=name, signed=timestamp()),
        writes=bool(arguments.letter),
        reprint=arguments.reprint,
        package=package.stamp if package else None,
        enters="all" if register else "letters",
        decides_unusual=True,
    )
    template = basis.templates.for_policy(decider.policy)
    steps = batch_steps(decider, applicants, template, order, register)
    batch: Batch = last(
        iter(tqdm(steps, total=len(applicants), unit=f" {tr('rows')}", mininterval=0.5))
    )
    pdf = _painted(batch.letters)
    if register:
        while leave_out_moved(batch, register):
            pdf = _painted(batch.letters)
        content = package.content if package else None
        issue_batch(batch, register, _officer(arguments), content, arguments.letter, pdf)
    elif pdf:
        write_file(arguments.letter, pdf)
    if pdf:
        _tell_written(batch.letters, arguments.letter, bool(batch.items[0].work.decision.doubt))
    if arguments.json:
        _print_json(
            [{"row": each.row, **each.work.decision.to_dict()} for each in batch.chosen], out
        )
    print(inert(batch.summary()), file=sys.stderr)


def _officer(arguments: Namespace) -> str:
    return (arguments.sign_off or "").strip() or getpass.getuser()


def _painted(letters: Sequence[Letter]) -> bytes:
    pdf = bytearray()
    if letters:
        from xai_desktop.ui.documents.letter import font_warning, letter_steps

        if warning := font_warning(chain.from_iterable(letter_steps(letters, pdf.extend))):
            print_note(warning)
    return bytes(pdf)


def _tell_written(letters: Sequence[Letter], path: str, in_doubt: bool) -> None:
    said = Phrase("Wrote {file}, signed off.", file=path)
    if drafts := sum(letter.is_draft for letter in letters):
        marked = (
            Phrase(
                "Wrote {file}, with {drafts:,} of its letters marked DRAFT.",
                file=path,
                drafts=drafts,
            )
            if letters[1:]
            else Phrase("Wrote {file}, marked DRAFT.", file=path)
        )
        how = Phrase("A complete letter is signed off with --sign-off NAME.")
        said = joined(marked, CANNOT_SIGN if in_doubt else how)
    print(said, file=sys.stderr)
    for note in dict.fromkeys(note for letter in letters for note in letter.remarks):
        print_note(note)


def _print_json(value: Any, out: TextIO) -> None:
    print(json.dumps(value, indent=2, allow_nan=False), file=out)
