"""A lesson's models and data, opened from its own files. All of it is slow: use a worker."""

import hashlib
import threading
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from xai_desktop.engine.agreement import agree
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.model import Model
from xai_desktop.engine.results import Prediction
from xai_desktop.errors import XaiError
from xai_desktop.files.classroom.lesson import Material, Shelf, new_token
from xai_desktop.files.classroom.store import FileStore
from xai_desktop.files.models import ConsentNeeded
from xai_desktop.files.models.consent import has_consent
from xai_desktop.files.models.formats import format_of
from xai_desktop.files.models.loading import load
from xai_desktop.files.models.preparation import ImagePreparation, remembered_preparation
from xai_desktop.files.private_folder import PrivateFolder
from xai_desktop.files.saved import SavedCase
from xai_desktop.files.saved.container import as_json
from xai_desktop.files.saved.schema import write
from xai_desktop.messages import Message, Phrase
from xai_desktop.wording import plain
from xai_desktop.workspace.opening import Pieces, Question, advance
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.saved.saving import source_of, state_of
from xai_desktop.workspace.saved.sources import has_row_of, prediction_changes
from xai_desktop.workspace.state import Source


class Materials:
    """Each model is loaded once, however many steps use it."""

    def __init__(self, store: FileStore | None = None, python: str | None = None) -> None:
        self._folder = PrivateFolder()
        self.store = store or FileStore(self._folder.path / "files")
        self._python = python  # for the models that the teacher ran in one of their own
        self.pythons: dict[Shelf, str | None] = {}  # that the user has chosen, by a model's files
        self.trusts = False  # the whole lesson, for as long as it is open
        self.programs: set[Shelf] = set()  # the models that were found to need consent
        self._shelves: dict[Shelf, Path] = {}
        self._models: dict[object, Model] = {}
        self._pairings: dict[bytes, Pairing] = {}
        self._one_at_a_time = threading.Lock()
        self._closed = False

    def pairing(self, material: Material, trust: bool = False) -> Pairing:
        """Raises `ConsentNeeded` before any code of the lesson has run."""
        with self._one_at_a_time:
            if (key := as_json(write(Material, material))) not in self._pairings:
                try:
                    source = self._source(material)
                    model = self._model(material, source, trust) if source.model else None
                    self._pairings[key] = _opened(Pieces(source, model))
                finally:
                    if self._closed:  # meanwhile, when this model was not yet among them
                        self.close()
            return self._pairings[key]

    def prepared_anew(self, material: Material) -> Pairing:
        """Its network, which is not loaded again, behind the preparation that the user has set."""
        model: Any = self.pairing(material).model
        chosen = remembered_preparation(model.graph.path) or model.preparation
        return self.pairing(replace(material, image_preparation=plain(asdict(chosen))))

    def close(self) -> None:
        self._closed = True
        for model in list(self._models.values()):
            if model.close:
                model.close()
        self._folder.close()

    def _source(self, material: Material) -> Source:
        source = source_of(material.origin)
        models, data = map(self._laid_out, (material.model_files, material.data_files))
        usual = self._python if material.own_python else None
        return replace(
            source,
            model=source.model and str(models / source.model),
            companions=tuple(str(models / name) for name in source.companions),
            data=source.data and str(data / source.data),
            python=self.pythons.get(material.model_files, usual),
        )

    def _laid_out(self, shelf: Shelf) -> Path:
        if shelf not in self._shelves:
            self.store.lay_out(shelf, folder := self._folder.path / new_token())
            self._shelves[shelf] = folder
        return self._shelves[shelf]

    def _model(self, material: Material, source: Source, trust: bool) -> Model:
        key = source.model, source.companions, source.python
        if key not in self._models:
            self._models[key] = self._loaded(material.model_files, source, trust or self.trusts)
        model: Any = self._models[key]
        if material.image_preparation is None or not hasattr(model, "with_preparation"):
            return model
        try:
            wanted = TypeAdapter(ImagePreparation).validate_python(material.image_preparation)
        except ValueError as error:
            raise XaiError(
                "The lesson's image preparation is damaged. Ask the teacher for a new copy."
            ) from error
        if wanted == model.preparation:
            return model
        return replace(model.with_preparation(wanted), hashes=model.hashes)

    def _loaded(self, shelf: Shelf, source: Source, trust: bool) -> Model:
        """Consent is for all the model's files together."""
        try:
            return _untrusted(source)
        except ConsentNeeded as error:
            listed = as_json(sorted((each.name, each.sha256) for each in shelf))
            name = Path(error.path).name
            needed = ConsentNeeded(name, name, error.reason, hashlib.sha256(listed).hexdigest())
        self.programs.add(shelf)
        if not (trust or has_consent(needed)):
            raise needed
        return load(source.model or "", True, source.python, source.companions)


def _untrusted(source: Source) -> Model:
    """A program that is known already must not vouch for other modules beside it."""
    assert source.model is not None
    name = source.model_name
    if format_of(Path(source.model)) == "script":
        raise ConsentNeeded(name, name, Phrase("is a Python program"))
    if source.python:  # it starts in the folder of the lesson's files
        raise ConsentNeeded(name, name, Phrase("will be run by another Python"))
    return load(source.model, False, None, source.companions)


def _opened(pieces: Pieces) -> Pairing:
    """Nobody is asked anything: the teacher has settled it all."""
    result = advance(pieces)[1]
    if isinstance(result, Question):
        raise result.error or XaiError(
            "The lesson does not say how its model and data go together. The teacher must add the "
            "case again."
        )
    return result


def first_prediction(case: SavedCase, pairing: Pairing) -> Prediction:
    """For the case as the teacher left it."""
    if not has_row_of(pairing, case):
        raise XaiError("The lesson's data lacks this case. The teacher must add it again.")
    try:
        return pairing.deciding(case.decision or DecisionSettings()).case(state_of(case)).predict()
    except (LookupError, TypeError, ValueError) as error:
        raise XaiError(
            "This case does not fit its model. The teacher must add it again."
        ) from error


def departure(case: SavedCase, now: Prediction) -> Message | None:
    """How it differs from what the teacher saw, beyond the rounding of another processor."""
    then = case.prediction
    if then and then.index == now.index and agree(then.scores, now.scores, abs(then.score)):
        return None
    return next((each.message for each in prediction_changes(case, now)), None)
