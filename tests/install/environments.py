"""New Python environments that take no download: dependencies are linked from this one."""

import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


def pip(*words):
    done = subprocess.run([sys.executable, "-m", "pip", *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def install(source, folder, extras=()):
    """It holds only what the project declares, so an undeclared import fails. Gives its python."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    optional = [line for extra in extras for line in project["optional-dependencies"][extra]]
    for needed in _closure(project["dependencies"] + optional):
        for top in {file.parts[0] for file in needed.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(needed.locate_file(top))
    python = folder / "bin" / "python"
    pip("--python", python, "install", "--no-deps", source)
    pip("--python", python, "check")
    return python


def _closure(lines):
    found = {}
    while lines:
        wanted = Requirement(lines.pop())
        applies = not wanted.marker or wanted.marker.evaluate({"extra": ""})
        if applies and wanted.name not in found:
            found[wanted.name] = distribution(wanted.name)
            lines += found[wanted.name].requires or ()
    return found.values()
