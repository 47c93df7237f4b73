"""Working saved results out again, and saying what differs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, fields, replace
from typing import Any

from xai_desktop import __version__
from xai_desktop.engine.anchors import AnchorSettings
from xai_desktop.engine.case import Case
from xai_desktop.engine.feeding.pairing import with_feeding
from xai_desktop.engine.feeding.verdict import Feeding
from xai_desktop.engine.lime import LimeSettings
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import Preparation
from xai_desktop.engine.preparation.chain import (
    changes_nothing,
    companion_for,
    prepared,
    settled_steps,
)
from xai_desktop.engine.results import Attribution, LimeResult, Notice, doubt_in
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.engine.shapley import ShapSettings
from xai_desktop.engine.steps import last
from xai_desktop.errors import XaiError
from xai_desktop.explainer import Explainer
from xai_desktop.files.keys import read_text
from xai_desktop.files.models import ConsentNeeded
from xai_desktop.files.models.formats import hub_name
from xai_desktop.files.models.loading import load
from xai_desktop.files.preparations import parse_preparation
from xai_desktop.files.saved import Origin, SavedCase, SavedWork, read_work
from xai_desktop.files.saved.container import BAD_CONTENT, damaged
from xai_desktop.files.saved.locations import Location
from xai_desktop.lending.record import recompute
from xai_desktop.wording import cell, number, quoted
from xai_desktop.workspace.images.painting import Painting
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.saved import sources
from xai_desktop.workspace.saved.saving import model_files, source_of
from xai_desktop.workspace.saved.sources import Difference, agree
from xai_desktop.workspace.text.passage import Passage

_METHODS: dict[str, tuple[str, Any]] = {
    "shap": ("SHAP", ShapSettings),
    "lime": ("LIME", LimeSettings),
    "anchor": ("Anchor", AnchorSettings),
}
_MOST_NAMED = 3


class ModelGoneError(XaiError):
    def __init__(self, cause: str, remedy: str, companions: bool = False) -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause  # for the window, which has a button in place of the remedy
        self.companions = companions  # it is they that are gone


@dataclass
class Verdict:
    differences: list[Difference] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)  # what was worked out again
    notes: list[str] = field(default_factory=list)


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
    then, now = work.origin, sources.found_again(work.origin, path)
    if work.written_by != __version__:
        verdict.notes.append(f"Saved by version {work.written_by}; this is {__version__}.")
    if then.python and not python:
        verdict.notes.append(f"The model ran in “{then.python}”. To use that, give --python.")
    if model and now.companions:
        now = sources.with_model(then, now, Location.of(model))
    location = model or (then.model and _place(then.model, now.model))
    if companions:
        now = replace(now, companions=tuple(map(Location.of, companions)))
    if preparation:
        now = replace(now, preparation=read_text(preparation))
    if reading:
        options = {**now.opening.get("options", {}), **reading}
        now = replace(now, opening={**now.opening, "options": options})
    if gone := [place.path for place in now.companions if not place.sha256]:
        cause = f"What came with the model is no longer at {quoted(gone)}."
        raise ModelGoneError(cause, "Say where all such files are with --with.", True)
    with ExitStack() as cleanup:
        if location:
            try:
                bare = load(location, trust, python, [place.path for place in now.companions])
            except XaiError as error:
                change = sources.changed_file(then.model, Location.of(location))
                if not (change := change or " ".join(sources.changed_companions(then, now))):
                    raise
                why = "It was not run." if isinstance(error, ConsentNeeded) else str(error)
                verdict.differences.append(Difference("model", f"{change} {why}"))
                return verdict
            cleanup.callback(bare.close or tuple)
            own, *others = model_files(bare)
            now = replace(now, model=own, companions=tuple(others))
            changes = [
                sources.changed_file(then.model, own),
                *sources.changed_companions(then, now),
            ]
            verdict.differences += [Difference("model", text) for text in changes if text]
            try:
                loaded = _as_saved(bare, work, now, verdict)
            except XaiError as error:
                verdict.differences.append(Difference("model", f"It cannot be prepared. {error}"))
                return verdict
        else:
            bare = loaded = _rebuilt(then, now)
        try:
            _check_data(work, now, bare, verdict)
            if work.case:
                _check_case(work.case, loaded, verdict)
        except BAD_CONTENT as error:
            raise damaged(path, f"its data cannot be used ({error})") from error
        if work.decision is not None:
            _check_decision(work, loaded, verdict)
    if not verdict.checked and not verdict.differences:
        raise XaiError("The file holds nothing to recompute. Open it, and save it with results.")
    return verdict


def _as_saved(model: Model, work: SavedWork, now: Origin, verdict: Verdict) -> Model:
    """Behind its preparation, and in doubt if it was: the checks need the whole data."""
    then, own = (
        settled_steps(model, parse_preparation(text) if text else Preparation())
        for text in (work.origin.preparation, now.preparation)
    )
    same = (own.inputs, _steps(model, own)) == (then.inputs, _steps(model, then))
    if not same and not (changes_nothing(model, own) and not then.inputs):
        verdict.differences.append(
            Difference("model", "The preparation is not the one that was used.")
        )
    stored = work.decision["result"].get("notices", ()) if work.decision else ()
    notices = [
        *(work.case.notices if work.case else ()),
        *(Notice(each["code"], each["text"]) for each in stored),
    ]
    if doubt := doubt_in(notices):
        verdict.notes.append(doubt.text)
    feeding = Feeding(verdict="doubtful" if doubt else "plausible", preparation=own)
    return with_feeding(prepared(model, own), feeding)


def _steps(model: Model, preparation: Preparation) -> list[tuple[Any, ...]]:
    """By the companion that each stands for, whatever its file is called now."""
    return [
        (companion_for(step, model.companions), step.inputs) for step in preparation.steps or ()
    ]


def _place(then: Location, now: Location | None) -> str:
    if now:
        return now.path
    if hub_name(then.path):
        cause = f"The model “{then.name}” is not on this computer."
        raise ModelGoneError(cause, "To fetch it, name it with --model.")
    cause = f"The model is no longer at “{then.path}”."
    raise ModelGoneError(cause, "Say where it is with --model.")


def _rebuilt(then: Origin, now: Origin) -> Model:
    if then.data and not now.data:
        raise XaiError(
            f"The model is a stand-in trained on “{then.data.path}”, which is no longer there. "
            "Put that file beside the saved one."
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
        verdict.notes.append(f"“{then.name}” is gone, so only the saved copy of it was used.")
    elif change := sources.changed_file(then, now.data):
        found = [Difference("data", change)]
        try:
            if work.case and now.model:
                found = list(sources.data_changes(work.case, _pairing(now, model)))
        except XaiError as error:
            found = [Difference("data", f"{change} {error}")]
        verdict.differences += found
        if not found:
            verdict.notes.append(f"{change} The values that were used are the same.")


def _check_decision(work: SavedWork, model: Model, verdict: Verdict) -> None:
    assert work.decision is not None
    found = [Difference(each.area, each.text) for each in recompute(work.decision, model)]
    # With no file to hash, the applicant's own score is the model's fingerprint.
    intact = all(each.area == "result" for each in found)
    if not work.origin.model and intact and any("score is now" in each.text for each in found):
        found.insert(0, Difference("model", "Rebuilt, it does not give the recorded score."))
    verdict.differences += found
    verdict.checked.append("the decision")


def _check_case(saved: SavedCase, model: Model, verdict: Verdict) -> None:
    if not saved.input:
        return
    if saved.reference_sha256 and not saved.reference:
        raise XaiError("The file lacks the rows to compare with. Open it, and save it again.")
    try:
        explainer, case = _case(saved, model)
        verdict.differences += sources.fingerprint_changes(saved, explainer)
        verdict.differences += sources.prediction_changes(saved, case.predict())
    except XaiError as error:
        verdict.differences.append(Difference("model", f"It fails on the saved data. {error}"))
        return
    verdict.checked += ["the prediction"] * bool(saved.prediction)
    for name, then in saved.results.items():
        title = _METHODS[name][0]
        if then.progress < 1:
            verdict.notes.append(f"{title} was stopped early, so it was not worked out again.")
        elif saved.kind == "image" and then.settings.get("coverage") not in (None, "probabilistic"):
            verdict.notes.append(f"{title} needs other pictures, so it was not worked out again.")
        else:
            verdict.checked.append(title)
            try:
                texts = list(_result_changes(then, _again(case, then, saved.held is not None)))
            except XaiError as error:
                texts = [f"it cannot be worked out again. {error}"]
            verdict.differences += [Difference("result", f"{title}: {text}") for text in texts]


def _case(saved: SavedCase, model: Model) -> tuple[Explainer, Case]:
    if saved.kind == "image":
        explainer = Explainer(model, kind="image")
        return explainer, Painting.from_snapshot(saved.input).case(explainer)
    if saved.kind == "text":
        explainer = Explainer(model, saved.reference and saved.reference.texts(), kind="text")
        return explainer, Passage.from_json(saved.input).case(explainer)
    assert saved.reference is not None
    table, values = saved.reference.table(), {**saved.input["values"], **saved.edits}
    explainer, instance = Explainer(model, table), {key: values[str(key)] for key in table.columns}
    return explainer, explainer.case(instance, groups=saved.groups)


def _again(case: Case, then: Any, by_hand: bool) -> Any:
    known = {each.name for each in fields(_METHODS[then.method][1])}
    options = {key: value for key, value in then.settings.items() if key in known}
    if isinstance(then, AnchorResult):
        return last(case.check(then.conditions, **options) if by_hand else case.anchor(**options))
    if then.method == "shap" and then.algorithm == "sampled":
        options["algorithm"] = "sampled"  # the window samples until its fast path is compiled
    return last(getattr(case, then.method)(then.target, **options))


def _result_changes(then: Any, now: Any) -> Iterator[str]:
    if isinstance(then, AnchorResult):
        if then.text != now.text:
            yield f"the rule is now “{now.text}”; the file says “{then.text}”."
            return
        if then.certified != now.certified:
            yield f"the rule is {'now' if now.certified else 'no longer'} certified."
        names, scale = ["precision", "precision_lower", "coverage", "real_precision"], 1.0
    else:
        scale = max((abs(part.weight) for part in then.parts), default=0.0)
        yield from _weight_changes(then, now, scale)
        names = ["prediction", "base", *["r2", "local_prediction"] * isinstance(then, LimeResult)]
    for name in names:
        old, new = getattr(then, name), getattr(now, name)
        if old != new and (None in (old, new) or not agree(old, new, scale)):
            yield f"{name.replace('_', ' ')} is now {cell(new)}; the file says {cell(old)}."


def _weight_changes(then: Attribution, now: Attribution, scale: float) -> Iterator[str]:
    old, new = ({(p.index, p.label): p for p in each.parts} for each in (then, now))
    found = []
    for key in {**old, **new}:
        was, is_now = (side[key].weight if key in side else 0.0 for side in (old, new))
        # In another Python the model is a black box, so one side alone may be an estimate.
        noise = 4 * new[key].stderr if not then.estimated and key in new else 0.0
        if abs(was - is_now) > noise and not agree(was, is_now, scale):
            found.append(f"“{key[1]}” now weighs {number(is_now)}; the file says {number(was)}.")
    yield from found[:_MOST_NAMED]
    if found[_MOST_NAMED:]:
        yield f"{len(found) - _MOST_NAMED} more of the weights differ."
