from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from tests.watermarks import (
    at_rim,
    brightness,
    findings_of,
    grounds,
    opened,
    saved,
    surveyed,
    tiny_network,
)
from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.sizes import PictureSize
from xai_desktop.engine.steps import last
from xai_desktop.errors import XaiError
from xai_desktop.workspace.overview.picture_findings import picture_findings
from xai_desktop.workspace.overview.pictures import PictureSurvey

TINY = ((30, 30), (25, 40))
FEW = PictureSize(scored=30, gallery=3, mapped=16, a_map=8, maps=3)
ENOUGH = PictureSize(scored=80, gallery=1, mapped=32, a_map=16, maps=2)


@pytest.fixture(scope="module")
def marked():
    return grounds(20, 0, (1, 1), TINY)


def test_mistakes_come_surest_first_whatever_the_sizes_and_the_damage(tmp_path, marked):
    pictures, classes = marked
    classes = np.where(np.arange(20) < 5, 1 - classes, classes)
    folder, model = saved(tmp_path, pictures, classes), brightness()
    (tmp_path / "grass" / "torn.png").write_bytes(b"\x89PNG")
    gallery, focus = surveyed(opened(folder, model), FEW)
    scores = [model.scores(each[None]).max() for each in pictures[:5]]
    assert (gallery.showing, gallery.mistakes, gallery.judged) == ("mistakes", 5, 20)
    assert [int(tile.name[-8:-4]) for tile in gallery.tiles] == np.argsort(scores)[:1:-1].tolist()
    assert all(tile.heat and tile.truth == 1 - tile.said for tile in gallery.tiles)
    told = {each.code: each.text for each in picture_findings(gallery, focus)}
    assert "torn.png" in told["unreadable"]


@pytest.mark.parametrize(
    ("names", "showing"),
    [
        (("", ""), "no-classes"),
        (("2019", "2020", "2021"), "other-classes"),
        (("grass", "gravel"), "no-mistakes"),
    ],
)
def test_without_mistakes_the_least_sure_are_shown(tmp_path, marked, names, showing):
    model = brightness()
    folder = saved(tmp_path, marked[0], np.arange(20) % len(names), names)
    gallery, focus = surveyed(opened(folder, model), FEW)
    least = sorted(model.scores(each[None]).max() for each in marked[0])[:3]
    assert gallery.showing == showing
    assert [tile.score for tile in gallery.tiles] == pytest.approx(least, abs=1e-12)
    assert focus.by_outcome == (showing == "no-mistakes")
    found = list(picture_findings(gallery, focus))
    assert at_rim(found) == ["For “grass”, it looks at the bottom right corner"]
    assert "in 8 of 8 pictures" in found[0].text
    assert "changes the answer for 8 of them" in found[0].text


def test_work_is_bounded_streams_in_short_steps_and_is_never_done_twice(tmp_path):
    calls, inner = [], brightness()
    model = replace(inner, predict=lambda many: calls.append(len(many)) or inner.predict(many))
    pairing = opened(saved(tmp_path, *grounds(60, 0, (1, 1), TINY)), model)
    survey = PictureSurvey(pairing)

    def snapshots(steps):
        before = sum(calls)
        for step in steps:
            assert sum(calls) - before <= 6
            before = sum(calls)
            yield from [step] if step else []

    scans = list(snapshots(survey.scan(model, FEW, None)))
    assert [len(each.answers.rows) for each in scans] == [10, 20, 30]
    assert sum(calls) == 30
    heated = list(snapshots(survey.heated(scans[-1])))
    assert [sum(bool(tile.heat) for tile in each.tiles) for each in heated] == [1, 2, 3]
    *early, focus = snapshots(survey.focus(scans[-1].answers, FEW, 0))
    assert [len(each.tiles) for each in early] == list(range(1, 17))
    assert not any(list(picture_findings(None, each)) for each in early)  # no peeking
    assert sum(calls) <= 30 + 36 * (3 + 16) + 16
    calls.clear()
    again = last(survey.heated(last(survey.scan(model, FEW, None))))
    assert (calls, again.answers.rows.tolist()) == ([], scans[-1].answers.rows.tolist())
    assert (focus.total, focus.names) == (60, ["grass", "gravel"])


def test_of_many_classes_the_commonest_and_the_chosen_one_get_a_map(tmp_path):
    shades = np.repeat(np.arange(5), [9, 8, 7, 5, 1])
    pictures = [np.full((6, 6, 3), shade, np.uint8) for shade in shades]

    def predict(many):
        return softmax(-np.abs(many.mean(axis=(1, 2, 3))[:, None] - np.arange(5)), axis=1)

    model = Model(predict=predict, output="probability", classes=tuple("abcde"))
    survey = PictureSurvey(opened(saved(tmp_path, pictures, shades, "abcde"), model))
    answers = last(survey.scan(model, FEW, None)).answers
    assert last(survey.focus(answers, FEW, 4)).names == ["a", "b", "Other classes"]
    focus = last(survey.focus(answers, FEW, 3))
    assert focus.names == ["a", "d", "Other classes"]
    assert [each.code for each in picture_findings(None, focus)] == ["few-pictures"]


def test_a_central_peak_is_no_alarm(tmp_path):
    picture = np.zeros((30, 30, 3), np.uint8)
    picture[12:18, 12:18] = 255
    model = Model(predict=lambda many: many[:, 12:18, 12:18].mean(axis=(1, 2, 3)), output="value")
    found = findings_of(opened(saved(tmp_path, [picture] * 8, [0] * 8, [""]), model), FEW)
    assert (found[0].title, found[0].tone) == ("It looks at the middle", "muted")
    assert not at_rim(found)


def test_gradcam_is_used_within_the_models_crop_and_may_refuse_a_picture(tmp_path, marked):
    model = brightness()

    def gradcam(picture, output):
        if picture.shape[0] < 10:
            raise XaiError("Too thin.")
        cells = np.array([[-5, 0, 0], [0, 0, 0], [0, 0, 1.0 - output]])
        return {"cells": cells, "box": (0.5, 0, 1, 1), "scores": model.scores(picture[None])[0]}

    thin, model = np.zeros((3, 90, 3), np.uint8), replace(model, gradcam=gradcam)
    folder = saved(tmp_path / "some", [thin, *marked[0][:14]], [0, *marked[1][:14]])
    gallery, focus = surveyed(opened(folder, model), FEW)
    assert ([tile.heat for tile in gallery.tiles], str(gallery.refusal)) == ([None], "Too thin.")
    grass, gravel = focus.maps
    assert (len(grass.heat.rows), grass.flips, gravel.heat.rows) == (7, 7, [])
    assert {tile.thumbnail.shape[:2] for tile in focus.tiles.values()} == {(30, 15), (25, 20)}
    assert at_rim(picture_findings(gallery, focus)) == [
        "For “grass”, it looks at the bottom right corner"
    ]
    with pytest.raises(XaiError, match="Too thin"):
        surveyed(opened(saved(tmp_path / "all", [thin] * 2, [0, 1]), model))


def test_a_folder_of_damaged_files_says_so(tmp_path):
    (tmp_path / "torn.png").write_bytes(b"\x89PNG")
    with pytest.raises(XaiError, match="None of these pictures can be read"):
        surveyed(opened(str(tmp_path), brightness()))


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "corner"), [(0, (1, 0)), (0, None), (1, None), (2, None)])
@pytest.mark.parametrize("kind", ["stand-in", "network"])
def test_a_learnt_watermark_is_named_and_a_control_has_none(tmp_path, kind, seed, corner):
    if kind == "network":
        pytest.importorskip("torch", reason="needs the extra “hub”")
    model = tiny_network(seed, corner) if kind == "network" else None
    folder = saved(tmp_path, *grounds(80, seed, corner, [(160, 160)]))
    found = at_rim(findings_of(opened(folder, model), ENOUGH))
    assert found == ["For “grass”, it looks at the bottom left corner"] * bool(corner)
