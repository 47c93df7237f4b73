"""Finding the Pythons on this computer, and what each has installed."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from xai_desktop.errors import XaiError

_PROGRAMS = ("bin/python", "bin/python3", "Scripts/python.exe", "python.exe")
_IN_HOME = (
    *(".virtualenvs/*", ".venvs/*", "venvs/*", "Envs/*", ".venv", "venv", ".conda/envs/*"),
    *(".pyenv/versions/*", ".local/share/virtualenvs/*", ".cache/pypoetry/virtualenvs/*"),
    *("*conda3", "*conda3/envs/*", "miniforge3", "miniforge3/envs/*", "micromamba/envs/*"),
    "AppData/Local/Programs/Python/Python3*",
)
_LIBRARIES = {
    "scikit_learn": "scikit-learn",
    "xgboost": "XGBoost",
    "xgboost_cpu": "XGBoost",
    "lightgbm": "LightGBM",
    "catboost": "CatBoost",
    "transformers": "transformers",
}


@dataclass(frozen=True)
class Python:
    path: str
    name: str  # of its environment
    libraries: dict[str, str]  # "scikit-learn": "1.3.2"

    def suits(self, library: str, version: str) -> bool:
        return self.libraries.get(library, "").split(".")[:2] == version.split(".")[:2]


def interpreter(given: str | os.PathLike[str]) -> str:
    """The program for a path, an environment's folder or a command. Links are not followed:
    an environment's python is a link to one that lacks its packages."""
    path = Path(given).expanduser()
    found = _program_in(path) if path.is_dir() else shutil.which(str(path))
    if found is None:
        raise XaiError(
            "There is no Python at “{given}”. Give the python program, or the folder of its "
            "environment.",
            given=given,
        )
    return os.path.abspath(found)


def find_pythons(near: str | os.PathLike[str] | None = None) -> list[Python]:
    """Environments beside the file `near`, in the usual places and on the PATH. None is run."""
    found = {}
    for folder in _environments(near):
        if program := _program_in(folder):
            found[folder.resolve()] = inspect_python(program)
    found.pop(Path(sys.prefix).resolve(), None)
    return list(found.values())


def inspect_python(given: str | os.PathLike[str]) -> Python:
    program = Path(interpreter(given))
    root = program.parents[1] if program.parent.name in ("bin", "Scripts") else program.parent
    libraries = {}
    for packages in ("Lib/site-packages", "lib/python3*/*-packages"):
        for record in root.glob(f"{packages}/*-info"):
            match = re.match(r"(\w+)-(\d+(\.\d+)*)", record.name)
            if match and match[1].lower() in _LIBRARIES:
                libraries[_LIBRARIES[match[1].lower()]] = match[2]
    return Python(str(program), root.name or str(root), dict(sorted(libraries.items())))


def _environments(near: str | os.PathLike[str] | None) -> Iterator[Path]:
    for folder in list(Path(near).absolute().parents)[:3] if near else ():
        for marker in ("*/pyvenv.cfg", "*/conda-meta"):
            yield from sorted(found.parent for found in folder.glob(marker))
    yield from (
        Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if name in os.environ
    )
    for pattern in _IN_HOME:
        yield from sorted(Path.home().glob(pattern))
    for folder in map(Path, filter(None, os.get_exec_path())):
        yield folder.parent if folder.name in ("bin", "Scripts") else folder


def _program_in(folder: Path) -> str | None:
    return next(filter(None, (shutil.which(str(folder / name)) for name in _PROGRAMS)), None)
