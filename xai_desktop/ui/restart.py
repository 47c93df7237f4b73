"""Starting the same program again, at the place where the user was."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from xai_desktop import paths
from xai_desktop.ui.tabs import VIEWS
from xai_desktop.workspace.workspace import Workspace

_VARIABLE = "XAI_DESKTOP_RESUME"


@dataclass(frozen=True, kw_only=True)
class Resumption:
    """The first of `unsaved`, `saved` and `source` that is given is opened. It holds no trust."""

    tab: str
    unsaved: str = ""  # the name of a recovery file
    saved: str = ""
    source: dict[str, Any] = field(default_factory=dict)  # a `Source` as JSON
    row: int = 0

    @classmethod
    def of(cls, workspace: Workspace, tab: str) -> "Resumption | None":
        """Every start opens the package that was in use, so an officer needs none."""
        saver, pairing = workspace.saver, workspace.pairing
        if workspace.branch.package:
            return None
        if saver.recovery_name:
            return cls(tab=tab, unsaved=saver.recovery_name)
        if saver.path:
            return cls(tab=tab, saved=str(saver.path))
        if pairing is None:
            return cls(tab=tab)
        return cls(tab=tab, source=pairing.source.to_json(), row=workspace.state.row)

    @classmethod
    def handed_over(cls) -> "Resumption | None":
        """By the window that started this one, and only once."""
        if not os.environ.pop(_VARIABLE, ""):
            return None
        from pydantic import TypeAdapter  # only a restart waits for it

        with suppress(OSError, ValueError):
            content = _file().read_bytes()
            _file().unlink()
            found = TypeAdapter(cls).validate_python(json.loads(content))
            return found if found.tab in (tab.name for tab in VIEWS) else None
        return None


def start_again(resumption: Resumption | None, python: str | None) -> None:
    """Call it once the window has closed, and let go of its files."""
    # What stood before the app's own arguments: a script, a launcher, or "-m xai_desktop".
    script = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    command = [sys.executable, *([] if getattr(sys, "frozen", False) else script)]
    if python:
        command.append(f"--python={python}")
    environment = dict(os.environ)
    if resumption:
        with suppress(OSError):  # unsaved work is then offered as at any start
            _file().write_text(json.dumps(asdict(resumption)), "utf-8")
            environment[_VARIABLE] = "1"
    subprocess.Popen(command, env=environment)


def _file() -> Path:
    """A source's preparation may be too long for a variable."""
    return paths.user_folder() / "resume.json"
