import numpy as np
import pytest
from scipy.special import expit, softmax
from scipy.stats import binom, t

from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.focus import MeanHeat, Place
from xai_desktop.engine.overview.heat import PictureHeat, heat_steps, occlusion_steps
from xai_desktop.engine.steps import finish

BLANK = np.zeros((4, 4, 3), np.uint8)


def spot(down, across, side=6):
    values = np.full((side, side), 0.001)
    values[down, across] = 1
    return values


def mean_heat(maps):
    return MeanHeat({row: PictureHeat(BLANK, values) for row, values in enumerate(maps)})


@pytest.mark.parametrize("classes", [2, 3])
def test_occlusion_is_its_definition_even_for_a_model_that_is_all_but_certain(classes):
    random = np.random.default_rng(0)
    picture = random.integers(0, 256, (24, 36, 3), np.uint8)
    weights = random.normal(0, 2e-4, (classes, *picture.shape))

    def logits(pictures):
        return np.einsum("nijc,kijc->nk", pictures, weights) + 25 * (np.arange(classes) == 1)

    model = Model(
        predict=lambda pictures: softmax(logits(pictures), axis=1),
        output="probability",
        classes=tuple(range(classes)),
    )
    left = []
    for top in (0, 2, 6, 10, 14, 16):
        for start in (0, 3, 9, 15, 21, 24):
            patched = picture.copy()
            patched[top : top + 8, start : start + 12] = picture.mean(axis=(0, 1)).round()
            found = logits(patched[None])[0]
            left.append(found[1] - np.logaddexp.reduce(np.delete(found, 1)))
    drops = finish(occlusion_steps(model, picture, 1))
    np.testing.assert_allclose(drops.ravel(), np.median(left) - left, atol=1e-9)
    assert drops.max() > 0.1


@pytest.mark.parametrize("shape", [(1, 1), (3, 200), (12, 12)])
def test_a_model_that_ignores_a_picture_of_any_shape_gives_no_heat(shape):
    model = Model(
        predict=lambda many: np.full(len(many), expit(2)), output="probability", classes=(0, 1)
    )
    heat = finish(heat_steps(model, np.full((*shape, 3), 9, np.uint8), 1))
    assert heat.is_cold
    assert mean_heat([heat.values]).standing_out(1) is None


def test_a_map_of_another_size_is_shared_out_by_area():
    values = np.random.default_rng(0).random((7, 5))
    fine = np.kron(values, np.ones((6, 6)))
    expected = fine.reshape(6, 7, 6, 5).sum(axis=(1, 3)) / fine.sum()
    np.testing.assert_allclose(PictureHeat(BLANK, values).shares, expected)


def test_each_picture_counts_alike_and_each_cell_has_students_interval():
    maps = np.random.default_rng(0).random((9, 6, 6))
    found = mean_heat([*(maps * np.arange(1, 10)[:, None, None]), np.zeros((6, 6))])
    shares = (maps / maps.sum(axis=(1, 2), keepdims=True))[:, 1, 2]
    ends = t.interval(0.95, 8, shares.mean(), shares.std(ddof=1) / 3)
    assert found.cells[8] == pytest.approx((shares.mean(), *ends, 9))


@pytest.mark.parametrize("maps", [1, 12])
def test_a_place_stands_out_from_the_count_that_the_binomial_law_gives(maps):
    needed = next(hits for hits in range(41) if binom.sf(hits - 1, 40, 2 / 9) < 0.05 / 25 / maps)
    for hits, expected in ((needed - 1, False), (needed, True)):
        found = mean_heat([spot(0, 5)] * hits + [np.ones((6, 6))] * (40 - hits))
        assert bool(found.standing_out(maps)) is expected


@pytest.mark.parametrize(
    ("cell", "side"),
    [((0, 0), (-1, -1)), ((6, 1), (1, -1)), ((3, 6), (0, 1)), ((0, 3), (-1, 0)), ((2, 4), (0, 0))],
)
def test_a_place_is_named_by_where_its_heat_is(cell, side):
    assert mean_heat([spot(*cell, side=7)] * 20).standing_out(2).side == side


def test_a_corner_is_told_though_more_pictures_point_at_the_middle():
    place = mean_heat([spot(2, 3)] * 60 + [spot(5, 5)] * 45).standing_out(2)
    assert (place.side, sorted(place.rows)) == ((1, 1), list(range(60, 105)))


def test_the_flank_of_a_central_subject_is_no_place_at_the_rim():
    random, cells = np.random.default_rng(0), np.indices((7, 7)).transpose(1, 2, 0)
    blobs = [np.exp(-((cells - random.normal(3, 0.7, 2)) ** 2).sum(axis=2) / 2) for _ in range(200)]
    assert mean_heat(blobs).standing_out(2).is_central


@pytest.mark.parametrize("side", [2, 6, 7])
def test_heat_that_falls_anywhere_stands_out_nowhere(side):
    random = np.random.default_rng(side)
    for count in (5, 8, 20, 300):
        maps = [spot(*random.integers(side, size=2), side=side) for _ in range(count)]
        assert mean_heat(maps).standing_out(1) is None


def test_a_place_lies_within_the_models_crop():
    place = Place(4, 0, (), 1 / 9, (1, -1))
    assert place.within((0.1, 0.2, 0.7, 0.8)) == pytest.approx((0.5, 0.2, 0.7, 0.4))
