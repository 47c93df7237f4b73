"""Would you deploy it? Which cases to inspect, and whom a customer is compared with."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from xai_desktop.engine.overview.pick import PickResult, feature_name, pick
from xai_desktop.engine.steps import finish
from xai_desktop.lending.decider import Decider
from xai_desktop.lending.decision import Decision
from xai_desktop.lending.policy import read_policy
from xai_desktop.lending.preparation import prepare
from xai_desktop.lending.screen_words import for_screen
from xai_desktop.lessons import loans, reviews
from xai_desktop.lessons.loans import COLUMNS
from xai_desktop.lessons.scenes import (
    Bar,
    Cell,
    Dots,
    Mark,
    Plot,
    PlotAxis,
    PlotCurve,
    Scene,
    TablePanel,
    amount,
    count,
    share,
    words,
)
from xai_desktop.lessons.steps import ChoiceControl, Control, Lab, Slider, Step, per_language, tour
from xai_desktop.paths import resource
from xai_desktop.wording import quoted, series

POOL, BUDGET = 10, 5
_LONGEST_REVIEW, _WORDS, _CUSTOMERS, _NARROWLY = 38, 3, 12, 0.05
_PICKS = Slider("picks", 1, tuple(range(1, POOL + 1)))
_REFERENCE = ChoiceControl("reference", "all", ("all", "near-cutoff"))


@lru_cache(maxsize=4)
def _pool(seed: int) -> tuple[list[str], PickResult]:
    """Short reviews, half of them much alike; and SP-LIME's order of them all."""
    explainer, texts = reviews.trained()
    drawn = np.random.default_rng(seed).permutation(texts).tolist()
    short = [text for text in drawn if len(text) <= _LONGEST_REVIEW]
    alike = [text for text in short if " not " in text][:BUDGET]
    pool = alike + [text for text in short if " not " not in text][: POOL - len(alike)]
    return pool, pick(explainer.case, pool, POOL, seed, features=_WORDS, samples=64)


def _words_of(result: PickResult, row: int) -> list[str]:
    known = {feature.name for feature in result.features}
    parts = result.explanations[result.rows.index(row)].parts
    return [name for name in map(feature_name, parts) if name in known]


def own_five(lab: Lab, ticked: tuple[int, ...]) -> Scene:
    (pool, result), ticked = _pool(lab.seed), ticked[-BUDGET:]
    seen = {name for row in ticked for name in _words_of(result, row)}
    total = sum(feature.importance for feature in result.features)
    yours = sum(feature.importance for feature in result.features if feature.name in seen) / total
    rows: list[list[str | Cell]] = [
        [text, Cell(series(_words_of(result, at)) * (at in ticked), "accent")]
        for at, text in enumerate(pool)
    ]
    theirs = result.curve[BUDGET - 1]
    facts = {"ticked": count(len(ticked)), "yours": share(yours, 0), "theirs": share(theirs, 0)}
    header = lab.say("review"), lab.say("relies_on")
    sheet = TablePanel(lab.say("pool"), header, rows, control="ticked", value=ticked)
    beaten = round(yours, 2) < round(theirs, 2)
    outcome = "unfinished" if len(ticked) < BUDGET else "usual" if beaten else "matched"
    return Scene(
        [sheet], facts, ("ticked", "yours", "theirs")[: 2 + (len(ticked) == BUDGET)], outcome
    )


def greedy(lab: Lab, picks: int) -> Scene:
    pool, result = _pool(lab.seed)
    marks: list[Mark] = []
    for key, tone, curve in (
        ("chance", "faint", result.chance),
        ("covered", "accent", result.curve),
    ):
        line = np.arange(picks + 1.0), [0, *curve[:picks]]
        marks += [PlotCurve(*line, tone, lab.say(key)), Dots(*line, tone, radii=4)]
    gains = np.diff([0, *result.curve])
    rows: list[list[str | Bar]] = [
        [pool[row], Bar(gain, f"+{share(gain, 0).text}")]
        for row, gain in zip(result.rows[:picks], gains, strict=False)
    ]
    facts = {
        "covered": share(result.curve[picks - 1], 0),
        "chance": share(result.chance[picks - 1], 0),
        "first_gain": share(gains[0], 0),
        "last_gain": share(gains[-1], 0),
    }
    axes = PlotAxis(lab.say("picks"), 0, POOL), PlotAxis(lab.say("coverage"), 0, 1, "share")
    header = lab.say("review"), lab.say("adds")
    panels = [
        TablePanel(lab.say("in_order"), header, rows, [picks - 1], (0, gains[0]), span=15),
        Plot(lab.say("growth"), *axes, marks),
    ]
    return Scene(panels, facts, ("covered", "chance"))


@lru_cache(maxsize=4)
def _decider(reference: str, seed: int) -> Decider:
    """The example's own policy. It offers no changes here, since looking for them takes time."""
    policy = read_policy(resource("policies", "loans.toml"))
    fixed = {name: replace(feature, change="never") for name, feature in policy.features.items()}
    policy = replace(policy, reference=reference, seed=seed, features=fixed)
    return finish(prepare(loans.explainer().table_domain, loans.example().rows, policy))[0]


@per_language(maxsize=2)
def _decisions(seed: int) -> list[dict[str, Decision]]:
    """Narrow refusals under each reference group. Those whose first reason changes lead."""
    deciders = {each: _decider(each, seed) for each in _REFERENCE.options}
    cutoff = deciders[_REFERENCE.start].policy.cutoff
    declined = loans.example().rows[loans.risks().between(cutoff, cutoff + _NARROWLY)]
    customers = declined.sample(frac=1, random_state=seed)[list(COLUMNS.values())]
    found: list[dict[str, Decision]] = []
    for inputs in customers.to_dict("records"):
        found.append({key: _shown(each, inputs) for key, each in deciders.items()})
        if len(found) >= _CUSTOMERS and any(map(_shifts, found)):
            break
    return sorted(found, key=lambda decisions: not _shifts(decisions))


def _shown(decider: Decider, inputs: dict[Any, Any]) -> Decision:
    return for_screen(finish(decider.application(inputs).decide()), decider.policy)


def _first_reasons(decisions: dict[str, Decision]) -> list[str]:
    return [decision.reasons[0].text for decision in decisions.values()]


def _shifts(decisions: dict[str, Decision]) -> bool:
    return len(set(_first_reasons(decisions))) > 1


def reasons(lab: Lab, reference: str, customer: int) -> Scene:
    everyone = _decisions(lab.seed)
    decisions = everyone[customer - 1]
    decision, firsts = decisions[reference], _first_reasons(decisions)
    rows: list[list[str | Bar]] = []
    for place, reason in enumerate(decision.reasons, 1):
        weight = amount(reason.weight or 0, 2, "+")
        rows.append([f"{place}.  {reason.text}", Bar(weight.value, weight.text, "toward")])
    most = max(each.reasons[0].weight or 0 for each in decisions.values())
    facts = {
        "risk": share(decision.score or 0),
        "cutoff": share(decision.cutoff, 0),
        "against_all": words(quoted(firsts[:1])),
        "against_near": words(quoted(firsts[1:])),
        "shifted": count(sum(map(_shifts, everyone))),
        "customers": count(len(everyone)),
    }
    labels = [loans.names(lab)[fact.name] for fact in decision.data]
    header = lab.say("reason"), lab.say("push")
    panels = [
        TablePanel(lab.say("application"), labels, [[fact.shown for fact in decision.data]]),
        TablePanel(lab.say("letter"), header, rows, [0], (0, most), below=22),
    ]
    return Scene(panels, facts, ("risk", "cutoff"), "usual" if _shifts(decisions) else "same")


_FIRST_FIVE = tour("ticked", *(tuple(range(size)) for size in range(1, BUDGET + 1)))
_CUSTOMER = Slider("customer", 1, tuple(range(1, _CUSTOMERS + 1)))
STEPS = (
    Step(own_five, (Control("ticked", ()),), _FIRST_FIVE, "overview", given=(0,)),
    Step(greedy, (_PICKS,), _PICKS.sweep()[: BUDGET - 1], "overview", given=(0, 1)),
    Step(reasons, (_REFERENCE, _CUSTOMER), _REFERENCE.sweep(), "customer", given=(0, 1)),
)
