"""The Overview's analyses of a folder of pictures: scores, a gallery, and mean heat maps.

Each step reads one picture or asks about a few, so that Explain never waits long for the model.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Literal, NamedTuple

import numpy as np

from xai_desktop.catalogue import in_english
from xai_desktop.engine.arrays import Floats, Ints, Pixels
from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.effects import shuffled
from xai_desktop.engine.overview.focus import FEWEST, MeanHeat, Place
from xai_desktop.engine.overview.heat import PictureHeat, heat_steps, hidden, thumbnail_of
from xai_desktop.engine.overview.sizes import PictureSize
from xai_desktop.engine.steps import Work
from xai_desktop.errors import XaiError
from xai_desktop.examples.stand_in import may_judge
from xai_desktop.files.models import HostStopped
from xai_desktop.messages import Message, Phrase, tr
from xai_desktop.wording import cell
from xai_desktop.workspace.images.pairing import CLASS, NAME, ImagePairing
from xai_desktop.workspace.overview.quality import Answers
from xai_desktop.workspace.rows import Scored

_UNREADABLE: Message = Phrase("None of these pictures can be read. Save them again as JPEG or PNG.")
_SNAPSHOTS = 100  # of the scan, at most

# What the gallery holds: mistakes, or else why it has other pictures.
Showing = Literal["mistakes", "no-mistakes", "no-classes", "other-classes", "regression"]


class PictureTile(NamedTuple):
    row: int
    name: str
    said: int  # the position of the predicted class
    score: float
    truth: int | None
    rival: int | None  # the class that came second
    thumbnail: Pixels
    heat: PictureHeat | None = None  # until it is worked out


@dataclass(frozen=True, eq=False)
class PictureGallery:
    answers: Answers
    showing: Showing
    tiles: tuple[PictureTile, ...]
    judged: int  # how many pictures could have been mistakes
    mistakes: int
    unreadable: tuple[str, ...]
    progress: float
    refusal: Message | None = None  # why a tile gets no heat map

    @property
    def model(self) -> Model:
        return self.answers.scored.model


@dataclass(frozen=True, eq=False)
class ClassHeat:
    output: int | None  # None: of the classes without a map of their own
    heat: MeanHeat
    place: Place | None = None  # that stands out; looked for once, when all pictures are done
    flips: int = 0  # of the place's pictures, those that get another class when it is hidden


@dataclass(frozen=True, eq=False)
class Focus:
    model: Model
    maps: tuple[ClassHeat, ...]
    tiles: dict[int, PictureTile]  # by row, with the heat of their map's class
    by_outcome: bool  # else a picture belongs to its predicted class
    total: int
    progress: float

    @property
    def names(self) -> list[str]:
        """In English, since pins store them."""
        with in_english():
            return list(map(self.name, self.maps))

    def name(self, found: ClassHeat) -> str:
        if found.output is not None and self.model.classes:
            return cell(self.model.class_names[found.output])
        return tr("Other classes") if self.maps[1:] else tr("All pictures")


class PictureSurvey:
    """It keeps each score and heat map, so that another cutoff or size asks only for new ones."""

    def __init__(self, pairing: ImagePairing) -> None:
        self._pairing = pairing
        self._scores: dict[int, Floats] = {}
        self._heats: dict[tuple[int, int], PictureHeat] = {}
        self._refusal = _UNREADABLE  # why the last picture without a heat map has none

    def scan(
        self, model: Model, size: PictureSize, known: Scored | None
    ) -> Iterator[PictureGallery | None]:
        """Scores a seeded sample, unless that is `known`. Its gallery has no heat maps yet."""
        order = shuffled(len(self._pairing.table))
        rows = order[np.argsort(~may_judge(model, order), kind="stable")][: size.scored].tolist()
        done: list[int] = []
        lost: list[int] = []
        thumbnails: dict[int, Pixels] = {}
        every = max(len(rows) // _SNAPSHOTS, 10)
        for count, row in enumerate(rows, 1):
            if known and known.taken[row]:
                self._scores[row] = known.scores[row]
            if is_new := row not in self._scores:
                if (picture := self._picture(row)) is not None:
                    self._scores[row] = model.scores(picture[None])[0]
                yield None
            (done if row in self._scores else lost).append(row)
            if done and (count == len(rows) or (is_new and count % every == 0)):
                gallery = yield from self._gallery(model, size, done, lost, thumbnails)
                thumbnails = {tile.row: tile.thumbnail for tile in gallery.tiles}
                yield replace(gallery, progress=count / len(rows))
        if not done:
            raise XaiError(_UNREADABLE)

    def heated(self, gallery: PictureGallery) -> Iterator[PictureGallery | None]:
        """Each tile gets the heat of its predicted class."""
        tiles, refusal = list(gallery.tiles), None
        for at, tile in enumerate(tiles):
            if heat := (yield from self._heat(tile.row, tile.said)):
                tiles[at] = tile._replace(thumbnail=heat.thumbnail, heat=heat)
            else:
                refusal = self._refusal
            progress = (at + 1) / len(tiles)
            yield replace(gallery, tiles=tuple(tiles), refusal=refusal, progress=progress)

    def focus(self, answers: Answers, size: PictureSize, wanted: int) -> Iterator[Focus | None]:
        """The classes take turns, so that a stopped run has some pictures of each."""
        scored, model = answers.scored, answers.scored.model
        groups = _groups(classes := _classes_of(scored), size, wanted)
        turns = zip_longest(*([(key, at) for at in group] for key, group in groups.items()))
        queue = [each for turn in turns for each in turn if each]
        maps = {key: ClassHeat(key, MeanHeat()) for key in groups}
        tiles: dict[int, PictureTile] = {}

        def snapshot(progress: float) -> Focus:
            begun = tuple(each for each in maps.values() if each.heat.heats)
            return Focus(model, begun, dict(tiles), _has_outcomes(scored), answers.total, progress)

        for done, (key, at) in enumerate(queue):
            row = int(answers.rows[at])
            if heat := (yield from self._heat(row, int(classes[at]))):
                tiles[row] = self._tile(answers, at, heat.thumbnail)._replace(heat=heat)
                maps[key] = ClassHeat(key, maps[key].heat.plus(row, heat))
            yield snapshot(done / len(queue)) if tiles else None
        if not tiles:
            raise XaiError(self._refusal)
        for key, each in maps.items():
            if place := each.heat.standing_out(len(maps)):
                flips = yield from self._flips(model, place, tiles)
                maps[key] = replace(each, place=place, flips=flips)
        yield snapshot(1.0)

    def _gallery(
        self,
        model: Model,
        size: PictureSize,
        done: list[int],
        lost: list[int],
        thumbnails: dict[int, Pixels],
    ) -> Work[PictureGallery]:
        table, outcome = self._pairing.table, self._pairing.outcome
        outcomes = None if outcome is None else table[outcome].iloc[done]
        scored = Scored.of(model, np.array([self._scores[row] for row in done]), outcomes)
        answers = Answers(scored, np.array(done), len(table) - len(lost))
        judged = answers.judged().scored
        showing, order = _chosen(judged, CLASS in table)
        tiles = []
        for at in order[: size.gallery].tolist():
            if done[at] not in thumbnails and (picture := self._picture(done[at])) is not None:
                thumbnails[done[at]] = thumbnail_of(picture)
                yield None
            if done[at] in thumbnails:
                tiles.append(self._tile(answers, at, thumbnails[done[at]]))
        unreadable = tuple(sorted(map(self._name, lost)))
        count = 0 if judged.truth is None else int(np.isfinite(judged.truth).sum())
        wrong = len(order) if showing == "mistakes" else 0
        return PictureGallery(answers, showing, tuple(tiles), count, wrong, unreadable, 0.0)

    def _tile(self, answers: Answers, at: int, thumbnail: Pixels) -> PictureTile:
        scored, row = answers.scored, int(answers.rows[at])
        said, scores = int(scored.predicted[at]), scored.scores[at]
        is_known = scored.model.classes and scored.truth is not None and scored.truth[at] >= 0
        truth = int(scored.truth[at]) if is_known and scored.truth is not None else None
        rival = next((int(each) for each in np.argsort(-scores)[:2] if each != said), None)
        return PictureTile(row, self._name(row), said, float(scores[said]), truth, rival, thumbnail)

    def _heat(self, row: int, output: int) -> Work[PictureHeat | None]:
        if (row, output) not in self._heats and (picture := self._picture(row)) is not None:
            try:
                heat = yield from heat_steps(self._pairing.model, picture, output)
                self._heats[row, output] = heat
            except HostStopped:
                raise
            except XaiError as error:  # as for gradients on a picture that is long and thin
                self._refusal = error.message
        return self._heats.get((row, output))

    def _flips(self, model: Model, place: Place, tiles: dict[int, PictureTile]) -> Work[int]:
        flips = 0
        for tile in (tiles[row] for row in place.rows if model.classes):
            if tile.heat and (picture := self._picture(tile.row)) is not None:
                scores = model.scores(hidden(picture, [place.within(tile.heat.frame)]))
                flips += int(model.predicted(scores)[0] != tile.said)
            yield None
        return flips

    def _picture(self, row: int) -> Pixels | None:
        try:
            return self._pairing.domain.working_picture(self._pairing.pictures[row])
        except XaiError:  # one damaged file must not cost the folder its Overview
            return None

    def _name(self, row: int) -> str:
        return str(self._pairing.table[NAME].iloc[row])


def _chosen(judged: Scored, has_subfolders: bool) -> tuple[Showing, Ints]:
    if not judged.model.classes:
        return "regression", np.arange(len(judged.scores))
    if len(wrong := judged.mistakes()):
        return "mistakes", wrong
    least_sure = np.argsort(judged.gaps(), kind="stable")
    if _has_outcomes(judged):
        return "no-mistakes", least_sure
    return "other-classes" if has_subfolders else "no-classes", least_sure


def _has_outcomes(scored: Scored) -> bool:
    known = scored.truth is not None and bool(np.isfinite(scored.truth).any())
    return known and bool(scored.model.classes)


def _classes_of(scored: Scored) -> Ints:
    """Each picture's own class where the folder has classes, and then −1 if it has none."""
    if scored.truth is not None and _has_outcomes(scored):
        return np.nan_to_num(scored.truth, nan=-1).astype(np.intp)
    return scored.predicted


def _groups(classes: Ints, size: PictureSize, wanted: int) -> dict[int | None, list[int]]:
    """The positions of the pictures of each map: the commonest classes, `wanted`, and the rest."""
    labels, counts = np.unique(classes[classes >= 0], return_counts=True)
    order = np.lexsort((-counts, labels != wanted))
    own = labels[order[counts[order] >= FEWEST]].tolist()
    if len(labels) > size.maps:
        own = own[: size.maps - 1]
    groups: dict[int | None, Ints] = {key: np.flatnonzero(classes == key) for key in sorted(own)}
    if len(rest := np.flatnonzero((classes >= 0) & ~np.isin(classes, own))):
        groups[None] = rest
    each = min(size.mapped // len(groups), size.a_map)
    return {key: group[:each].tolist() for key, group in groups.items()}
