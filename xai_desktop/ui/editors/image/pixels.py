"""Qt's pictures as arrays."""

import numpy as np
from PySide6.QtGui import QImage

from xai_desktop.engine.arrays import Pixels
from xai_desktop.engine.data.pictures import as_picture
from xai_desktop.errors import XaiError
from xai_desktop.files.images import MOST_PIXELS


def array_of(image: QImage) -> Pixels:
    """On white, where it is transparent."""
    if image.width() * image.height() > MOST_PIXELS:
        raise XaiError(
            "That picture has more than {most} megapixels. Use a smaller copy.",
            most=MOST_PIXELS // 10**6,
        )
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    values = np.frombuffer(image.constBits(), np.uint8)
    return as_picture(values.reshape(image.height(), image.width(), 4))
