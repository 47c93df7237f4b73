"""A few certified anchors that together cover the most rows.

Half of the rows find and choose the rules. The other half, which plays no part in that, tests them.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from xai_desktop.engine.anchors.outcome import Outcome
from xai_desktop.engine.anchors.report import contradicted
from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.case import Case
from xai_desktop.engine.data.reference import Reference
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.overview.effects import shuffled
from xai_desktop.engine.overview.estimates import Estimate, share_of
from xai_desktop.engine.overview.pick import greedy_cover
from xai_desktop.engine.query import Query
from xai_desktop.engine.rules import AnchorResult, Rule
from xai_desktop.errors import XaiError

_FEWEST_ROWS = 20


@dataclass(frozen=True, eq=False)
class BookRule:
    anchor: AnchorResult
    row: int  # the position of the row that it was found for
    found_on: Mask  # the finding rows that meet it
    meets: Mask  # the testing rows that meet it
    kept: Mask  # the testing rows that get its prediction

    @property
    def coverage(self) -> Estimate | None:
        return share_of(self.meets)

    @property
    def precision(self) -> Estimate | None:
        return share_of(self.kept[self.meets])

    @property
    def contradicted(self) -> bool:
        """Whether the finding or the testing rows fall short by more than chance would explain."""
        tested = self.precision
        return contradicted(self.anchor) or bool(tested and tested.high < self.anchor.threshold)

    @property
    def falls_short(self) -> bool:
        """Whether either falls short at all."""
        tested = self.precision
        short = bool(tested and tested.value < self.anchor.threshold)
        return short or self.anchor.holds_on_real_rows is False

    @property
    def is_borne_out(self) -> bool:
        return self.precision is not None and not self.falls_short


@dataclass(frozen=True, kw_only=True, eq=False)
class RuleBook:
    entries: tuple[BookRule, ...]
    searches: int
    finding_rows: int
    testing_rows: int
    seed: int
    progress: float

    @property
    def doubtful(self) -> bool:
        return any(entry.anchor.doubtful for entry in self.entries)

    @property
    def covered(self) -> list[float]:
        """The share of testing rows that the first one, two, … rules cover."""
        meets = np.array([entry.meets for entry in self.entries]).reshape(-1, self.testing_rows)
        return np.logical_or.accumulate(meets).mean(axis=1).tolist()

    def totals(self) -> tuple[Estimate | None, Estimate | None]:
        """Coverage and precision, where a row follows the first rule that it meets."""
        covered, right = np.zeros((2, self.testing_rows), dtype=bool)
        for entry in self.entries:
            right |= entry.meets & entry.kept & ~covered
            covered |= entry.meets
        return share_of(covered), share_of(right[covered])


def meeting(rule: Rule, origin: Floats, cells: Floats) -> Mask:
    """Which rows meet a rule that was made for the row `origin`."""
    meets = np.ones(len(cells), dtype=bool)
    for condition in rule:
        (part, above, at_most), values = condition, cells[:, condition.part]
        if not condition.is_interval:
            meets &= np.isnan(values) if np.isnan(origin[part]) else values == origin[part]
        if above is not None:
            meets &= values > above
        if at_most is not None:
            meets &= values <= at_most
    return meets


def rule_book_steps(
    domain: TableDomain,
    table: pd.DataFrame,
    *,
    among: Ints | None = None,
    size: int = 6,
    searches: int = 10,
    most_rows: int = 20_000,
    seed: int = 0,
    **anchor_options: Any,
) -> Iterator[RuleBook | None]:
    """`among` are the positions of the rows to use, if not all. An option may be `groups`."""
    players = domain.players(anchor_options.pop("groups", None))
    among = np.arange(len(table)) if among is None else among
    if len(among) < _FEWEST_ROWS:
        raise XaiError(
            "A rule book takes at least {fewest_rows} rows: half find, half test.",
            fewest_rows=_FEWEST_ROWS,
        )
    positions = among[shuffled(len(among), seed)[:most_rows]]
    rows = domain.select(table).iloc[positions]
    schema = domain.schema_for(rows)
    finding, testing = np.array_split(schema.encode(rows), 2)
    half = copy(domain)  # shares the compiled model
    half.reference = Reference(schema, finding)

    def around(row: int) -> TableNeighborhood:
        return TableNeighborhood(half, schema, finding[row], players)

    scores = yield from Query(around(0)).outputs(np.vstack([finding, testing]))
    predicted = domain.model.predicted(scores[: len(finding)])
    found: list[BookRule] = []
    open_rows, tries = np.ones(len(finding), dtype=bool), np.zeros(scores.shape[1])
    for search in range(1, searches + 1):
        # The classes take turns, so that a rare one gets its rules too.
        waiting = np.bincount(predicted[open_rows], minlength=len(tries))
        turn = int((waiting / (1 + tries) ** 4).argmax())
        row = int((open_rows & (predicted == turn)).argmax())
        open_rows[row], tries[turn] = False, tries[turn] + 1
        case = Case(around(row))
        for anchor in case.anchor(seed=seed, **anchor_options):  # noqa: B007
            yield None
        if anchor.holds:
            found_on, meets = (
                meeting(anchor.conditions, finding[row], cells) for cells in (finding, testing)
            )
            kept = Outcome(case.model, case.predict(), anchor.band).kept(scores[len(finding) :])
            found.append(BookRule(anchor, int(positions[row]), found_on, meets, kept))
            open_rows &= ~found_on
        yield RuleBook(
            entries=_chosen(found, size),
            searches=search,
            finding_rows=len(finding),
            testing_rows=len(testing),
            seed=seed,
            progress=search / searches if open_rows.any() else 1.0,
        )
        if not open_rows.any():
            return


def _chosen(found: Sequence[BookRule], size: int) -> tuple[BookRule, ...]:
    """Without rules that add a single row: they describe a case, not the model.

    Those that the finding rows contradict are taken only if there are no others.
    """
    found = [each for each in found if each.anchor.holds_on_real_rows is not False] or found
    if not found:
        return ()
    has = csr_array(np.array([entry.found_on for entry in found], dtype=np.float64))
    picked, gains = greedy_cover(has, np.ones(has.shape[1]), size)
    return tuple(found[at] for at, gain in zip(picked, gains, strict=True) if gain > 1)
