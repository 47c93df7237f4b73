import numpy as np
import pytest
from skimage import data

from xai_desktop import Explainer, XaiError
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.regions import METHODS, segment
from xai_desktop.engine.summary import summarise

HALVES = np.repeat([[3] * 16 + [8] * 16], 32, axis=0)


def left_is_red(images):
    return np.eye(2)[(images[:, 4, 4, 0] > 200) * 1]


def picture(left, right):
    return np.where(HALVES[..., None] == 3, left, right).astype(np.uint8)


@pytest.mark.parametrize("method", METHODS)
def test_detail_sets_roughly_how_many_regions_there_are(method):
    cat = data.chelsea()
    coarse, fine = (segment(cat, method, detail) for detail in (15, 120))
    assert coarse.shape == cat.shape[:2]
    assert 5 <= len(np.unique(coarse)) <= 30 < 50 <= len(np.unique(fine)) <= 240


def test_each_fill_replaces_only_the_hidden_region():
    photo, other = data.chelsea()[100:132, 100:132], np.full((5, 5, 3), 9, dtype=np.uint8)
    mean = photo[:, 16:].mean(axis=(0, 1)).round()
    for fill, expected in [("grey", 128), ("black", 0), ("mean", mean), (other, 9), ("blur", None)]:
        case = Explainer(left_is_red, kind="image").case(photo, segments=HALVES, fill=fill)
        [seen] = case.neighborhood.render(np.array([[True, False]]))
        assert (seen[:, :16] == photo[:, :16]).all()
        if expected is None:
            assert (
                np.diff(seen[:, 16:] * 1.0, axis=0).std()
                < np.diff(photo[:, 16:] * 1.0, axis=0).std() / 2
            )
        else:
            assert (seen[:, 16:] == expected).all()


def test_grey_finds_a_colour_that_the_mean_fill_leaves_in_place():
    explainer, red = Explainer(left_is_red, kind="image"), picture((255, 0, 0), (0, 90, 0))
    grey = explainer.shap(red, segments=HALVES).parts[0]
    assert (grey.segment, grey.weight, grey.value) == (3, 1, "left")
    mean = explainer.shap(red, segments=HALVES, fill="mean")
    assert mean.parts[0].weight == 0
    assert [notice.code for notice in mean.notices] == ["fill-keeps-colour"]


@pytest.mark.parametrize("measure", ["similar", "activation", "embedding"])
def test_coverage_counts_the_pictures_with_a_like_region(measure):
    red, green, blue = np.eye(3) * 255
    folder = [picture(green, red), picture(green, blue), picture(blue, blue), picture(green, green)]
    network = Model(predict=left_is_red, activations=lambda x: np.moveaxis(x[:, ::4, ::4], 3, 1))
    explainer = Explainer(network, folder, kind="image")
    result = explainer.anchor(picture(red, green), segments=HALVES, coverage=measure)
    assert (result.rule, result.coverage) == ([{"name": "region 3", "segment": 3}], 0.25)


def test_a_damaged_picture_is_left_out_of_the_coverage():
    class Folder(list):
        def __getitem__(self, at):
            if at == 1:
                raise XaiError("damaged")
            return super().__getitem__(at)

    red, green = (255, 0, 0), (0, 255, 0)
    folder = Folder([picture(green, red), None, picture(green, green)])
    explainer = Explainer(left_is_red, folder, kind="image")
    assert (
        explainer.anchor(picture(red, green), segments=HALVES, coverage="similar").coverage == 0.5
    )


def test_a_large_photo_is_varied_near_the_models_size_in_small_batches():
    batches = []
    model = Model(predict=lambda x: batches.append(x.shape) or left_is_red(x), image_size=(32, 32))
    Explainer(model, kind="image").lime(np.zeros((2000, 3000, 3), np.uint8), samples=320)
    assert {shape[1:] for shape in batches} == {(64, 96, 3)}
    assert max(shape[0] for shape in batches) <= 32


@pytest.mark.parametrize("shape", [(1, 1, 3), (40, 40), (40, 3, 4)])
@pytest.mark.parametrize("method", ["shap", "lime", "anchor"])
def test_a_plain_grey_picture_has_nothing_to_blame(shape, method):
    image = np.full(shape, 128, dtype=np.uint8)
    image[..., 3:] = 255 if shape[-1] == 4 else 128
    found = getattr(Explainer(lambda x: x.mean(axis=(1, 2, 3)), kind="image"), method)(
        image
    ).to_dict()
    assert (
        found["rule"] == [] if method == "anchor" else not any(p["weight"] for p in found["parts"])
    )


@pytest.mark.parametrize(
    ("image", "keywords", "cause"),
    [
        (np.zeros((32, 32, 3)), {}, "uint8"),
        ("cat.png", {}, "read_image"),
        (picture(0, 0), {"segments": HALVES[1:]}, "32 × 32"),
        (picture(0, 0), {"segments": np.arange(1024).reshape(32, 32)}, "limit is 1,000"),
        (picture(0, 0), {"fill": "pink"}, "fill must be"),
        (picture(0, 0), {"coverage": "similar"}, "folder"),
    ],
)
def test_bad_input_is_named(image, keywords, cause):
    with pytest.raises(XaiError, match=cause):
        Explainer(left_is_red, kind="image").anchor(image, **keywords)


@pytest.mark.parametrize(
    ("first", "words"), [(40, "mostly because of"), (2, "many regions, led by")]
)
def test_the_summary_says_mostly_only_of_regions_that_carry_most(first, words):
    shares, strips = np.array([first, 1.5, 1, 1, 1, 1, 1, 1]), np.arange(8)[None].repeat(8, 0)
    explainer = Explainer(lambda pictures: pictures[:, 0, :, 0] @ shares, kind="image")
    case = explainer.case(np.full((8, 8, 3), 255, np.uint8), segments=strips)
    assert words in summarise(case.predict(), [*case.shap()][-1])
