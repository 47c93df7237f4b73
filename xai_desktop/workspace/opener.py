"""Opens files and examples in the background. What is open stays until something new is ready.

The readers are imported inside the jobs, so that the window never waits for them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, tr
from xai_desktop.tasks import Signal
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.commands import AddPairing, ReplaceData, ReplacePairing, Select
from xai_desktop.workspace.document import Member, data_set_of, model_of
from xai_desktop.workspace.renewal import renewal_said
from xai_desktop.workspace.state import Source
from xai_desktop.workspace.status import Status

if TYPE_CHECKING:
    from xai_desktop.engine.model import Model
    from xai_desktop.engine.preparation import Preparation
    from xai_desktop.workspace.opening import Answer, Pieces, Question
    from xai_desktop.workspace.pairing import Pairing

Place = Callable[["Pairing"], None]  # puts a new pairing into the workspace


class Subject(NamedTuple):
    """What the preparation page is about."""

    pieces: "Pieces"
    preparation: "Preparation"
    fed: "Model | None"  # None: it could not be paired, and waits for the page


class Opener:
    def __init__(self, workspace: BaseWorkspace, trust: bool, python: str | None) -> None:
        self.other_files: Signal[[]] = Signal()  # as opposed to the same ones, opened otherwise
        self.began: Signal[[]] = Signal()
        self.asked: Signal[[Pieces, Question]] = Signal()
        self.failed: Signal[[BaseException]] = Signal()
        self.opened: Signal[[]] = Signal()
        self.data_replaced: Signal[[Message]] = Signal()  # what has become of the work
        self.status_changed: Signal[[]] = Signal()
        self.subject_changed: Signal[[]] = Signal()
        self.beside_changed: Signal[[]] = Signal()
        self.jobs, self.python = workspace.jobs(), python
        self.status: Status | None = None
        self.pending: Pieces | None = None  # waiting for an answer, or for its other half
        self.question: Question | None = None  # about those
        self.beside: tuple[str, ...] = ()  # the companions that lie unused by the model
        self._workspace = workspace
        self._trust_next = trust  # covers the files named on the command line, and no others
        self._place: Place = workspace.begin
        self._models: set[Model] = set()
        workspace.pairing_changed.connect(self._follow_pieces)

    @property
    def pieces(self) -> "Pieces | None":
        """Those that are pending, or else those of the selected pairing."""
        pairing = self._workspace.pairing
        return self.pending or (pairing.pieces if pairing else None)

    @property
    def subject(self) -> Subject | None:
        if self.pending and self.question and self.question.draft:
            return Subject(self.pending, self.question.draft, None)
        pairing = self._workspace.pairing
        if pairing and pairing.pieces and pairing.model.feeding:
            return Subject(pairing.pieces, pairing.model.feeding.preparation, pairing.base.model)
        return None

    @property
    def has_table(self) -> bool:
        return self.pieces is not None and self.pieces.table is not None

    @property
    def has_model_file(self) -> bool:
        return self.pieces is not None and self.pieces.source.model is not None

    def open_files(self, files: Sequence[str], add: bool = False) -> None:
        """A model or data alone is paired with the other one that is waiting or open.

        With `add`, or if the workspace is a project already, what is open stays.
        """
        base, waiting = self.pieces, self.pending is not None
        if (pairing := self._workspace.pairing) and not waiting:
            base = _prepared(pairing) if add or self._workspace.document.is_project else base
        doing = tr("Opening {name}…", name=Path(files[0]).name if files else "")
        if files[2:]:
            doing = tr("Opening {count} files…", count=len(files))
        elif files[1:]:
            doing = tr(
                "Opening {first} and {second}…",
                first=Path(files[0]).name,
                second=Path(files[1]).name,
            )
        self.other_files.emit()
        self.start(
            doing,
            lambda: (base or _pieces_of(Source())).with_files(files, self.python, waiting),
            self._add if add else self._place if waiting else self._join_or_begin,
        )

    def open_source(self, source: Source, place: Place | None = None) -> None:
        """As a new document, unless it is given another `place`."""
        self.other_files.emit()
        place = place or self._workspace.begin
        self.start(tr("Opening {name}…", name=source.title), lambda: _pieces_of(source), place)

    def open_variant(self, source: Source) -> None:
        """In place of the selected pairing, whose rows it has. The user's edits carry over."""
        apply = self._workspace.apply
        self.open_source(source, lambda new: apply(ReplacePairing(new, same_rows=True)))

    def pair(self, model: Member, data_set: Member) -> None:
        """Selects the pairing of one of the workspace's models with one of its data sets."""
        pairings = self._workspace.pairings
        with_model = [each for each in pairings if model_of(each) == model]
        with_data = [each for each in pairings if data_set_of(each) == data_set]
        if both := [each for each in with_model if each in with_data]:
            self._workspace.apply(Select(both[0]))
        else:
            doing = tr("Pairing {model} with {data}…", model=model.name, data=data_set.name)
            self.start(doing, lambda: _combined(with_model[0], with_data[0]), self._add)

    def replace_data(self, data_set: Member, file: str) -> None:
        """For every model that uses it, in one step, and only once all of them have taken it."""
        workspace = self._workspace
        olds = [each for each in workspace.document.states if data_set_of(each.pairing) == data_set]
        news: list[Pairing] = []

        def place(pairing: "Pairing") -> None:
            if pairing.source.model != olds[len(news)].pairing.source.model:
                self._join_or_begin(pairing)  # the user has answered a question with other files
                return
            news.append(pairing)
            if news[len(olds) - 1 :]:
                before = workspace.document
                workspace.apply(ReplaceData({a.token: b for a, b in zip(olds, news, strict=True)}))
                self.data_replaced.emit(renewal_said(before, olds, news[0]))
            else:
                go_on(partial(_renewed, olds[len(news)].pairing, file, news[0].source))

        def go_on(pieces: "Callable[[], Pieces]") -> None:
            self.start(tr("Opening {name}…", name=Path(file).name), pieces, place)

        if not olds:  # it went while the file was being chosen
            name = data_set.name
            self.failed.emit(XaiError("“{name}” is no longer open. Choose again.", name=name))
            return
        self.dismiss()
        go_on(partial(_renewed, olds[0].pairing, file))

    def change(self, how: "Callable[[Pieces], Pieces]", doing: str = "") -> None:
        """Opens the same files in another way."""
        if pieces := self.pieces:
            self.start(doing or tr("Opening…"), lambda: how(pieces))

    def set_outcome(self, name: str) -> None:
        """Of the selected pairing; "" is none."""
        self.dismiss()
        self.change(lambda pieces: pieces.changed(outcome=name), tr("Changing the outcome column…"))

    def add_companions(self, files: Sequence[str]) -> None:
        added = [str(Path(file)) for file in files]
        self.change(lambda pieces: pieces.with_companions([*pieces.source.companions, *added]))

    def remove_companion(self, file: str) -> None:
        self.change(
            lambda pieces: pieces.with_companions(
                [f for f in pieces.source.companions if f != file]
            )
        )

    def start(self, doing: str, pieces: "Callable[[], Pieces]", place: Place | None = None) -> None:
        """Opens what `pieces` gives, which is called on a worker."""

        def steps() -> "Iterator[str | Answer]":
            from xai_desktop.workspace.opening import advance_steps

            return advance_steps(pieces(), trust)

        trust = self.take_trust()
        self._place = place or (self._place if self.pending else self._replace)
        if self.status:  # the earlier file may take long yet, or never finish
            self.jobs.reset()
        self.jobs.cancel("beside")
        self.began.emit()
        self._set_status(Status(doing, busy=True))
        self.jobs.stream("open", steps, self._arrive, self._fail)

    def take_trust(self) -> bool:
        trust, self._trust_next = self._trust_next, False
        return trust

    def preload(self, then: Callable[[], None]) -> None:
        """Imports the heavy libraries while the user reads the welcome page."""
        self.jobs.call("preload", lambda: _pieces_of(Source()), lambda _: then(), self.failed.emit)

    def dismiss(self) -> None:
        """Drops what is pending."""
        waited, self.pending, self.question = self.pending, None, None
        if waited:
            self._follow_pieces()
        self._free_models()
        self.status_changed.emit()

    def stop(self) -> None:
        self.jobs.reset()
        self._set_status(None)

    def close(self) -> None:
        """Closing a model also ends a call that a worker is stuck in."""
        self._close_all_but(set())

    def _join_or_begin(self, pairing: "Pairing") -> None:
        workspace = self._workspace
        is_whole = pairing.source.model and pairing.source.data  # a model with its own data
        is_known = (
            model_of(pairing) in workspace.models or data_set_of(pairing) in workspace.data_sets
        )
        joins = workspace.document.is_project and (is_known or not is_whole)
        self._add(pairing) if joins else workspace.begin(pairing)

    def _add(self, pairing: "Pairing") -> None:
        workspace, members = self._workspace, (model_of(pairing), data_set_of(pairing))
        same = [
            each for each in workspace.pairings if (model_of(each), data_set_of(each)) == members
        ]
        if same:
            workspace.apply(Select(same[0]))
            workspace.apply(ReplacePairing(pairing))
        elif workspace.pairing:
            workspace.apply(AddPairing(pairing))
        else:
            workspace.begin(pairing)

    def _replace(self, pairing: "Pairing") -> None:
        old = self._workspace.pairing
        if old and old.source.files == pairing.source.files:
            self._workspace.apply(ReplacePairing(pairing))
        else:
            self._join_or_begin(pairing)

    def _arrive(self, step: "str | Answer") -> None:
        from xai_desktop.workspace.opening import Question

        if isinstance(step, str):
            self._set_status(Status(step, busy=True))
            return
        pieces, result = step
        if pieces.model:
            self._models.add(pieces.model)
        if isinstance(result, Question):
            self.pending, self.question = pieces, result
            self._set_status(None)
            self._follow_pieces()
            self.asked.emit(pieces, result)
        else:
            self.pending = self.question = None
            self._set_status(None)
            self._workspace.preferences.remember(result.source)
            self._place(result)
            self.opened.emit()
        self._free_models()

    def _fail(self, error: BaseException) -> None:
        self._set_status(None)
        self.failed.emit(error)

    def _follow_pieces(self) -> None:
        self.jobs.cancel("beside")
        self.beside, pieces = (), self.pieces
        if pieces and pieces.model and pieces.model.kind != "image":
            self.jobs.call("beside", pieces.companions_beside, self._show_beside, self.failed.emit)
        self.subject_changed.emit()

    def _show_beside(self, files: Sequence[str]) -> None:
        self.beside = tuple(files)
        self.beside_changed.emit()

    def _set_status(self, status: Status | None) -> None:
        self.status = status
        self.status_changed.emit()

    def _free_models(self) -> None:
        """Those that neither the document nor its history needs."""
        states = (state for document in self._workspace.history for state in document.states)
        needed = (self.pending, *{state.pairing.pieces for state in states})
        self._close_all_but({pieces.model for pieces in needed if pieces})

    def _close_all_but(self, needed: "set[Model | None]") -> None:
        for model in self._models - needed:
            self._models.remove(model)
            if model.close:
                model.close()


def _pieces_of(source: Source) -> "Pieces":
    from xai_desktop.workspace.opening import Pieces

    return Pieces(source)


def _prepared(pairing: "Pairing") -> "Pieces | None":
    """With its preparation, so that a row has one score in every data set of a project."""
    pieces = pairing.pieces and replace(pairing.pieces, known_outcome=pairing.outcome)
    text = pairing.whole_preparation
    return pieces.changed(preparation=text) if pieces and text else pieces


def _renewed(pairing: "Pairing", file: str, read: Source | None = None) -> "Pieces":
    """`read` is how another model has had the file read, perhaps after questions to the user."""
    from xai_desktop.workspace.newer_data import with_newer_data

    pieces = _prepared(pairing) or _pieces_of(pairing.source)
    source = with_newer_data(
        pieces.source, read.data if read and read.data else file, pairing.outcome
    )
    if read:
        source = replace(source, options=read.options)
    return replace(pieces.without_data(), source=source, older=None)


def _combined(with_model: "Pairing", with_data: "Pairing") -> "Pieces":
    """The model stays loaded. The data is read again, since a model's levels decide how."""
    data = with_data.source
    if not ((pieces := _prepared(with_model)) and with_model.source.model and data.data):
        raise XaiError("An example or a stand-in stays with its own data. Add files to pair them.")
    pieces = pieces.without_data()
    read = {"data": data.data, "options": data.options, "roles": data.roles}
    return replace(pieces.changed(**read, outcome=data.outcome), older=None)
