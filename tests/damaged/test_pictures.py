"""A damaged picture gives pixels, or a message."""

import io

import numpy as np
import pytest
from PIL import Image

from tests.damage import check_damaged
from xai_desktop import read_image
from xai_desktop.files.images import read_resized
from xai_desktop.lending.logo import read_logo

PIXELS = np.random.default_rng(0).integers(256, size=(12, 16, 3), dtype=np.uint8)


def use(path):
    pixels = read_image(path)
    assert (pixels.dtype, pixels.shape[2:], pixels.size > 0) == (np.uint8, (3,), True)
    assert read_resized(path, (8, 8)).shape == (8, 8, 3)


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        *[("JPEG", "RGB"), ("PNG", "RGBA"), ("PNG", "P"), ("TIFF", "CMYK"), ("TIFF", "F")],
        *[("PNG", "I;16"), ("TIFF", "I")],
        *[("BMP", "RGB"), ("GIF", "P"), ("WEBP", "RGB"), ("AVIF", "RGB"), ("PPM", "L")],
    ],
)
def test_a_picture(tmp_path, kind, mode):
    whole, turned = io.BytesIO(), Image.Exif()
    turned[0x0112] = 6
    Image.fromarray(PIXELS).convert(mode).save(whole, kind, exif=turned)
    check_damaged(tmp_path / "picture", whole.getvalue(), use, examples=15)


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_logo(tmp_path, kind):
    def fit(path):
        logo = read_logo(str(path))
        assert min(logo.width, logo.height) > 0

    Image.fromarray(PIXELS).save(whole := io.BytesIO(), kind)
    check_damaged(tmp_path / "logo", whole.getvalue(), fit, examples=10)
