"""One picture's heat map for the Overview: Grad-CAM, or else occlusion on a coarse grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from xai_desktop.engine.arrays import Floats, Pixels
from xai_desktop.engine.case import Case
from xai_desktop.engine.data.pictures import resized, scaled
from xai_desktop.engine.gradients.asking import check_scores, finite
from xai_desktop.engine.gradients.heat import regridded
from xai_desktop.engine.log_odds import log_odds
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.image import ImageNeighborhood
from xai_desktop.engine.steps import Work

SIDE = 6  # of the grid, in cells
SPAN = 2  # of a patch that is hidden, and of a place in the frame
WHOLE = (0.0, 0.0, 1.0, 1.0)
_THUMBNAIL_SIDE = 192
_ROUNDING = 1e-4  # of log-odds: a network's answer varies by less with the size of its batch

Area = tuple[float, float, float, float]  # top, left, bottom and right, as shares of a picture


@dataclass(frozen=True, eq=False)
class PictureHeat:
    """What speaks for one class in the frame: the part of the picture that the map lies on."""

    thumbnail: Pixels  # of the frame
    values: Floats  # rows × columns, from 0 upward
    frame: Area = WHOLE

    @property
    def is_cold(self) -> bool:
        return not self.values.any()

    @cached_property
    def shares(self) -> Floats:
        """Of its heat, in each cell of the grid. A cell of the map is divided by area."""
        return regridded(self.values, WHOLE, (SIDE, SIDE)) / (self.values.sum() or 1.0)


def uses_gradcam(model: Model) -> bool:
    return model.gradcam is not None


def passes(model: Model) -> int:
    """For one heat map."""
    return 2 if uses_gradcam(model) else SIDE**2


def heat_steps(model: Model, picture: Pixels, output: int) -> Work[PictureHeat]:
    if model.gradcam:
        yield None
        answer = model.differentiate(model.gradcam, picture, output)
        undivided = np.zeros(picture.shape[:2], np.intp)
        check_scores(
            Case(ImageNeighborhood(model, None, picture, undivided, "grey")), answer["scores"]
        )
        left, top, right, bottom = answer["box"]
        cells, frame = np.maximum(finite(answer["cells"]), 0), (top, left, bottom, right)
        return PictureHeat(thumbnail_of(picture, frame), cells, frame)
    drops = yield from occlusion_steps(model, picture, output)
    least = _ROUNDING if model.classes else 0.0
    return PictureHeat(thumbnail_of(picture), np.where(drops > least, drops, 0.0))


def occlusion_steps(model: Model, picture: Pixels, output: int) -> Work[Floats]:
    """How much lower the class's log-odds are with a patch on each cell than on the median one.

    A patch is two cells wide, so that one of them hides the whole of any small mark. It moves many
    models wherever it lies, which without the median would drown the places that matter.
    """
    starts = np.clip(np.arange(SIDE) - 0.5, 0, SIDE - SPAN) / SIDE
    evidence, side = [], SPAN / SIDE
    for top in starts:
        yield None
        patches = [(top, left, top + side, left + side) for left in starts]
        evidence.append(_evidence(model, hidden(picture, patches), output))
    return np.median(evidence) - np.array(evidence)


def hidden(picture: Pixels, areas: Sequence[Area]) -> Pixels:
    """A copy for each area, filled with the picture's mean colour.

    On dark pictures grey looks like a white mark, and would put the heat on the wrong class.
    """
    copies, colour = np.stack([picture] * len(areas)), picture.mean(axis=(0, 1)).round()
    for copy, area in zip(copies, areas, strict=True):
        top, left, bottom, right = (max(edge, 0) for edge in _in_pixels(picture, area))
        copy[top:bottom, left:right] = colour
    return copies


def thumbnail_of(picture: Pixels, frame: Area = WHOLE) -> Pixels:
    top, left, bottom, right = _in_pixels(picture, frame)
    box = left, top, max(right, left + 1), max(bottom, top + 1)
    cut = np.asarray(Image.fromarray(picture).crop(box))
    return resized(cut, scaled(cut.shape, _THUMBNAIL_SIDE / max(cut.shape[:2])))


def _in_pixels(picture: Pixels, area: Area) -> list[int]:
    return np.rint(np.multiply(area, picture.shape[:2] * 2)).astype(int).tolist()


def _evidence(model: Model, pictures: Pixels, output: int) -> Floats:
    """Log-odds, since the probability of a model that is sure hardly moves."""
    if model.units != "probability" or (model.margin and len(model.classes or ()) == 2):
        return model.raw(pictures)[:, output]
    return log_odds(model.scores(pictures))[:, output]
