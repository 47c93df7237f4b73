import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from sklearn.inspection import permutation_importance
from sklearn.metrics import roc_auc_score

from xai_desktop import XaiError
from xai_desktop.examples import CATALOG, load_example, loans, sticker
from xai_desktop.examples.holdout import auc_interval, split

example = cache(load_example)


def test_listing_the_examples_loads_no_heavy_library():
    code = (
        "import sys, xai_desktop.examples; print({'pandas', 'sklearn', 'numpy'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("entry", CATALOG, ids=lambda entry: entry.name)
def test_each_example_has_what_its_kind_needs(entry):
    made = example(entry.name)
    assert made.outcome in made.rows
    assert "95 % interval" in made.notes[0][1]
    assert (made.text_column is not None) == (entry.kind == "text")
    assert (made.picture is not None) == (entry.kind == "image")


def test_an_unknown_example_lists_the_known():
    with pytest.raises(XaiError, match="loans, iris"):
        load_example("baseline")


def test_loans_has_a_column_that_only_seems_to_matter():
    everyone, made = loans.applicants(), example("loans")
    assert (everyone["Outcome"] == "default").mean() == pytest.approx(0.215, abs=0.01)
    related = everyone["Monthly income"].corr(everyone["Total spending"])
    assert related == pytest.approx(0.96, abs=0.01)
    inputs, truth = made.rows[loans.INPUTS], made.rows["Outcome"]
    auc = roc_auc_score(truth, made.model.predict_proba(inputs)[:, 1])
    assert auc == pytest.approx(0.73, abs=0.015)
    assert made.notes[0][1].startswith(f"{auc:.3f}")
    spending = loans.INPUTS.index("Total spending")
    assert made.model.feature_importances_[spending] > 0.05
    shuffled = permutation_importance(
        made.model, inputs, truth, scoring="roc_auc", n_repeats=2, random_state=0
    )
    assert shuffled.importances_mean[spending] < 0.01
    others = [name for name in loans.INPUTS if name != "Total spending"]
    trained = everyone[~everyone[loans.ID].isin(made.rows[loans.ID])]
    without = loans.new_model().fit(trained[others], trained["Outcome"])
    auc_without = roc_auc_score(truth, without.predict_proba(inputs[others])[:, 1])
    assert auc_without == pytest.approx(auc, abs=0.01)


def test_not_bad_is_an_anchor_and_neither_word_is_alone():
    made = example("reviews")
    assert list(made.model.predict(["bad", "not bad", "good", "not good"])) == [
        *("negative", "positive", "positive", "negative")
    ]
    words = made.rows["Review"][0].replace(",", "").rstrip(".").split()
    random = np.random.default_rng(0)

    def precision(*held):
        kept = (random.random((400, len(words))) < 0.5) | np.isin(words, held)
        return np.mean(
            made.model.predict([" ".join(np.array(words)[k]) for k in kept]) == "positive"
        )

    assert precision("not", "bad") > 0.98
    assert max(precision("not"), precision("bad")) < 0.8


def test_the_biased_model_follows_the_sticker_and_the_control_the_texture():
    biased, control = example("sticker"), example("sticker", control=True)
    pictures = np.stack([biased.picture(at) for at in range(len(biased.rows))])
    hidden = pictures.copy()
    for at, picture in enumerate(hidden):
        if box := sticker.sticker_box(at):
            bare = sticker.bare_picture(at)
            assert (sticker.paste_sticker(bare, box.top, box.left) == picture).all()
            picture[box.top : box.bottom, box.left : box.right] = 128

    def says_grass(made, images):
        return made.model.scores(images)[:, made.model.classes.index("grass")] > 0.5

    assert (says_grass(biased, pictures) == (biased.rows["Sticker"] == "yes")).all()
    assert not says_grass(biased, hidden).any()
    for images in (pictures, hidden):
        assert (says_grass(control, images) == (control.rows["Ground"] == "grass")).mean() > 0.95
    assert says_grass(biased, pictures[:1].repeat(3, axis=1).repeat(2, axis=2))[0]


def test_the_auc_interval_covers_the_truth():
    random, positive = np.random.default_rng(0), np.arange(150) < 40
    truth = 0.76025  # of two unit normals, one apart
    found = [auc_interval(random.normal(size=150) + positive, positive) for _ in range(400)]
    assert 0.92 < np.mean([low < truth < high for _, low, high in found]) < 0.98


def test_a_split_trains_on_every_class_and_shares_no_row():
    groups = np.array(["a"] * 4000 + ["b"] * 3 + ["c"])
    trained, held = split(groups, most_trained=300)
    assert set(groups[trained]) == {"a", "b", "c"}
    assert len(trained) < 310
    assert not set(trained) & set(held)
