"""Starting the same program again, at the place where the user was."""

import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from typing import Any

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
        # A preparation may be too long for a variable. The next window remembers or finds it.
        source = {key: v for key, v in pairing.source.to_json().items() if key != "preparation"}
        return cls(tab=tab, source=source, row=workspace.state.row)

    @classmethod
    def handed_over(cls) -> "Resumption | None":
        """By the window that started this one. Programs that this one starts do not get it."""
        text = os.environ.pop(_VARIABLE, "")
        return cls(**json.loads(text)) if text else None


def start_again(resumption: Resumption | None, python: str | None) -> None:
    """Call it once the window has closed, and let go of its files."""
    # What stood before the app's own arguments: a script, a launcher, or "-m xai_desktop".
    script = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    command = [sys.executable, *([] if getattr(sys, "frozen", False) else script)]
    if python:
        command.append(f"--python={python}")
    handed = {_VARIABLE: json.dumps(asdict(resumption))} if resumption else {}
    subprocess.Popen(command, env=os.environ | handed)
