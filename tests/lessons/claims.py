"""For every step: what its takeaway and its right answer say, as assertions about its scenes.

Each function takes `at`, which gives the scene for some controls (the rest stand at the start),
and `end`, the scene at the end of the tour. The oracles here use no part of the engine.
"""

import itertools
import math

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit, logit, rel_entr
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression

from xai_desktop.engine.anchors.report import contradicted
from xai_desktop.examples import loans as simulation
from xai_desktop.lessons import fooled, loans
from xai_desktop.lessons.playground import risk
from xai_desktop.lessons.scenes import Dots, PlotCurve
from xai_desktop.lessons.words import spans

approx = pytest.approx


class Numbers:
    def __init__(self, scene):
        vars(self).update({name: fact.value for name, fact in scene.facts.items()})


def weights(result):
    return {part.name: part.weight for part in result.parts}


def marks(plot, kind):
    return [mark for mark in plot.marks if isinstance(mark, kind)]


def adds_up(result):
    return result.base + sum(weights(result).values()) == approx(result.prediction, abs=1e-5)


def kl_lower(seen, draws, delta):
    def excess(q):
        return draws * (rel_entr(seen, q) + rel_entr(1 - seen, 1 - q)) - math.log(2 / delta)

    return brentq(excess, 1e-9, seen - 1e-12)


def sticker_accuracy(at, end):
    n = Numbers(end)
    assert n.on_grass == 1
    assert n.on_gravel < 0.4 <= n.nowhere <= 0.6
    assert all(photo.caption.tone == "good" for photo in at().panels[0].photos)
    assert all(photo.caption.tone == "bad" for photo in end.panels[0].photos)


def sticker_hide(at, end):
    n = Numbers(end)
    assert n.no_ground > 0.9
    assert n.no_sticker == approx(n.now)
    assert n.now < 0.5 < Numbers(at()).now


def sticker_drag(at, end):
    n = Numbers(end)
    assert n.without < 0.1
    assert min(n.stuck, n.now) > 0.9
    assert Numbers(at()).now == approx(n.without)


def sticker_trust(at, end):
    n = Numbers(end)
    assert Numbers(at()).accuracy == n.accuracy == 1
    assert n.model_a > 0.8
    assert n.model_b < 0.4
    assert n.model_a_swapped < 0.1 < 0.9 < n.model_b_swapped


def lime_local(at, end):
    n = Numbers(end)
    assert n.slope < 0 < n.bend == n.here
    assert risk(6.61, 5.1) < risk(6.6, 5.1)
    assert risk(3.31, 3.3) > risk(3.3, 3.3)
    assert weights(at().panels[1].result)["Income"] == n.slope
    # A weighted fit to the very dots that are drawn gives LIME's line.
    dots, line = marks(end.panels[0], Dots)[0], marks(end.panels[2], PlotCurve)[1]
    roots = (dots.radii - 0.6) / 2.2
    design = np.column_stack([dots.xs, dots.ys, np.ones(len(roots))]) * roots[:, None]
    slope = np.linalg.lstsq(design, risk(dots.xs, dots.ys) * roots)[0][0]
    assert slope == approx((line.ys[-1] - line.ys[0]) / 10, rel=1e-4)


def lime_width(at, end):
    n, narrowest = Numbers(end), Numbers(at(width=0.2))
    assert n.wide_fit == n.fit < n.narrow_fit - 0.1
    assert n.wide == n.here < 0 < n.narrow == narrowest.here
    assert narrowest.effective < n.effective / 10


def lime_reruns(at, end):
    n = Numbers(end)
    assert (at().outcome, end.outcome) == ("few", "usual")
    assert n.few_spread == approx(Numbers(at()).spread)
    assert 100 * n.spread == approx(np.ptp(marks(end.panels[1], Dots)[0].ys))
    assert 0 < n.spread < n.few_spread / 4


def words_remove(at, end):
    n = Numbers(end)
    assert min(n.whole, n.without_film, Numbers(at(removed=spans("slow"))).positive) > 0.5
    assert n.without_not == n.positive < 0.5
    whole, sample = end.panels[1].rows
    assert [word for word, kept in zip(*sample[0], strict=True) if not kept] == ["not"]
    assert sample[2].value == approx(math.exp(-((1 - math.sqrt(10 / 11)) ** 2) / 0.125))
    assert sample[2].value < whole[2].value == 1


def words_samples(at, end):
    assert Numbers(end).top == "“not”"
    pairs = [(sum(row[0].kept), row[2].value) for row in end.panels[0].rows]
    for (more, heavier), (fewer, lighter) in itertools.pairwise(pairs):
        assert heavier > lighter if more > fewer else heavier == approx(lighter)


def words_sparsity(at, end):
    n = Numbers(end)
    assert (end.outcome, n.ridge_zeros) == ("usual", 0)
    assert Numbers(at()).lasso_zeros < n.lasso_zeros < n.total
    assert [len(marks(plot, Dots)) for plot in end.panels] == [n.total - n.lasso_zeros, n.total]
    assert (at().outcome == "weak") == (Numbers(at()).lasso_zeros == 0)


def words_selection(at, end):
    n = Numbers(end)
    assert set(weights(end.panels[1].result)) == {"not", "bad"}
    assert n.two_fit == end.panels[1].result.r2
    assert n.six_fit - 0.05 < n.two_fit
    assert n.six_fit < 0.85


def anchor_box(at, end):
    loose, n = Numbers(at()), Numbers(end)
    assert (at().outcome, end.outcome) == ("short", "usual")
    assert loose.precision < 0.95 < n.precision
    assert loose.coverage == 1
    assert n.coverage == approx(0.7 * 0.6, abs=0.02)
    incomes, debts = np.meshgrid(np.linspace(0, 7, 300), np.linspace(4, 10, 300))
    assert (risk(incomes, debts) > 0.5).mean() > 0.95
    exceptions = marks(at().panels[0], Dots)[1]
    assert len(exceptions.xs)
    assert (risk(exceptions.xs, exceptions.ys) < 0.5).all()


def anchor_threshold(at, end):
    n = Numbers(end)
    assert n.strict == n.coverage < n.loose == Numbers(at()).coverage
    assert all(scene.panels[1].result.certified for scene in (at(), end))


def anchor_beam(at, end):
    n, result = Numbers(end), end.panels[0].result
    assert n.so_far > Numbers(at(rounds=3)).so_far
    assert n.tried == n.so_far + n.later > Numbers(at()).tried
    drawn = [one for one in result.rounds if one.phase == "grow"][:3]
    assert n.so_far == sum(one.tried for one in drawn)
    assert end.panels[1].rows[0][0].count(",") + 1 == n.length
    assert result.certified == (end.outcome == "usual")
    assert all(sum(c.state == "beam" for c in r.candidates) <= n.beam for r in result.rounds)


def sure_bounds(at, end):
    gaps = []
    for scene in (at(), at(seen=0.8), end, at(seen=1.0, draws=20, delta=0.01)):
        n, delta = Numbers(scene), 0.01 if len(gaps) == 3 else 0.05
        assert n.kl_low == approx(kl_lower(n.seen, n.draws, delta))
        assert n.hoeffding_low == approx(n.seen - math.sqrt(math.log(2 / delta) / 2 / n.draws))
        gaps.append(n.kl_low - n.hoeffding_low)
    assert 0 < gaps[0] < gaps[1] < gaps[2] < gaps[3]


def sure_price(at, end):
    assert [Numbers(at(epsilon=each)).needed for each in (0.1, 0.05, 0.01)] == [185, 738, 18_445]
    n = Numbers(end)
    assert n.finer == approx(4 * n.needed, abs=4)
    assert n.needed < n.surer < 1.25 * n.needed


def sure_bisection(at, end):
    assert end.facts["bound"].text == "0.678"
    for halvings in range(13):
        n = Numbers(at(halvings=halvings))
        assert n.low < kl_lower(0.8, 100, 0.05) < n.high
        assert n.high - n.low == approx(0.8 / 2**halvings)


def sure_lucb(at, end):
    n, rules = Numbers(end), end.panels[0].result.rounds[0].candidates
    assert (at().outcome, end.outcome) == ("start", "usual")
    assert n.spent == sum(rule.draws for rule in rules) < 0.6 * n.even
    assert min(rules, key=lambda rule: rule.precision).draws < max(r.draws for r in rules) / 2


def chance_of_passing(looks):
    """Of a rule that holds 94.9 % of the time, by an exact one-sided test at each look."""
    alive, batch = np.ones(1), binom.pmf(np.arange(5000 // looks + 1), 5000 // looks, 0.949)
    for _ in range(looks):
        alive = np.convolve(alive, batch)
        alive[int(binom.isf(0.05, len(alive) - 1, 0.95)) + 1 :] = 0
    return 1 - alive.sum()


def sure_one_rule(at, end):
    n = Numbers(end)
    assert (at().outcome, end.outcome) == ("kept", "usual")
    assert n.once == Numbers(at()).textbook == approx(chance_of_passing(1), abs=0.005)
    assert n.textbook == approx(chance_of_passing(100), abs=0.015)
    assert n.textbook == approx(0.2, abs=0.02)
    assert len(marks(end.panels[0], Dots)[1].xs) > 0 == len(marks(at().panels[0], Dots)[1].xs)


def sure_many_rules(at, end):
    n = Numbers(end)
    assert (at().outcome, end.outcome) == ("kept", "usual")
    assert n.textbook == approx(1 - (1 - chance_of_passing(1)) ** 20, abs=0.07)
    assert 0.3 < n.textbook < 0.5
    assert len(marks(end.panels[0], Dots)[1].xs) > 0 == len(marks(at().panels[0], Dots)[1].xs)


def sure_peeking(at, end):
    n = Numbers(end)
    assert end.outcome == "usual"
    assert n.naive > 0.3
    assert n.careful <= 0.05
    assert (at().outcome == "kept") == (Numbers(at()).naive <= 0.05)
    assert len(marks(end.panels[0], Dots)[1].xs)


def shapley_order(at, end):
    scenes = [at(order=each) for each in itertools.permutations(("income", "debt", "late"))]
    n, late = Numbers(end), [weights(each.panels[1].result)["Late payments"] for each in scenes]
    assert (min(late), max(late)) == approx((n.least, n.most))
    assert end.facts["least"].text != end.facts["most"].text
    assert [Numbers(each).total for each in scenes] == approx([n.total] * 6)
    assert all(adds_up(each.panels[1].result) for each in scenes)


def shapley_average(at, end):
    assert (at().outcome, end.outcome) == ("partway", "usual")
    assert Numbers(end).gap < 1e-9 < Numbers(at()).gap
    assert all(adds_up(at(orders=orders).panels[1].result) for orders in range(1, 7))


def shapley_six(at, end):
    assert Numbers(end).gap < 1e-9
    assert Numbers(at(orders=50)).gap < 0.02
    assert Numbers(at(orders=100)).gap < Numbers(at()).gap
    assert adds_up(end.panels[1].result)


def shapley_axioms(at, end):
    n, result = Numbers(end), end.panels[1].result
    found = weights(result)
    assert n.efficiency == approx(result.prediction - result.base)
    assert n.symmetry == approx(found["Late at bank A"]) == approx(found["Late at bank B"])
    assert n.dummy == approx(0, abs=1e-9)
    assert n.additivity == approx(found["Debt"])
    assert [row[1].tone for row in end.panels[0].rows[::2]] == ["good"] * 4


def shapley_background(at, end):
    n, results = Numbers(end), [s.panels[0].result for s in (at(group="safest"), at(), end)]
    assert {result.prediction for result in results} == {n.risk}
    assert results[0].base < results[1].base < results[2].base == n.base
    assert sum(weights(results[0]).values()) == approx(n.from_safest)
    assert sum(weights(results[2]).values()) == approx(n.from_riskiest)


def shapley_cost(at, end):
    n = Numbers(end)
    assert n.coalition_count == 2**30 == approx(1e9, rel=0.1)
    assert n.tree_gap < 1e-5 < n.sampled_gap < 0.1
    assert Numbers(at(budget=64)).sampled_gap < 1e-9
    assert Numbers(at(budget=24)).sampled_gap > 0


def reading_odds(at, end):
    n = Numbers(end)
    assert (n.from_minus_4, n.from_minus_2, n.from_0) == approx((0.029, 0.150, 0.231), abs=5e-4)
    assert n.added == approx(expit(logit(n.before) + 1) - n.before)


def reading_correlation(at, end):
    assert (at().outcome, end.outcome) == ("apart", "usual")
    assert Numbers(at()).portion < 0.05
    assert 0.25 < Numbers(end).portion < 0.5
    cloud = marks(end.panels[0], Dots)[0]
    assert np.corrcoef(cloud.xs, cloud.ys)[0, 1] == approx(0.96, abs=0.01)


def reading_rankings(at, end):
    n = Numbers(end)
    assert all(cell.text for row in end.panels[0].rows for cell in row)
    assert n.gain > n.mean_shap > 0.04
    assert n.permutation < n.mean_shap / 3
    assert n.lean_auc == approx(n.full_auc, abs=0.005)
    rows = loans.example().rows
    defaulted, risks = (rows["Outcome"] == "default").to_numpy(), loans.risks().to_numpy()
    assert n.full_auc == approx((risks[defaulted, None] > risks[~defaulted]).mean(), abs=1e-4)


def reading_modes(at, end):
    n, results = Numbers(end), [scene.panels[0].result for scene in (at(), end)]
    assert [result.mode for result in results] == ["interventional", "path"]
    assert all(adds_up(r) and r.exact and r.prediction == n.prediction for r in results)
    assert [weights(result)[n.column.strip("“”")] for result in results] == [n.first, n.second]
    assert n.column in ("“Spending”", "“Income”")
    assert abs(n.first - n.second) > 0.12
    assert (len(at().panels[1].header), len(end.panels[1].header)) == (2, 3)


def reading_cause(at, end):
    model, world = marks(end.panels[0], PlotCurve)
    assert 100 * Numbers(end).swing == approx(np.ptp(model.ys))
    assert Numbers(end).swing > 0.02
    assert not any(world.ys)
    # In the world itself: given the other columns, doubling spending leaves the odds alone.
    table = simulation.applicants(200_000)
    inputs = table[simulation.INPUTS].astype(float)
    for name in ("Monthly income", "Total spending"):
        inputs[name] = np.log2(inputs[name])
    fitted = LogisticRegression(C=1e6, solver="newton-cholesky").fit(inputs, table["Outcome"])
    assert abs(fitted.coef_[0, 2]) < 0.08 < 0.5 < abs(fitted.coef_[0, 1])


def deploy_own_five(at, end):
    n = Numbers(end)
    assert (at().outcome, end.outcome) == ("unfinished", "usual")
    assert Numbers(at()).yours == 0
    assert n.yours < n.theirs
    best = max(
        (at(ticked=five) for five in itertools.combinations(range(10), 5)),
        key=lambda scene: Numbers(scene).yours,
    )
    assert best.outcome == "matched"
    assert Numbers(best).yours >= n.theirs - 1e-9


def deploy_greedy(at, end):
    n, gains = Numbers(end), [row[1].value for row in at(picks=10).panels[0].rows]
    assert all(first >= second - 1e-9 for first, second in itertools.pairwise(gains))
    assert (gains[0], gains[-1], sum(gains)) == approx((n.first_gain, n.last_gain, 1))
    assert n.covered == approx(sum(gains[:5]))
    assert n.covered > n.chance


def deploy_reasons(at, end):
    shifted = 0
    for customer in range(1, 13):
        scenes = [at(customer=customer, reference=each) for each in ("all", "near-cutoff")]
        n, firsts = Numbers(scenes[0]), [scene.panels[1].rows[0][0][4:] for scene in scenes]
        assert n.risk == Numbers(scenes[1]).risk >= n.cutoff
        assert [n.against_all, n.against_near] == [f"“{first}”" for first in firsts]
        assert (scenes[0].outcome == "usual") == (firsts[0] != firsts[1])
        shifted += firsts[0] != firsts[1]
    assert Numbers(end).shifted == shifted > 0


def bars(table, column):
    return [row[column].value for row in table.rows]


def held(table):
    return [row[0] for row in table.rows if row[3].strong]


def disagree_questions(at, end):
    n, table = Numbers(end), end.panels[0]
    assert [len(at(method=each).panels[0].header) for each in ("shap", "lime")] == [2, 3]
    # The two reasons are alike in the game, and share the 80 points that 54 % of others lack.
    assert bars(table, 1) == approx([n.each, n.each, 0], abs=5e-4)
    assert n.each == approx(0.8 * 0.9 * 0.6 / 2, abs=0.015)
    assert n.lime_debt - 0.2 > n.lime_missed > 0.3
    assert (held(table), n.rule) == (["High debt"], "“High debt”")


def disagree_others(at, end):
    n, before, after = Numbers(end), at().panels[0], end.panels[0]
    assert (at().outcome, end.outcome) == ("same", "usual")
    assert n.risk == Numbers(at()).risk == approx(0.9)
    assert n.each == approx(0.8 * 0.3 * 0.6 / 2, abs=0.02)
    assert n.first_each == Numbers(at()).each > 2 * n.each
    assert [np.argmax(bars(each, 2)) for each in (before, after)] == [1, 0]
    assert (held(before), held(after)) == (["High debt"], ["Missed a payment"])


def disagree_fills(at, end):
    n, grey, mean = Numbers(end), at().panels[1], end.panels[1]
    assert [at(fill=each).outcome for each in ("grey", "black", "blur")] == ["same"] * 2 + ["faded"]
    assert end.outcome == "usual"
    assert min(n.grey, bars(grey, 2)[0]) > 0.8
    assert (n.here, bars(mean, 2)[0]) == approx((0, 0), abs=0.005)
    assert (held(grey), held(mean)) == (["The sticker"], [])
    whole, hidden, _ = end.panels[0].photos
    assert np.array_equal(whole.pixels, hidden.pixels)


def disagree_referee(at, end):
    n = Numbers(end)
    assert min(n.nothing, n.new_ground) > 0.9 > 0.2 > n.peeled
    assert n.drop == approx(n.nothing - n.peeled)
    assert (n.grey, n.black) == approx((n.drop, n.drop), abs=0.08)
    assert n.mean < n.blur < n.drop - 0.25
    assert len(at().panels[1].rows) == len(end.panels[1].rows) - 1
    peeled = end.panels[0].photos[1].pixels
    assert np.array_equal(peeled[..., 0], peeled[..., 2])


def fooled_audit(at, end):
    n, plain, disguised = Numbers(end), at().panels[0], end.panels[0]
    assert n.alike == 4000
    assert bars(at().panels[1], 1) == bars(end.panels[1], 1) == [1, 0]
    # Age alone decides, and 9 of the 40 ages are young.
    assert bars(plain, 1) == approx([31 / 40, 0, 0, 0], abs=0.025)
    assert n.lime_age < 0.05 < 0.7 < min(n.plain_age, n.lime_income)
    age, _, income, _ = bars(disguised, 1)
    assert income > 3 * age


def fooled_made_up(at, end):
    n = Numbers(end)
    assert n.real == Numbers(at()).noticed == 0
    assert 0.7 < n.by_shap < 0.95 < n.by_lime == n.noticed
    noticed, passed = marks(end.panels[0], Dots)
    assert ((noticed.xs <= 27) & (noticed.ys >= 28)).any()
    assert (np.abs(passed.xs - passed.ys - 20) <= 2).all()


def fooled_real_rows(at, end):
    n, result = Numbers(end), end.panels[1].result
    assert n.by_income_real == approx(9 / 40, abs=0.05)
    assert n.by_age_drawn < 0.5 < 0.75 < n.by_income_drawn < n.by_age_real == 1
    people = fooled.people(result.seed)
    assert n.by_income_real == approx((people["Age"][people["Income"] <= 3000] <= 30).mean())
    assert not result.certified
    assert contradicted(result)  # so the chart has its real rows in red


def fooled_distance(at, end):
    n = Numbers(end)
    assert (at().outcome, end.outcome) == ("fooled", "usual")
    assert Numbers(at()).age < 0.05 < Numbers(at(nearest=0.05)).age < n.age
    assert n.age > 0.7
    assert n.age + n.income == approx(1)
    assert n.strange > 0.9


def fooled_join(at, end):
    n = Numbers(end)
    assert n.pairs == "“Age + Years in work” and “Income + Spending”"
    assert n.left == n.noticed == 0 < 0.95 < Numbers(at()).noticed
    assert (n.age, n.income) == approx((31 / 40, 0), abs=0.025)
    age, income = bars(end.panels[0], 2)
    assert abs(income) < 0.02 < 0.7 < age
