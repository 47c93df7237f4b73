"""Two ways to a false certificate, many looks and many rules; and a test that allows for both."""

from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from scipy.special import betaincinv

from xai_desktop.engine.anchors.bounds import kl_bounds, level_for
from xai_desktop.engine.anchors.certificate import Certificate, share_of_delta
from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.lessons.scenes import (
    Dots,
    Mark,
    Plot,
    PlotAxis,
    PlotCurve,
    RunFigure,
    Scene,
    count,
    share,
)
from xai_desktop.lessons.steps import Lab, Slider, Step

# Rules that all fall just short of the threshold.
_TRUTH, _TAU, _RISK = 0.949, 0.95, 0.05
_SEARCHES, _BATCH = 600, 50
_LOOKS = Slider("looks", 1, (1, 2, 5, 10, 20, 50, 100))
_RULES = Slider("rules", 1, (1, 2, 5, 10, 20))
_MOST_LOOKS, _MOST_RULES = _LOOKS.stops[-1], _RULES.stops[-1]
_DRAWS = _BATCH * np.arange(1, _MOST_LOOKS + 1)  # after each batch


def _lower(test: str, hits: Ints | int, draws: Ints | int) -> Floats:
    """The textbook bound is Clopper and Pearson's, which has none of its 5 % to spare."""
    if test == "textbook":
        return betaincinv(hits, draws - hits + 1, _RISK)
    return kl_bounds(np.divide(hits, draws), draws, level_for(_RISK))[0]


@lru_cache(maxsize=4)
def _hits_needed(test: str) -> Ints:
    """The hits that convince a test after each batch. For the app's own, rule by rule."""

    def fewest(total: int, delta: float | None = None) -> int:
        def convinces(hits: int) -> bool:
            if delta is not None:
                return Certificate(_TAU, delta, hits, total).granted
            return bool(_lower(test, hits, total) > _TAU)

        return bisect_left(range(total + 1), True, int(_TAU * total), key=convinces)

    if test != "careful":
        return np.array([fewest(total) for total in _DRAWS.tolist()])
    deltas = [_RISK * share_of_delta(attempt) for attempt in range(1, _MOST_RULES + 1)]
    return np.array([[fewest(total, delta) for total in _DRAWS.tolist()] for delta in deltas])


@lru_cache(maxsize=1)
def _hits(seed: int) -> Ints:
    """So far, for each search, rule and batch."""
    shape = (_SEARCHES, _MOST_RULES, _MOST_LOOKS)
    return _DRAWS - np.random.default_rng(seed).binomial(_BATCH, 1 - _TRUTH, shape).cumsum(axis=2)


def _checkpoints(looks: int) -> slice:
    every = _MOST_LOOKS // looks
    return slice(every - 1, None, every)


@lru_cache(maxsize=32)
def _passed(test: str, looks: int, seed: int) -> Mask:
    """For each search and rule, whether any look certified it."""
    at = _checkpoints(looks)
    return np.asarray((_hits(seed)[..., at] >= _hits_needed(test)[..., at]).any(axis=2))


@lru_cache(maxsize=4)
def _lucky_path(test: str, seed: int) -> Floats:
    """The bound of a rule that passes for a while, and in the end does not."""
    paths = _hits(seed).reshape(-1, _MOST_LOOKS)
    luck = (paths >= _hits_needed(test))[:, 10:].sum(axis=1) * (paths[:, -1] < _TAU * _DRAWS[-1])
    return _lower(test, paths[luck.argmax()], _DRAWS)


def estimate(rate: float, draws: int, decimals: int = 1) -> RunFigure:
    """A share of some draws, with its 95 % interval in brackets."""
    low, high = (float(end) for end in kl_bounds(rate, draws, level_for(_RISK)))
    return RunFigure(rate, f"{share(rate, decimals).text} ({100 * low:.0f}–{100 * high:.0f})")


def _estimate(fooled: Mask) -> RunFigure:
    return estimate(float(fooled.mean()), fooled.size)


def _verdicts(lab: Lab, places: Floats, lower: Floats, right: float) -> list[Mark]:
    false = lower > _TAU
    return [
        PlotCurve([0, right], [_TAU, _TAU], "good", lab.say("tau"), "dashed"),
        Dots(places[~false], lower[~false], "accent", lab.say("look")),
        Dots(places[false], lower[false], "bad", lab.say("false"), 4),
    ]


def _lucky_rule(lab: Lab, test: str, looks: int, bound: str) -> Plot:
    lower, draws, at = _lucky_path(test, lab.seed), _DRAWS.astype(float), _checkpoints(looks)
    path = PlotCurve(draws, lower, "faint", style="thin")
    axes = PlotAxis(lab.say("draws"), 0, 5200), PlotAxis(lab.say(bound), 0.92, 0.97, "share")
    return Plot(lab.say("lucky"), *axes, [path, *_verdicts(lab, draws[at], lower[at], 5200)])


def _rates(
    lab: Lab, title: str, slider: Slider, now: int, curves: Mapping[str, Mapping[int, Mask]]
) -> Plot:
    """How often each test is fooled, as far as the slider has gone."""
    most, tried = slider.stops[-1], [each for each in slider.stops if each <= now]
    marks: list[Mark] = [PlotCurve([1, most], [_RISK] * 2, "good", lab.say("promise"), "dashed")]
    for (key, fooled), tone in zip(curves.items(), ("bad", "accent"), strict=False):
        found = [float(fooled[each].mean()) for each in tried]
        marks += [PlotCurve(tried, found, tone, lab.say(key)), Dots(tried, found, tone, radii=4)]
    across = PlotAxis(lab.say(slider.name), 1, most, "log" if most > 20 else "number")
    return Plot(lab.say(title), across, PlotAxis(lab.say("fooled"), 0, 0.55, "share"), marks)


def one_rule(lab: Lab, looks: int) -> Scene:
    fooled = {each: _passed("textbook", each, lab.seed) for each in _LOOKS.stops}
    facts = {
        "looks": count(looks),
        "textbook": _estimate(fooled[looks]),
        "once": _estimate(fooled[1]),
    }
    panels = [
        _lucky_rule(lab, "textbook", looks, "lower"),
        _rates(lab, "repeats", _LOOKS, looks, {"textbook": fooled}),
    ]
    return Scene(panels, facts, ("textbook",), "usual" if fooled[looks].mean() > _RISK else "kept")


def many_rules(lab: Lab, rules: int) -> Scene:
    passed = _passed("textbook", 1, lab.seed)
    fooled = {each: np.asarray(passed[:, :each].any(axis=1)) for each in _RULES.stops}
    lucky = int((fooled[_MOST_RULES] & ~fooled[2]).argmax())
    lower = _lower("textbook", _hits(lab.seed)[lucky, :rules, -1], _DRAWS[-1])
    marks = _verdicts(lab, np.arange(1.0, rules + 1), lower, _MOST_RULES + 1)
    axes = (
        PlotAxis(lab.say("rule"), 0, _MOST_RULES + 1),
        PlotAxis(lab.say("lower"), 0.92, 0.97, "share"),
    )
    facts = {
        "rules": count(rules),
        "textbook": _estimate(fooled[rules]),
        "once": _estimate(fooled[1]),
    }
    panels = [
        Plot(lab.say("one_search"), *axes, marks),
        _rates(lab, "all_searches", _RULES, rules, {"textbook": fooled}),
    ]
    return Scene(panels, facts, ("textbook",), "usual" if fooled[rules].mean() > _RISK else "kept")


def peeking(lab: Lab, looks: int) -> Scene:
    curves = {
        test: {each: np.asarray(_passed(test, each, lab.seed).any(axis=1)) for each in _LOOKS.stops}
        for test in ("naive", "careful")
    }
    facts = {"looks": count(looks)} | {test: _estimate(curves[test][looks]) for test in curves}
    panels = [
        _lucky_rule(lab, "naive", looks, "kl_low"),
        _rates(lab, "searches", _LOOKS, looks, curves),
    ]
    return Scene(panels, facts, tuple(curves), "usual" if facts["naive"].value > _RISK else "kept")


PEEKING_STEPS = (
    Step(one_rule, (_LOOKS,), _LOOKS.sweep()),
    Step(many_rules, (_RULES,), _RULES.sweep(), given=(0,)),
    Step(peeking, (_LOOKS,), _LOOKS.sweep()),
)
