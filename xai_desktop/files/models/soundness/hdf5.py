"""HDF5's heaps of texts. Its library walks one by the sizes stated in it, for ever if one is 0."""

import re
import struct

from xai_desktop.files.models.soundness.indices import require

_HEADER = 16  # of a heap, and of each thing in it


def check_hdf5(content: bytes) -> None:
    end = 0
    for found in re.finditer(b"GCOL\x01", content):
        (size,) = struct.unpack_from("<Q", content, found.start() + 8)
        require(end <= found.start() <= len(content) - size, "a heap of texts is out of place")
        at, end = found.start() + _HEADER, found.start() + size
        while at + _HEADER <= end:
            index, length = struct.unpack_from("<H6xQ", content, at)
            step = _HEADER + -(-length // 8) * 8 if index else length  # 0 is the free space
            require(_HEADER <= step <= end - at, "a heap of texts is damaged")
            at += step
