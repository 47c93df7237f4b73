"""The Overview's analyses of whatever is open, at one of a few sizes.

Their numbers follow from the size and the seed. All call the model, so they belong on a worker.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.case import Case
from xai_desktop.engine.data.roles import Unfit, unfit_reason
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.feeding.outcomes import truth_of
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.overview.clusters import Cluster, clusters
from xai_desktop.engine.overview.effects import Effects, effect_steps, shuffled
from xai_desktop.engine.overview.findings import Finding, findings, lone_skills
from xai_desktop.engine.overview.heat import passes
from xai_desktop.engine.overview.importance import REPEATS, Permuted, permutation_steps
from xai_desktop.engine.overview.overfitting import overfits
from xai_desktop.engine.overview.pick import PickResult, pick_steps
from xai_desktop.engine.overview.rule_book import RuleBook, rule_book_steps
from xai_desktop.engine.overview.sizes import (
    BLACK_BOX_SECONDS,
    SMALL,
    USUAL,
    Size,
    round_count,
    seconds_a_prediction,
    seconds_a_row,
)
from xai_desktop.engine.shapley.background import rows_of_a_sum
from xai_desktop.engine.shapley.many import ManyRows
from xai_desktop.engine.shapley.settings import ShapSettings
from xai_desktop.engine.shapley.tree import trees_for
from xai_desktop.engine.speed import ModelSpeed
from xai_desktop.engine.steps import Work, finish
from xai_desktop.errors import XaiError
from xai_desktop.workspace.images.pairing import ImagePairing
from xai_desktop.workspace.overview.pictures import PictureSurvey
from xai_desktop.workspace.overview.quality import Answers
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.rows import Scored
from xai_desktop.workspace.speeds import speed_of
from xai_desktop.workspace.state import CaseState

if TYPE_CHECKING:
    from xai_desktop.engine.trees.exact import Importances

Groups = tuple[tuple[str, ...], ...]

PICKS = 6
MOST_ENUMERATED_PLAYERS = 8
_LABELLED_ROWS = 5000
_SLOW_ROWS = 200
_PATIENCE = 60.0  # seconds, for the longest analysis of the usual size
_ROWS_BEFORE_BACKGROUND = 500  # the background grows for as long as so many rows still fit
_BACKGROUNDS = (2000, 500, 100)


@dataclass(frozen=True)
class ModelReview:
    clusters: list[Cluster]
    findings: list[Finding]
    checked_for_leaks: bool


@dataclass(frozen=True, eq=False)
class PickedCases:
    pick: PickResult
    rows: Ints  # the table's position of each instance that was offered
    total: int
    texts: tuple[str, ...]  # of the picked rows, for a text model

    @property
    def progress(self) -> float:
        return self.pick.progress


@dataclass(frozen=True, eq=False)
class Survey:
    pairing: Pairing
    speed: ModelSpeed
    truth: Floats | None
    size: Size = USUAL
    compiled: bool = False
    trees: "Importances | None" = None

    @classmethod
    def of(cls, pairing: Pairing, speed: ModelSpeed | None = None) -> "Survey":
        """`speed` spares timing the model again."""
        case = _some_case(pairing)
        known = pairing.outcome is not None
        truth = truth_of(pairing.model, pairing.table[pairing.outcome]) if known else None
        speed, compiled = speed or speed_of(pairing, case), pairing.compiled()
        trees = compiled.trees.importances() if compiled and compiled.trees else None
        return cls(
            pairing, speed, truth, _first_size(pairing, case, speed), compiled is not None, trees
        )

    def sized(self, size: Size | None, pairing: Pairing | None = None) -> "Survey":
        """The same one each time, since it is part of the keys of its analyses.

        `pairing` is its own with other decision settings.
        """
        size, pairing = key = size or self.size, pairing or self.pairing
        if key == (self.size, self.pairing):
            return self
        if key not in self._variants:
            self._variants[key] = replace(self, size=size, pairing=pairing)
        return self._variants[key]

    @cached_property
    def rows(self) -> Ints:
        return self.pairing.scorable_rows()

    @cached_property
    def pictures(self) -> PictureSurvey:
        assert isinstance(self.pairing, ImagePairing)
        return PictureSurvey(self.pairing)

    @cached_property
    def has_labels(self) -> bool:
        return len(self.labelled()) > 1

    def labelled(self, most: int = _LABELLED_ROWS) -> Ints:
        """A random sample of the rows whose outcome is known."""
        if self.truth is None:
            return np.empty(0, np.intp)
        order = self._shuffled()
        return order[np.isfinite(self.truth[order])][:most]

    def has_pairs(self, groups: Groups) -> bool:
        few = len(self._domain.players(groups)) <= MOST_ENUMERATED_PLAYERS
        compiled = self.pairing.compiled() if self.trees else None
        by_trees = bool(compiled and compiled.trees and compiled.trees.has_interactions)
        return by_trees or (few and self.size != SMALL)

    def sampled_answers(self) -> Iterator[float | Answers]:
        """For a model that is too slow to wait for all of its scores."""
        pairing, scores = self.pairing, {}
        rows = self._shuffled()[:_SLOW_ROWS].tolist()
        for done, row in enumerate(rows):
            yield done / len(rows)
            try:
                case = self._case(row)
            except XaiError:  # such as an empty text
                continue
            scores[row] = case.predict().scores
        kept = np.array(list(scores), dtype=np.intp)
        outcomes = None if pairing.outcome is None else pairing.table[pairing.outcome].iloc[kept]
        scored = Scored.of(pairing.model, np.array(list(scores.values())), outcomes)
        yield Answers(scored, kept, len(self.rows))

    def effects(self, output: int, groups: Groups, pairs: bool = False) -> Iterator[Effects | None]:
        settings, seconds = (
            (yield from self._shap_settings(output, groups, pairs)),
            self.size.seconds,
        )
        most, seconds = (int(50 * seconds), seconds / 5) if pairs else (100_000, seconds)
        yield from effect_steps(
            self._domain,
            self.pairing.table,
            self._target(output),
            settings,
            groups,
            among=self.rows,
            pairs=pairs,
            most=most,
            seconds=seconds,
        )

    def many_rows(self, output: int, groups: Groups) -> ManyRows:
        """All the rows, explained as `effects` explains its sample."""
        table, target = self.pairing.table, self._target(output)
        return ManyRows(
            self._domain, table, target, finish(self._shap_settings(output, groups)), groups
        )

    def permutation(self, groups: Groups) -> Iterator[float | Permuted]:
        domain, players = self._domain, self._domain.players(groups)
        each = REPEATS * len(players) * seconds_a_prediction(domain.fast_path(domain.schema))
        rows = self.labelled(round_count(self.size.seconds / 4 / each, 100, _LABELLED_ROWS))
        schema, cells = self._encoded(rows)
        assert self.truth is not None
        fast = copy(domain.fast_path(schema))
        fast.model = self.pairing.model  # whose cutoff decides what is right
        return permutation_steps(fast, cells, self.truth[rows], players)

    def review(self, effects: Effects) -> Iterator[ModelReview | None]:
        skills, overfitted, rows = None, [], self.labelled()
        if self.truth is not None and len(rows):
            classes, (schema, cells) = len(self.pairing.model.classes or ()), self._encoded(rows)
            for skills in lone_skills(schema, cells, self.truth[rows], classes):  # noqa: B007
                yield None
            truth = self.truth
            outcomes = (
                np.where(np.isnan(truth), truth, truth == effects.output) if classes else truth
            )
            overfitted = yield from overfits(effects, cells, outcomes[rows], outcomes[effects.rows])
        found = clusters(self._domain.reference, effects)
        splits = self.trees and np.array([self.trees.splits[at].sum() for at in effects.groups])
        noted = findings(effects, found, skills, self._identifiers(), splits, overfitted)
        yield ModelReview(found, noted, skills is not None)

    def gallery(self, output: int) -> Iterator[PickedCases | None]:
        pairing = self.pairing
        assert pairing.gallery_size is not None
        most, samples, features = pairing.gallery_size
        rows = self._shuffled()[: min(most, self.size.candidates)]
        options = {
            "target": self._target(output),
            "features": features,
            "samples": min(samples, self.size.lime_samples),
        }
        for pick in pick_steps(self._case, rows.tolist(), PICKS, 0, **options):
            if pick is None:
                yield None
                continue
            texts = tuple(map(pairing.excerpt, rows[pick.rows]))
            yield PickedCases(pick, rows, len(self.rows), texts)

    def rule_book(self, groups: Groups = ()) -> Iterator[RuleBook | None]:
        return rule_book_steps(
            self._domain,
            self.pairing.table,
            among=self.rows,
            groups=groups,
            searches=self.size.searches,
            most_rows=self.size.rule_rows,
            beam=1,
            budget=self.size.anchor_draws,
        )

    @property
    def _domain(self) -> TableDomain:
        return self.pairing.explainer.table_domain

    @cached_property
    def _variants(self) -> dict[tuple[Size, Pairing], "Survey"]:
        return {}

    def _shap_settings(
        self, output: int, groups: Groups, pairs: bool = False
    ) -> Work[ShapSettings]:
        """Against all reference rows, unless that would leave too few to explain."""
        domain, players = self._domain, len(self._domain.players(groups))
        settings, total = ShapSettings(), len(domain.cells)
        if not (self.compiled and settings.enumerates(players, TableNeighborhood.effort)):
            # Many rough rows tell more than a few fine ones.
            settings = replace(settings, budget=max(256, 12 * players))
        least = min(ShapSettings.background if self.compiled else self.size.background, total)
        some = self.pairing.table.iloc[self.rows[:_ROWS_BEFORE_BACKGROUND]]
        for rows in (total, *_BACKGROUNDS) if self.compiled or self.size != SMALL else ():
            if least < rows <= total:
                wide = replace(settings, background=rows)
                many = ManyRows(domain, some, self._target(output), wide, groups, pairs)
                if trees := trees_for(many.fast, wide):
                    if rows == total and trees.affords(total):
                        return wide
                elif (yield from seconds_a_row(many)) * len(some) <= self.size.seconds:
                    return wide
        return replace(settings, background=least)

    def _shuffled(self) -> Ints:
        return self.rows[shuffled(len(self.rows))]

    def _case(self, row: int) -> Case:
        return self.pairing.case(CaseState(row=row))

    def _target(self, output: int) -> Any:
        classes = self.pairing.model.classes
        return classes[output] if classes else None

    def _encoded(self, rows: Ints) -> tuple[Schema, Floats]:
        table = self._domain.select(self.pairing.table).iloc[rows]
        schema = self._domain.schema_for(table)
        return schema, schema.encode(table)

    def _identifiers(self) -> list[str]:
        inputs = self._domain.select(self.pairing.table)
        found = []
        for column, present in zip(
            self._domain.schema.columns, self._domain.reference.present, strict=True
        ):
            # Serial numbers stay different from each other when rows are shuffled or left out.
            serial = column.kind == "integer" and len(present) >= 200 and np.diff(present).all()
            dense = serial and np.ptp(present) < 20 * len(present)
            if dense or unfit_reason(inputs[column.key]) is Unfit.ID:
                found.append(column.name)
        return found


def _first_size(pairing: Pairing, case: Case, speed: ModelSpeed) -> Size:
    """The one choice that a timing makes here. It is remembered, and the user can change it."""
    if speed.cost and pairing.kind == "image":
        maps = min(len(pairing.table), USUAL.pictures.mapped) * passes(pairing.model)
        return USUAL if maps * speed.cost.in_batches <= _PATIENCE else SMALL
    if speed.cost is None or speed.budgets:
        return SMALL if speed.cost else USUAL
    most, samples, _ = pairing.gallery_size or (0, 0, 0)
    rows = USUAL.seconds / BLACK_BOX_SECONDS if pairing.by_columns else most * samples
    affordable = _PATIENCE / speed.cost.in_batches
    fits = rows <= affordable or finish(rows_of_a_sum(case.neighborhood, affordable))
    return USUAL if fits else SMALL


def _some_case(pairing: Pairing) -> Case:
    if not len(rows := pairing.scorable_rows()):
        raise XaiError(
            "The Overview sums up how the model behaves on many {takes}, and none are open. "
            "Open a file or a folder of them.",
            takes=pairing.takes,
        )
    *firsts, last = rows[:20].tolist()
    for row in firsts:
        try:
            case = pairing.case(CaseState(row=row))
            break
        except XaiError:
            continue
    else:
        case = pairing.case(CaseState(row=last))
    case.predict()  # settles a function's classes
    return case
