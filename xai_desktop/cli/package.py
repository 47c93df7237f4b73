"""`xai-desktop package`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from xai_desktop.cli.arguments import add_source_flags
from xai_desktop.cli.decide_basis import given_policy
from xai_desktop.cli.printing import inert, print_note
from xai_desktop.cli.sources import input_files, open_workspace
from xai_desktop.engine.validation.cohort import column_named
from xai_desktop.errors import XaiError
from xai_desktop.files.atomic import spare_inputs
from xai_desktop.lending.package import open_package, peek_package, version_notice
from xai_desktop.lending.policy import Policy
from xai_desktop.lending.proofing import PolicyProof, proof_steps
from xai_desktop.lending.proofing.workbook import proof_workbook
from xai_desktop.lending.signing import is_trusted, read_key
from xai_desktop.lending.templates import TemplateShelf
from xai_desktop.lending.terms import require_classifier
from xai_desktop.messages import Phrase, tr
from xai_desktop.workspace.decisions import preparing
from xai_desktop.workspace.disk import write_file
from xai_desktop.workspace.packaging import package_bytes
from xai_desktop.workspace.tables.pairing import TablePairing


def add_flags(parser: ArgumentParser) -> None:
    add_source_flags(parser)
    add = parser.add_argument
    add("--policy", metavar="P.toml", help="the loans example has its own")
    add("--key", required=True, metavar="KEY", help="from `xai-desktop key --out KEY`")
    add("--out", required=True, metavar="B.xaipack")
    add("--previous", metavar="OLD.xaipack", help="show whose decision or reasons change")
    add("--by", action="append", default=[], metavar="COLUMN", help="also give approval by it")
    add("--findings", metavar="XLSX", help="also write the check, with every changed application")
    add("--proofs", metavar="PDF", help="also write a proof of each kind of letter, for counsel")


def run(arguments: Namespace, out: TextIO) -> int:
    policy, key = given_policy(arguments, Phrase("A package")), read_key(arguments.key)
    _check_outputs(arguments, policy)
    with ExitStack() as stack:
        previous = None
        if arguments.previous:
            is_ours = peek_package(arguments.previous)[0].fingerprint == key.fingerprint
            previous = open_package(arguments.previous, arguments.trust, arguments.python, is_ours)
            stack.enter_context(closing(previous))
        workspace, pairing = stack.enter_context(open_workspace(arguments))
        require_classifier(pairing.model, pairing.kind)
        assert isinstance(pairing, TablePairing)
        for name in arguments.by:
            column_named(pairing.table, name, Phrase("the data"))
        decider, applicants = workspace.run(preparing(pairing, policy))
        # Made first, so that a refusal does not wait for the check. It is written only after it.
        content = package_bytes(pairing, decider, key)
        earlier = previous.decider if previous else None
        proof = _whole(proof_steps(decider, applicants, TemplateShelf(), pairing.table, earlier))
        print("\n".join(map(inert, proof.lines(arguments.by))), file=out)
        _write_reports(proof, arguments)
    write_file(arguments.out, content)
    stamp = peek_package(content)[0]
    clash = version_notice(content, previous.content) if previous else None
    notes = [clash.text] if clash else []
    if not policy.name.strip():
        notes.append(
            tr("The policy has no `name`, so the package is called “{name}”.", name=stamp.name)
        )
    if not policy.version.strip():
        notes.append(
            tr(
                "The policy has no `version`, so it is {version}, from its content.",
                version=stamp.version,
            )
        )
    if not is_trusted(key.fingerprint):
        command = f"xai-desktop key --trust {key.fingerprint}"
        notes.append(tr("To open it on this profile: {command}", command=command))
    for note in notes:
        print_note(note)
    wrote = Phrase(
        "Wrote {file}: “{name}”, version {version}, signed by “{signer}” ({fingerprint}).",
        file=arguments.out,
        name=stamp.name,
        version=stamp.version,
        signer=stamp.signer,
        fingerprint=stamp.fingerprint,
    )
    print(wrote, file=sys.stderr)
    return 0


def _check_outputs(arguments: Namespace, policy: Policy) -> None:
    given = (arguments.policy, arguments.key, arguments.previous)
    outputs = {".xaipack": arguments.out, ".xlsx": arguments.findings, ".pdf": arguments.proofs}
    spare_inputs((*input_files(arguments), *given, *policy.files), outputs.values())
    for suffix, path in outputs.items():
        if path is not None and Path(path).suffix.lower() != suffix:
            raise XaiError(
                "That cannot be saved as “{name}”. End the name in {suffix}.",
                name=path,
                suffix=suffix,
            )
        if path is not None and not Path(path).absolute().parent.is_dir():  # the check takes long
            raise XaiError("There is no folder for “{name}”. Make it first.", name=path)


def _write_reports(proof: PolicyProof, arguments: Namespace) -> None:
    if arguments.findings:
        write_file(arguments.findings, proof_workbook(proof, arguments.by))
    if arguments.proofs:
        from xai_desktop.ui.documents.letter import font_warning, save_steps

        if warning := font_warning(chain(*save_steps(proof.letters, arguments.proofs))):
            print_note(warning)


def _whole(steps: Iterator[PolicyProof]) -> PolicyProof:
    proof = next(steps)
    with tqdm(total=proof.total, unit=f" {tr('rows')}", mininterval=0.5, disable=None) as bar:
        for proof in steps:
            bar.update(proof.done - bar.n)
    return proof
