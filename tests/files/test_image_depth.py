import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image

from xai_desktop import XaiError
from xai_desktop.files.images import read_picture

GREY = np.arange(256).reshape(8, 32)
COLOUR = np.stack([GREY, GREY[::-1], GREY // 2], axis=-1)


def write_png(path, levels):
    """Pillow cannot write 16-bit colour."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    height, width, channels = np.atleast_3d(levels).shape
    header = struct.pack(">IIBBBBB", width, height, 16, (0, 4, 2, 6)[channels - 1], 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in levels))
    chunks = map(chunk, (b"IHDR" + header, b"IDAT" + rows, b"IEND"))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))


def assert_read(path, truth, scaled):
    pixels, notices = read_picture(path)
    np.testing.assert_array_equal(pixels, np.broadcast_to(np.atleast_3d(truth), pixels.shape))
    assert [notice.code for notice in notices] == ["picture-scaled"] * scaled


@pytest.mark.parametrize("truth", [GREY, COLOUR], ids=["grey", "colour"])
@pytest.mark.parametrize("factor", [1, 4, 16, 64, 257])
def test_fewer_bits_in_sixteen_are_scaled_to_their_range(tmp_path, truth, factor):
    write_png(tmp_path / "a.png", truth * factor)
    levels = (truth * factor).astype(np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", levels)
    tifffile.imwrite(tmp_path / "b.tif", levels, compression="zlib", byteorder=">")
    for name in ("a.png", "a.tif", "b.tif"):
        assert_read(tmp_path / name, truth, scaled=factor != 257)


@pytest.mark.parametrize("truth", [GREY // 8, COLOUR // 8], ids=["grey", "colour"])
def test_a_dark_picture_that_was_widened_stays_dark(tmp_path, truth):
    write_png(tmp_path / "a.png", truth * 257)
    assert_read(tmp_path / "a.png", truth, scaled=False)


@pytest.mark.parametrize(
    ("dtype", "low", "step"),
    [
        *(("int32", 0, 1), ("int32", 0, 16), ("int32", -1024, 12), ("int16", -1024, 12)),
        *(("uint32", 0, 16_843_009), ("float32", 0, 1 / 255), ("float32", 0, 1e-6)),
        *(("float32", 0, 0.01), ("float32", 1000, 0.125), ("float32", -1, 2 / 255)),
    ],
)
def test_a_32_bit_tiff_is_scaled_to_its_range(tmp_path, dtype, low, step):
    tifffile.imwrite(tmp_path / "a.tif", (low + GREY * step).astype(dtype))
    assert_read(tmp_path / "a.tif", GREY, scaled=True)


def test_gaps_are_black_and_leave_the_range_alone(tmp_path):
    levels, truth = (500 + GREY * 4).astype(np.float32), GREY.copy()
    levels[1, :3], truth[1, :3] = (np.nan, np.inf, np.finfo(np.float32).min), 0
    Image.fromarray(levels).save(tmp_path / "a.tif")
    assert_read(tmp_path / "a.tif", truth, scaled=True)
    assert "500 is black and 1520 is white" in read_picture(tmp_path / "a.tif").notices[0].text


def test_what_is_transparent_is_white_after_scaling(tmp_path):
    alpha = np.where(GREY == 7, 0, 65535)
    write_png(tmp_path / "a.png", np.dstack([COLOUR * 16, alpha]))
    assert_read(tmp_path / "a.png", np.where(alpha[..., None], COLOUR, 255), scaled=True)


def test_32_bit_colour_is_named_as_the_cause(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", COLOUR.astype(np.float32), photometric="rgb")
    with pytest.raises(XaiError, match="32 bits a channel"):
        read_picture(tmp_path / "a.tif")
