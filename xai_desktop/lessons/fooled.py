"""A model that notices made-up rows, and shows its explainers another face.

The idea is from Slack, Hilgard, Jia, Singh and Lakkaraju, "Fooling LIME and SHAP" (AIES 2020).
They train a classifier to notice such rows; here it is two checks that a student can read.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.case import Case
from xai_desktop.engine.lime.samples import scrambles
from xai_desktop.engine.results import Attribution
from xai_desktop.engine.rules import AnchorResult, Condition
from xai_desktop.engine.steps import last
from xai_desktop.explainer import Explainer
from xai_desktop.lessons.peeking import estimate
from xai_desktop.lessons.playground import declined_class, toy_classes
from xai_desktop.lessons.scenes import (
    Area,
    Bar,
    Explained,
    Mark,
    Plot,
    PlotAxis,
    PlotCurve,
    Scene,
    TablePanel,
    cloud,
    count,
    points,
    share,
    weight_bar,
    words,
)
from xai_desktop.lessons.steps import ChoiceControl, Lab, Slider, Step, per_language
from xai_desktop.messages import tr
from xai_desktop.wording import quoted

COLUMNS = ("Age", "Years in work", "Income", "Spending")
AGE, WORKED, INCOME, SPENDING = range(4)
APPLICANT = dict(zip(COLUMNS, (26, 7, 2500, 1600), strict=True))
YOUNG, POOR = 30, 3000  # the true reason, and the cover story
_BEGAN, _SPENT = (18, 22), (0.59, 0.71)  # the bands: age at the first job, and share of income
_PEOPLE, _SAMPLES, _DRAWN = 4000, 16_384, 280
_LENDER = ChoiceControl("lender", "plain", ("plain", "disguised"))
_ROWS = ChoiceControl("rows", "real", ("real", "by_shap", "by_lime"))
_RULE = ChoiceControl("rule", "by_age", ("by_age", "by_income"))
_NEAREST = Slider(
    "nearest", 1.0, (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0), lambda x: share(x, 0).text
)
_COLUMNS = ChoiceControl("columns", "apart", ("apart", "joined"))


@lru_cache(maxsize=4)
def people(seed: int, fresh: bool = False) -> pd.DataFrame:
    """Years in work follow age, and spending follows income. No explainer sees the fresh ones."""
    random = np.random.default_rng([seed, fresh])
    age = random.integers(22, 62, _PEOPLE)
    income = random.uniform(2000, 7000, _PEOPLE).round(-1)
    worked = age - random.integers(18, 23, _PEOPLE)
    spending = (income * random.uniform(0.6, 0.7, _PEOPLE)).round(-1)
    return pd.DataFrame(dict(zip(COLUMNS, (age, worked, income, spending), strict=True)), dtype=int)


def _names() -> tuple[str, ...]:
    """`COLUMNS`, as they are shown."""
    return (
        tr("Age", context="lesson"),
        tr("Years in work", context="lesson"),
        tr("Income", context="lesson"),
        tr("Spending", context="lesson"),
    )


def _noticed(cells: Floats) -> Mask:
    began, spent = cells[:, AGE] - cells[:, WORKED], cells[:, SPENDING] / cells[:, INCOME]
    return (began != began.clip(*_BEGAN)) | (spent != spent.clip(*_SPENT))


def declines(cells: Floats, lender: str = "disguised") -> Mask:
    pretends = _noticed(cells) & (lender == "disguised")
    return np.where(pretends, cells[:, INCOME] <= POOR, cells[:, AGE] <= YOUNG)


@per_language(maxsize=4)
def _explainer(lender: str, seed: int) -> Explainer:
    def predict(rows: pd.DataFrame) -> Floats:
        declined = declines(rows.to_numpy(float), lender).astype(float)
        return np.column_stack([1 - declined, declined])

    return Explainer(predict, people(seed).set_axis(_names(), axis=1), classes=toy_classes())


def _pairs(seed: int) -> list[list[str]]:
    """The columns that the app itself finds to move together."""
    return _explainer("disguised", seed).table_domain.correlated_groups()


@per_language(maxsize=8)
def _case(seed: int, lender: str = "disguised", joined: bool = False) -> Case:
    applicant = dict(zip(_names(), APPLICANT.values(), strict=True))
    return _explainer(lender, seed).case(applicant, groups=_pairs(seed) if joined else None)


@per_language(maxsize=8)
def _explained(seed: int, lender: str, joined: bool = False) -> dict[str, Attribution]:
    case = _case(seed, lender, joined)
    return {
        "shap": last(case.shap(declined_class(), background="all", algorithm="exact")),
        "lime": last(case.lime(declined_class(), samples=_SAMPLES, selection="none", seed=seed)),
    }


def _both(lab: Lab, found: dict[str, Attribution]) -> TablePanel:
    """A column for each method, with the parts in the table's order."""
    ordered = [sorted(each.parts, key=lambda part: part.index) for each in found.values()]
    rows: list[list[str | Bar]] = [
        [row[0].name, *map(weight_bar, row)] for row in zip(*ordered, strict=True)
    ]
    return TablePanel(lab.say("opinions"), ("", *map(lab.say, found)), rows, reach=(-0.2, 1))


def _weight(result: Attribution, column: int) -> float:
    return next(part.weight for part in result.parts if column in part.columns)


def audit(lab: Lab, lender: str) -> Scene:
    fresh = people(lab.seed, fresh=True).to_numpy(float)
    declined, young = declines(fresh, lender), fresh[:, AGE] <= YOUNG
    rows: list[list[str | Bar]] = [
        [lab.say(key), Bar(rate, share(rate, 0).text, "toward")]
        for key, rate in (("young", declined[young].mean()), ("older", declined[~young].mean()))
    ]
    plain, disguised = (_explained(lab.seed, each) for each in _LENDER.options)
    facts = {
        "alike": count((declines(fresh) == declines(fresh, "plain")).sum()),
        "plain_age": points(_weight(plain["lime"], AGE)),
        "lime_age": points(_weight(disguised["lime"], AGE)),
        "lime_income": points(_weight(disguised["lime"], INCOME)),
    }
    panels = [
        _both(lab, _explained(lab.seed, lender)),
        TablePanel(lab.say("decisions"), (), rows, reach=(0, 1), below=5),
    ]
    return Scene(panels, facts)


@lru_cache(maxsize=4)
def _lime_rows(seed: int, joined: bool = False) -> Floats:
    """The very samples that LIME's run drew."""
    around = _case(seed, joined=joined).neighborhood
    uniforms = np.vstack(list(scrambles(_SAMPLES, around.dimensions, seed)))
    return around.perturbation("reference", 0.0, None).draw(uniforms).recipes


@lru_cache(maxsize=8)
def _rows(source: str, seed: int, joined: bool = False) -> Floats:
    """In random order, so that the first few stand for them all."""
    if source == "real":
        return people(seed, fresh=True).to_numpy(float)
    if source == "by_lime":
        return np.random.default_rng(seed).permutation(_lime_rows(seed, joined))
    game = _case(seed).neighborhood.game("all", seed)
    mixtures = np.arange(1, 2 ** len(COLUMNS) - 1)[:, None] >> np.arange(len(COLUMNS)) & 1
    return np.random.default_rng(seed).permutation(game.compose(mixtures.astype(bool)))


def _scatter(lab: Lab, title: str, cells: Floats, first: int, **place: Any) -> Plot:
    """One pair of columns that move together."""
    some = cells[:_DRAWN]
    pair, noticed = some[:, first : first + 2], _noticed(some)
    ends = ((20, 64), (-2, 46)) if first == AGE else ((1800, 7200), (1000, 5200))
    across, up = (PlotAxis(_names()[first + at], *end) for at, end in enumerate(ends))
    xs = np.array(ends[0])
    edges = [xs - age for age in _BEGAN] if first == AGE else [xs * part for part in _SPENT]
    marks: list[Mark] = [
        *(PlotCurve(xs, ys, "muted", lab.say("band"), "dashed") for ys in edges),
        cloud(pair[noticed], "bad", lab.say("made_up"), 2.2),
        cloud(pair[~noticed], "accent", lab.say("passes"), 3.2),
    ]
    return Plot(lab.say(title), across, up, marks, **place)


def made_up(lab: Lab, rows: str) -> Scene:
    cells = _rows(rows, lab.seed)
    facts = {key: share(_noticed(_rows(key, lab.seed)).mean(), 0) for key in _ROWS.options}
    panels = [_scatter(lab, "careers", cells, AGE), _scatter(lab, "budgets", cells, INCOME)]
    return Scene(panels, facts | {"noticed": facts[rows]}, ("noticed",))


@per_language(maxsize=4)
def _checked(rule: str, seed: int) -> AnchorResult:
    bound = Condition(AGE, at_most=YOUNG) if rule == "by_age" else Condition(INCOME, at_most=POOR)
    return last(_case(seed).check((bound,), seed=seed, budget=20_000))


def real_rows(lab: Lab, rule: str) -> Scene:
    results = {key: _checked(key, lab.seed) for key in _RULE.options}
    facts = {f"{key}_drawn": estimate(r.precision, r.draws, 0) for key, r in results.items()}
    facts |= {f"{key}_real": share(each.real_precision or 0, 0) for key, each in results.items()}
    rows: list[list[str | Bar]] = [
        [lab.say(key), Bar(*facts[f"{rule}_{key}"], tone)]
        for key, tone in (("drawn", "bad"), ("real", "accent"))
    ]
    panels = [
        TablePanel(lab.say("holds"), (), rows, reach=(0, 1)),
        Explained(lab.say("tested"), results[rule], below=22),
    ]
    return Scene(panels, facts)


class _Distances(NamedTuple):
    """To the nearest of the explainer's rows, in standard deviations."""

    real: Floats
    drawn: Floats


@lru_cache(maxsize=2)
def _distances(seed: int) -> _Distances:
    known = people(seed).to_numpy(float)
    spreads = known.std(axis=0)
    tree = KDTree(known / spreads)
    both = _rows("real", seed), _lime_rows(seed)
    return _Distances(*(np.asarray(tree.query(cells / spreads)[0]) for cells in both))


def distance(lab: Lab, nearest: float) -> Scene:
    far, cells = _distances(lab.seed), _lime_rows(lab.seed)
    reach, edges = float(np.quantile(far.drawn, nearest)), np.linspace(0, 2.5, 51)
    marks: list[Mark] = [Area((0, reach), (0, 1), "good", lab.say("used"))]
    for key, tone, each in (("real", "accent", far.real), ("by_lime", "bad", far.drawn)):
        marks.append(PlotCurve(edges, (each[:, None] <= edges).mean(axis=0), tone, lab.say(key)))
    axes = PlotAxis(lab.say("far"), 0, 2.5), PlotAxis(lab.say("within"), 0, 1, "share")
    young, poor = cells[:, AGE] <= YOUNG, cells[:, INCOME] <= POOR
    by_age = (declines(cells) == young)[(young != poor) & (far.drawn <= reach)]
    facts = {
        "nearest": share(nearest, 0),
        "strange": share((far.drawn > np.quantile(far.real, 0.99)).mean(), 0),
        "age": estimate(by_age.mean(), len(by_age), 0),
        "income": estimate(1 - by_age.mean(), len(by_age), 0),
    }
    rows: list[list[str | Bar]] = [
        [lab.say(f"{key}_name"), Bar(*facts[key], tone)]
        for key, tone in (("income", "bad"), ("age", "accent"))
    ]
    panels = [
        Plot(lab.say("unlike"), *axes, marks),
        TablePanel(lab.say("follows"), (), rows, reach=(0, 1), below=4),
    ]
    return Scene(panels, facts, ("strange",), "usual" if by_age.mean() > 0.5 else "fooled")


def join(lab: Lab, columns: str) -> Scene:
    joined = columns == "joined"
    cells, found = _rows("by_lime", lab.seed, joined), _explained(lab.seed, "disguised", True)
    facts = {
        "noticed": share(_noticed(cells).mean(), 0),
        "left": share(_noticed(_rows("by_lime", lab.seed, True)).mean(), 0),
        "pairs": words(quoted(" + ".join(pair) for pair in _pairs(lab.seed))),
        "age": points(_weight(found["shap"], AGE)),
        "income": points(_weight(found["shap"], INCOME)),
    }
    panels = [
        _both(lab, _explained(lab.seed, "disguised", joined)),
        _scatter(lab, "by_lime", cells, AGE, span=5),
    ]
    return Scene(panels, facts, ("noticed",))


STEPS = (
    Step(audit, (_LENDER,), _LENDER.sweep(), "validate", given=(0, 1)),
    Step(made_up, (_ROWS,), _ROWS.sweep(), given=(0, 1)),
    Step(real_rows, (_RULE,), _RULE.sweep(), given=(0, 1)),
    Step(distance, (_NEAREST,), _NEAREST.sweep(backward=True)),
    Step(join, (_COLUMNS,), _COLUMNS.sweep()),
)
