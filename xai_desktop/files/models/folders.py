"""Finding the model, its companions and its data among a folder's files. Nothing is run."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from xai_desktop.engine.preparation.companions import parts_of
from xai_desktop.errors import XaiError
from xai_desktop.files.models.companions import LIST_SUFFIXES, read_list
from xai_desktop.files.models.formats import SUFFIXES, format_of, onnx_export
from xai_desktop.files.models.records import OutsideMatrix, rebuilt
from xai_desktop.wording import quoted

Role = Literal["model", "companion", "preparation", "table", "script", "other"]
MOST_FILES = 5000
_DEEPEST = 5
_LARGEST_COMPANION = 30_000_000  # bytes; a larger pickle is taken for a model without reading it
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".data")
_NOT_THE_USERS = re.compile(r"[.~].*|__\w+__|v?env|site-packages|node_modules|catboost_info")
_COMPANION = re.compile(r"(?i)scal|encod|vectori|tfidf|imput|preproc|transform|column|feature")
_LIST = re.compile(r"(?i)col(umn)?s|feature|input|encod|mapping")


class SeveralModels(XaiError):
    def __init__(self, folder: Path, models: Sequence[Path]) -> None:
        self.models = tuple(map(str, models))
        names = quoted(each.relative_to(folder).as_posix() for each in models)
        super().__init__(
            "“{name}” holds several models: {names}. Name the one to open.",
            name=folder.name,
            names=names,
        )


class Found(NamedTuple):
    model: str
    companions: tuple[str, ...]
    preparation: str | None
    tables: tuple[str, ...]


def role_of(path: Path) -> Role:
    suffix = path.suffix.lower()
    if suffix == ".toml":
        return "preparation"
    kind = format_of(path)
    if kind == "pickle":
        return _pickle_role(path)
    if kind == "skops" and _COMPANION.search(path.stem):
        return "companion"
    if kind is not None:
        return "script" if kind == "script" else "model"
    if suffix == ".json" or (suffix in LIST_SUFFIXES and _LIST.search(path.stem)):
        return "companion"
    return "table" if suffix in (*_TABLES, ".txt") else "other"


def is_plain_folder(path: Path) -> bool:
    """A folder that is not itself a model, as a Hugging Face one is."""
    return os.path.isdir(path) and format_of(path) is None


def has_model(folder: Path) -> bool:
    """Cheaply: a pickle is not looked into."""
    return any(_format(file) not in (None, "script", "torch-save") for file in _files(folder))


def found_in(folder: Path, model: str | None = None) -> Found:
    """`model` is the one that the user has chosen, of several."""
    roles = dict(_roles(_files(folder)))
    models = [file for file, role in roles.items() if role == "model"]
    if (export := onnx_export(folder)) and all(each.match("model*.onnx") for each in models):
        models = [export]
    if model is None and len(models) > 1:
        raise SeveralModels(folder, models)
    if model is None and not models:
        raise XaiError(
            "The folder “{name}” holds no saved model, and is not a Hugging Face model, which has "
            "config.json and weights. Open the model's file itself.",
            name=folder.name,
        )
    chosen = Path(model) if model else models[0]

    def nearest(role: Role) -> list[str]:
        files = [file for file in roles if roles[file] == role]
        beside = [file for file in files if file.parent == chosen.parent]
        # Files in another model's folder are that model's.
        taken = {each.parent for each in models} - {folder}
        return [str(file) for file in beside or [f for f in files if f.parent not in taken]]

    preparations = nearest("preparation")
    if preparations[1:]:
        names = quoted(Path(file).name for file in preparations)
        raise XaiError(
            "“{name}” holds several preparations, {names}. Open one with it.",
            name=folder.name,
            names=names,
        )
    tables = tuple(str(file) for file, role in roles.items() if role == "table")
    return Found(str(chosen), tuple(nearest("companion")), next(iter(preparations), None), tables)


def companions_beside(model: str, given: Sequence[str] = ()) -> list[str]:
    """Those in the model's own folder that are not yet `given`."""
    path = Path(model)
    if not path.is_file():
        return []
    others = [file for file in _files(path.parent, 1) if str(file) not in (model, *given)]
    # A folder of downloads may hold much else, so only a few small files are looked into.
    small = [f for f in others if f.suffix.lower() not in _TABLES and f.stat().st_size < 2_000_000]
    small.sort(key=lambda file: not _COMPANION.search(file.stem))
    return [str(file) for file, role in _roles(small[:12]) if role == "companion"]


def _roles(files: Iterable[Path]) -> Iterator[tuple[Path, Role]]:
    """Stricter than `role_of`, since nobody has chosen these files."""
    for file in files:
        try:
            is_checkpoint = _format(file) == "torch-save"
            role: Role = "other" if is_checkpoint else role_of(file)
            if role == "preparation":
                role = role if b"[[inputs]]" in file.read_bytes()[:1_000_000] else "other"
            elif file.suffix.lower() == ".txt" and role == "table":
                role = "other"
            elif role == "companion" and file.suffix.lower() in LIST_SUFFIXES:
                parts = parts_of(file.name, read_list(file))
                useful = any(each.role in ("names", "table") for each in parts)
                role = role if useful and _LIST.search(file.stem) else "other"
        except (XaiError, OSError):
            continue
        yield file, role


def _pickle_role(path: Path) -> Role:
    try:
        if path.stat().st_size > _LARGEST_COMPANION:
            return "model"
        held = rebuilt(path).held
    except (OutsideMatrix, XaiError):  # opening it will say what is the matter
        by_name = _COMPANION.search(path.stem) and "model" not in path.stem.lower()
        return "companion" if by_name else "model"
    roles = {each.role for each in parts_of(path.name, held)}
    return "model" if "model" in roles else "companion" if roles - {"other"} else "other"


def _format(path: Path) -> str | None:
    try:
        return format_of(path) if path.suffix.lower() not in _TABLES else None
    except XaiError:
        return None


def _files(folder: Path, depth: int = _DEEPEST) -> list[Path]:
    def walk() -> Iterator[Path]:
        for place, folders, names in os.walk(folder):
            deep = len(Path(place).relative_to(folder).parts) + 1 >= depth
            folders[:] = sorted(n for n in folders if not deep and not _NOT_THE_USERS.fullmatch(n))
            yield from (Path(place, n) for n in sorted(names) if not n.startswith((".", "~$")))

    wanted = (*SUFFIXES, *_TABLES, ".toml", ".bin", ".dat", ".p", ".pk", ".save", ".pkl3", "")
    files = (file for file in islice(walk(), MOST_FILES) if file.suffix.lower() in wanted)
    return [file for file in files if os.path.isfile(file)]  # False where access is denied
