"""What `xai-desktop decide` decides with: a package, or a model and a policy."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from xai_desktop.cli.printing import print_note
from xai_desktop.cli.sources import input_files, open_workspace, reading_options, unanswered
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.results import doubt_in
from xai_desktop.errors import XaiError
from xai_desktop.files.atomic import spare_inputs
from xai_desktop.files.tables import AmbiguousTableError, ImportOptions
from xai_desktop.lending.applicants import Applicants
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.decider import Decider
from xai_desktop.lending.intake import read_applications
from xai_desktop.lending.package import Package, open_package
from xai_desktop.lending.policy import Policy, example_policy, read_policy
from xai_desktop.lending.record import decision_record
from xai_desktop.lending.register.store import default_path
from xai_desktop.lending.templates import TemplateShelf
from xai_desktop.lending.terms import require_classifier
from xai_desktop.messages import Message, Phrase
from xai_desktop.workspace.decisions import preparing
from xai_desktop.workspace.opening import Question
from xai_desktop.workspace.saved.saving import save_decision, save_packaged_decision
from xai_desktop.workspace.tables.pairing import TablePairing

# What a package settles, by flag.
_FIXED = {
    "--model": "model",
    "--example": "example",
    "--policy": "policy",
    "--with": "companions",
    "--preparation": "preparation",
}


@dataclass(frozen=True)
class DecidingBasis:
    decider: Decider
    applicants: Applicants
    templates: TemplateShelf
    save: Callable[[str, Casework], None]
    package: Package | None = None


def register_path(arguments: Namespace) -> Path | None:
    if arguments.register is not None:
        return Path(arguments.register)
    return None if arguments.package is None else default_path()


@contextmanager
def from_package(arguments: Namespace) -> Iterator[DecidingBasis]:
    if given := [flag for flag, name in _FIXED.items() if getattr(arguments, name)]:
        raise XaiError(
            "A package fixes the model and the policy. Leave out {flags:listing,8}.",
            flags=given,
        )
    if not arguments.data:
        raise XaiError("--package needs the applications. Give their file with --data.")
    _check_outputs(arguments, (arguments.package, arguments.data))
    with closing(open_package(arguments.package, arguments.trust, arguments.python)) as package:
        options = ImportOptions(**reading_options(arguments))
        decider = _for_this_file(package.decider, arguments)
        try:
            applicants = read_applications(arguments.data, decider, options)
        except AmbiguousTableError as doubt:
            raise unanswered(Question("reading", doubt)) from doubt
        for notice in applicants.notices:
            print_note(notice)
        yield DecidingBasis(
            decider,
            applicants,
            package.templates,
            lambda path, work: save_packaged_decision(path, work, arguments.package),
            package,
        )


def _for_this_file(decider: Decider, arguments: Namespace) -> Decider:
    """`--label` and `--ignore` name columns that are passed over anyway, unless they are inputs."""
    unused = [name for name in (arguments.label, *arguments.ignore) if name]
    if needed := match_columns(unused, decider.comparison.schema.names):
        raise XaiError(
            "The package's model takes {names:quoted}. Leave that out of --label and --ignore.",
            names=list(needed),
        )
    renamed = {**decider.conventions.renamed, **dict(arguments.rename)}
    conventions = replace(decider.conventions, renamed=renamed)
    return Decider(decider.model, decider.policy, decider.comparison, conventions)


@contextmanager
def from_model(arguments: Namespace) -> Iterator[DecidingBasis]:
    policy = given_policy(arguments, Phrase("A decision"))
    _check_outputs(arguments, (*input_files(arguments), arguments.policy, *policy.files))
    with open_workspace(arguments) as (workspace, pairing):
        require_classifier(pairing.model, pairing.kind)
        if arguments.sign_off is not None and (doubt := doubt_in(pairing.notices)):
            raise XaiError("No letter can be signed. {doubt} See `xai-desktop score`.", doubt=doubt)
        assert isinstance(pairing, TablePairing)
        decider, applicants = workspace.run(preparing(pairing, policy))
        yield DecidingBasis(
            decider,
            applicants,
            TemplateShelf(),
            lambda path, work: save_decision(path, pairing, decision_record(work)),
        )


def given_policy(arguments: Namespace, what: Message) -> Policy:
    """`what` needs it."""
    if not (path := arguments.policy or example_policy(arguments.example)):
        raise XaiError(
            "{what} needs a policy. Give --policy, a TOML file with at least `adverse_class` and "
            "`cutoff`.",
            what=what,
        )
    return read_policy(path)


def _check_outputs(arguments: Namespace, inputs: tuple[str | None, ...]) -> None:
    register = register_path(arguments)
    named = {"--letter": arguments.letter, "--save": arguments.save, "--register": register}
    written = {flag: Path(path) for flag, path in named.items() if path}
    for flag, path in written.items():
        if same := [
            other for other, its in written.items() if other != flag and _is_same(path, its)
        ]:
            raise XaiError(
                "{flag} and {other} name the same file. Give each its own.",
                flag=flag,
                other=same[0],
            )
    spare_inputs(inputs, written.values())
    spare_inputs([str(default_path())], (arguments.letter, arguments.save))


def _is_same(one: Path, other: Path) -> bool:
    return (
        one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
    )
