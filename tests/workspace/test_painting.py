import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from skimage.measure import points_in_poly

from tests.small_pictures import redness, speckled
from xai_desktop import Explainer, XaiError
from xai_desktop.engine.rules import Condition
from xai_desktop.examples.image_baseline import train_image_baseline
from xai_desktop.workspace.images import pairing as images
from xai_desktop.workspace.images.painting import Painting, Regions, packed
from xai_desktop.workspace.images.stroke import Stroke
from xai_desktop.workspace.state import CaseState, Source

GRID = CaseState(edits={"method": "grid", "detail": 16})


@pytest.fixture
def pairing(tmp_path):
    Image.fromarray(speckled()).save(tmp_path / "one.png")
    return images.images_from_files(Source(data=str(tmp_path / "one.png")), redness())


def test_a_painted_state_is_small_json_and_needs_no_splitting(pairing, monkeypatch):
    area = np.zeros((64, 64), bool)
    area[10:40, 10:20] = True
    painting = pairing.painting(GRID).hiding({15}).holding({7}).merged({0, 1}).with_region(area)
    state = images.painted(GRID, painting)
    text = json.dumps(state.edits)
    assert len(text) < 1000
    monkeypatch.delattr(images, "segment")
    again = pairing.painting(replace(state, edits=json.loads(text)))
    assert (again.regions.labels == painting.regions.labels).all()
    assert (again.hidden, again.held) == ({15}, {7})
    assert state.held == (Condition(6),)  # region 1 is gone, so region 7 is the seventh part
    assert pairing.case(state).parts[6].segment == 7


@pytest.mark.parametrize("fill", ["grey", "black", "mean", "blur", "picture"])
def test_a_hidden_region_is_filled_once_and_a_snapshot_repeats_the_case(pairing, fill):
    other = packed(np.full((5, 9, 3), (9, 200, 9), np.uint8))
    state = images.edited(GRID, fill=fill, fill_picture=other if fill == "picture" else None)
    whole = pairing.case(state).neighborhood
    state = images.painted(state, pairing.painting(state).hiding({5}))
    case = pairing.case(state)
    assert (case.neighborhood.picture == whole.render(np.arange(16)[None] != 5)[0]).all()
    *_, result = case.shap(budget=200)
    assert next(part.weight for part in result.parts if part.segment == 5) == 0
    assert result.settings["fill"] == fill
    snapshot = json.loads(json.dumps(pairing.snapshot(state)))
    again = Painting.from_snapshot(snapshot).case(Explainer(redness(), kind="image"))
    assert list(again.shap(budget=200))[-1] == result


@pytest.mark.parametrize("damage", [{"picture": "abc"}, {"labels": None}, {"fill": "picture"}])
def test_a_damaged_snapshot_says_so(pairing, damage):
    with pytest.raises(XaiError, match="damaged"):
        Painting.from_snapshot(pairing.snapshot(GRID) | damage)


def test_holding_is_the_same_input_and_erasing_all_leaves_no_edit(pairing):
    painting = pairing.painting(GRID)
    assert pairing.input_key(GRID) == pairing.input_key(images.painted(GRID, painting.holding({3})))
    for changed in (painting.hiding({3}), painting.merged({3, 4})):
        assert pairing.input_key(GRID) != pairing.input_key(images.painted(GRID, changed))
    assert images.painted(GRID, painting.hiding({3}).erasing({3})) == GRID


def test_a_merged_region_is_marked_only_if_all_of_it_was(pairing):
    painting = pairing.painting(GRID).hiding({0, 1}).holding({2})
    assert painting.merged({0, 1}).hidden == {0}
    mixed = painting.merged({1, 2})
    assert (mixed.hidden, mixed.held) == ({0}, set())


def test_outlines_enclose_exactly_each_regions_pixels():
    labels = np.random.default_rng(0).integers(0, 4, (9, 12))
    centres = np.indices(labels.shape)[::-1].reshape(2, -1).T + 0.5
    for number, lines in Regions(labels).outlines().items():
        inside = sum(points_in_poly(centres, line) for line in lines) % 2
        assert (inside.reshape(labels.shape) == (labels == number)).all()


def test_a_brush_takes_the_pixels_within_its_radius_even_past_the_edge():
    labels = np.arange(900).reshape(30, 30)
    painting = Painting(picture=np.zeros((30, 30, 3), np.uint8), regions=Regions(labels))
    stroke = Stroke(painting, "hide", 3.2, (5, 10), set())
    stroke.extend((5, 10), (50, 10))
    stroke.extend((50, 10), (90, -70))
    y, x = np.indices(labels.shape) + 0.5
    assert stroke.finished().hidden == set(labels[np.hypot(np.maximum(5 - x, 0), y - 10) <= 3.2])


def test_a_folder_trains_a_baseline_and_a_damaged_picture_is_no_mistake(tmp_path):
    for at in range(16):
        folder = tmp_path / ("red", "blue")[at % 2]
        folder.mkdir(exist_ok=True)
        colour = (200 - 190 * (at % 2), at, 10 + 190 * (at % 2))
        Image.new("RGB", (20, 20), colour).save(folder / f"{at}.png")
    (tmp_path / "red" / "zz.png").write_text("not a picture")
    assert images.is_image_source(tmp_path)
    assert not images.is_image_source(tmp_path / "rows.csv")
    pairing = images.images_from_example(Source(data=str(tmp_path)), train_image_baseline(tmp_path))
    *_, scored = pairing.score_steps()
    assert np.isnan(scored.scores[:, 0]).tolist() == [False] * 16 + [True]
    assert not len(scored.mistakes())
    assert pairing.case(CaseState(row=0)).predict().label == pairing.table[pairing.outcome][0]
    with pytest.raises(XaiError, match=r"zz\.png” is damaged"):
        pairing.case(CaseState(row=16))
