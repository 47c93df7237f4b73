"""A draft's companions: what each is, and the steps in which they transform its inputs."""

from dataclasses import replace
from pathlib import Path

from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.feeding.traces import affine_of
from xai_desktop.engine.preparation import CompanionStep
from xai_desktop.engine.preparation.chain import companion_for
from xai_desktop.engine.preparation.companions import Companion
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.workspace.preparing.draft import Draft


def in_order(draft: Draft) -> list[Companion]:
    """Those that are steps come first, as they are applied."""
    places = {step.companion: at for at, step in enumerate(draft.steps)}
    return sorted(draft.model.companions, key=lambda each: places.get(each.name, len(places)))


def lost_steps(draft: Draft) -> list[CompanionStep]:
    known = {word for each in draft.model.companions for word in (each.name, each.kind)}
    return [step for step in draft.steps if not known & {step.companion, step.kind}]


def file_of(draft: Draft, companion: Companion) -> str | None:
    """None if it is in the model's own file."""
    files = draft.pieces.source.companions
    return next((file for file in files if _is_from(companion, file)), None)


def files_without_parts(draft: Draft) -> list[str]:
    parts, files = draft.model.companions, draft.pieces.source.companions
    return [file for file in files if not any(_is_from(each, file) for each in parts)]


def can_be_step(draft: Draft, companion: Companion) -> bool:
    return not draft.for_texts and companion.role == "transformer"


def about(companion: Companion) -> str:
    kind, names = companion.kind, companion.names
    if companion.role == "names":
        return tr(
            "A list of {count:,} names: {names:quoted,4}.",
            count=len(names or ()),
            names=names or (),
        )
    if companion.role == "vectorizer":
        return tr(
            "{kind}: turns a text into {count:,} numbers.", kind=kind, count=companion.width_out
        )
    if companion.role == "transformer" and names:
        return tr("{kind}, fitted on {names:quoted,4}.", kind=kind, names=names)
    if companion.role == "transformer":
        return tr(
            ("{kind}, fitted on {count:,} input.", "{kind}, fitted on {count:,} inputs."),
            kind=kind,
            count=int(companion.width),
        )
    if tables := [codes for _, codes in companion.code_tables]:
        what = Phrase("Codes for {levels:quoted,4}.", levels=list(tables[0]))
        if tables[1:]:
            what = Phrase("Codes for {count} columns.", count=len(tables))
        return joined(what, tr("An input's code table offers them under “Usual codes”.")).text
    return tr("A {kind}, which is not used.", kind=kind)


def use_of(draft: Draft, companion: Companion) -> str:
    if not can_be_step(draft, companion):
        return ""
    for at, step in enumerate(draft.steps, 1):
        if step.companion == companion.name:
            if not draft.steps[1:]:
                names = step.inputs
                return (
                    tr("It takes {names:quoted,4}.", names=names)
                    if names
                    else tr("It takes all inputs.")
                )
            if step.inputs:
                return tr("Step {step}: it takes {names:quoted,4}.", step=at, names=step.inputs)
            return tr("Step {step}: it takes all inputs.", step=at)
    return tr("It is not used.")


def likely_step(draft: Draft, companion: Companion) -> CompanionStep | None:
    """None if only the user can say which inputs it takes."""
    step = CompanionStep(companion.name, companion.kind)
    if not 0 < companion.width == companion.width_out < len(draft.lines):
        return step
    found = match_columns(companion.names or (), draft.preparation.names)
    return replace(step, inputs=tuple(found.values())) if len(found) == companion.width else None


def with_step(draft: Draft, step: CompanionStep) -> Draft:
    """In place of the one with its companion; or new, and first if it takes only some inputs."""
    if list(step.inputs) == draft.preparation.names:
        step = replace(step, inputs=())
    if any(old.companion == step.companion for old in draft.steps):
        return draft.with_steps([step if s.companion == step.companion else s for s in draft.steps])
    draft = _unscaled_for(draft, step)
    return draft.with_steps([step, *draft.steps] if step.inputs else [*draft.steps, step])


def _unscaled_for(draft: Draft, step: CompanionStep) -> Draft:
    """A scaler takes the place of its inputs' own scaling, which stood in for it."""
    if affine_of(companion_for(step, draft.model.companions).thing) is None:
        return draft
    taken = set(step.inputs or draft.preparation.names)
    places = [at for at, one in enumerate(draft.lines) if one.is_scaled and one.name in taken]
    return draft.with_lines(places, lambda line: replace(line, center=0.0, scale=1.0))


def earlier(draft: Draft, step: CompanionStep) -> Draft:
    steps, at = list(draft.steps), draft.steps.index(step)
    steps.insert(at - 1, steps.pop(at))
    return draft.with_steps(steps)


def _is_from(companion: Companion, file: str) -> bool:
    name = Path(file).name
    return companion.name == name or companion.name.startswith(f"{name}[")
