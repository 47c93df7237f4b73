"""A picture model, with the pictures to explain.

`CaseState.edits` holds only JSON values, and only those that differ from the default:
`picture` (base64 PNG, in place of the row's), `method` and `detail` (how it is split), `labels`
(the label map as base64 PNG, from the first stroke on), `reshapes` (how many merges and drawings
are in it), `hidden` (region numbers), `fill`, and `fill_picture`.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Pixels
from xai_desktop.engine.case import Case
from xai_desktop.engine.data.pictures import at_most, resized
from xai_desktop.engine.domains.image import ImageDomain
from xai_desktop.engine.model import Batch, Model
from xai_desktop.engine.neighborhoods.regions import segment
from xai_desktop.engine.results import Notice
from xai_desktop.engine.rules import Rule
from xai_desktop.errors import XaiError
from xai_desktop.examples import Example
from xai_desktop.explainer import Explainer
from xai_desktop.files.images import IMAGE_SUFFIXES, Picture, list_images, read_image, read_picture
from xai_desktop.files.models import looks_like_model
from xai_desktop.files.saved import SavedCase
from xai_desktop.messages import Message, Phrase
from xai_desktop.workspace import outcomes
from xai_desktop.workspace.images.painting import (
    Painting,
    Regions,
    fill_in,
    packed,
    unpacked_labels,
    unpacked_picture,
)
from xai_desktop.workspace.pairing import Pairing, row_title
from xai_desktop.workspace.rows import Scored
from xai_desktop.workspace.state import CaseState, Source

NAME, CLASS = "Picture", "Folder"
_SHARP_PIXELS = 4_000_000  # enough to zoom into, and small enough to redraw at once
_MOST_ORIGINALS = 4  # of dropped and pasted pictures, which a state holds only at working size
_PAINT = ("labels", "reshapes", "hidden")


class Pictures(Sequence[Pixels]):
    """Each is read when it is asked for."""

    def __init__(self, count: int, read: Callable[[int], Picture]) -> None:
        self._positions, self._read = range(count), read

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, at: Any) -> Any:
        return self.with_notices(at).pixels

    def with_notices(self, at: int) -> Picture:
        return self._read(self._positions[at])


class Loaded(NamedTuple):
    working: Pixels  # at the size at which it is varied
    sharp: Pixels  # for the screen
    notices: tuple[Notice, ...]  # on how its file was read


@dataclass(eq=False, kw_only=True)
class ImagePairing(Pairing):
    """`table` is empty while a model has no picture; one can still be pasted into a state."""

    kind, takes = "image", Phrase("pictures")
    custom_key, taken_out_key = "picture", "hidden"
    setting_keys = ("method", "detail", "fill", "fill_picture")
    pictures: Pictures

    @classmethod
    def of_example(cls, source: Source, example: Example) -> "ImagePairing":
        return images_from_example(source, example)

    @classmethod
    def of_files(cls, source: Source, loaded: Model, table: pd.DataFrame | None) -> "ImagePairing":
        return images_from_files(source, loaded)

    @classmethod
    def suits(cls, source: Source, table: pd.DataFrame | None, strictly: bool) -> bool:
        return table is None

    def snapshot(self, state: CaseState) -> dict[str, Any]:
        """For `Painting.from_snapshot`: working picture, label map, fill and marks."""
        return self.painting(state).snapshot()

    @classmethod
    def saved_explainer(cls, saved: SavedCase, model: Model) -> Explainer:
        return Explainer(model, kind=cls.kind)

    @classmethod
    def saved_case(cls, saved: SavedCase, explainer: Explainer) -> Case:
        return Painting.from_snapshot(saved.input).case(explainer)

    @classmethod
    def probes(cls, saved: SavedCase, explainer: Explainer) -> Batch | None:
        if not saved.input:
            return None
        picture = Painting.from_snapshot(saved.input).picture
        return np.stack([picture, picture[::-1], picture[:, ::-1], 255 - picture])

    def input_changes(self, saved: SavedCase, now: Mapping[str, Any]) -> Iterator[Message]:
        if saved.input != now and not (saved.input and now and _look_alike(saved.input, now)):
            yield Message(
                "picture", "The picture in row {row} is not the one that was saved.", row=saved.row
            )

    @classmethod
    def saved_title(cls, saved: SavedCase) -> Message:
        return Phrase("The picture")

    @classmethod
    def saved_picture(cls, saved: SavedCase) -> Painting | None:
        return Painting.from_snapshot(saved.input) if saved.input else None

    @property
    def domain(self) -> ImageDomain:
        domain = self.explainer.domain
        assert isinstance(domain, ImageDomain)
        return domain

    def __post_init__(self) -> None:
        self.notices = self.model.notices + self.notices
        # The editor's worker and the model's ask for the same things; one waits for the other.
        self._lock = threading.RLock()
        self._load = lru_cache(3)(self._read)
        self._regions = lru_cache(8)(self._split)
        self._originals: deque[tuple[str, Pixels]] = deque(maxlen=_MOST_ORIGINALS)

    def instance(self, row: int) -> Any:
        return self.pictures[row]

    def case(self, state: CaseState) -> Case:
        case = self.painting(state).case(self.explainer)
        case.neighborhood.notices += self.loaded(state).notices
        return case

    def input_key(self, state: CaseState) -> Hashable:
        """Holding a region stores the label map, and changes no input."""
        ignored = () if "reshapes" in state.edits else ("labels",)
        return super().input_key(replace(state, edits=_without(state.edits, *ignored)))

    def heading(self, state: CaseState) -> tuple[Message, Message | None]:
        is_own = self.is_custom(state) or len(self.table) == 1
        title = Phrase("Your picture") if is_own else row_title(state.row)
        count = len(state.edits.get("hidden", ()))
        return title, Phrase("{count} hidden", count=count) if count else None

    def loaded(self, state: CaseState) -> Loaded:
        if self.is_blank(state):
            raise XaiError("There is no picture yet. Open, drop or paste one.")
        with self._lock:
            return self._load(_origin(state))

    def painting(self, state: CaseState) -> Painting:
        edits, picture = state.edits, self.loaded(state).working
        recipe = edits.get("method", "slic"), edits.get("detail")
        with self._lock:
            regions = self._regions(
                _origin(state), *recipe, edits.get("labels"), edits.get("reshapes", 0)
            )
        bare = Painting(picture=picture, regions=regions, fill=fill_in(edits))
        return bare.marked(edits.get("hidden", ()), None).with_rule(state.held)

    def embedded(self, picture: Pixels) -> str:
        """A picture from outside the data, as a state holds it."""
        return packed(self.domain.working_picture(picture))

    def adopted(self, picture: Pixels) -> str:
        """The same, for one that is to be explained. It is also kept whole, for a while."""
        self._originals.append((text := self.embedded(picture), picture))
        return text

    def original(self, state: CaseState) -> Pixels:
        """At its own size, as far as that is still to be had. It may read a file."""
        return self._whole(_origin(state)).pixels

    def with_custom(self, state: CaseState, picture: Pixels) -> CaseState:
        return unpainted(state, picture=self.adopted(picture))

    def held_rule(self, case: Case, held: Rule) -> Rule:
        return tuple(condition for condition in held if condition.part < len(case.parts))

    def score_steps(self) -> Iterator[float | Scored]:
        """A picture that cannot be read gets NaN, and counts as no mistake."""
        answers = {}
        for at in range(len(self.pictures)):
            picture = None
            with suppress(XaiError):
                picture = self.domain.working_picture(self.pictures[at])
            if picture is not None:
                answers[at] = self.model.scores(picture[None])[0]
            yield (at + 1) / len(self.pictures)
        scores = np.full((len(self.pictures), len(self.model.classes or [None])), np.nan)
        for at, answer in answers.items():
            scores[at] = answer
        readable = ~np.isnan(scores[:, 0])
        known = None if self.outcome is None else self.table[self.outcome].where(readable)
        yield Scored.of(self.model, scores, known)

    def _whole(self, origin: int | str) -> Picture:
        if not isinstance(origin, str):
            return self.pictures.with_notices(origin)
        kept = dict(self._originals.copy()).get(origin)
        return Picture(unpacked_picture(origin) if kept is None else kept)

    def _read(self, origin: int | str) -> Loaded:
        whole, notices = self._whole(origin)
        working = self.domain.working_picture(whole)
        return Loaded(working, resized(whole, at_most(whole.shape, _SHARP_PIXELS)), notices)

    def _split(
        self, origin: int | str, method: str, detail: int | None, labels: str | None, reshapes: int
    ) -> Regions:
        picture = self._load(origin).working
        if labels is None:
            return Regions(segment(picture, method, detail))
        return Regions(unpacked_labels(labels, (picture.shape[0], picture.shape[1])), reshapes)


def painted(state: CaseState, painting: Painting) -> CaseState:
    """The state with the regions and marks of `painting`."""
    regions = painting.regions
    values = (regions.text, regions.reshapes, sorted(painting.hidden))
    paint = {key: value for key, value in zip(_PAINT, values, strict=True) if value}
    if len(paint) == 1 and not painting.held:  # nothing refers to the label map any more
        paint = {}
    return replace(state, edits=_without(state.edits, *_PAINT) | paint, held=painting.rule)


def edited(state: CaseState, **edits: Any) -> CaseState:
    """None removes an edit."""
    merged = {**state.edits, **edits}
    return replace(state, edits={key: value for key, value in merged.items() if value is not None})


def unpainted(state: CaseState, **edits: Any) -> CaseState:
    """The state with another picture or split, to which the old paint does not apply."""
    return replace(edited(state, **dict.fromkeys(_PAINT), **edits), held=None)


def is_image_source(path: str | os.PathLike[str]) -> bool:
    """A picture file, or a folder that is not a model."""
    if Path(path).is_dir():
        return not looks_like_model(path)
    return Path(path).suffix.lower() in IMAGE_SUFFIXES


def images_from_example(source: Source, example: Example) -> ImagePairing:
    draw, folder = example.picture, source.data
    assert draw is not None
    pictures = Pictures(len(example.rows), lambda at: Picture(draw(at)))
    return ImagePairing(
        source=source,
        title=Path(folder).name if folder else example.title,
        explainer=Explainer(example.model, pictures, kind="image"),
        pictures=pictures,
        table=_listing(example.rows, folder) if folder else example.rows,
        outcome=CLASS if folder else example.outcome,
        notes=example.notes,
        held_out=next(iter(example.scores), None),
    )


def images_from_files(source: Source, model: Model) -> ImagePairing:
    """`source.data` is a picture, a folder of them, or None."""
    data = source.data
    if data and Path(data).is_dir():
        files, folder = list_images(data), data
    else:
        files = pd.DataFrame({"path": [data] if data else []}, dtype=object)
        folder = str(Path(data or "").parent)
        if data:
            read_image(data)  # a damaged file is refused now, and what was open stays open
    paths, table = list(files["path"]), _listing(files, folder)
    pictures = Pictures(len(paths), lambda at: read_picture(paths[at]))
    model, notices = outcomes.with_folders(model, pictures, table.get(CLASS))
    explainer = Explainer(model, pictures if paths[1:] else None, kind="image")
    fits = CLASS in table and not outcomes.notices(explainer.model, table[CLASS])
    return ImagePairing(
        source=source,
        title=source.model_name,
        explainer=explainer,
        pictures=pictures,
        table=table,
        outcome=CLASS if fits else None,
        notices=notices,
    )


def _look_alike(*snapshots: Mapping[str, Any]) -> bool:
    """Another version of the library may pack the same pixels into other bytes."""
    then, now = map(Painting.from_snapshot, snapshots)
    same_regions = np.array_equal(then.regions.labels, now.regions.labels)
    return same_regions and np.array_equal(then.shown, now.shown)


def _listing(files: pd.DataFrame, folder: str) -> pd.DataFrame:
    names = [os.path.relpath(path, folder).replace(os.sep, "/") for path in files["path"]]
    table = pd.DataFrame({NAME: names})
    return table.assign(**{CLASS: files["class"]}) if "class" in files else table


def _origin(state: CaseState) -> int | str:
    return state.edits.get("picture", state.row)


def _without(edits: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in edits.items() if key not in keys}
