"""How sure are we? Bounds on a share, where to spend draws, and what peeking costs."""

from dataclasses import replace

import numpy as np

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.anchors.bounds import (
    hoeffding_draws,
    hoeffding_half_width,
    kl,
    kl_bounds,
    level_for,
)
from xai_desktop.engine.anchors.lucb import SEARCH_LEVEL, in_doubt
from xai_desktop.engine.anchors.outcome import Outcome
from xai_desktop.engine.anchors.report import Report
from xai_desktop.engine.anchors.trials import Arm, Trials
from xai_desktop.engine.query import Query
from xai_desktop.engine.rules import AnchorResult, Condition
from xai_desktop.engine.steps import finish
from xai_desktop.lessons.anchor import APPLICANT
from xai_desktop.lessons.peeking import PEEKING_STEPS
from xai_desktop.lessons.playground import DEBT, INCOME, case_at
from xai_desktop.lessons.scenes import (
    Area,
    Bar,
    Cell,
    Dots,
    Mark,
    Pin,
    Plot,
    PlotAxis,
    PlotCurve,
    Race,
    Scene,
    TablePanel,
    amount,
    count,
    points,
    share,
    words,
)
from xai_desktop.lessons.steps import Lab, Slider, Step, per_language


def _whole_percent(value: float) -> str:
    return share(value, 0).text


_DRAWS = Slider("draws", 100, (20, 50, 100, 200, 500, 1000, 5000))
_SEEN = Slider("seen", 0.5, (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0), _whole_percent)
_DELTA = Slider("delta", 0.05, (0.01, 0.02, 0.05, 0.1, 0.2), _whole_percent)
_EPSILON = Slider("epsilon", 0.1, (0.01, 0.02, 0.03, 0.05, 0.1), lambda e: points(e, "").text)
_HALVINGS = Slider("halvings", 0, tuple(range(13)))
_TURN = Slider("turn", 0, tuple(range(13)))
_RISK = 0.05


def bounds(lab: Lab, seen: float, draws: int, delta: float) -> Scene:
    shares, half = np.linspace(0, 1, 101), hoeffding_half_width(draws, delta)
    lower, upper = kl_bounds(shares, draws, level_for(delta))
    low, high = (float(end) for end in kl_bounds(seen, draws, level_for(delta)))
    marks: list[Mark] = [
        *(PlotCurve(shares, shares + s, "toward", lab.say("hoeffding")) for s in (-half, half)),
        *(PlotCurve(shares, end, "accent", lab.say("kl")) for end in (lower, upper)),
        PlotCurve([seen, seen], [0, 1], "faint", style="dashed"),
        Pin(seen, seen),
    ]
    spans = {"hoeffding": (max(seen - half, 0), min(seen + half, 1)), "kl": (low, high)}
    rows: list[list[str | Bar]] = [
        [lab.say(key), Bar(end, f"{share(start).text} – {share(end).text}", tone, start)]
        for (key, (start, end)), tone in zip(spans.items(), ("toward", "accent"), strict=True)
    ]
    facts = {
        "seen": share(seen, 0),
        "draws": count(draws),
        "hoeffding_low": share(spans["hoeffding"][0]),
        "kl_low": share(low),
    }
    axes = PlotAxis(lab.say("seen"), 0, 1, "share"), PlotAxis(lab.say("possible"), 0, 1, "share")
    panels = [
        Plot(lab.say("bands"), *axes, marks),
        TablePanel(lab.say("intervals"), (), rows, reach=(0, 1), below=4),
    ]
    return Scene(panels, facts)


def price(lab: Lab, epsilon: float, delta: float) -> Scene:
    needed = hoeffding_draws(epsilon, delta)
    errors = np.geomspace(0.01, 0.1, 40)
    curve = PlotCurve(100 * errors, [hoeffding_draws(error, delta) for error in errors])
    facts = {
        "epsilon": points(epsilon, ""),
        "delta": share(delta, 0),
        "needed": count(needed),
        "finer": count(hoeffding_draws(epsilon / 2, delta)),
        "surer": count(hoeffding_draws(epsilon, delta / 2)),
    }
    axes = PlotAxis(lab.say("epsilon_axis"), 0, 11), PlotAxis(lab.say("needed"), 0, 28_000)
    plot = Plot(lab.say("cost"), *axes, [curve, Pin(100 * epsilon, needed, count(needed).text)])
    return Scene([plot], facts, ("epsilon", "delta", "needed"))


def bisection(lab: Lab, halvings: int) -> Scene:
    seen, draws, level = 0.8, 100, level_for(_RISK)
    lows = [float(kl_bounds(seen, draws, level, each)[0]) for each in range(halvings + 1)]
    guesses = [low + seen / 2 ** (done + 1) for done, low in enumerate(lows[:-1])]
    surprises = draws * kl(seen, np.array(guesses))
    low, high = lows[-1], lows[-1] + seen / 2**halvings
    truths = np.linspace(0.3, 0.99, 140)
    marks: list[Mark] = [
        Area((low, high), (0, 40), "accent", lab.say("bracket")),
        PlotCurve([0, 1], [level, level], "good", lab.say("level"), "dashed"),
        PlotCurve(truths, draws * kl(seen, truths), "toward", lab.say("surprise")),
        Dots(guesses, surprises, "text", radii=3.5),
    ]
    verdicts = {True: Cell(lab.say("ruled_out"), "bad"), False: Cell(lab.say("plausible"), "good")}
    rows: list[list[str | Cell]] = [
        [
            str(at),
            *map(localize_digits, (f"{guess:.4f}", f"{surprise:.2f}")),
            verdicts[bool(surprise > level)],
        ]
        for at, (guess, surprise) in enumerate(zip(guesses, surprises, strict=True), 1)
    ]
    facts = {"low": amount(low, 4), "high": amount(high, 4), "halvings": count(halvings)}
    facts["bound"] = amount(float(kl_bounds(seen, draws, level)[0]), 3)
    axes = PlotAxis(lab.say("truth"), 0.3, 1), PlotAxis(lab.say("surprise"), 0, 40)
    panels = [
        Plot(lab.say("curve"), *axes, marks, span=13),
        TablePanel(lab.say("guesses"), ("", "q", "n·KL", ""), rows, [halvings - 1]),
    ]
    return Scene(panels, facts, ("low", "high"))


@per_language(maxsize=4)
def _raced(seed: int) -> list[AnchorResult]:
    """Six rules after each turn of KL-LUCB, with the bounds that it goes by."""
    case = case_at(APPLICANT)
    trials = Trials(Query(case.neighborhood), Outcome(case.model, case.predict()), 10**6, seed)
    conditions = [Condition(DEBT, above=cut) for cut in (1, 3, 5, 6)]
    conditions += [Condition(INCOME, at_most=cut) for cut in (6, 9)]
    arms = [Arm((condition,), 1.0) for condition in conditions]
    for arm in arms:
        arm.coverage = finish(case.neighborhood.coverage(None)).of(arm.rule)
    report = Report(trials, replace(next(case.anchor()), delta=2 * np.exp(-SEARCH_LEVEL)))
    report.begin("grow", "", arms)
    turns, contested = [], arms
    for _ in _TURN.stops:
        finish(trials.draw(contested, 16))
        contested = in_doubt(arms, keep=1, tolerance=0.0, most=1)
        turns.append(report.snapshot(contested, contested))
    return turns


def lucb(lab: Lab, turn: int) -> Scene:
    result = _raced(lab.seed)[turn]
    current = replace(result.rounds[-1], title=f"{lab.say('turn')} {turn}")
    result, rules = replace(result, rounds=(current,), done=True), current.candidates
    most = max(rule.draws for rule in _raced(lab.seed)[-1].rounds[-1].candidates)
    rows: list[list[str | Bar]] = [
        [r.text, Bar(r.draws, count(r.draws).text, "faint" if r.state == "waiting" else "accent")]
        for r in rules
    ]
    facts = {
        "spent": count(sum(rule.draws for rule in rules)),
        "even": count(len(rules) * max(rule.draws for rule in rules)),
        "leader": words(rules[0].text),
    }
    panels = [
        Race(lab.say("race"), result, span=14),
        TablePanel(lab.say("spending"), ("", lab.say("draws")), rows, reach=(0, most)),
    ]
    saved = facts["spent"].value < facts["even"].value
    return Scene(panels, facts, ("leader", "spent", "even"), "usual" if saved else "start")


STEPS = (
    Step(bounds, (_SEEN, _DRAWS, _DELTA), _SEEN.sweep()[:-1], telling=(0,)),
    Step(price, (_EPSILON, _DELTA), _EPSILON.sweep(backward=True), telling=(0,)),
    Step(bisection, (_HALVINGS,), _HALVINGS.sweep(), telling=(0,)),
    Step(lucb, (_TURN,), _TURN.sweep(), telling=(0, 1)),
    *PEEKING_STEPS,
)
