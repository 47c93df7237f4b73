"""From an open case to one that a lesson can hold. It reads files, so use a worker."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from xai_desktop.engine.methods import METHODS
from xai_desktop.errors import XaiError
from xai_desktop.files.access import unreadable
from xai_desktop.files.classroom.lesson import Exercise, Material, Shelf, check_names, check_size
from xai_desktop.files.classroom.store import FileStore
from xai_desktop.files.models import file_hash
from xai_desktop.files.models.consent import has_consent
from xai_desktop.files.models.formats import HUB_SETTINGS, HUB_WEIGHTS, format_of, hub_name
from xai_desktop.files.models.host.parent import HostedModel
from xai_desktop.files.models.hub_download import downloaded
from xai_desktop.files.models.onnx.sidecars import files_beside
from xai_desktop.files.saved import Origin
from xai_desktop.files.saved.locations import Location
from xai_desktop.wording import plain
from xai_desktop.workspace.classroom.materials import Materials, departure, first_prediction
from xai_desktop.workspace.document import Document
from xai_desktop.workspace.images.pairing import NAME
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.saved.saving import gathered
from xai_desktop.workspace.state import CaseState, ExplainWork

Files = dict[str, Path]  # by their names in the lesson


def exercise_of(pairing: Pairing, document: Document, materials: Materials) -> Exercise:
    """Of the document's case, with no words yet. It has been opened again from the copies."""
    state = document.current.case
    if pairing.is_blank(state):
        raise XaiError("There is no case yet. Type a text or open a picture first.")
    options = {name: chosen for name, chosen in document.options.items() if chosen}
    prediction = pairing.case(state).predict()
    work = ExplainWork(target=document.target, options=options, prediction=prediction)
    saved = gathered(pairing, state, work)
    assert saved.case is not None
    # An anchor's coverage may be counted on the other pictures.
    wants_all = options.get("anchor", {}).get("coverage") not in (None, "probabilistic")
    data, data_files = _data_files(pairing, state, wants_all)
    row = state.row if data == _data_name(pairing) else 0
    case = replace(saved.case, row=row, facts=(), notices=(), reference_sha256=None)
    material = _material(pairing, saved.origin, data, data_files, materials.store)
    materials.pythons[material.model_files] = pairing.source.python
    copy = materials.pairing(material, trust=True)  # these very bytes are running already
    if material.model_files in materials.programs:
        material = replace(material, runs_code=True)
    if why := departure(case, first_prediction(case, copy)):
        raise XaiError(
            "From its copies, the model answers otherwise, so the case was not added. {why} It may "
            "use files from another folder, or chance.",
            why=why,
        )
    return Exercise(choices=("", ""), methods=("shap",), material=material, case=case)


def _material(
    pairing: Pairing, origin: Origin, data: str | None, data_files: Files, store: FileStore
) -> Material:
    names, model_files, hashes = _model_files(pairing)
    try:
        sizes = [os.path.getsize(path) for path in (*model_files.values(), *data_files.values())]
    except OSError as error:
        raise unreadable(error.filename, error) from error
    check_size(len(sizes), sum(sizes))
    hashes |= {Path(path): digest for path, digest in pairing.hashes.items()}
    image_preparation = getattr(pairing.model, "preparation", None)
    is_table = bool(data) and pairing.kind != "image"
    return Material(
        origin=replace(
            origin,
            model=Location(names[0]) if names else None,
            companions=tuple(map(Location, names[1:])),
            data=Location(data) if data else None,
            python=None,
        ),
        model_files=_shelved(model_files, hashes, store),
        data_files=_shelved(data_files, hashes, store),
        image_preparation=plain(asdict(image_preparation)) if image_preparation else None,
        runs_code=any(has_consent(path) for path in model_files.values() if path in hashes),
        methods=tuple(
            name
            for name, each in METHODS.items()
            if each.is_due(pairing.kind, METHODS, pairing.model)
        ),
        own_python=pairing.source.python is not None,
        rows=len(pairing.table) * is_table,
        columns=tuple(map(str, pairing.table.columns)) * is_table,
    )


def _model_files(pairing: Pairing) -> tuple[list[str], Files, dict[Path, str]]:
    """The names of the model and of its companions; all that they need; and known checksums."""
    loaded = pairing.pieces and pairing.pieces.model
    if not (loaded and pairing.source.model):
        return [], {}, {}
    (given, digest), *companions = loaded.hashes.items()
    remote = hub_name(given)
    own = downloaded(remote) if remote else Path(given)
    read = loaded.files() if isinstance(loaded, HostedModel) else {}
    if own.is_dir():
        if file_hash(own) != digest:
            raise _changed(own)
        name = (remote or own.name).rpartition("/")[2]
        files = {f"{name}/{file.name}": file for file in _hub_files(own)}
    else:
        is_plain = format_of(own) in ("pickle", "script", "skops")
        beside = [own, *read, *(() if is_plain else files_beside(own))]
        root = Path(os.path.commonpath([each.parent for each in beside]))
        files = {each.relative_to(root).as_posix(): each for each in beside}
        name = next(iter(files))
    others = {f"companion {at}/{Path(p).name}": Path(p) for at, (p, _) in enumerate(companions, 1)}
    return [name, *others], files | others, dict(read)


def _hub_files(folder: Path) -> Iterator[Path]:
    """Not what else lies there, such as a trainer's state or its data."""
    weights = next((kind for kind in HUB_WEIGHTS if any(folder.glob(kind))), "*")
    files = (file for kind in (weights, *HUB_SETTINGS) for file in sorted(folder.glob(kind)))
    return (file for file in files if file.is_file() and not file.name.startswith("."))


def _data_name(pairing: Pairing) -> str | None:
    return pairing.source.data and Path(pairing.source.data).absolute().name


def _data_files(pairing: Pairing, state: CaseState, wants_all: bool) -> tuple[str | None, Files]:
    """A model that is not trained on a folder of pictures needs only the case's own."""
    if not (name := _data_name(pairing)):
        return None, {}
    path = Path(pairing.source.data or "")
    needs_all = pairing.kind != "image" or pairing.is_stand_in or wants_all
    if not needs_all and pairing.is_custom(state):
        return None, {}
    if not path.is_dir():
        return name, {name: path}
    pictures: Iterable[str] = pairing.table[NAME]
    if needs_all:
        return name, {f"{name}/{Path(each).as_posix()}": path / each for each in pictures}
    picture = path / pairing.table[NAME].iloc[state.row]
    neutral = f"picture{picture.suffix}"  # its own name may give the answer away
    return neutral, {neutral: picture}


def _shelved(files: Files, hashes: Mapping[Path, str], store: FileStore) -> Shelf:
    shelf = tuple(store.add(path, name) for name, path in files.items())
    check_names(shelf)
    for file, path in zip(shelf, files.values(), strict=True):
        if hashes.get(path, file.sha256) != file.sha256:
            raise _changed(path)
    return shelf


def _changed(path: Path) -> XaiError:
    return XaiError(
        "{changed:quoted} has changed since the model was opened. Open it again.",
        changed=[path.name],
    )
