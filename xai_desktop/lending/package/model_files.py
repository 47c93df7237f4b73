"""A model into a package's members, and out of them as the same model."""

import hashlib
import json
import os
import pickle
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, cast

from xai_desktop.catalogue import in_english
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.feeding.verdict import Feeding
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation.chain import prepared
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.files.access import unreadable
from xai_desktop.files.models import ConsentNeeded, NeedsOwnPython
from xai_desktop.files.models.consent import has_consent
from xai_desktop.files.models.errors import USE_ITS_PYTHON
from xai_desktop.files.models.host.parent import HostedModel
from xai_desktop.files.models.loading import Location, load
from xai_desktop.files.preparations import parse_preparation, preparation_text
from xai_desktop.files.saved.container import as_json
from xai_desktop.files.saved.notices import read_message, write_message
from xai_desktop.lending.comparison import ComparisonGroup
from xai_desktop.lending.package.archive import check_sizes
from xai_desktop.lending.package.manifest import MODEL, PREPARATION, ModelEntry, content_hash
from xai_desktop.lending.package.unpacking import Unpacked
from xai_desktop.messages import Phrase
from xai_desktop.wording import plain

OWN, COMPANIONS = "model/", "companions/"
_PROBES = 1000  # part of the format


@dataclass(frozen=True)
class ModelFiles:
    """Where a model came from."""

    loaded: Model | None = None  # as it was saved; None if the app has trained it
    python: Location | None = None


@in_english()
def model_members(model: Model, files: ModelFiles) -> dict[str, bytes]:
    """`model` takes the data's own columns."""
    loaded, feeding = files.loaded, model.feeding
    if loaded is None:  # such a pickle is read as data, and needs no consent
        members = {f"{OWN}model.pkl": pickle.dumps(model.estimator, protocol=4)}
    else:
        members = _loaded_files(loaded)
    entry = ModelEntry(
        file=next(iter(members)),
        companions=[name for name in members if name.startswith(COMPANIONS)],
        own_python=files.python is not None and isinstance(loaded, HostedModel),
        columns=plain(model.columns or ()),
        classes=plain(model.classes),
        aliases=dict(model.aliases),
        verdict=feeding.verdict if feeding else "",
        notices=[write_message(notice) for notice in model.notices],
    )
    if feeding:
        inputs = tuple(replace(each, why="") for each in feeding.preparation.inputs)
        text = preparation_text(replace(feeding.preparation, inputs=inputs))
        members[PREPARATION] = text.encode()
    return members | {MODEL: as_json(asdict(entry))}


def load_packed(
    members: Mapping[str, bytes], folder: Unpacked, trust: bool, python: Location | None
) -> Model:
    entry = ModelEntry(**json.loads(members[MODEL]))
    if entry.own_python and python is None:
        raise NeedsOwnPython(
            "Head office ran this package's model in a Python of its own. To use it, {remedy}.",
            remedy=USE_ITS_PYTHON,
        )
    files = {name: each for name, each in members.items() if name.startswith((OWN, COMPANIONS))}
    if not trust and len(files) > 1 + len(entry.companions):
        # Consent to a program must not pass to other modules that a later package puts beside it.
        name, reason = entry.file.removeprefix(OWN), Phrase("is a program with files of its own")
        if not has_consent(needed := ConsentNeeded(name, name, reason, content_hash(files))):
            raise needed
        trust = True
    paths = {name: folder.write(name, content) for name, content in files.items()}
    # Run in any other way than at head office, it could be explained by another algorithm.
    python = python if entry.own_python else None
    try:
        loaded = load(paths[entry.file], trust, python, [paths[each] for each in entry.companions])
    except ConsentNeeded as error:
        file = Path(error.path)
        digest = hashlib.sha256(file.read_bytes()).hexdigest()
        raise ConsentNeeded(file.name, file.name, error.reason, digest) from None
    folder.user = loaded.close
    model = _fed(loaded, entry, members) if entry.verdict else loaded
    notices = tuple(read_message(Notice, each) for each in entry.notices)
    return replace(model, notices=notices, aliases=entry.aliases)


def probe_scores(model: Model, comparison: ComparisonGroup) -> Floats:
    """The model's fingerprint: its scores for the comparison group's first rows."""
    columns = comparison.schema.columns
    nobody = [0 if columns[at].numeric else "0" for at in comparison.withheld]
    return model.scores(comparison.first(_PROBES).tables(nobody)[0])


def _fed(loaded: Model, entry: ModelEntry, members: Mapping[str, bytes]) -> Model:
    """Nothing is worked out or checked anew: there is no table to do it with."""
    preparation = parse_preparation(members[PREPARATION].decode())
    if loaded.output is None:  # a function, which does not say
        loaded = replace(loaded, output="probability", classes=tuple(entry.classes))
    is_plain = not (preparation.changed_inputs or preparation.steps)
    if is_plain and not (loaded.columns or loaded.column_count):
        loaded = replace(loaded, columns=tuple(entry.columns))
    feeding = Feeding(verdict=cast(Any, entry.verdict), preparation=preparation)
    return replace(prepared(loaded, preparation), feeding=feeding)


def _loaded_files(loaded: Model) -> dict[str, bytes]:
    """The model's own file first. A program's come with it: its modules and weights."""
    (own, digest), *companions = ((Path(path), each) for path, each in loaded.hashes.items())
    files = {own: digest} | (loaded.files() if isinstance(loaded, HostedModel) else {})
    found = {
        OWN + path.relative_to(own.parent).as_posix(): (path, each) for path, each in files.items()
    }
    found |= {f"{COMPANIONS}{at}/{pair[0].name}": pair for at, pair in enumerate(companions, 1)}
    try:
        check_sizes({name: os.path.getsize(path) for name, (path, _) in found.items()})
        members = {name: path.read_bytes() for name, (path, _) in found.items()}
    except OSError as error:
        raise unreadable(error.filename, error) from error
    for name, (path, digest) in found.items():
        if hashlib.sha256(members[name]).hexdigest() != digest:
            raise XaiError(
                "{changed:quoted} has changed since the model was opened. Open it again.",
                changed=[path.name],
            )
    return members
