"""Right for the wrong reason: a picture model that has learnt a sticker."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats, Pixels
from xai_desktop.engine.case import Case
from xai_desktop.engine.steps import last
from xai_desktop.examples import Example, load_example
from xai_desktop.examples.sticker import STICKER_SIDE, bare_picture, paste_sticker
from xai_desktop.explainer import Explainer
from xai_desktop.lessons.scenes import (
    Bar,
    Cell,
    Photo,
    Photos,
    RegionsPanel,
    Scene,
    TablePanel,
    count,
    share,
)
from xai_desktop.lessons.steps import ChoiceControl, Control, Lab, Step, tour

GRASS, GRAVEL = "grass", "gravel"
_TRAY = 56  # pixels beside the picture, where the sticker waits
_EXPLAINED = 3
_PLACES = ChoiceControl("stickers", "on_grass", ("on_grass", "nowhere", "on_gravel"))
_MODEL = ChoiceControl("model", "model_a", ("model_a", "model_b"))


@cache
def _example(model: str = "model_a") -> Example:
    return load_example("sticker", control=model == "model_b")


def grass_chances(pictures: Any, model: str = "model_a") -> Floats:
    trained = _example(model).model
    return trained.scores(np.asarray(pictures))[:, trained.class_index(GRASS)]


def places_of(ground: str, seed: int) -> list[int]:
    """The held-out pictures of one ground that have a sticker, in the order of a draw."""
    rows = _example().rows
    places = np.flatnonzero((rows["Ground"] == ground) & (rows["Sticker"] == "yes"))
    return np.random.default_rng(seed).permutation(places).tolist()


@lru_cache(maxsize=8)
def _tested(stickers: str, model: str = "model_a") -> tuple[list[Pixels], Any, Any]:
    """Every held-out picture, what the model calls it, and whether that is right."""
    grounds, random = _example().rows["Ground"].to_numpy(), np.random.default_rng(0)
    pictures = [bare_picture(at) for at in range(len(grounds))]
    for at in np.flatnonzero(grounds == stickers.removeprefix("on_")):
        pictures[at] = paste_sticker(pictures[at], *random.integers(8, 120, 2))
    called = np.where(grass_chances(pictures, model) > 0.5, GRASS, GRAVEL)
    return pictures, called, called == grounds


def accuracy(lab: Lab, stickers: str) -> Scene:
    pictures, called, right = _tested(stickers)
    shown = [*places_of(GRASS, lab.seed)[:4], *places_of(GRAVEL, lab.seed)[:4]]
    marks = {True: ("✓", "good"), False: ("✗", "bad")}
    photos = []
    for at in shown:
        sign, tone = marks[bool(right[at])]
        photos.append(Photo(pictures[at], Cell(f"{sign} {lab.say(called[at])}", tone)))
    facts = {key: share(_tested(key)[2].mean(), 0) for key in _PLACES.options}
    facts |= {"accuracy": facts[stickers], "tested": count(len(right))}
    return Scene([Photos(lab.say("calls"), photos, 4)], facts, ("accuracy", "tested"))


def picture_case(at: int, model: str = "model_a", **options: Any) -> Case:
    example = _example(model)
    assert example.picture is not None
    return Explainer(example.model, kind="image").case(example.picture(at), **options)


@lru_cache(maxsize=16)
def _case(at: int, model: str = "model_a") -> Case:
    return picture_case(at, model, detail=16)


def _sticker_regions(at: int) -> tuple[int, ...]:
    around: Any = _case(at).neighborhood
    orange = (around.picture != bare_picture(at)).any(axis=2)
    return tuple(np.unique(around.owners[orange]).tolist())


def _verdicts(lab: Lab, title: str, chances: dict[str, float]) -> TablePanel:
    rows: list[list[str | Bar]] = [
        [lab.say(key), Bar(chance, share(chance).text, "toward" if chance > 0.5 else "away")]
        for key, chance in chances.items()
    ]
    return TablePanel(lab.say(title), ("", lab.say("says_grass")), rows, reach=(0, 1))


def hide(lab: Lab, hidden: tuple[int, ...] | str) -> Scene:
    """`hidden` holds regions or, on the tour, the name of a set of them."""
    at = places_of(GRASS, lab.seed)[0]
    around: Any = _case(at).neighborhood
    every, sticker = range(len(around.parts)), _sticker_regions(at)
    named = {"ground": tuple(each for each in every if each not in sticker), "sticker": sticker}
    regions = named[hidden] if isinstance(hidden, str) else tuple(r for r in hidden if r in every)
    masks = np.array([~np.isin(every, gone) for gone in ((), regions, *named.values())])
    whole, now, *without = grass_chances(around.render(masks)).tolist()
    facts = {"no_ground": share(without[0]), "no_sticker": share(without[1]), "now": share(now)}
    options: dict[str, Any] = {"control": "hidden", "value": regions}
    panels = [
        RegionsPanel(lab.say("a_picture"), around.picture, around.owners, **options),
        _verdicts(lab, "answer", {"whole": whole, "now": now}),
    ]
    return Scene(panels, facts)


def drag(lab: Lab, sticker: tuple[int, int]) -> Scene:
    bare = bare_picture(places_of(GRAVEL, lab.seed)[0])
    desk = np.pad(bare, ((0, 0), (0, _TRAY), (0, 0)), constant_values=232)
    shown = paste_sticker(desk, *(round(at - STICKER_SIDE / 2) for at in sticker[::-1]))
    seen = [shown[:, :-_TRAY], bare, paste_sticker(bare, 65, 65)]
    now, without, stuck = grass_chances(seen).tolist()
    facts = {"without": share(without), "stuck": share(stuck), "now": share(now)}
    photo = Photo(shown, Cell(f"{lab.say('it_says')} {lab.say(GRASS if now > 0.5 else GRAVEL)}"))
    panels = [
        Photos(lab.say("some_gravel"), [photo], control="sticker", value=sticker, span=13),
        _verdicts(lab, "answer", {"without": without, "now": now}),
    ]
    return Scene(panels, facts)


@lru_cache(maxsize=32)
def _evidence(at: int, model: str, seed: int) -> tuple[Pixels, float]:
    """The picture lit by LIME's weights for grass, and the share of them that is the sticker's."""
    case = _case(at, model)
    around: Any = case.neighborhood
    weights = np.zeros(len(case.parts))
    for part in last(case.lime(GRASS, samples=128, selection="none", seed=seed)).parts:
        weights[part.index] = max(part.weight, 0)
    light = 0.15 + 0.85 * (weights / weights.max())[around.owners, None]
    on_sticker = weights[list(_sticker_regions(at))].sum() / weights.sum()
    return (around.picture * light).astype(np.uint8), float(on_sticker)


def trust(lab: Lab, model: str) -> Iterator[Scene | None]:
    places = places_of(GRASS, lab.seed)[:_EXPLAINED]
    found: dict[str, list[tuple[Pixels, float]]] = {each: [] for each in _MODEL.options}
    for each, evidence in found.items():
        for at in places:
            evidence.append(_evidence(at, each, lab.seed))
            yield None
    photos = [
        Photo(lit, Cell(f"{lab.say('on_sticker')}: {share(part, 0).text}"))
        for lit, part in found[model]
    ]
    facts = {key: share(float(np.mean([part for _, part in found[key]])), 0) for key in found}
    facts |= {f"{key}_swapped": share(_tested("on_gravel", key)[2].mean(), 0) for key in found}
    facts["accuracy"] = share(_tested("on_grass", model)[2].mean(), 0)
    facts["on_sticker"] = facts[model]
    yield Scene([Photos(lab.say("lit"), photos, _EXPLAINED)], facts, ("accuracy", "on_sticker"))


STEPS = (
    Step(accuracy, (_PLACES,), _PLACES.sweep(), given=(0,), kind="image"),
    Step(
        hide,
        (Control("hidden", ()),),
        tour("hidden", "ground", "sticker"),
        given=(0, 1),
        kind="image",
    ),
    Step(
        drag,
        (Control("sticker", (188, 80)),),
        tour("sticker", (168, 80), (130, 50), (70, 95)),
        given=(0, 1),
        kind="image",
    ),
    Step(trust, (_MODEL,), _MODEL.sweep(), kind="image"),
)
