"""LIME's magnifying glass: a straight model fitted to weighted samples of a winding one."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.lime import scrambles
from xai_desktop.engine.lime.samples import kernel
from xai_desktop.engine.results import LimeResult
from xai_desktop.engine.steps import last
from xai_desktop.lessons.playground import (
    INCOME,
    SIDE,
    Point,
    case_at,
    declined_class,
    risk,
    surface,
)
from xai_desktop.lessons.scenes import (
    Dots,
    Explained,
    Mark,
    Pin,
    Plot,
    PlotAxis,
    PlotCurve,
    Scene,
    amount,
    cloud,
    count,
    points,
)
from xai_desktop.lessons.steps import Control, Lab, Slider, Step, per_language, tour

SLOPE, BEND = (6.6, 5.1), (3.3, 3.3)  # two places on the border, which runs opposite ways there
_SAMPLING = "around-instance"
_NARROW, _SAMPLES, _RERUNS = 0.3, 1024, 10
_WIDTH = Slider("width", 0.3, (0.2, 0.3, 0.45, 0.7, 1.0, 1.5, 2.5))
_COUNT = Slider("samples", 64, (64, 128, 256, 512, 1024, 2048, 4096))


class _Glass(NamedTuple):
    """One run of LIME, with its simple model in the plot's own units."""

    point: Point
    result: LimeResult
    slopes: Floats

    def line(self, name: str, thin: bool = False) -> PlotCurve:
        """Where the simple model gives the same answer as at the point."""
        along = np.array([self.slopes[1], -self.slopes[0]]) / (np.hypot(*self.slopes) or 1)
        ends = np.add(self.point, np.outer([-2 * SIDE, 2 * SIDE], along))
        return PlotCurve(ends[:, 0], ends[:, 1], "accent", name, "thin" if thin else "solid")

    @property
    def income(self) -> float:
        return next(part.weight for part in self.result.parts if part.index == INCOME)


@per_language(maxsize=256)
def _glass(point: Point, width: float, samples: int, seed: int) -> _Glass:
    settings = {"sampling": _SAMPLING, "surrogate": "least-squares", "width": width}
    result = last(case_at(point).lime(declined_class(), samples=samples, seed=seed, **settings))
    weights = [part.weight for part in sorted(result.parts, key=lambda part: part.index)]
    return _Glass(point, result, np.array(weights) / _spreads())


@lru_cache(maxsize=1)
def _spreads() -> Floats:
    """LIME measures a distance, and gives a weight, per standard deviation."""
    return case_at(SLOPE).neighborhood.domain.cells.std(axis=0)  # type: ignore[attr-defined]


def _marks(lab: Lab, glass: _Glass, width: float) -> tuple[list[Mark], float]:
    """The very samples that the run drew, sized by weight; and how many of them count."""
    neighborhood = case_at(glass.point).neighborhood
    uniforms = np.vstack(list(scrambles(_SAMPLES, neighborhood.dimensions, lab.seed)))
    drawn = neighborhood.perturbation(_SAMPLING, 0.0, None).draw(uniforms)
    weights = kernel(drawn.distances, width)
    dots = cloud(drawn.recipes, "text", lab.say("weighted"), 0.6 + 2.2 * np.sqrt(weights))
    marks: list[Mark] = [dots, glass.line(lab.say("line")), Pin(*glass.point)]
    return marks, weights.sum() ** 2 / (weights @ weights)


def _cut(lab: Lab, glass: _Glass, width: float | None = None, below: int = 0) -> Plot:
    """The model and the simple model as income alone varies; given its width, the kernel too."""
    (income, debt), incomes = glass.point, np.linspace(0, SIDE, 121)
    simple = glass.result.local_prediction + glass.slopes[INCOME] * (incomes - income)
    marks: list[Mark] = [
        PlotCurve(incomes, risk(incomes, debt), "toward", lab.say("model")),
        PlotCurve(incomes, simple, name=lab.say("line")),
        Pin(income, glass.result.prediction),
    ]
    if width:
        weights = kernel((incomes - income) / _spreads()[INCOME], width)
        marks.insert(0, PlotCurve(incomes, weights, "faint", lab.say("kernel")))
    axes = PlotAxis(lab.say("income_axis"), 0, SIDE), PlotAxis(lab.say("risk"), 0, 1, "share")
    return Plot(lab.say("cut"), *axes, marks, below=below)


def local(lab: Lab, point: Point) -> Scene:
    here, slope, bend = (_glass(at, _NARROW, _SAMPLES, lab.seed) for at in (point, SLOPE, BEND))
    marks, _ = _marks(lab, here, _NARROW)
    facts = {
        "here": points(here.income),
        "slope": points(slope.income),
        "bend": points(bend.income),
    }
    panels = [
        surface(lab, marks, control="point", value=point, span=12),
        Explained(lab.say("weights"), here.result),
        _cut(lab, here, below=16),
    ]
    return Scene(panels, facts)


def width(lab: Lab, point: Point, width: float) -> Scene:
    ends = _WIDTH.stops[0], _WIDTH.stops[-1]
    here = _glass(point, width, _SAMPLES, lab.seed)
    narrow, wide = (_glass(BEND, each, _SAMPLES, lab.seed) for each in ends)
    marks, effective = _marks(lab, here, width)
    facts = {
        "fit": amount(here.result.r2),
        "effective": count(effective),
        "here": points(here.income),
        "narrow_fit": amount(narrow.result.r2),
        "wide_fit": amount(wide.result.r2),
        "narrow": points(narrow.income),
        "wide": points(wide.income),
    }
    panels = [surface(lab, marks, control="point", value=point), _cut(lab, here, width)]
    return Scene(panels, facts, ("fit", "effective", "here"))


def reruns(lab: Lab, samples: int) -> Iterator[Scene]:
    seeds = range(_RERUNS * lab.seed, _RERUNS * (lab.seed + 1))
    runs: list[_Glass] = []

    def scene(done: bool) -> Scene:
        weights = [100 * run.income for run in runs]
        lines = [run.line(lab.say("lines"), thin=True) for run in runs]
        dots = Dots(np.arange(1.0, len(runs) + 1), weights, radii=5)
        axes = (
            PlotAxis(lab.say("rerun"), 0.5, _RERUNS + 0.5),
            PlotAxis(lab.say("weight_axis"), 20, 100),
        )
        panels = [surface(lab, [*lines, Pin(*BEND)]), Plot(lab.say("each_run"), *axes, [dots])]
        facts = {
            "samples": count(samples),
            "spread": points(float(np.ptp([run.income for run in runs])), ""),
        }
        if done:
            few = [_glass(BEND, _NARROW, _COUNT.start, seed).income for seed in seeds]
            facts["few_spread"] = points(float(np.ptp(few)), "")
            narrower = facts["spread"].value < facts["few_spread"].value
            return Scene(panels, facts, ("samples", "spread"), "usual" if narrower else "few")
        return Scene(panels, facts, ("samples", "spread"), None)

    for seed in seeds:
        runs.append(_glass(BEND, _NARROW, samples, seed))
        yield scene(done=False)
    yield scene(done=True)


_WALK = tour("point", (5.9, 3.7), (5.0, 2.7), (4.2, 2.6), BEND)
STEPS = (
    Step(local, (Control("point", SLOPE),), _WALK, given=(0, 1), telling=(2,)),
    Step(width, (Control("point", BEND), _WIDTH), _WIDTH.sweep(), given=(0,)),
    Step(reruns, (_COUNT,), _COUNT.sweep(), prepared=True, given=(0, 1)),
)
