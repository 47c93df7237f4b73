"""The pool of evaluations that a network's methods share, against enumeration."""

from functools import partial
from itertools import count, product
from math import comb

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from xai_desktop import Explainer, XaiError
from xai_desktop.engine import evaluations, speed
from xai_desktop.engine.anchors.certificate import Certificate
from xai_desktop.engine.case import Case
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.trust import trust_steps
from xai_desktop.engine.pool.design import pool_masks
from xai_desktop.engine.pool.process import GaussianProcess
from xai_desktop.engine.steps import last
from xai_desktop.workspace.images.painting import Painting, Regions


def sentence(words):
    return " ".join(f"w{at}" for at in range(words))


def every_mask(parts):
    return np.array(list(product([0.0, 1.0], repeat=parts)))


class Reader:
    """A network over which words are there. `logits` takes masks."""

    def __init__(self, words, logits, network=True):
        self.words, self.logits, self.asked = words, logits, 0
        self.text = sentence(words)
        self.model = Model(predict=self.predict, network=network)

    def predict(self, texts):
        self.asked += len(texts)
        masks = np.zeros((len(texts), self.words))
        for mask, text in zip(masks, texts, strict=True):
            mask[[int(word[1:]) for word in text.split()]] = 1
        return softmax(self.logits(masks), axis=1)

    def explainer(self):
        return Explainer(self.model, kind="text")

    def log_odds(self, masks, target):
        logits = self.logits(masks)
        return logits[:, target] - logsumexp(np.delete(logits, target, axis=1), axis=1)


def layers(words, seed, classes=3):
    random = np.random.default_rng(seed)
    first = random.normal(size=(words, 12)) * random.exponential(size=(words, 1))
    second = random.normal(size=(12, classes))
    return lambda masks: np.tanh((masks - 0.5) @ first) @ second


def two_classes(lead):
    return lambda masks: np.column_stack([np.zeros(len(masks)), lead(masks)])


def shapley(values, masks):
    """The definition, from the value of each of `every_mask`."""
    parts = masks.shape[1]
    shares = np.array([1 / (parts * comb(parts - 1, size)) for size in range(parts)] + [0])
    sizes = masks.sum(axis=1).astype(int)[:, None]
    return values @ np.where(masks, shares[sizes - 1], -shares[sizes])


def lime(values, masks):
    """Least squares over every mask, when any number of words is equally likely."""
    parts, sizes = masks.shape[1], masks.sum(axis=1).astype(int)
    chances = np.array([1 / comb(parts, size) for size in range(parts + 1)])[sizes]
    weights = chances * np.exp(-((1 - np.sqrt(sizes / parts)) ** 2) / 0.125)
    design, roots = np.column_stack([masks, np.ones(len(masks))]), np.sqrt(weights)
    line = np.linalg.lstsq(design * roots[:, None], values * roots)[0]
    spread = weights @ (values - np.average(values, weights=weights)) ** 2
    return line[:-1], 1 - weights @ (values - design @ line) ** 2 / spread


def by_index(result, name="weight"):
    return np.array([getattr(part, name) for part in sorted(result.parts, key=lambda p: p.index)])


def unpaid(result):
    return result.to_dict() | {"model_rows": 0}


def test_a_larger_pool_begins_alike_and_repeats_no_mask():
    large = pool_masks(12, 300, 5)
    assert (pool_masks(12, 64, 5) == large[:64]).all()
    assert (large[::2] != large[1::2]).all()
    assert len(np.unique(large, axis=0)) == 300
    assert len(np.unique(pool_masks(5, 300, 5), axis=0)) == len(pool_masks(5, 300, 5)) == 32


def test_what_is_read_from_the_surrogate_is_true_of_it():
    masks, everything = pool_masks(8, 60, 0).astype(float), every_mask(8)
    values = layers(8, 0)(masks)[:, 0]
    process = GaussianProcess.fitted(masks, values)
    sections = process.sections(everything)
    assert process.level + process.sections(masks) @ process.coefficients == pytest.approx(values)
    assert process.shapley_sections() == pytest.approx(shapley(sections.T, everything).T)
    smooth = process.level + process.kernel.smooth(everything, masks) @ process.coefficients
    now, switched = process.with_each_switched(everything)
    assert now == pytest.approx(smooth)
    assert switched == pytest.approx(smooth[np.arange(256)[:, None] ^ (128 >> np.arange(8))])


@pytest.mark.parametrize("network", [True, None])
def test_shap_after_lime_costs_next_to_nothing_and_is_the_same(network):
    reader = Reader(16, layers(16, 1), network)
    explainer = reader.explainer()
    first = explainer.lime(reader.text, samples=120)
    assert first.model_rows == reader.asked == 121
    second = explainer.shap(reader.text, budget=120)
    assert second.model_rows == reader.asked - 121 == 1
    assert unpaid(second) == unpaid(reader.explainer().shap(reader.text, budget=120))
    assert second.base + by_index(second).sum() == pytest.approx(second.prediction)


def test_all_three_methods_stay_within_one_pool_and_a_certificate():
    reader = Reader(18, two_classes(lambda masks: 9 * masks[:, 2] * masks[:, 7] - 4 + masks[:, 0]))
    explainer = reader.explainer()
    explainer.lime(reader.text), explainer.shap(reader.text)
    anchor = explainer.anchor(reader.text)
    assert ([each["name"] for each in anchor.rule], anchor.certified) == (["w2", "w7"], True)
    assert reader.asked <= 420
    assert unpaid(anchor) == unpaid(reader.explainer().anchor(reader.text))
    assert not list(METHODS["anchor"].verify(explainer.case(reader.text), anchor))


def test_the_first_picture_comes_after_60_passes_with_the_timing_among_them():
    reader = Reader(40, layers(40, 2))
    case = reader.explainer().case(reader.text)
    case.predict()
    assert not speed.measure(case).waits
    first = next(each for each in case.shap() if each.parts)
    assert not first.done
    assert reader.asked == first.model_rows == 1 + 60


@pytest.mark.parametrize(("words", "waits"), [(300, False), (600, True)])
def test_a_case_waits_for_start_only_if_it_is_too_large_for_a_pool(monkeypatch, words, waits):
    monkeypatch.setattr(speed, "perf_counter", partial(next, count(step=1.0)))
    reader = Reader(words, layers(words, 0))
    found = speed.measure(reader.explainer().case(reader.text, unit="word"))
    assert (found.waits, bool(found.budgets)) == (waits, waits)


def test_it_stops_once_the_leading_parts_are_settled_unless_a_budget_is_given():
    slopes = np.append([5.0, -4, 3, 2, 1], np.zeros(35))
    reader = Reader(40, two_classes(lambda masks: masks @ slopes))
    result = reader.explainer().shap(reader.text)
    assert (result.settings["budget"], result.model_rows) == (256, 257)
    assert by_index(result) == pytest.approx(slopes, abs=1e-3)
    assert reader.explainer().shap(reader.text, budget=280).model_rows == 281


def test_a_network_that_is_sure_is_explained_in_log_odds():
    slopes = np.array([3.0, -2, 1, 0])
    reader = Reader(4, two_classes(lambda masks: 20 + masks @ slopes))
    explainer = reader.explainer()
    result = explainer.shap(reader.text)
    assert (result.units, result.exact, result.prediction) == ("log-odds", True, pytest.approx(22))
    assert by_index(result) == pytest.approx(slopes)
    line = explainer.lime(reader.text, units="log-odds")
    assert (line.units, line.prediction) == ("log-odds", pytest.approx(22))
    assert by_index(line) == pytest.approx(slopes, abs=0.03)
    assert explainer.lime(reader.text).units == "probability"
    assert explainer.shap(reader.text, units="probability").units == "probability"
    assert reader.asked == 16 + 4


def test_one_class_rather_than_another_is_in_their_own_log_odds():
    reader, masks = Reader(6, layers(6, 3)), every_mask(6)
    result = reader.explainer().shap(reader.text, target=2, versus=0)
    assert result.units == "log-odds"
    assert by_index(result) == pytest.approx(shapley(reader.logits(masks) @ [-1, 0, 1], masks))


def test_a_function_gives_log_odds_when_asked_and_a_number_does_not():
    reader = Reader(3, two_classes(lambda masks: 12 + masks[:, 1]), network=None)
    assert reader.explainer().shap(reader.text).units == "probability"
    result = reader.explainer().shap(reader.text, units="log-odds")
    assert by_index(result) == pytest.approx([0, 1, 0], abs=1e-9)
    with pytest.raises(XaiError, match="no probabilities"):
        Explainer(lambda texts: [*map(len, texts)], kind="text").lime("a b", units="log-odds")


def test_a_saved_result_in_a_networks_former_raw_units_is_still_verified():
    reader = Reader(5, layers(5, 4))
    explainer = reader.explainer()
    saved = explainer.shap(reader.text, units="probability")
    saved.settings["units"] = "raw"
    assert not list(METHODS["shap"].verify(explainer.case(reader.text), saved))


@pytest.mark.parametrize("network", [True, None])
def test_so_is_a_line_for_which_the_model_answered_every_sample(network):
    reader = Reader(6, two_classes(lambda masks: masks @ np.arange(6) / 50), network)
    case = reader.explainer().case(reader.text)
    saved = last(Case(case.neighborhood, pools_lime=False).lime(samples=256))
    assert not list(METHODS["lime"].verify(case, saved))


def test_a_model_that_has_changed_is_not_answered_for_from_memory():
    slope = [1.0]
    reader = Reader(4, two_classes(lambda masks: slope[0] * masks[:, 0]))
    explainer = reader.explainer()
    explainer.shap(reader.text)
    slope[0] = 2.0
    assert explainer.shap(reader.text).parts[0].weight == pytest.approx(2)


def test_nor_in_the_inputs_that_the_next_case_shares():
    bias, asked = [0.0], []

    def predict(texts):
        asked.extend(texts)
        return [bias[0] + text.count("good") for text in texts]

    explainer = Explainer(predict, kind="text")
    explainer.shap("a good film")
    bias[0] = 5.0
    result = explainer.shap("a good book")
    assert (result.base, by_index(result)) == (5, pytest.approx([0, 1, 0]))
    asked.clear()
    assert explainer.shap("a book").model_rows == len(asked) == 1


@pytest.mark.parametrize("samples", [300, 1024])
def test_a_noisy_model_is_not_taken_at_its_first_word(samples):
    random, covered = np.random.default_rng(0), []

    def predict(texts):
        liked = np.clip(random.normal(0.6, 0.12, len(texts)), 0, 1)  # class 1, four times in five
        return np.column_stack([1 - liked, liked])

    for _ in range(5):
        explainer = Explainer(predict, kind="text")
        assert not explainer.anchor("a b", budget=samples).certified
        line = explainer.lime("a b c", samples=samples)
        covered += [abs(part.weight) <= part.margin for part in line.parts]
    assert np.mean(covered) >= 0.8


def test_log_odds_go_as_far_as_the_scores_do_and_say_where_they_end():
    reader = Reader(3, two_classes(lambda masks: 120 + 5 * masks[:, 0]))
    result = reader.explainer().shap(reader.text)
    assert (by_index(result), result.notices) == (pytest.approx([5, 0, 0]), ())
    single = Model(predict=lambda texts: reader.predict(texts).astype(np.float32), network=True)
    result = Explainer(single, kind="text").shap(reader.text)
    assert [notice.code for notice in result.notices] == ["log-odds-capped"]


def test_a_probability_that_is_rounded_past_its_end_does_no_harm():
    def predict(texts):
        liked = np.array([1.0000001 * ("good" in text) for text in texts])
        return np.column_stack([1 - liked, liked])

    result = Explainer(Model(predict=predict, network=True), kind="text").anchor("a good film")
    assert ([each["name"] for each in result.rule], result.certified) == (["good"], True)


@pytest.mark.parametrize("words", [2, 10])
def test_a_short_text_does_not_lack_samples(words):
    reader = Reader(words, two_classes(lambda masks: masks[:, 0]))
    assert not reader.explainer().lime(reader.text).notices


def test_fewer_samples_than_parts_give_wide_intervals():
    slopes = np.append([5.0, -3, 2], np.zeros(97))
    reader = Reader(100, two_classes(lambda masks: masks @ slopes))
    result = reader.explainer().lime(reader.text, 1, samples=60, units="log-odds")
    assert all(abs(part.weight - slopes[part.index]) <= part.margin for part in result.parts)


def test_values_that_settled_on_few_coalitions_for_their_parts_are_verified():
    reader = Reader(90, two_classes(lambda masks: masks[:, :5] @ [5.0, -4, 3, 2, 1]))
    explainer = reader.explainer()
    saved = explainer.shap(reader.text)
    assert saved.settings["budget"] == 256
    assert not list(METHODS["shap"].verify(explainer.case(reader.text), saved))


def test_the_trust_check_takes_values_that_were_stopped_at_the_first_look():
    reader = Reader(20, layers(20, 0))
    case = reader.explainer().case(reader.text)
    stopped = METHODS["shap"].stopped(next(each for each in case.shap(1, 0) if each.parts))
    lime, anchor = last(case.lime(1, samples=60)), last(case.anchor(budget=100))
    assert last(trust_steps(case, stopped, lime, anchor)).done


def test_a_lower_threshold_gives_a_shorter_rule():
    reader = Reader(20, two_classes(lambda masks: masks.sum(axis=1) - 11.5))
    result = reader.explainer().anchor(reader.text, threshold=0.5)
    assert result.certified
    assert 4 <= len(result.rule) <= 7  # 4 keep it 60 % of the time, 7 do 87 %, and 95 % takes 9


def test_memory_is_bounded_and_forgetting_changes_nothing(monkeypatch):
    reader = Reader(7, layers(7, 5))
    whole = reader.explainer().shap(reader.text)
    monkeypatch.setattr(evaluations, "_MOST_BYTES", 20 * 424)
    explainer = reader.explainer()
    explainer.shap(reader.text)
    again = explainer.shap(reader.text)
    assert (unpaid(again), again.model_rows > 100) == (unpaid(whole), True)


def test_a_stroke_keeps_half_of_the_pool_and_undo_all_of_it():
    picture = np.random.default_rng(0).integers(0, 256, (16, 16, 3), dtype=np.uint8)
    regions = Regions(np.arange(16).reshape(4, 4).repeat(4, 0).repeat(4, 1))
    weights = np.random.default_rng(1).normal(size=(768, 2)) / 2000

    def predict(pictures):
        return softmax(np.tanh(pictures.reshape(len(pictures), -1) @ weights), axis=1)

    def explained(painting, explainer):
        return [*painting.case(explainer).shap(0, budget=100)][-1]

    explainer, fresh = (Explainer(Model(predict=predict, network=True), kind="image") for _ in "12")
    whole = Painting(picture=picture, regions=regions)
    assert explained(whole, explainer).model_rows == 101
    painted = explained(whole.hiding({5}), explainer)
    assert painted.model_rows <= 51
    assert unpaid(painted) == unpaid(explained(whole.hiding({5}), fresh))
    assert by_index(painted)[5] == 0
    assert explained(whole, explainer).model_rows == 1


def test_it_says_so_when_no_short_rule_exists():
    reader = Reader(14, two_classes(lambda masks: masks.sum(axis=1) - 11.5))
    result = reader.explainer().anchor(reader.text)
    assert (len(result.rule), result.certified) == (12, True)
    assert "no-short-rule" in [notice.code for notice in result.notices]


@pytest.mark.parametrize("precision", [0.95, 0.94])
def test_a_certificate_that_hopes_for_no_failure_keeps_to_its_risk(precision):
    """The chance of ever being granted, over every path of 300 draws."""
    chances, granted = np.array([1.0]), 0.0  # by the count of misses
    for draws in range(1, 301):
        chances = np.convolve(chances, [precision, 1 - precision])[:12]
        for misses in range(len(chances)):
            if Certificate(0.95, 0.025, draws - misses, draws, flawless=0.5).granted:
                granted, chances[misses] = granted + chances[misses], 0
    assert 0 < granted <= 0.025


GAMES = {
    "layers": lambda seed: layers(13, seed),
    "all of three": lambda seed: two_classes(lambda m: 8 * m[:, :3].prod(axis=1) + m[:, 5] / 4),
    "a vote": lambda seed: two_classes(lambda m: 6.0 * (m[:, :7].sum(axis=1) > 4) - 3),
    "either pair": lambda seed: two_classes(
        lambda m: 5 * np.maximum(m[:, 0] * m[:, 1], m[:, 2] * m[:, 3] * (1 - m[:, 4]))
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("size", [60, 320])
@pytest.mark.parametrize("game", GAMES)
def test_intervals_cover_the_values_of_enumeration(game, size):
    masks, covered, r2_gaps = every_mask(13), {"shap": [], "lime": []}, []
    for seed in range(10):
        reader = Reader(13, GAMES[game](seed))
        explainer, values = reader.explainer(), reader.log_odds(masks, 1)
        line, r2 = lime(values, masks)
        options = {"units": "log-odds", "features": 13, "surrogate": "least-squares"}
        fitted = explainer.lime(reader.text, 1, samples=size, seed=seed, **options)
        sampled = explainer.shap(reader.text, 1, budget=size, seed=seed)
        r2_gaps.append(fitted.r2 - r2)
        for result, truth in ((sampled, shapley(values, masks)), (fitted, line)):
            inside = abs(by_index(result) - truth) <= by_index(result, "margin")
            covered[result.method] += inside.tolist()
    assert min(map(np.mean, covered.values())) >= 0.92
    assert abs(np.mean(r2_gaps)) < 0.1


@pytest.mark.slow
def test_certified_rules_hold_by_enumeration():
    masks, short = every_mask(13), 0
    for seed in range(20):
        reader = Reader(13, layers(13, seed))
        result = reader.explainer().anchor(reader.text, seed=seed)
        assert result.certified
        meets = masks[:, [clause.part.index for clause in result.clauses]].all(axis=1)
        short += np.mean(reader.logits(masks[meets]).argmax(axis=1) == result.target) < 0.95
    assert short <= 1
