"""Build an anchor: a box by hand, then by the search."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from xai_desktop.engine.anchors.guided import LEAST_BUDGET
from xai_desktop.engine.case import Case
from xai_desktop.engine.rules import AnchorResult, Condition, Rule
from xai_desktop.engine.steps import last
from xai_desktop.lessons import loans
from xai_desktop.lessons.playground import DEBT, INCOME, SIDE, case_at, risk, surface
from xai_desktop.lessons.scenes import (
    Area,
    Explained,
    Mark,
    Pin,
    Plot,
    PlotAxis,
    PlotCurve,
    RunFigure,
    Scene,
    SearchTreePanel,
    TablePanel,
    cloud,
    count,
    share,
)
from xai_desktop.lessons.steps import Lab, Slider, Step, per_language
from xai_desktop.wording import series

APPLICANT = (6.0, 7.5)
_SHOWN_DRAWS = 300
_MOST_ROUNDS = 3
_COMPARING = ("grow", "widen")  # the other phases test rules that were counted already
_DEBT = Slider("debt_above", None, (None, 1, 2, 3, 4, 5, 6, 7))
_INCOME = Slider("income_at_most", None, (6, 7, 8, 9, None))
_TAU = Slider("tau", 0.7, (0.7, 0.8, 0.9, 0.95, 0.99), lambda tau: share(tau, 0).text)
_ROUND = Slider("rounds", 1, tuple(range(1, _MOST_ROUNDS + 1)))


def _boxed(lab: Lab, case: Case, rule: Rule) -> Plot:
    """The rule's box, with draws from inside it as the engine makes them."""
    ends = {INCOME: (0.0, SIDE), DEBT: (0.0, SIDE)}
    for part, above, at_most in rule:
        ends[part] = (above or 0.0, SIDE if at_most is None else at_most)
    uniforms = np.random.default_rng(lab.seed).random((_SHOWN_DRAWS, 3))
    drawn = case.neighborhood.sample([rule], uniforms)
    kept = risk(*drawn.T) > 0.5
    return surface(
        lab,
        [
            Area(ends[INCOME], ends[DEBT], "accent", lab.say("rule")),
            cloud(drawn[kept], "muted", lab.say("same"), 1.6),
            cloud(drawn[~kept], "bad", lab.say("exception"), 3.2),
            Pin(*APPLICANT),
        ],
    )


def _claims(result: AnchorResult) -> dict[str, RunFigure]:
    return {
        "precision": share(result.precision),
        "coverage": share(result.coverage),
        "tau": share(result.threshold, 0),
    }


def _rule(debt_above: float | None, income_at_most: float | None) -> Rule:
    both = Condition(INCOME, at_most=income_at_most), Condition(DEBT, above=debt_above)
    return tuple(condition for condition in both if condition.is_interval)


@cache
def _every_box() -> dict[Rule, tuple[float, float]]:
    """Coverage and precision, counted on the reference rows."""
    neighborhood = case_at(APPLICANT).neighborhood
    rules = [_rule(*ends) for ends in product(_DEBT.stops, _INCOME.stops)]
    inside: dict[Rule, Any] = {rule: neighborhood.real_rows(rule) for rule in rules}
    return {
        rule: (len(rows) / len(inside[()]), float(np.mean(risk(*rows.T) > 0.5)))
        for rule, rows in inside.items()
    }


def box(lab: Lab, debt_above: float | None, income_at_most: float | None) -> Scene:
    case = case_at(APPLICANT)
    rule = _rule(debt_above, income_at_most)
    result = last(case.check(rule, seed=lab.seed, budget=40_000))
    boxes = _every_box()
    marks: list[Mark] = [
        PlotCurve([0, 1], [result.threshold] * 2, "good", style="dashed"),
        cloud(np.array(list(boxes.values())), "faint", radii=2.5),
        Pin(*boxes[rule]),
    ]
    across, up = (lab.say(key) for key in ("coverage_axis", "precision_axis"))
    axes = PlotAxis(across, 0, 1, "share"), PlotAxis(up, 0.5, 1, "share")
    panels = [
        _boxed(lab, case, rule),
        Explained(lab.say("tested"), result, span=13),
        Plot(lab.say("trade_off"), *axes, marks, below=17),
    ]
    return Scene(panels, _claims(result), outcome="usual" if result.certified else "short")


@per_language(maxsize=32)
def _anchor(tau: float, seed: int) -> AnchorResult:
    return last(case_at(APPLICANT).anchor(threshold=tau, seed=seed, budget=60_000, beam=2))


def threshold(lab: Lab, tau: float) -> Iterator[Scene]:
    result = _anchor(tau, lab.seed)
    panels = [
        _boxed(lab, case_at(APPLICANT), result.conditions),
        # The dots alone: this step finds the wider rules by its own slider.
        Explained(lab.say("found"), replace(result, trade_off=()), "trade-off", span=13),
    ]
    yield Scene(panels, outcome=None)
    loose, strict = (_anchor(each, lab.seed) for each in (_TAU.stops[0], _TAU.stops[-1]))
    facts = _claims(result) | {"loose": share(loose.coverage), "strict": share(strict.coverage)}
    yield Scene(panels, facts)


@per_language(maxsize=16)
def _searched(beam: int, seed: int) -> AnchorResult:
    case = loans.explainer().case(loans.risky_applicant(seed))
    # This budget gets the plain search. The sketched one picks its rules by more than is drawn.
    return last(case.anchor(threshold=0.9, beam=beam, seed=seed, budget=LEAST_BUDGET - 1))


def beam(lab: Lab, beam: int, rounds: int) -> Scene:
    result = _searched(beam, lab.seed)
    grown = [one for one in result.rounds if one.phase == "grow"]
    facts = _claims(result) | {
        "beam": count(beam),
        "so_far": count(sum(one.tried for one in grown[:rounds])),
        "tried": count(sum(one.tried for one in result.rounds if one.phase in _COMPARING)),
        "length": count(len(result.clauses)),
    }
    facts["later"] = count(facts["tried"].value - facts["so_far"].value)
    names = loans.names(lab)
    final = [replace(c, part=replace(c.part, name=names[c.part.name])).text for c in result.clauses]
    panels = [
        SearchTreePanel(lab.say("tree"), result, rounds, names, lab.labels),
        TablePanel(lab.say("final"), (), [[series(final)]], below=2),
    ]
    figures = ("so_far", "later", "tried", "length", "coverage")
    return Scene(panels, facts, figures, "usual" if result.certified else "short")


_TIGHTEN = [(2, None), (4, None), (4, 8), (5, 8), (4, 7)]
_WIDER = ({"beam": 2, "rounds": 2}, {"beam": 2, "rounds": 3}, {"beam": 3, "rounds": 3})
STEPS = (
    Step(
        box,
        (_DEBT, _INCOME),
        tuple({_DEBT.name: debt, _INCOME.name: income} for debt, income in _TIGHTEN),
        given=(0, 1),
        telling=(2,),
    ),
    Step(threshold, (_TAU,), _TAU.sweep(), prepared=True, given=(0,), telling=(1,)),
    Step(
        beam,
        (Slider("beam", 1, (1, 2, 3)), _ROUND),
        ({"beam": 1, "rounds": 2}, {"beam": 1, "rounds": 3}, {"beam": 2, "rounds": 1}, *_WIDER),
        prepared=True,
        given=(0,),
    ),
)
