"""Shapley by hand: what each feature adds in one order, averaged over all orders."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import Part, ShapResult
from xai_desktop.engine.shapley.exact import all_coalition_values
from xai_desktop.engine.shapley.value_function import ValueFunction
from xai_desktop.engine.steps import finish, last
from xai_desktop.explainer import Explainer
from xai_desktop.lessons import loans
from xai_desktop.lessons.loans import COLUMNS, DEFAULT
from xai_desktop.lessons.scenes import (
    Bar,
    Cell,
    Dots,
    Explained,
    Mark,
    Pin,
    Plot,
    PlotAxis,
    PlotCurve,
    Scene,
    TablePanel,
    amount,
    count,
    direction,
    points,
    share,
    words,
)
from xai_desktop.lessons.steps import ChoiceControl, Lab, Order, Slider, Step, per_language, tour
from xai_desktop.messages import tr

THREE, SIX = ("income", "debt", "late"), tuple(COLUMNS)
_TONES = ("good", "away", "faint", "warn", "toward", "accent")
_FEW = Slider("orders", 1, (1, 2, 3, 4, 5, 6))
_MANY = Slider("orders", 1, (1, 2, 5, 10, 20, 50, 100, 200, 720))
_PARTS = Slider("features", 6, (3, 6, 10, 15, 20, 25, 30))
_GROUP = ChoiceControl("group", "everyone", ("everyone", "safest", "riskiest"))


class _Game(NamedTuple):
    players: tuple[str, ...]
    worth: Floats  # of every coalition: bit i says whether player i is in
    exact: ShapResult

    def coalitions(self, order: Sequence[str]) -> list[int]:
        return np.cumsum([0, *(1 << self.players.index(key) for key in order)]).tolist()

    def gains(self, order: Sequence[str]) -> Floats:
        """What each player adds on joining, listed as `players` are."""
        added = np.diff(self.worth[self.coalitions(order)])
        return added[[order.index(key) for key in self.players]]

    def part(self, key: str) -> Part:
        return next(part for part in self.exact.parts if part.name == COLUMNS[key])

    def gap(self, gains: Floats) -> float:
        return float(np.abs(gains - [self.part(key).weight for key in self.players]).max())

    def waterfall(self, lab: Lab, order: Sequence[str], gains: Floats) -> ShapResult:
        parts = [replace(self.part(k), weight=float(gains[self.players.index(k)])) for k in order]
        return loans.renamed(replace(self.exact, parts=tuple(parts)), lab)


@per_language(maxsize=8)
def _game(players: tuple[str, ...], seed: int) -> _Game:
    """The other columns keep the applicant's values in every background row, and so sit out."""
    applicant = loans.risky_applicant(seed)
    fixed = {name: applicant[name] for key, name in COLUMNS.items() if key not in players}
    background = loans.example().rows.sample(100, random_state=seed).assign(**fixed)
    case = loans.explainer().case(applicant, background=background)
    game = case.neighborhood.game(background, seed)
    worth = ValueFunction(Query(case.neighborhood), game, case.model.class_index(DEFAULT))
    exact = last(case.shap(DEFAULT, units="probability", background=background))
    return _Game(players, finish(all_coalition_values(worth))[:, 0], exact)


def order(lab: Lab, order: tuple[str, ...]) -> Scene:
    game = _game(THREE, lab.seed)
    gains, path = game.gains(order), game.coalitions(order)
    coalitions = sorted(range(len(game.worth)), key=int.bit_count)
    rows: list[list[str | Bar]] = []
    for each in coalitions:
        known = [lab.say(key) for at, key in enumerate(THREE) if each >> at & 1]
        worth, tone = game.worth[each], "accent" if each in path else "faint"
        rows.append([" + ".join(known) or lab.say("nothing"), Bar(worth, share(worth).text, tone)])
    late = [game.gains(each)[THREE.index("late")] for each in permutations(THREE)]
    facts = {
        "late_adds": points(gains[THREE.index("late")]),
        "total": points(gains.sum()),
        "least": points(min(late)),
        "most": points(max(late)),
    }
    header, marked = (lab.say("known"), lab.say("mean_risk")), [*map(coalitions.index, path)]
    panels = [
        TablePanel(lab.say("coalitions"), header, rows, marked, (0, 1)),
        Explained(lab.say("this_order"), game.waterfall(lab, order, gains), span=14),
    ]
    return Scene(panels, facts, ("late_adds", "total"))


def average(lab: Lab, orders: int) -> Scene:
    game, used = _game(THREE, lab.seed), list(permutations(THREE))[:orders]
    gains = np.array([game.gains(each) for each in used])
    mean = gains.mean(axis=0)

    def line(name: str, numbers: Floats, strong: bool = False) -> list[Cell]:
        cells = [Cell(amount(100 * n, 1, "+").text, direction(n), strong) for n in numbers]
        return [Cell(name, strong=strong), *cells]

    rows = [line(" › ".join(map(lab.say, o)), g) for o, g in zip(used, gains, strict=True)]
    rows.append(line(lab.say("average"), mean, strong=True))
    facts = {"orders": count(orders), "gap": points(game.gap(mean), "")}
    panels = [
        TablePanel(lab.say("each_order"), ("", *map(lab.say, THREE)), rows, [orders], span=12),
        Explained(lab.say("averaged"), game.waterfall(lab, THREE, mean), span=12),
    ]
    return Scene(panels, facts, ("orders", "gap"), "usual" if orders == 6 else "partway")


@lru_cache(maxsize=2)
def _shuffled(seed: int) -> dict[tuple[str, ...], Floats]:
    every, game = list(permutations(SIX)), _game(SIX, seed)
    return {every[at]: game.gains(every[at]) for at in np.random.default_rng(seed).permutation(720)}


def six(lab: Lab, order: tuple[str, ...], orders: int) -> Scene:
    game, every = _game(SIX, lab.seed), _shuffled(lab.seed)
    gains = np.array([every[order], *(g for each, g in every.items() if each != order)])
    means = gains.cumsum(axis=0) / np.arange(1, len(gains) + 1)[:, None]
    shown = np.unique(np.geomspace(1, orders, 50).round()).astype(int)
    marks: list[Mark] = [
        PlotCurve(shown.astype(float), 100 * means[shown - 1, at], tone, lab.say(key))
        for at, (key, tone) in enumerate(zip(SIX, _TONES, strict=True))
    ]
    ends = zip(100 * means[orders - 1], _TONES, strict=True)
    marks += [Dots([orders], [end], tone, radii=4) for end, tone in ends]
    facts = {"orders": count(orders), "gap": points(game.gap(means[orders - 1]), "")}
    low, high = 100 * means.min() - 2, 100 * means.max() + 2
    axes = PlotAxis(lab.say("orders"), 1, 720, "log"), PlotAxis(lab.say("credit"), low, high)
    panels = [
        Plot(lab.say("settling"), *axes, marks),
        Explained(lab.say("averaged"), game.waterfall(lab, order, means[orders - 1]), span=13),
    ]
    return Scene(panels, facts, ("orders", "gap"), "usual" if orders == 720 else "partway")


def axioms(lab: Lab, late_each: int, shoe: int) -> Scene:
    """Two scorecards that treat two banks alike and never read shoe size."""
    bank_a, bank_b = tr("Late at bank A", context="lesson"), tr("Late at bank B", context="lesson")
    debt, shoe_size = tr("Debt", context="lesson"), tr("Shoe size", context="lesson")

    def history(rows: pd.DataFrame) -> Any:
        return 60 * expit((rows[bank_a] + rows[bank_b]) * rows[debt] - 2)

    def burden(rows: pd.DataFrame) -> Any:
        return 40 * rows[debt] ** 2

    random = np.random.default_rng(lab.seed)
    banks = random.poisson(0.8, (20, 2))
    people = pd.DataFrame(np.vstack([banks, banks[:, ::-1]]))
    people.columns = pd.Index([bank_a, bank_b])
    people[debt] = np.tile(random.uniform(0.1, 0.7, 20), 2)
    people[shoe_size] = random.integers(36, 47, 40)
    applicant = dict(zip(people, (late_each, late_each, 0.6, shoe), strict=True))
    first, second, both = (
        Explainer(model, people).shap(applicant, background=people, algorithm="exact")
        for model in (history, burden, lambda rows: history(rows) + burden(rows))
    )

    def value(result: ShapResult, name: str) -> float:
        return next(part.weight for part in result.parts if part.name == name)

    sides = {
        "efficiency": (sum(part.weight for part in both.parts), both.prediction - both.base),
        "symmetry": (value(both, bank_a), value(both, bank_b)),
        "dummy": (value(both, shoe_size), 0.0),
        "additivity": (value(first, debt) + value(second, debt), value(both, debt)),
    }
    rows: list[list[str | Cell]] = []
    for key, (left, right) in sides.items():
        sign, tone = ("=", "good") if abs(left - right) < 1e-9 else ("≠", "bad")
        check = Cell(f"{amount(left).text} {sign} {amount(right).text}", tone, True)
        rows += [[Cell(lab.say(key), strong=True), check], [Cell(lab.say(f"{key}_check"), "muted")]]
    facts = {key: amount(left) for key, (left, _) in sides.items()}
    panels = [
        TablePanel(lab.say("promises"), (), rows, [0, 2, 4, 6]),
        Explained(lab.say("scorecard"), both, span=11),
    ]
    return Scene(panels, facts)


@per_language(maxsize=16)
def _against(group: str, seed: int) -> ShapResult:
    rank = loans.risks().rank(pct=True)
    members = {"everyone": rank > 0, "safest": rank <= 0.1, "riskiest": rank > 0.9}[group]
    rows = loans.example().rows[members]
    applicant = loans.risky_applicant(seed)
    return loans.explainer().shap(applicant, DEFAULT, units="probability", background=rows)


def background(lab: Lab, group: str) -> Scene:
    here, safest, riskiest = (_against(each, lab.seed) for each in (group, "safest", "riskiest"))
    facts = {
        "base": share(here.base),
        "risk": share(here.prediction),
        "total": points(here.prediction - here.base),
        "from_safest": points(safest.prediction - safest.base),
        "from_riskiest": points(riskiest.prediction - riskiest.base),
    }
    return Scene(
        [Explained(lab.say("against"), loans.renamed(here, lab))], facts, ("base", "total", "risk")
    )


@lru_cache(maxsize=32)
def _by(algorithm: str, budget: int | None, seed: int) -> ShapResult:
    """The background is given, so that the only error is that of sampling coalitions."""
    rows, applicant = (
        loans.example().rows.sample(100, random_state=seed),
        loans.risky_applicant(seed),
    )
    return loans.explainer().shap(
        applicant, DEFAULT, background=rows, algorithm=algorithm, budget=budget, seed=seed
    )


def cost(lab: Lab, features: int, budget: int) -> Scene:
    exact, tree = (_by(algorithm, None, lab.seed) for algorithm in ("exact", "tree"))
    results = exact, tree, _by("sampled", budget, lab.seed)
    table = [sorted(result.parts, key=lambda part: part.index) for result in results]
    weights = np.array([[part.weight for part in parts] for parts in table])
    rows = []
    for key, column, estimate in zip(SIX, weights.T, table[2], strict=True):
        texts = [amount(weight, 3, "+").text for weight in column]
        reach = amount(np.ceil(1000 * estimate.margin) / 1000, 3).text
        margin = f" ± {reach}" if estimate.margin else ""
        rows.append([lab.say(f"{key}_name"), *texts[:2], texts[2] + margin])
    gaps = np.abs(weights - weights[0]).max(axis=1)
    facts = {
        "features": count(features),
        "coalition_count": count(2**features),
        "tree_gap": amount(gaps[1], 4),
        "sampled_gap": amount(gaps[2], 4),
        "budget": words(str(budget)),
    }
    sizes = np.arange(1.0, features + 1)  # the rest would give the guess away
    marks: list[Mark] = [
        PlotCurve(sizes, 2**sizes),
        Pin(features, 2**features, count(2**features).text),
    ]
    axes = (
        PlotAxis(lab.say("features"), 0, 32),
        PlotAxis(lab.say("coalition_count"), 1, 1e10, "log"),
    )
    header = ("", *map(lab.say, ("exact", "tree", "sampled")))
    panels = [
        Plot(lab.say("growth"), *axes, marks),
        TablePanel(lab.say("ways"), header, rows, span=12),
    ]
    return Scene(panels, facts, ("coalition_count", "tree_gap", "sampled_gap"))


_LATE, _SHOE = Slider("late_each", 2, (0, 1, 2, 3, 4)), Slider("shoe", 38, tuple(range(36, 47, 2)))
STEPS = (
    Step(
        order, (Order("order", THREE),), tour("order", *list(permutations(THREE))[1:]), given=(0, 1)
    ),
    Step(average, (_FEW,), _FEW.sweep(), given=(0,)),
    Step(six, (Order("order", SIX), _MANY), _MANY.sweep(), given=(0, 1)),
    Step(
        axioms,
        (_LATE, _SHOE),
        tuple({"late_each": n, "shoe": 38 + 2 * n} for n in (1, 3, 4)),
        telling=(0, 1),
    ),
    Step(background, (_GROUP,), _GROUP.sweep(), given=(0,)),
    Step(
        cost, (_PARTS, Slider("budget", 32, (24, 32, 40, 48, 56, 64))), _PARTS.sweep(), given=(1,)
    ),
)
