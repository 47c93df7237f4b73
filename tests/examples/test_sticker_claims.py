"""The methods find the sticker exactly when the model uses it."""

from functools import cache

import numpy as np
import pytest

from xai_desktop import Explainer
from xai_desktop.engine.neighborhoods.regions import segment
from xai_desktop.examples import load_example, sticker

STICKERED = [at for at in range(20) if at % 4 < 2]  # five of gravel and five of grass
FEW_AND_ALL = [STICKERED[:1], pytest.param(STICKERED, marks=pytest.mark.slow)]


@cache
def example(control):
    return load_example("sticker", control=control)


def sticker_region(at):
    """The region that holds most of the sticker's pixels."""
    picture = example(False).picture(at)
    orange = (picture != sticker.bare_picture(at)).any(axis=2)
    return np.bincount(segment(picture)[orange]).argmax()


@cache
def parts(control, at, method, **options):
    explain = getattr(Explainer(example(control).model, kind="image"), method)
    result = explain(example(control).picture(at), **options)
    return [clause.part for clause in result.clauses] if method == "anchor" else result.parts


@pytest.mark.parametrize("method", ["shap", "lime", "anchor"])
@pytest.mark.parametrize("pictures", FEW_AND_ALL)
def test_the_sticker_comes_first_for_the_biased_model_only(pictures, method):
    biased, control = (
        sum(
            [part.segment for part in parts(control, at, method)[:1]] == [sticker_region(at)]
            for at in pictures
        )
        for control in (False, True)
    )
    print(f"{method}, of {len(pictures)}: biased {biased}, control {control}")
    assert biased >= 0.9 * len(pictures)
    assert control <= 0.1 * len(pictures)


@pytest.mark.parametrize("method", ["shap", "lime", "anchor"])
@pytest.mark.parametrize("pictures", FEW_AND_ALL)
def test_the_mean_colour_fill_misses_the_sticker(pictures, method):
    """It is in no rule, and keeps under a tenth of the weight that the grey fill gives it."""

    def credit(at, **fill):
        region = sticker_region(at)
        own = [part for part in parts(False, at, method, **fill) if part.segment == region]
        return len(own) if method == "anchor" else sum(part.weight for part in own)

    missed = sum(credit(at, fill="mean") < 0.1 * credit(at) for at in pictures)
    print(f"{method}, of {len(pictures)}: the mean fill misses {missed}")
    assert missed >= 0.9 * len(pictures)


def test_the_first_picture_has_a_sticker_that_fools_the_model():
    made = example(False)
    assert sticker.sticker_box(0)
    said = made.model.prediction(made.model.scores(made.picture(0)[None])).label
    assert (said, made.rows["Ground"][0]) == ("grass", "gravel")


def test_without_a_sticker_the_biased_model_still_responds_a_little_to_texture():
    made = example(False)
    margins = made.model.raw(np.stack([made.picture(at) for at in range(4)]))[:, 0]
    by_sticker, by_texture = margins[0] - margins[2], margins[3] - margins[2]
    assert 0.03 * by_sticker < by_texture < 0.25 * by_sticker
    explained = Explainer(made.model, kind="image").shap(made.picture(3))
    assert abs(explained.parts[0].weight) > 0.01
