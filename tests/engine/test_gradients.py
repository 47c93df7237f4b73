"""Heat maps and path integrals, on models whose gradients are written by hand."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.special import stdtrit

from xai_desktop import Explainer, XaiError
from xai_desktop.engine.gradients import quadrature
from xai_desktop.engine.gradients.heat import Heat, regridded
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.model import Model
from xai_desktop.files.models.view_box import view_box
from xai_desktop.files.saved.results import read_results, write_results

PICTURE = np.random.default_rng(0).integers(0, 256, (8, 8, 3), dtype=np.uint8)
HALVES = np.tile(np.arange(8) // 4, (8, 1))


def squared_red(power=2):
    """Predicts a power of the mean red, whose integrated gradients from black go by the shares."""

    def predict(pictures):
        return pictures[..., 0].mean(axis=(1, 2)) ** power

    def path_slopes(picture, fill, output, points):
        rise = picture[..., 0] - fill[..., 0].astype(float)
        means = fill[..., 0].mean() + points * rise.mean()
        slopes = np.multiply.outer(power * means ** (power - 1), rise / rise.size)
        values = means**power
        return {"slopes": slopes, "outputs": values, "scores": values[:, None], "box": (0, 0, 1, 1)}

    def gradcam(picture, output):
        (value,) = scores = predict(picture[None])
        return {"cells": np.array([[3.0, -1.0]]), "box": (0, 0, 1, 1), "output": value} | {
            "scores": scores
        }

    model = Model(predict=predict, output="value", path_slopes=path_slopes, gradcam=gradcam)
    return Explainer(model, kind="image")


def test_heat_spreads_like_a_bilinear_enlargement_of_its_box():
    cells = np.random.default_rng(0).random((3, 5))
    spread = Heat.of(cells, (0.25, 0, 0.75, 0.5)).spread((120, 200))
    enlarged = Image.fromarray(cells.astype(np.float32)).resize((100, 60), Image.BILINEAR)
    np.testing.assert_allclose(spread[:60, 50:150] * 400, enlarged, atol=1e-5)
    assert spread.sum() == pytest.approx(cells.sum())
    spread[:60, 50:150] = 0
    assert not spread.any()
    assert regridded(cells, (0.1, 0.2, 0.77, 0.9), (7, 3)).sum() == pytest.approx(cells.sum())


@pytest.mark.parametrize("size", [(300, 451), (90, 40), (8, 8)])
@pytest.mark.parametrize(
    "box", [(0, 0, 1, 1), (0.21, 0.0625, 0.79, 0.9375), (0, -0.25, 1, 1.25)], ids=str
)
def test_the_crop_is_measured_from_the_preprocessing(size, box):
    def prepared(pictures):
        corners = np.multiply(box, size[::-1] * 2)
        options = (64, 64), Image.Transform.EXTENT, corners, Image.Resampling.BILINEAR
        reds = map(Image.fromarray, pictures[..., 0].astype(np.float32))
        return np.stack([red.transform(*options) for red in reds])[:, None] / 9 - 4

    assert view_box(prepared)(*size) == pytest.approx(box, abs=0.003)


def test_a_mirrored_picture_is_refused():
    with pytest.raises(XaiError, match="not simply resized"):
        view_box(lambda pictures: pictures[:, :, ::-1])(32, 32)


@pytest.mark.parametrize("intervals", [16, 128])
@pytest.mark.parametrize("jumps", [1, 300])
def test_the_intervals_cover_the_integral_of_a_slope_that_jumps(intervals, jumps):
    random = np.random.default_rng(0)
    places, heights = random.random((400, jumps)), random.normal(size=(400, jumps))
    values = np.array([(heights * (places < at)).sum(1) for at in quadrature.points(intervals)])
    misses = np.abs(quadrature.integral(values) - (heights * (1 - places)).sum(1))
    stderr, freedom = quadrature.error(values)
    assert np.mean(misses <= stdtrit(freedom, 0.975) * stderr) >= 0.95
    assert np.median(misses / stderr) > 0.15  # and are not idly wide


def test_the_weights_are_the_integral_and_stop_once_it_has_settled():
    result = squared_red().integrated_gradients(PICTURE, segments=HALVES, fill="black")
    red = PICTURE[..., 0]
    truth = {half: red.mean() * red[half == HALVES].sum() / 64 for half in (0, 1)}
    assert {part.segment: part.weight for part in result.parts} == pytest.approx(truth)
    assert (result.base, result.steps, result.model_rows, result.notices) == (0, 15, 18, ())
    assert result.to_dict()["gap"] == pytest.approx(0, abs=1e-8)


def test_a_wide_gap_is_told():
    explainer = squared_red(0.1)  # steepest at black
    result = explainer.integrated_gradients(PICTURE, segments=HALVES, fill="black", steps=40)
    assert (result.steps, result.exact) == (31, False)
    assert [notice.code for notice in result.notices] == ["wide-gap"]
    with pytest.raises(XaiError, match="steps must be"):
        explainer.integrated_gradients(PICTURE, segments=HALVES, steps=3)


@pytest.mark.parametrize("name", ["gradcam", "integrated_gradients"])
def test_a_result_is_stored_whole_and_verified(name):
    explainer = squared_red()
    result, case = (getattr(explainer, f)(PICTURE, segments=HALVES) for f in (name, "case"))
    assert read_results(write_results({name: result})) == {name: result}

    def faults(**changes):
        return {each.code for each in METHODS[name].verify(case, replace(result, **changes))}

    first, second = result.parts
    assert faults() == set()
    assert faults(parts=(replace(first, weight=1.01 * first.weight), second)) == {"weight"}
    assert faults(heat=Heat.of(np.fliplr(result.heat.cells), result.heat.box)) == {"heat"}
    assert faults(base=result.base + 99) == {"base"}


@pytest.mark.parametrize("name", ["gradcam", "integrated_gradients"])
def test_gradients_of_another_network_or_of_none_are_refused(name):
    model = squared_red().model
    other = Explainer(replace(model, predict=lambda batch: model.predict(batch) + 99), kind="image")
    with pytest.raises(XaiError, match="other scores"):
        getattr(other, name)(PICTURE, segments=HALVES)
    with pytest.raises(XaiError, match="needs the gradients"):
        getattr(Explainer(model.predict, kind="image"), name)(PICTURE, segments=HALVES)
