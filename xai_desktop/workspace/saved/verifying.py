"""Checking saved work against its model, and saying what differs."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from xai_desktop import __version__
from xai_desktop.engine.feeding.pairing import with_feeding
from xai_desktop.engine.feeding.verdict import Feeding
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import Preparation
from xai_desktop.engine.preparation.chain import (
    changes_nothing,
    companion_for,
    prepared,
    settled_steps,
)
from xai_desktop.engine.results import Notice, doubt_in
from xai_desktop.engine.steps import finish
from xai_desktop.errors import XaiError
from xai_desktop.files.keys import read_text
from xai_desktop.files.models import ConsentNeeded
from xai_desktop.files.models.formats import hub_name
from xai_desktop.files.models.loading import load
from xai_desktop.files.preparations import parse_preparation
from xai_desktop.files.saved import Origin, SavedCase, SavedWork, read_work
from xai_desktop.files.saved.container import BAD_CONTENT, damaged
from xai_desktop.files.saved.locations import Location
from xai_desktop.files.saved.notices import read_message
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.comparison import ComparisonGroup
from xai_desktop.lending.preparation import prepare
from xai_desktop.lending.record import read_record
from xai_desktop.messages import Message, Phrase, tr
from xai_desktop.workspace.kinds import KINDS
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.pairing import Pairing, deciding_model
from xai_desktop.workspace.saved import sources
from xai_desktop.workspace.saved import verifying_records as records
from xai_desktop.workspace.saved.saving import model_files, source_of
from xai_desktop.workspace.saved.verdict import SAY_WHERE, ModelGoneError, Verdict
from xai_desktop.workspace.tables.pairing import TablePairing


def verify(
    path: str,
    trust: bool = False,
    model: str | None = None,
    python: str | None = None,
    companions: Sequence[str] = (),
    preparation: str | None = None,
    reading: Mapping[str, Any] | None = None,
) -> Verdict:
    """The others say where the files are now, and how to read the data.

    The file's own `python` is never run.
    """
    work, verdict = read_work(path), Verdict()
    given = read_text(preparation) if preparation else None
    casework = None if work.decision is None else read_record(work.decision)
    if work.written_by != __version__:
        verdict.notes.append(
            Phrase("Saved by version {then}; this is {now}.", then=work.written_by, now=__version__)
        )
    if casework:
        records.check_registered(casework, verdict)
    if casework and (casework.package or Path(model or "").suffix.lower() == ".xaipack"):
        if companions or preparation:
            raise XaiError("A package has its own preparation. Leave out --with and --preparation.")
        records.check_packaged(
            work,
            casework,
            model or records.package_of(work, casework, path),
            trust,
            python,
            verdict,
        )
        return verdict
    if casework:
        work = replace(work, origin=records.with_whole_preparation(work.origin, casework, given))
    then, now = work.origin, sources.found_again(work.origin, path)
    if not (model or then.model or then.example or then.data):
        raise ModelGoneError(Phrase("The record does not name its model."), SAY_WHERE)
    if then.python and not python:
        verdict.notes.append(
            Phrase("The model ran in “{python}”. To use that, give --python.", python=then.python)
        )
    if model and now.companions:
        now = sources.with_model(then, now, Location.of(model))
    location = model or (then.model and _place(then.model, now.model))
    if companions:
        now = replace(now, companions=tuple(map(Location.of, companions)))
    if given is not None:
        now = replace(now, preparation=given)
    if reading:
        options = {**now.opening.get("options", {}), **reading}
        now = replace(now, opening={**now.opening, "options": options})
    if gone := [place.path for place in now.companions if not place.sha256]:
        cause = Phrase("What came with the model is no longer at {paths:quoted}.", paths=gone)
        raise ModelGoneError(cause, Phrase("Say where all such files are with --with."), True)
    with ExitStack() as cleanup:
        if location:
            try:
                bare = load(location, trust, python, [place.path for place in now.companions])
            except XaiError as error:
                changes = sources.file_changes(then.model, Location.of(location))
                if not (changes := changes or sources.companion_changes(then, now)):
                    raise
                why = Phrase("It was not run.") if isinstance(error, ConsentNeeded) else error
                both = Message("not-loaded", "{changes:sentences} {why}", changes=changes, why=why)
                verdict.differs("model", [both])
                return verdict
            cleanup.callback(bare.close or tuple)
            main_file, *others = model_files(bare)
            now = replace(now, model=main_file, companions=tuple(others))
            verdict.differs("model", sources.file_changes(then.model, main_file))
            verdict.differs("model", sources.companion_changes(then, now))
            verdict.differs("model", sources.changes_beside(then, bare.beside))
            try:
                loaded = _as_saved(bare, work, now, verdict)
            except XaiError as error:
                why_not = Message("unprepared", "It cannot be prepared. {error}", error=error)
                verdict.differs("model", [why_not])
                return verdict
        else:
            bare = loaded = _rebuilt(then, now)
        try:
            _check_data(work, now, bare, verdict)
            if work.case:
                _check_case(work.case, loaded, verdict)
        except BAD_CONTENT as error:
            raise damaged(
                path, tr("its data cannot be used ({error})", error=str(error))
            ) from error
        if casework:
            redraw = partial(_redrawn, casework, now, path, bare)
            beside = [path, location] if location else [path]
            records.check_decision(work, casework, loaded, redraw, verdict, beside)
    if not verdict.checked and not verdict.differences:
        raise XaiError("The file holds nothing to recompute. Open it, and save it with results.")
    return verdict


def _as_saved(model: Model, work: SavedWork, now: Origin, verdict: Verdict) -> Model:
    """Behind its preparation, and in doubt if it was: the checks need the whole data."""
    then, current = (
        settled_steps(model, parse_preparation(text) if text else Preparation())
        for text in (work.origin.preparation, now.preparation)
    )
    same = (current.inputs, _steps(model, current)) == (then.inputs, _steps(model, then))
    is_named = work.origin != Origin()  # an entry of the register names no model
    if is_named and not same and not (changes_nothing(model, current) and not then.inputs):
        other = Message("preparation", "The preparation is not the one that was used.")
        verdict.differs("model", [other])
    stored = work.decision["result"].get("notices", ()) if work.decision else ()
    notices = [
        *(work.case.notices if work.case else ()),
        *(read_message(Notice, each) for each in stored),
    ]
    if doubt := doubt_in(notices):
        verdict.notes.append(doubt)
    feeding = Feeding(verdict="doubtful" if doubt else "plausible", preparation=current)
    return with_feeding(prepared(model, current), feeding)


def _steps(model: Model, preparation: Preparation) -> list[tuple[Any, ...]]:
    """By the companion that each stands for, whatever its file is called now."""
    return [
        (companion_for(step, model.companions), step.inputs) for step in preparation.steps or ()
    ]


def _place(then: Location, now: Location | None) -> str:
    if now:
        return now.path
    if hub_name(then.path):
        cause = Phrase("The model “{name}” is not on this computer.", name=then.name)
        raise ModelGoneError(cause, Phrase("To fetch it, name it with --model."))
    cause = Phrase("The model is no longer at “{path}”.", path=then.path)
    raise ModelGoneError(cause, SAY_WHERE)


def _rebuilt(then: Origin, now: Origin) -> Model:
    if then.data and not now.data:
        raise XaiError(
            "The model is a stand-in trained on “{path}”, which is no longer there. Put that file "
            "beside the saved one.",
            path=then.data.path,
        )
    return _pairing(now, None).model


def _pairing(origin: Origin, model: Model | None) -> Pairing:
    found = advance(Pieces(source_of(origin), model))[1]
    if not isinstance(found, Pairing):
        raise found.error or XaiError("The data no longer opens as it did. Restore the file.")
    return found


def _check_data(work: SavedWork, now: Origin, model: Model, verdict: Verdict) -> None:
    then = work.origin.data
    if then and not now.data:
        verdict.notes.append(
            Phrase("“{name}” is gone, so only the saved copy of it was used.", name=then.name)
        )
    for change in sources.file_changes(then, now.data):
        found = [change]
        try:
            if work.case and now.model:
                found = list(sources.data_changes(work.case, _pairing(now, model)))
        except XaiError as error:
            found = [Message("file", "{change} {error}", change=change, error=error)]
        verdict.differs("data", found)
        if not found:
            verdict.notes.append(
                Phrase("{change} The values that were used are the same.", change=change)
            )


def _redrawn(work: Casework, now: Origin, path: str, model: Model) -> ComparisonGroup | None:
    data = now.data or (now.drawn_from and now.drawn_from.find(path))
    if not (data or now.example):
        return None
    pairing = _pairing(replace(now, data=data), model if now.model else None)
    if not isinstance(pairing, TablePairing):
        return None
    policy = replace(work.policy, comparison="")
    return finish(prepare(pairing.domain, pairing.table, policy))[0].comparison


def _check_case(saved: SavedCase, model: Model, verdict: Verdict) -> None:
    if not saved.input:
        return
    if saved.reference_sha256 and not saved.reference:
        raise XaiError("The file lacks the rows to compare with. Open it, and save it again.")
    kind = KINDS[saved.kind]
    try:
        explainer = kind.saved_explainer(saved, model)
        verdict.differences += sources.fingerprint_changes(saved, explainer)
        case = kind.saved_case(saved, explainer)
        if saved.decision:
            case.predict()  # settles a function's classes
            deciding = deciding_model(explainer.model, saved.decision)
            case = kind.saved_case(saved, explainer.with_model(deciding))
        verdict.differences += sources.prediction_changes(saved, case.predict())
    except XaiError as error:
        fails = Message("fails", "It fails on the saved data. {error}", error=error)
        verdict.differs("model", [fails])
        return
    verdict.checked += [Phrase("the prediction").text] * bool(saved.prediction)
    for name, result in saved.results.items():
        title = METHODS[name].title
        if result.progress < 1:
            verdict.notes.append(
                Phrase("{title} was stopped early, so it was not worked out again.", title=title)
            )
            continue
        verdict.checked.append(title)
        try:
            found = list(METHODS[name].verify(case.as_it_was_for(result), result))
        except XaiError as error:
            found = [Message("fails", "it cannot be worked out again. {error}", error=error)]
        for each in found:
            titled = Message(each.code, "{title}: {finding}", title=title, finding=each)
            if isinstance(each, Notice):
                verdict.notes.append(titled)
            else:
                verdict.differs("result", [titled])
