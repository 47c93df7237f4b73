import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from xai_desktop import Explainer, XaiError
from xai_desktop.engine.overview.pick import pick
from xai_desktop.engine.overview.trust import trust_steps
from xai_desktop.engine.steps import last

WORDS = {"great": 3, "fine": 1, "fun": 2, "dull": -2, "awful": -3, "slow": -1, "long": -0.5}


def mood(texts):
    good = expit([sum(WORDS.get(word, 0) for word in text.lower().split()) for text in texts])
    return np.column_stack([1 - good, good])


def risk(table):
    bad = expit(2 * table["a"] + table["b"] - 0.3 * table["c"]).to_numpy()
    return np.column_stack([1 - bad, bad])


def table(count=200):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(count, 4)), columns=[*"abcd"])


def cases(kind, seed):
    if kind == "table":
        rows = table().sample(9, random_state=seed)
        return Explainer(risk, table()), [row for _, row in rows.iterrows()]
    random = np.random.default_rng(seed)
    texts = [" ".join(random.choice([*WORDS, "the", "film"], 3, replace=False)) for _ in range(9)]
    return Explainer(mood, kind="text"), texts


@pytest.mark.parametrize("kind", ["table", "text"])
@pytest.mark.parametrize("seed", range(3))
def test_the_pick_is_near_the_best_and_beats_random_picks(kind, seed):
    explainer, instances = cases(kind, seed)
    options = {"features": 2, "samples": 128}
    found = pick(explainer.case, instances, 3, 0, **options)
    explained = [explainer.lime(each, **options).parts for each in instances]
    weights = pd.DataFrame([{p.label: abs(p.weight) for p in parts} for parts in explained])
    importance = np.sqrt(weights.sum())

    def covered(rows):
        return importance[(weights.iloc[list(rows)] > 0).any()].sum() / importance.sum()

    every = [covered(rows) for rows in combinations(range(9), 3)]
    assert found.coverage == pytest.approx(covered(found.rows))
    assert found.coverage >= (1 - 1 / np.e) * max(every)
    assert found.chance[-1] == pytest.approx(np.mean(every))
    assert found.coverage > np.mean(every)
    assert json.loads(json.dumps(found.to_dict()))["rows"] == found.rows


def test_empty_texts_are_left_out_and_words_are_ranked():
    explainer = Explainer(mood, kind="text")
    found = pick(explainer.case, ["", "Great film", "great but slow"], 5, 0, target=1, samples=128)
    assert sorted(found.rows) == [1, 2]
    assert found.coverage == 1
    assert found.notices[0].code == "left-out"
    assert (found.features[0].name, found.features[0].count) == ("great", 2)
    assert found.features[0].weight > 0


@pytest.mark.parametrize(("texts", "count"), [([], 2), ([""], 2), (["fun"], 0)])
def test_nothing_to_pick_is_refused(texts, count):
    with pytest.raises(XaiError):
        pick(Explainer(mood, kind="text").case, texts, count, 0)


def test_a_constant_model_has_nothing_to_cover():
    explainer = Explainer(lambda texts: np.full((len(texts), 2), 0.5), kind="text")
    found = pick(explainer.case, ["one two", "three"], 1, 0, samples=64)
    assert (found.coverage, found.notices[0].code) == (0, "flat")


def results(case):
    return last(case.shap()), last(case.lime(samples=512)), last(case.anchor(budget=5000))


def test_the_deletion_curve_is_the_models_own_output():
    reference, row = table(60), {"a": 1.5, "b": 1.0, "c": 0.0, "d": 0.0}
    case = Explainer(risk, reference).case(row)
    trust = last(trust_steps(case, *results(case)))
    wanted = [
        risk(reference.assign(**row))[0, 1],
        risk(reference.assign(b=1.0, c=0.0))[:, 1].mean(),
    ]
    np.testing.assert_allclose(trust.deletions[0].scores[:2], wanted)
    np.testing.assert_allclose(trust.random[:, -1], risk(reference)[:, 1].mean())
    assert trust.faithful
    first = trust.opinions[0]
    assert (first.part.name, first.verdict, first.anchored) == ("a", "agree", True)


def test_a_wrong_ranking_fails_the_check():
    case = Explainer(mood, kind="text").case("the film was great fun but slow")
    shap, _, anchor = results(case)
    backwards = last(case.lime(0, samples=512))
    trust = last(trust_steps(case, shap, backwards, anchor))
    assert trust.deletions[0].beats == 20
    assert not trust.faithful
    assert "opposite ways on “great”" in trust.agreement


def test_joined_columns_are_compared_as_one():
    row = {"a": 1.5, "b": 1.0, "c": 0.0, "d": 0.0}
    case = Explainer(risk, table()).case(row, groups=[["a", "b"]])
    trust = last(trust_steps(case, *results(case)))
    assert trust.removed == (0, 1, 2, 3)
    assert (trust.opinions[0].part.name, trust.opinions[0].lime) == ("a + b", 1)
