"""A picture, its regions and what has been painted on them; and all of that as JSON values."""

import base64
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image
from scipy import ndimage

from xai_desktop.engine.arrays import Floats, Ints, Mask, Pixels
from xai_desktop.engine.case import Case
from xai_desktop.engine.data.pictures import Size, resized_labels
from xai_desktop.engine.domains.image import MOST_WORKING_PIXELS
from xai_desktop.engine.neighborhoods.image import ImageNeighborhood, fill_for
from xai_desktop.engine.neighborhoods.masked import MOST_PARTS
from xai_desktop.engine.rules import Condition, Rule
from xai_desktop.errors import XaiError
from xai_desktop.explainer import Explainer

_DAMAGED = "The saved picture is damaged. Open the picture again."
_LARGEST_NUMBER = 2**16 - 1  # what a PNG holds


def packed(array: Any) -> str:
    """A picture or a label map as base64 PNG."""
    png = io.BytesIO()
    Image.fromarray(array if array.ndim == 3 else array.astype(np.uint16)).save(png, "PNG")
    return base64.b64encode(png.getvalue()).decode()


def unpacked_picture(text: str) -> Pixels:
    return np.asarray(_unpacked(text).convert("RGB"))


def unpacked_labels(text: str, size: Size) -> Ints:
    labels = np.asarray(_unpacked(text))
    if labels.ndim != 2:
        raise XaiError(_DAMAGED)
    return resized_labels(labels.astype(np.intp), size)


def _unpacked(text: str) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(base64.b64decode(text)), formats=("PNG",))
        if image.width * image.height > 2 * MOST_WORKING_PIXELS:
            raise XaiError(_DAMAGED)
        image.load()
    except (OSError, ValueError, TypeError, SyntaxError, Image.DecompressionBombError) as error:
        raise XaiError(_DAMAGED) from error
    return image


@dataclass(frozen=True, eq=False)
class Regions:
    """A label map. Regions keep their numbers when others are merged or drawn."""

    labels: Ints
    reshapes: int = 0  # how many merges and drawings made it
    _traced: dict[int, list[Floats]] = field(default_factory=dict)

    @cached_property
    def numbers(self) -> tuple[int, ...]:
        """In the order of a case's parts."""
        return tuple(np.flatnonzero(np.bincount(self.labels.ravel())).tolist())

    @cached_property
    def text(self) -> str:
        return packed(self.labels)

    @cached_property
    def boxes(self) -> dict[int, tuple[slice, slice]]:
        return {at: box for at, box in enumerate(ndimage.find_objects(self.labels + 1)) if box}

    def outlines(self) -> dict[int, list[Floats]]:
        """Each region's closed lines, as rows of (x, y) in pixels."""
        for number in self.numbers:
            if number not in self._traced:
                self._traced[number] = self._trace(number)
        return self._traced

    def repainted(self, area: Mask, number: int) -> "Regions":
        touched = {number, *np.unique(self.labels[area]).tolist()}
        kept = {key: lines for key, lines in dict(self._traced).items() if key not in touched}
        return Regions(np.where(area, number, self.labels), self.reshapes + 1, kept)

    def _trace(self, number: int) -> list[Floats]:
        from skimage.measure import find_contours  # slow to import

        rows, columns = self.boxes[number]
        top, left = max(rows.start - 3, 0), max(columns.start - 3, 0)
        inside = self.labels[top : rows.stop + 3, left : columns.stop + 3] == number
        # Blurring rounds off the pixels' steps; the limits keep each pixel on its own side.
        soft = ndimage.gaussian_filter(inside.astype(np.float32), 1.0, mode="nearest")
        level = np.where(inside, np.maximum(soft, 0.51), np.minimum(soft, 0.49))
        lines = find_contours(np.pad(np.pad(level, 1, "edge"), 1), 0.5)
        corner, size = np.array([left, top]) - 1.5, self.labels.shape[::-1]
        return [np.clip(line[:, ::-1] + corner, 0, size) for line in lines]


@dataclass(frozen=True, eq=False, kw_only=True)
class Painting:
    """`hidden` and `held` are region numbers. No region is in both."""

    picture: Pixels
    regions: Regions
    fill: str | Pixels = "grey"
    hidden: frozenset[int] = frozenset()
    held: frozenset[int] | None = None  # None while the app searches for the rule

    @cached_property
    def filling(self) -> Pixels:
        """The picture with every region hidden."""
        return fill_for(self.picture, self._owners(), self.fill)

    @property
    def shown(self) -> Pixels:
        """The picture that the model is asked about."""
        return self.keeping([True] * len(self.regions.numbers))

    @property
    def rule(self) -> Rule | None:
        if self.held is None:
            return None
        return tuple(Condition(at) for at, n in enumerate(self.regions.numbers) if n in self.held)

    def keeping(self, mask: Iterable[bool]) -> Pixels:
        """The picture with only the parts in a keep-mask left visible."""
        numbers = self.regions.numbers
        gone = self.hidden | {n for n, kept in zip(numbers, mask, strict=False) if not kept}
        if not gone:
            return self.picture
        area = np.isin(self.regions.labels, list(gone), kind="table")
        return np.where(area[..., None], self.filling, self.picture)

    def case(self, explainer: Explainer) -> Case:
        labels, reblurred = self.regions.labels, self.hidden and self.fill_name == "blur"
        case = explainer.case(self.shown, segments=labels, fill=self.fill)
        if reblurred:  # a hidden region must not be blurred a second time
            named = case.neighborhood
            case = explainer.case(self.shown, segments=labels, fill=self.filling)
            case.neighborhood.settings, case.neighborhood.notices = named.settings, named.notices
        return case

    @property
    def fill_name(self) -> str:
        return self.fill if isinstance(self.fill, str) else "picture"

    def marked(self, hidden: Iterable[int], held: Iterable[int] | None) -> "Painting":
        known = frozenset(self.regions.numbers)
        held = None if held is None else known.intersection(held)
        made = replace(self, hidden=known.intersection(hidden), held=held)
        if "filling" in vars(self):  # a blur is too slow to redo at every step of a stroke
            vars(made)["filling"] = self.filling
        return made

    def is_painted_like(self, other: "Painting") -> bool:
        return self.regions is other.regions and self._marks == other._marks

    def with_rule(self, rule: Rule | None) -> "Painting":
        numbers = dict(enumerate(self.regions.numbers))
        held = None if rule is None else [numbers.get(each.part, -1) for each in rule]
        return self.marked(self.hidden, held)

    def hiding(self, numbers: set[int]) -> "Painting":
        return self.marked(self.hidden | numbers, self.held and self.held - numbers)

    def holding(self, numbers: set[int]) -> "Painting":
        return self.marked(self.hidden - numbers, numbers.union(self.held or ()))

    def erasing(self, numbers: set[int]) -> "Painting":
        return self.marked(self.hidden - numbers, self.held and self.held - numbers)

    def inverted(self, held: bool) -> "Painting":
        """Swap the held regions, or else the hidden ones, with those that are not."""
        marks = set((self.held or ()) if held else self.hidden)
        others = set(self.regions.numbers) - marks
        bare = self.erasing(marks)
        return bare.holding(others) if held else bare.hiding(others)

    def merged(self, numbers: set[int]) -> "Painting":
        """One region in place of several. It is hidden or held only if all of them were."""
        if len(numbers) < 2:
            return self
        area = np.isin(self.regions.labels, list(numbers), kind="table")
        marks = [
            marks if not marks or numbers <= marks else marks - numbers for marks in self._marks
        ]
        made = replace(self, regions=self.regions.repainted(area, min(numbers)))
        return made.marked(marks[0] or (), marks[1])

    def with_region(self, area: Mask) -> "Painting":
        """A new region, cut out of those that it covers."""
        numbers = self.regions.numbers
        if not area.any():
            return self
        if len(numbers) >= MOST_PARTS or numbers[-1] >= _LARGEST_NUMBER:
            raise XaiError(
                "A picture can have {most_parts:,} regions. Merge some first.",
                most_parts=MOST_PARTS,
            )
        made = replace(self, regions=self.regions.repainted(area, numbers[-1] + 1))
        return made.marked(*self._marks)

    def snapshot(self) -> dict[str, Any]:
        """Pure JSON, which needs neither the file nor the library that split it."""
        fill = {} if isinstance(self.fill, str) else {"fill_picture": packed(self.filling)}
        return {
            "picture": packed(self.picture),
            "labels": self.regions.text,
            "fill": self.fill_name,
            **fill,
            "hidden": sorted(self.hidden),
            "held": None if self.held is None else sorted(self.held),
        }

    @classmethod
    def of_case(cls, case: Case) -> "Painting":
        around = case.neighborhood
        assert isinstance(around, ImageNeighborhood)
        return cls(picture=around.picture, regions=Regions(around.labels), fill=around.fill)

    @classmethod
    def from_snapshot(cls, snapshot: Mapping[str, Any]) -> "Painting":
        try:
            picture = unpacked_picture(snapshot["picture"])
            labels = unpacked_labels(snapshot["labels"], (picture.shape[0], picture.shape[1]))
            made = cls(picture=picture, regions=Regions(labels), fill=fill_in(snapshot))
            return made.marked(snapshot.get("hidden", ()), snapshot.get("held"))
        except (KeyError, TypeError) as error:
            raise XaiError(_DAMAGED) from error

    @property
    def _marks(self) -> tuple[frozenset[int], frozenset[int] | None]:
        return self.hidden, self.held

    def _owners(self) -> Ints:
        return np.searchsorted(self.regions.numbers, self.regions.labels)


def fill_in(values: Mapping[str, Any]) -> str | Pixels:
    """The fill that a state's edits or a snapshot name."""
    name = values.get("fill", "grey")
    return unpacked_picture(values.get("fill_picture", "")) if name == "picture" else name
