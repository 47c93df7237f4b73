"""What a report must state of each model with its data, and of its pinned cases."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from xai_desktop.files.saved import SavedCase, SavedWork
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.report import CasePin, Outline, Remark, tokens_of
from xai_desktop.workspace.reporting.reporting import Reporting
from xai_desktop.workspace.reporting.side_work import Standing
from xai_desktop.workspace.saved.saving import gathered
from xai_desktop.workspace.state import CaseState, ExplainWork


class Dossier(NamedTuple):
    title: str
    pairing: Pairing  # as it decides
    work: SavedWork  # for its files and its facts
    groups: tuple[tuple[str, ...], ...]  # the columns that exhibits count as one


class Compilation(NamedTuple):
    """An outline with all that has been worked out for it."""

    outline: Outline
    standings: list[Standing]  # of its entries; a pinned case is found as a `ReportedCase`
    dossiers: dict[str, Dossier]  # by token, the first to be used first


class ReportedCase(NamedTuple):
    case: SavedCase
    problems: dict[str, str]  # by method


def compiler(
    workspace: BaseWorkspace, outline: Outline, reporting: Reporting
) -> Callable[[], Compilation]:
    """Takes the work as it is now. What it gives may read and hash, so use a worker for that."""
    tokens = dict.fromkeys(token for pin in outline.pinned for token in tokens_of(pin))
    states = list(filter(None, map(workspace.document.state_of, tokens)))
    standings = [
        Standing() if isinstance(entry, Remark) else reporting.standing(entry)
        for entry in outline.entries
    ]
    dossiers = {
        each.token: partial(
            _dossier,
            workspace.title(each.pairing),
            workspace.deciding(each.pairing),
            each.case.groups,
        )
        for each in states
    }
    return partial(_compiled, outline, standings, dossiers)


def _dossier(title: str, pairing: Pairing, groups: tuple[tuple[str, ...], ...]) -> Dossier:
    return Dossier(title, pairing, gathered(pairing, CaseState(), ExplainWork()), groups)


def _compiled(
    outline: Outline, standings: Sequence[Standing], makers: Mapping[str, Callable[[], Dossier]]
) -> Compilation:
    dossiers = {token: make() for token, make in makers.items()}

    def whole(entry: object, standing: Standing) -> Standing:
        if not (isinstance(entry, CasePin) and standing.found):
            return standing
        work, problems, _ = standing.found
        case = gathered(dossiers[entry.pairing].pairing, entry.case, work).case
        assert case is not None
        return standing._replace(found=ReportedCase(case, problems))

    return Compilation(outline, list(map(whole, outline.entries, standings)), dossiers)
