"""Why the methods disagree: each asks its own question, against its own stand-ins."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Pixels
from xai_desktop.engine.case import Case
from xai_desktop.engine.results import LimeResult, Part, ShapResult
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.engine.steps import last
from xai_desktop.examples.sticker import bare_picture, paste_sticker, sticker_box
from xai_desktop.explainer import Explainer
from xai_desktop.lessons.playground import DECLINED
from xai_desktop.lessons.scenes import (
    Bar,
    Cell,
    Photo,
    Photos,
    RunFigure,
    Scene,
    TablePanel,
    direction,
    points,
    share,
    weight_bar,
    words,
)
from xai_desktop.lessons.steps import ChoiceControl, Lab, Slider, Step, per_language
from xai_desktop.lessons.sticker import GRASS, GRAVEL, grass_chances, picture_case, places_of
from xai_desktop.wording import quoted

TRAITS = ("missed", "indebted", "renting")
REGIONS = ("sticker", "top_left", "top_right", "bottom_left", "bottom_right")
_OTHERS, _INDEBTED, _RENTING = 400, 0.4, 0.5
_METHOD = ChoiceControl("method", "shap", ("shap", "lime", "anchor"))
_MISSING = Slider("missing", 0.1, (0.1, 0.2, 0.3, 0.5, 0.6, 0.7), lambda x: share(x, 0).text)
_FILL = ChoiceControl("fill", "grey", ("grey", "black", "blur", "mean"))
_CHANGE = ChoiceControl("change", "nothing", ("nothing", "new_ground", "peeled"))


class _Opinions(NamedTuple):
    shap: ShapResult
    lime: LimeResult
    anchor: AnchorResult

    def part(self, method: str, at: int) -> Part:
        return next(part for part in getattr(self, method).parts if part.index == at)

    def weight(self, method: str, at: int) -> RunFigure:
        return points(self.part(method, at).weight)

    @property
    def held(self) -> list[int]:
        return [condition.part for condition in self.anchor.conditions]


def _asked(case: Case, target: str, seed: int, samples: int, **background: Any) -> _Opinions:
    return _Opinions(
        last(case.shap(target, units="probability", **background)),
        last(
            case.lime(
                target, samples=samples, selection="none", surrogate="least-squares", seed=seed
            )
        ),
        last(case.anchor(seed=seed, budget=4000)),
    )


def _side_by_side(
    lab: Lab, found: _Opinions, keys: Sequence[str], most: float, methods: int = 3, **place: int
) -> TablePanel:
    """The first few methods' word on each part."""
    rows: list[list[str | Bar | Cell]] = []
    for at, key in enumerate(keys):
        held = Cell(lab.say("held"), "good", True) if at in found.held else Cell("–", "faint")
        cells: list[Bar | Cell] = [
            weight_bar(found.part("shap", at)),
            weight_bar(found.part("lime", at)),
            held,
        ]
        rows.append([lab.say(key), *cells[:methods]])
    header = ("", *map(lab.say, _METHOD.options[:methods]))
    return TablePanel(lab.say("opinions"), header, rows, reach=(-0.02, most), **place)  # type: ignore[arg-type]


def either_reason(rows: pd.DataFrame) -> Floats:
    """Declines for a missed payment or for high debt. Both together are no worse."""
    declined = np.where((rows["missed"] == "yes") | (rows["indebted"] == "yes"), 0.9, 0.1)
    return np.column_stack([1 - declined, declined])


@per_language(maxsize=16)
def _applicant(missing: float, seed: int) -> _Opinions:
    """One with every trait, among others of whom exactly the given shares have each."""
    ranks = np.random.default_rng(seed).permuted(np.tile(np.arange(_OTHERS), (3, 1)), axis=1).T
    has = ranks < np.round(_OTHERS * np.array([missing, _INDEBTED, _RENTING]))
    others = pd.DataFrame(np.where(has, "yes", "no"), columns=TRAITS)
    explainer = Explainer(either_reason, others, classes=("approved", DECLINED))
    case = explainer.case(dict.fromkeys(TRAITS, "yes"))
    return _asked(case, DECLINED, seed, 2048, background="all", algorithm="exact")


def _rule(lab: Lab, found: _Opinions) -> RunFigure:
    return words(quoted(lab.say(TRAITS[at]) for at in found.held))


def questions(lab: Lab, method: str) -> Scene:
    found, at = _applicant(_MISSING.start, lab.seed), _METHOD.options.index(method)
    asks = [[lab.say(f"{each}_asks")] for each in _METHOD.options]
    facts = {
        "each": found.weight("shap", 0),
        "lime_missed": found.weight("lime", 0),
        "lime_debt": found.weight("lime", 1),
        "rule": _rule(lab, found),
    }
    panels = [
        _side_by_side(lab, found, TRAITS, 0.8, at + 1),
        TablePanel(lab.say("asks"), (), asks, [at], below=9),
    ]
    return Scene(panels, facts)


def others(lab: Lab, missing: float) -> Scene:
    found, first = _applicant(missing, lab.seed), _applicant(_MISSING.start, lab.seed)
    shares = zip(TRAITS, (missing, _INDEBTED, _RENTING), strict=True)
    rows: list[list[str | Bar]] = [[lab.say(key), Bar(s, share(s, 0).text)] for key, s in shares]
    facts = {
        "missing": share(missing, 0),
        "rule": _rule(lab, found),
        "each": found.weight("shap", 0),
        "first_each": first.weight("shap", 0),
        "risk": share(found.shap.prediction, 0),
    }
    panels = [
        _side_by_side(lab, found, TRAITS, 0.8),
        TablePanel(lab.say("population"), (), rows, [0], (0, 1), below=8),
    ]
    flipped = found.held == [0] and found.weight("lime", 0) > found.weight("lime", 1)
    return Scene(panels, facts, ("risk",), "usual" if flipped else "same")


@per_language(maxsize=8)
def _picture(fill: str, seed: int) -> Case:
    """Grass, cut into its sticker and four quarters."""
    at = places_of(GRASS, seed)[0]
    bare = bare_picture(at)
    down, across = np.indices(bare.shape[:2]) >= len(bare) // 2
    regions = np.where((_stuck(bare, at) != bare).any(axis=2), 0, 1 + 2 * down + across)
    return picture_case(at, segments=regions, fill=fill)


def _stuck(ground: Pixels, at: int) -> Pixels:
    """With a sticker where the example's picture `at` has its own."""
    box = sticker_box(at)
    assert box is not None
    return paste_sticker(ground, box.top, box.left)


@per_language(maxsize=8)
def _filled(fill: str, seed: int) -> _Opinions:
    return _asked(_picture(fill, seed), GRASS, seed, 128, algorithm="exact")


def _photos(lab: Lab, title: str, pictures: Mapping[str, Pixels], **place: Any) -> Photos:
    """Each with the model's chance of grass."""
    chances = grass_chances(list(pictures.values()))
    photos = [
        Photo(pixels, Cell(f"{lab.say(key)}: {share(chance, 0).text}", direction(chance - 0.5)))
        for (key, pixels), chance in zip(pictures.items(), chances, strict=True)
    ]
    return Photos(lab.say(title), photos, len(photos), **place)


def fills(lab: Lab, fill: str) -> Scene:
    found, around = _filled(fill, lab.seed), _picture(fill, lab.seed).neighborhood
    sticker = np.arange(len(REGIONS)) == 0
    seen = around.render(np.array([np.ones_like(sticker), ~sticker, sticker]))
    grey, here = _filled(_FILL.start, lab.seed).weight("shap", 0), found.weight("shap", 0)
    facts = {"grey": grey, "here": here, "fill": words(lab.say(fill))}
    panels = [
        _photos(lab, "shown", dict(zip(("whole", "no_sticker", "no_ground"), seen, strict=True))),
        _side_by_side(lab, found, REGIONS, 1, below=11),
    ]
    left = here.value / grey.value
    return Scene(panels, facts, (), "usual" if left < 0.1 else "faded" if left < 0.8 else "same")


def referee(lab: Lab, change: str) -> Scene:
    at, gravel = places_of(GRASS, lab.seed)[0], places_of(GRAVEL, lab.seed)[0]
    pictures = {
        "nothing": _stuck(bare_picture(at), at),
        "new_ground": _stuck(bare_picture(gravel), at),
        "peeled": bare_picture(at),
    }
    chances = dict(zip(pictures, grass_chances(list(pictures.values())), strict=True))
    claims = {fill: _filled(fill, lab.seed).part("shap", 0) for fill in _FILL.options}
    rows: list[list[str | Bar]] = [[lab.say(key), weight_bar(part)] for key, part in claims.items()]
    drop = points(chances["nothing"] - chances["peeled"])
    if change == "peeled":
        rows.append([lab.say("for_real"), Bar(drop.value, drop.text, "good")])
    facts = {key: share(chance, 0) for key, chance in chances.items()}
    facts |= {key: points(part.weight) for key, part in claims.items()}
    panels = [
        _photos(lab, "really", {"whole": pictures["nothing"], "changed": pictures[change]}),
        TablePanel(lab.say("claims"), (), rows, [len(claims)], (0, 1), below=9),
    ]
    return Scene(panels, facts | {"drop": drop})


STEPS = (
    Step(questions, (_METHOD,), _METHOD.sweep(), given=(0,)),
    Step(others, (_MISSING,), _MISSING.sweep(), prepared=True, given=(1,)),
    Step(fills, (_FILL,), _FILL.sweep(), prepared=True, given=(0, 1), kind="image"),
    Step(referee, (_CHANGE,), _CHANGE.sweep(), given=(0,), kind="image"),
)
