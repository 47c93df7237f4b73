"""The Overview's analyses of whatever is open, each sized to the model's speed.

All of them call the model, so they belong on a worker.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.case import Case
from xai_desktop.engine.data.roles import Unfit, unfit_reason
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.feeding.outcomes import truth_of
from xai_desktop.engine.overview.clusters import Cluster, clusters
from xai_desktop.engine.overview.effects import Effects, effect_steps, round_count, shuffled
from xai_desktop.engine.overview.findings import Finding, findings, lone_skills
from xai_desktop.engine.overview.importance import REPEATS, Permuted, permutation_steps
from xai_desktop.engine.overview.pick import PickResult, pick_steps
from xai_desktop.engine.overview.rule_book import RuleBook, rule_book_steps
from xai_desktop.engine.shapley.many import ManyRows
from xai_desktop.engine.shapley.settings import ShapSettings
from xai_desktop.engine.speed import ModelSpeed, measure
from xai_desktop.errors import XaiError
from xai_desktop.workspace.overview.quality import Answers
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.rows import Scored
from xai_desktop.workspace.state import CaseState

if TYPE_CHECKING:
    from xai_desktop.engine.trees.exact import Importances

Groups = tuple[tuple[str, ...], ...]

PICKS = 6
MOST_ENUMERATED_PLAYERS = 8
_RARE = 0.4
_LABELLED_ROWS = 5000
_SLOW_ROWS = 200
_BLACK_BOX_BACKGROUND = 25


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
    compiled: bool = False
    trees: "Importances | None" = None

    @classmethod
    def of(cls, pairing: Pairing, speed: ModelSpeed | None = None) -> "Survey":
        """`speed` spares timing the model again."""
        case = _some_case(pairing)
        known = pairing.outcome is not None
        truth = truth_of(pairing.model, pairing.table[pairing.outcome]) if known else None
        speed, compiled = speed or measure(case), pairing.compiled()
        trees = compiled.trees.importances() if compiled and compiled.trees else None
        return cls(pairing, speed, truth, compiled is not None, trees)

    @property
    def usual_output(self) -> int:
        """Of two classes the second, unless the first is clearly the rare one."""
        if len(self.pairing.model.classes or ()) != 2:
            return 0
        labels = self.labelled()
        rare = self.truth is not None and len(labels) and (self.truth[labels] == 0).mean() < _RARE
        return 0 if rare else 1

    @cached_property
    def rows(self) -> Ints:
        return self.pairing.scorable_rows()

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
        return by_trees or (few and not self.speed.slow)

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
        settings = self._shap_settings(groups)
        size: dict[str, Any] = {"most": 500, "seconds": 2.0} if pairs else {}
        table, target = self.pairing.table, self._target(output)
        return effect_steps(
            self._domain, table, target, settings, groups, among=self.rows, pairs=pairs, **size
        )

    def many_rows(self, output: int, groups: Groups) -> ManyRows:
        """All the rows, explained as `effects` explains its sample."""
        table, target = self.pairing.table, self._target(output)
        return ManyRows(self._domain, table, target, self._shap_settings(groups), groups)

    def permutation(self, groups: Groups) -> Iterator[float | Permuted]:
        domain, players = self._domain, self._domain.players(groups)
        # The pace is that of one case, which takes some 100,000 model rows.
        affordable = 10 / self._case_seconds * 100_000 / (REPEATS * len(players))
        rows = self.labelled(round_count(affordable, 100, _LABELLED_ROWS))
        schema, cells = self._encoded(rows)
        assert self.truth is not None
        return permutation_steps(domain.fast_path(schema), cells, self.truth[rows], players)

    def review(self, effects: Effects) -> Iterator[ModelReview | None]:
        skills, rows = None, self.labelled()
        if self.truth is not None and len(rows):
            classes = len(self.pairing.model.classes or ())
            for skills in lone_skills(*self._encoded(rows), self.truth[rows], classes):  # noqa: B007
                yield None
        found = clusters(self._domain.reference, effects)
        splits = self.trees and np.array([self.trees.splits[at].sum() for at in effects.groups])
        noted = findings(effects, found, skills, self._identifiers(), splits)
        yield ModelReview(found, noted, skills is not None)

    def gallery(self, output: int) -> Iterator[PickedCases | None]:
        pairing = self.pairing
        assert pairing.gallery_size is not None
        most, samples, features = pairing.gallery_size
        rows = self._shuffled()[: round_count(150 / self._case_seconds, 10, most)]
        options = {
            "target": self._target(output),
            "features": features,
            "samples": min(self.speed.options("lime").get("samples", samples), samples),
        }
        for pick in pick_steps(self._case, rows.tolist(), PICKS, 0, **options):
            if pick is None:
                yield None
                continue
            texts = tuple(map(pairing.excerpt, rows[pick.rows]))
            yield PickedCases(pick, rows, len(self.rows), texts)

    def rule_book(self, groups: Groups = ()) -> Iterator[RuleBook | None]:
        searches = round_count(30 / self._case_seconds, 3, PICKS)
        options = {"beam": 1, "budget": 100_000} | self.speed.options("anchor")
        most_rows = 400 if self.speed.slow else 20_000
        return rule_book_steps(
            self._domain,
            self.pairing.table,
            among=self.rows,
            groups=groups,
            searches=searches,
            most_rows=most_rows,
            **options,
        )

    @property
    def _domain(self) -> TableDomain:
        return self.pairing.explainer.table_domain

    @property
    def _case_seconds(self) -> float:
        """About how long the three methods take on one case with their full budgets."""
        return max(self.speed.seconds * (4 if self.speed.slow else 1), 1e-3)

    def _shap_settings(self, groups: Groups) -> ShapSettings:
        if self.compiled:
            return ShapSettings()
        # Errors of single rows average out, so many rough rows beat a few fine ones.
        background = min(self.speed.options("shap").get("background", 100), _BLACK_BOX_BACKGROUND)
        budget = max(256, 12 * len(self._domain.players(groups)))
        return ShapSettings(background=background, budget=budget)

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
