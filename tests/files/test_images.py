import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.real_data import shared
from xai_desktop import XaiError, read_image
from xai_desktop.files import images
from xai_desktop.files.images import list_images


def palette(**info):
    image = Image.new("P", (3, 2), 1)
    image.putpalette([0, 0, 0, 10, 200, 30])
    image.info.update(info)
    return image


@pytest.mark.parametrize(
    ("image", "suffix", "colour"),
    [
        (Image.new("RGB", (3, 2), (1, 2, 3)), "bmp", (1, 2, 3)),
        (Image.new("L", (3, 2), 90), "png", (90, 90, 90)),
        (Image.new("1", (3, 2), 1), "png", (255, 255, 255)),
        (Image.new("RGBA", (3, 2), (255, 0, 0, 51)), "png", (255, 204, 204)),
        (Image.new("LA", (3, 2), (0, 0)), "png", (255, 255, 255)),
        (palette(), "gif", (10, 200, 30)),
        (palette(transparency=1), "png", (255, 255, 255)),
        (Image.new("CMYK", (3, 2), (255, 0, 0, 0)), "tiff", (0, 255, 255)),
        (Image.new("I;16", (3, 2), 100 * 257), "png", (100, 100, 100)),
        (Image.new("I;16B", (3, 2), 100 * 257), "tiff", (100, 100, 100)),
        (Image.new("F", (3, 2), 0.2), "tiff", (51, 51, 51)),
    ],
)
def test_every_mode_becomes_the_colour_that_it_shows(tmp_path, image, suffix, colour):
    image.save(path := tmp_path / f"picture.{suffix}")
    pixels = read_image(path)
    assert (pixels.shape, pixels.dtype, pixels.flags.writeable) == ((2, 3, 3), np.uint8, True)
    assert (pixels == colour).all()


def test_a_turned_photo_comes_upright():
    upright, *turned = (read_image(shared(f"data/exif/Landscape_{n}.jpg")) for n in (1, 3, 6))
    for photo in turned:
        # The median, as each copy has its own number printed on it.
        assert np.median(np.abs(photo[::8, ::8].astype(int) - upright[::8, ::8])) < 3


def test_too_many_pixels_and_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MOST_PIXELS", 10**6)
    Image.new("1", (1001, 1000)).save(tmp_path / "large.png")
    with pytest.raises(XaiError, match="more than 1 megapixels"):
        read_image(tmp_path / "large.png")
    with pytest.raises(XaiError, match="cannot be read"):
        read_image(tmp_path / "absent.png")


@given(st.sampled_from(["PNG", "JPEG", "GIF", "BMP"]), st.floats(0, 0.9))
def test_a_cut_off_file_is_refused(tmp_path_factory, kind, share):
    whole = io.BytesIO()
    Image.fromarray(np.random.default_rng(0).integers(255, size=(40, 40), dtype="u1")).save(
        whole, kind
    )
    path = tmp_path_factory.mktemp("cut") / "picture"
    path.write_bytes(whole.getvalue()[: int(share * whole.tell())])
    with pytest.raises(XaiError, match="is damaged"):
        read_image(path)


def test_listing_a_folder(tmp_path):
    for name in ("dog/b.JPG", "cat/old/a.png", "cat/._a.png", "cat/notes.txt", ".cache/c.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert list_images(tmp_path).to_dict("list") == {
        "path": [str(tmp_path / "cat/old/a.png"), str(tmp_path / "dog/b.JPG")],
        "class": ["cat", "dog"],
    }
    assert list(list_images(tmp_path / "cat")) == ["path"]
    (tmp_path / "none").mkdir()
    with pytest.raises(XaiError, match="holds no pictures"):
        list_images(tmp_path / "none")
