"""Reading SHAP correctly: its units, shared credit, rival rankings, its modes, and causes."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import Ridge

from xai_desktop.engine.overview.importance import permutation_steps
from xai_desktop.engine.results import ShapResult
from xai_desktop.engine.steps import last
from xai_desktop.examples.holdout import auc_interval, split
from xai_desktop.examples.loans import OUTCOME, applicants, new_model
from xai_desktop.explainer import Explainer
from xai_desktop.lessons import loans
from xai_desktop.lessons.loans import COLUMNS, DEFAULT
from xai_desktop.lessons.scenes import (
    Bar,
    Cell,
    Explained,
    Mark,
    Pin,
    Plot,
    PlotAxis,
    PlotCurve,
    Scene,
    TablePanel,
    amount,
    cloud,
    count,
    direction,
    points,
    share,
    words,
)
from xai_desktop.lessons.steps import ChoiceControl, Lab, Slider, Step, per_language
from xai_desktop.messages import tr
from xai_desktop.wording import quoted

_START = Slider("start", -4.0, tuple(np.arange(-4, 3.1, 0.5).tolist()), lambda x: amount(x, 1).text)
_RHO = Slider("rho", 0.0, (0.0, 0.3, 0.6, 0.8, 0.9, 0.96, 0.99), lambda x: amount(x).text)
_DROPPED = ChoiceControl("dropped", "nothing", ("nothing", "late", "spending"))
_MODE = ChoiceControl("mode", "interventional", ("interventional", "path"))
_SPENT = Slider("spends", 1.0, (0.4, 0.6, 0.8, 1.0, 1.25, 1.5, 2.0), lambda x: share(x, 0).text)
_MEASURES = ("mean_shap", "gain", "permutation")


def _gain(start: float) -> float:
    return float(expit(start + 1) - expit(start))


def odds(lab: Lab, start: float) -> Scene:
    every = np.linspace(-5, 5, 81)
    before, after = expit([start, start + 1]).tolist()
    marks: list[Mark] = [
        PlotCurve(every, expit(every), "faint"),
        PlotCurve([start, start + 1], [before, before], "accent", lab.say("one_step")),
        PlotCurve([start + 1, start + 1], [before, after], "toward", lab.say("added")),
        Pin(start, before),
    ]
    facts = {"before": share(before), "after": share(after), "added": points(after - before)}
    fixed = {"from_minus_4": -4, "from_minus_2": -2, "from_0": 0}
    facts |= {name: points(_gain(at)) for name, at in fixed.items()}
    axes = PlotAxis(lab.say("log_odds"), -5, 5), PlotAxis(lab.say("probability"), 0, 1, "share")
    return Scene([Plot(lab.say("sigmoid"), *axes, marks)], facts, ("before", "after", "added"))


def correlation(lab: Lab, rho: float) -> Scene:
    """A world in which income alone sets the score, and a ridge model that learns it."""
    income, other, noise = np.random.default_rng(lab.seed).normal(size=(3, 800))
    earns, spends = tr("Income", context="lesson"), tr("Spending", context="lesson")
    people = pd.DataFrame({earns: income, spends: rho * income + np.sqrt(1 - rho**2) * other})
    model = Ridge(alpha=0.1 * len(people)).fit(people, 600 + 50 * income + 10 * noise)
    explainer = Explainer(lambda rows: model.predict(rows), people)
    result = explainer.shap({earns: 2.0, spends: 2.0}, background=200, seed=lab.seed)
    credit = {part.name: abs(part.weight) for part in result.parts}
    portion = credit[spends] / sum(credit.values())
    facts = {"rho": amount(rho), "portion": share(portion, 0)}
    axes = (
        PlotAxis(lab.say("income_axis"), -3.5, 3.5),
        PlotAxis(lab.say("spending_axis"), -3.5, 3.5),
    )
    marks: list[Mark] = [cloud(people.to_numpy()), Pin(2, 2)]
    panels = [Plot(lab.say("people"), *axes, marks), Explained(lab.say("score"), result, span=12)]
    return Scene(panels, facts, ("rho", "portion"), "usual" if portion >= 0.1 else "apart")


class _Ranked(NamedTuple):
    shares: pd.DataFrame  # columns × measures; each measure adds up to 1
    auc: tuple[float, float, float]


@cache
def _trained(dropped: str) -> Explainer:
    inputs = [name for key, name in COLUMNS.items() if key != dropped]
    if dropped not in COLUMNS:
        return loans.explainer()
    table = applicants()
    rows = table.iloc[split(table[OUTCOME])[0]]
    return Explainer(new_model().fit(rows[inputs], rows[OUTCOME]), loans.example().rows)


@lru_cache(maxsize=8)
def _ranked(dropped: str, seed: int) -> _Ranked:
    explainer, rows = _trained(dropped), loans.example().rows
    values = explainer.shap_table(rows[:600], DEFAULT, seed=seed).values
    domain, defaulted = explainer.table_domain, (rows[OUTCOME] == DEFAULT).to_numpy()
    fast, output = domain.fast_path(domain.schema), explainer.model.class_index(DEFAULT)
    truth = np.where(defaulted, output, 1 - output)
    shuffled: Any = last(permutation_steps(fast, domain.cells, truth, domain.players(None)))
    drops = [max(drop.value, 0) for drop in shuffled.drops]
    assert fast.compiled is not None
    assert fast.compiled.trees is not None
    sizes = values.abs().mean(), fast.compiled.trees.importances().total_gain, drops
    table = pd.DataFrame(dict(zip(_MEASURES, sizes, strict=True)), index=values.columns)
    risks = fast.outputs(domain.cells)[:, output]
    return _Ranked(table / table.sum(), auc_interval(risks, defaulted))


def rankings(lab: Lab, dropped: str) -> Scene:
    here, full, lean = (_ranked(each, lab.seed) for each in (dropped, "nothing", "spending"))
    rows = []
    for key in sorted(COLUMNS, key=lambda key: -full.shares["mean_shap"][COLUMNS[key]]):
        cells: list[Bar | Cell] = [Cell(lab.say("left_out"), "faint")] * len(_MEASURES)
        if key != dropped:
            tone = "toward" if key == "spending" else "accent"
            cells = [Bar(s, share(s, 0).text, tone) for s in here.shares.loc[COLUMNS[key]]]
        rows.append([Cell(lab.say(f"{key}_name"), "faint" if key == dropped else "text"), *cells])
    facts = {key: share(value) for key, value in full.shares.loc[COLUMNS["spending"]].items()}
    facts |= {"full_auc": amount(full.auc[0], 3), "lean_auc": amount(lean.auc[0], 3)}
    facts["auc"] = words("{} ({}–{})".format(*(amount(each, 3).text for each in here.auc)))
    sheet = TablePanel(lab.say("shares"), ("", *map(lab.say, _MEASURES)), rows, reach=(0, 0.6))
    return Scene([sheet], facts, ("auc", "full_auc"))


@lru_cache(maxsize=4)
def _divisive(seed: int) -> pd.Series:
    """Of 500 applicants, the one on whose spending the modes differ most."""
    rows = loans.example().rows.sample(500, random_state=seed)
    first, second = (
        loans.explainer().shap_table(rows, DEFAULT, background="all", mode=mode).values
        for mode in _MODE.options
    )
    return rows.iloc[(first - second)[COLUMNS["spending"]].abs().argmax()]


@per_language(maxsize=8)
def _explained(mode: str, seed: int) -> ShapResult:
    return loans.explainer().shap(_divisive(seed), DEFAULT, background="all", mode=mode)


def modes(lab: Lab, mode: str) -> Scene:
    results = [_explained(each, lab.seed) for each in _MODE.options]
    first, second = ({part.name: part.weight for part in result.parts} for result in results)

    def line(name: str, *numbers: float, tinted: bool = False) -> list[Cell]:
        tones = [direction(number) if tinted else "text" for number in numbers]
        texts = [amount(number, 2, "+" * tinted).text for number in numbers]
        return [Cell(lab.say(name)), *map(Cell, texts, tones)]

    rows = [line("base", *(result.base for result in results))]
    rows += [
        line(f"{key}_name", first[name], second[name], tinted=True) for key, name in COLUMNS.items()
    ]
    rows.append(line("prediction", *(r.base + sum(p.weight for p in r.parts) for r in results)))
    widest = max(first, key=lambda name: abs(first[name] - second[name]))
    facts = {
        "prediction": amount(results[0].prediction),
        "column": words(quoted([loans.names(lab)[widest]])),
        "first": amount(first[widest], 2, "+"),
        "second": amount(second[widest], 2, "+"),
    }
    asked = 2 + _MODE.options.index(mode)  # a further column would give the guess away
    header, table = ("", *map(lab.say, _MODE.options))[:asked], [row[:asked] for row in rows]
    marked = [1 + list(COLUMNS.values()).index(widest)] if mode != _MODE.start else []
    panels = [
        Explained(lab.say("pushes"), loans.renamed(_explained(mode, lab.seed), lab), span=13),
        TablePanel(lab.say("both"), header, table, [*marked, len(rows) - 1]),
    ]
    return Scene(panels, facts)


def cause(lab: Lab, spends: float) -> Scene:
    """The simulation never reads spending, so the true risk stays where it is."""
    applicant, name = loans.risky_applicant(lab.seed), COLUMNS["spending"]
    factors = np.union1d(np.linspace(_SPENT.stops[0], _SPENT.stops[-1], 65), _SPENT.stops)
    rows = pd.DataFrame([applicant] * len(factors))[list(COLUMNS.values())]
    rows[name] = amounts = (applicant[name] * factors).round()
    model = loans.explainer().model
    risks = model.scores(rows)[:, model.class_index(DEFAULT)]
    usual, now = (risks[np.searchsorted(factors, each)] for each in (1.0, spends))
    changes, spent = 100 * (risks - usual), round(applicant[name] * spends)
    moved = slice(0 if spends == 1 else None)  # before that, the curves would give the guess away
    marks: list[Mark] = [
        PlotCurve(amounts[moved], changes[moved], "toward", lab.say("model")),
        PlotCurve(amounts[[0, -1]][moved], np.zeros(2)[moved], "good", lab.say("world"), "dashed"),
        Pin(spent, 100 * (now - usual)),
    ]
    facts = {
        "spending": count(spent),
        "model_moves": points(now - usual),
        "swing": points(float(np.ptp(risks)), ""),
    }
    reach = 1.2 * np.abs(changes).max()
    axes = (
        PlotAxis(lab.say("spending"), amounts[0], amounts[-1]),
        PlotAxis(lab.say("change"), -reach, reach),
    )
    return Scene([Plot(lab.say("what_if"), *axes, marks)], facts, ("spending", "model_moves"))


STEPS = (
    Step(odds, (_START,), _START.sweep()[:8], telling=(0,)),
    Step(correlation, (_RHO,), _RHO.sweep()[:-1], given=(0, 1)),
    Step(rankings, (_DROPPED,), _DROPPED.sweep(), "overview", prepared=True, given=(0,)),
    Step(modes, (_MODE,), _MODE.sweep(), given=(0, 1)),
    Step(cause, (_SPENT,), _SPENT.sweep()),
)
