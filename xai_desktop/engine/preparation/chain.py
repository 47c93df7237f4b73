"""A model with its companions and its preparation in front, as one model."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline

from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.adapters.levels import known_levels
from xai_desktop.engine.adapters.steps import is_a, transformed
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation.companions import Companion
from xai_desktop.engine.preparation.handover import Handover, OnSome
from xai_desktop.engine.preparation.recipe import CompanionStep, Preparation
from xai_desktop.engine.protocols import Batch, Transformer, UserValue
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase


@dataclass(frozen=True, eq=False)
class Chain:
    """The companions that transform all of a model's inputs, first to last, and the model."""

    model: Model
    companions: tuple[Companion, ...] = ()

    @property
    def width(self) -> int:
        """How many inputs it takes; 0 if the model does not say."""
        if self.companions:
            return self.companions[0].width
        return len(self.model.columns or ()) or self.model.column_count or 0

    @property
    def names(self) -> list[str] | None:
        """The inputs' names, from the first step that knows them."""
        for each in self.companions:
            if each.names:
                return each.names
            if each.width != each.width_out or is_a(each.thing, "_BasePCA"):
                return None
        return None if self.model.columns is None else [str(name) for name in self.model.columns]

    def preceded(self, companion: Companion) -> "Chain":
        return Chain(self.model, (companion, *self.companions))


def chains_for(model: Model) -> list[Chain]:
    """Every way in which transformers fit before the model, the longest first."""

    def grown(chain: Chain, spare: list[Companion]) -> list[Chain]:
        found = []
        for each in spare[:6]:
            named = each.names and chain.names and each.width == each.width_out
            clash = named and len(match_columns(each.names or (), chain.names or ())) < each.width
            if each.width_out == chain.width and not clash:
                rest = [other for other in spare if _may_precede(other, each)]
                found += grown(chain.preceded(each), rest)
        return [*found, chain]

    transformers = [one for one in model.companions if one.role == "transformer" and one.width]
    return sorted(grown(Chain(model), transformers), key=lambda chain: -len(chain.companions))


def _may_precede(one: Companion, other: Companion) -> bool:
    """Gaps are filled first, and nothing is scaled twice."""
    if one is other or is_a(other.thing, "_BaseImputer", "ColumnTransformer"):
        return False
    return not (one.kind.endswith("Scaler") and other.kind.endswith("Scaler"))


def settled_steps(model: Model, preparation: Preparation) -> Preparation:
    """With its steps listed, if it leaves them to the companions that are given."""
    if preparation.steps is not None or not preparation.inputs:
        return preparation
    width = len(preparation.inputs)
    chains = chains_for(model)
    chain = next((each for each in chains if each.width == width), chains[-1])
    steps = [CompanionStep(each.name, each.kind) for each in chain.companions]
    for each in reversed(model.companions):
        if each.role == "transformer" and each not in chain.companions:
            found = match_columns(each.names or (), preparation.names)
            if not found or len(found) < each.width:
                raise XaiError(
                    "“{name}” takes {width} inputs, and fits neither the preparation's {inputs} "
                    "nor their names. Leave it out, or list its inputs under [[steps]].",
                    name=each.name,
                    width=each.width,
                    inputs=width,
                )
            steps.insert(0, CompanionStep(each.name, each.kind, tuple(found.values())))
    return replace(preparation, steps=tuple(steps))


def companion_for(step: CompanionStep, companions: Sequence[Companion]) -> Companion:
    usable = [each for each in companions if hasattr(each.thing, "transform")]
    named = [each for each in usable if each.name == step.companion]
    alike = [each for each in usable if each.kind == step.kind]
    if named or len(alike) == 1:
        return (named or alike)[0]
    raise XaiError(
        "The preparation uses “{companion}”. Open that file with the model (--with, or "
        "companions=).",
        companion=step.companion,
    )


def links(model: Model, preparation: Preparation) -> list[Transformer]:
    """The transformers from the preparation's inputs to what the model takes."""
    found: list[Transformer] = []
    names: list[str] | None = preparation.names
    width = len(preparation.inputs)
    for step in preparation.steps or ():
        companion = companion_for(step, model.companions)
        if step.inputs:
            if unknown := [name for name in step.inputs if name not in (names or ())]:
                raise XaiError(
                    "“{companion}” is to take {unknown:quoted}: no such input.",
                    companion=step.companion,
                    unknown=unknown,
                )
            _check_width(len(step.inputs), companion.width, f"“{step.companion}”")
            found.append(OnSome(companion.thing, tuple(map((names or []).index, step.inputs))))
            continue
        _check_width(width, companion.width, f"“{step.companion}”")
        found += [_handover(names, companion.names), companion.thing]
        names = companion.names or names if companion.width_out == width else None
        width = companion.width_out
    _check_width(width, Chain(model).width, Phrase("the model"))
    # Outside this process, and as a function, a model always takes a table.
    unnamed = None if model.estimator is not None else range(width)
    wanted = model.columns or (names if not model.column_count else None) or unnamed
    native = model.columns is None and not found and bool(model.levels)
    return [*found, _handover(names, range(width) if native else wanted)]


def _check_width(given: int, wanted: int, taker: Message | str) -> None:
    if wanted and given != wanted:
        raise XaiError(
            "The preparation gives {given} inputs, and {taker} takes {wanted}.",
            given=given,
            taker=taker,
            wanted=wanted,
        )


def _handover(given: list[str] | None, wanted: Iterable[UserValue] | None) -> Handover:
    if wanted is None:
        return Handover()
    spelled = [str(name) for name in wanted]
    shuffled = given is not None and given != spelled and sorted(given) == sorted(spelled)
    return Handover(tuple(wanted), tuple(map(given.index, spelled)) if given and shuffled else ())


def behind(model: Model, steps: Sequence[Transformer], **fields: Any) -> Model:
    """`model`, given what `steps` make of a batch."""

    def whole(last: Callable[[Batch], ArrayLike]) -> Callable[[Batch], ArrayLike]:
        return lambda batch: last(transformed(steps, batch))

    named = [(str(at), step) for at, step in enumerate([*steps, model.estimator])]
    return replace(
        model,
        predict=whole(model.predict),
        margin=model.margin and whole(model.margin),
        estimator=None if model.estimator is None else Pipeline(named),
        **fields,
    )


def prepared(model: Model, preparation: Preparation) -> Model:
    """The model that takes the data's own columns."""
    if not changes_nothing(model, preparation):
        steps = links(model, preparation)
        model = behind(
            model,
            [preparation, *steps],
            kind="table",
            columns=tuple(preparation.columns),
            column_count=None,
            levels=preparation.levels_by_column(levels_behind(model, preparation)),
        )
    return named(model, preparation)


def named(model: Model, preparation: Preparation) -> Model:
    """With the user's names for its classes, and the outcome's values that stand for them."""
    aliases = {str(label): at for at, label in enumerate(model.classes or ())}
    aliases = (aliases if preparation.classes else {}) | dict(preparation.outcomes)
    if not all(0 <= at < len(model.classes or ()) for at in aliases.values()):
        raise XaiError("The preparation's outcomes name a class that the model does not have.")
    model = as_model(model, preparation.classes or None)
    return replace(model, aliases=aliases, outcome_scale=preparation.outcome_scale)


def changes_nothing(model: Model, preparation: Preparation) -> bool:
    if preparation.steps or not preparation.inputs:
        return not preparation.steps
    plain = all(
        each.keeps_cells and each.fill is None and not each.missing for each in preparation.inputs
    )
    found = match_columns(model.columns or (), preparation.columns)
    in_place = list(found.values()) == [each.column for each in preparation.inputs]
    return plain and in_place and len(found) == len(model.columns or ())


def levels_behind(model: Model, preparation: Preparation) -> dict[int, tuple[UserValue, ...]]:
    """What the first step that takes all inputs knows of them, by their positions."""
    whole = [step for step in preparation.steps or () if not step.inputs]
    known = (
        known_levels([companion_for(whole[0], model.companions).thing]) if whole else model.levels
    )
    places = {name: at for at, name in enumerate(preparation.names)}
    taken = pd.Index(() if whole else model.columns or ())
    return {
        key if isinstance(key, int) else places.get(key, taken.get_indexer([key])[0]): levels
        for key, levels in known.items()
    }
