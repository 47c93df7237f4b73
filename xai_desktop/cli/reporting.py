"""Writing a report without a window."""

from collections.abc import Sequence
from pathlib import Path

from xai_desktop.cli.printing import print_note
from xai_desktop.errors import XaiError
from xai_desktop.messages import tr
from xai_desktop.workspace.disk import write_file
from xai_desktop.workspace.report import Outline, Request
from xai_desktop.workspace.reporting import standard
from xai_desktop.workspace.reporting.dossier import ReportedCase, compiler
from xai_desktop.workspace.reporting.reporting import Reporting
from xai_desktop.workspace.workspace import Workspace


def check_report_path(path: str | Path) -> None:
    """Refuses, before any long work, a report that could not be saved."""
    from xai_desktop.ui.documents.report import check_format  # it loads Qt

    check_format(path := Path(path))
    if not path.parent.is_dir():
        raise XaiError("There is no folder “{folder}” for the report.", folder=path.parent)


def write_report(
    workspace: Workspace, requests: Sequence[Request], path: str | Path, title: str
) -> None:
    """These exhibits, under the headings of their topics."""
    write_outline(workspace, standard.by_topic(title, requests), Path(path))


def standard_report(workspace: Workspace) -> Outline:
    reporting, requests = Reporting(workspace, {}), standard.candidates(workspace.document)
    reporting.want(requests)
    workspace.wait(lambda: standard.have_answered(requests, reporting))
    outline, faults = standard.standard_outline(workspace.document, requests, reporting)
    reporting.want(())
    if not outline.entries:
        raise XaiError("There is nothing to report. {faults}", faults=faults)
    if faults:
        print_note(tr("some analyses are left out. {faults}", faults=faults))
    return outline


def write_outline(
    workspace: Workspace, outline: Outline, path: Path, remarks: Sequence[str] = ()
) -> list[str]:
    """Gives the reasons why some of its pins could not be worked out, as the report does."""
    from xai_desktop.lessons.texts import Library
    from xai_desktop.ui.charts.render import offscreen_app
    from xai_desktop.ui.documents.report import encoded_report
    from xai_desktop.ui.overview.pins import NEEDS
    from xai_desktop.ui.report.content import outline_report

    reporting = Reporting(workspace, NEEDS)
    reporting.want(outline.pinned)
    workspace.wait(lambda: reporting.done)
    compiled = compiler(workspace, outline, reporting)()
    problems = [each.problem for each in compiled.standings if each.problem and not each.is_idle]
    for found in (each.found for each in compiled.standings):
        problems += found.problems.values() if isinstance(found, ReportedCase) else ()
    reporting.want(())
    workspace.wait()  # no worker may be the one to collect a chart
    offscreen_app()
    write_file(path, encoded_report(outline_report(compiled, Library(), remarks), path))
    return list(dict.fromkeys(problems))
