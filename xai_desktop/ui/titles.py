"""What the window says that it has open."""

from typing import NamedTuple

from xai_desktop.messages import tr
from xai_desktop.ui.widgets import isolate
from xai_desktop.workspace.workspace import Workspace

NAME = "XAI Desktop"


class WindowTitles(NamedTuple):
    title: str  # in the title bar
    subject: str  # beside the tabs


def titles_of(workspace: Workspace) -> WindowTitles:
    if package := workspace.branch.package:
        version = tr("version {version}", version=isolate(package.stamp.version))
        title = f"{isolate(package.stamp.name)} · {version}"
        signed = tr("signed by {signer}", signer=isolate(package.stamp.signer))
        return WindowTitles(f"{title} – {NAME}", f"{title} · {signed}")
    saver, pairing = workspace.saver, workspace.pairing
    title, subject = "", ""
    if case := saver.shown and saver.shown.case:
        title, subject = case.title, f"{case.title} · {tr('saved results')}"
    elif pairing:
        title, is_alone = pairing.title, len(workspace.document.states) == 1
        subject = f"{pairing.title} · {pairing.model.title}" if is_alone else ""
    title = saver.path.name if saver.path else title
    parts = subject, tr("unsaved") if saver.modified else ""
    return WindowTitles(
        f"{'• ' * saver.modified}{title}{' – ' * bool(title)}{NAME}",
        " · ".join(filter(None, parts)),
    )
