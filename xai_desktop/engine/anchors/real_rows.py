"""What the model says about the real rows that rules cover. Each row is asked about once."""

import numpy as np

from xai_desktop.engine.anchors.outcome import Outcome
from xai_desktop.engine.neighborhoods.table_conditions import RowConditions
from xai_desktop.engine.query import Query
from xai_desktop.engine.rules import Rule
from xai_desktop.engine.steps import Work


class RealRows:
    def __init__(self, query: Query, outcome: Outcome, conditions: RowConditions) -> None:
        self.query, self.outcome, self.conditions = query, outcome, conditions
        # `against` marks the rows that are known to get another prediction.
        self._asked, self.against = np.zeros((2, conditions.reference.count), dtype=bool)
        self.asked = 0

    def tally(self, rule: Rule, most: int | None = None) -> Work[tuple[int, int]]:
        """Hits and rows: of all that meet the rule, or of a sample if over `most` would be new."""
        rows = np.flatnonzero(self.conditions.meeting(rule))
        new = rows[~self._asked[rows]]
        if most is not None and len(new) > most:
            rows = np.random.default_rng(0).choice(rows, max(most, 0), False, shuffle=False)
            new = rows[~self._asked[rows]]
        if len(new):
            scores = yield from self.query.outputs(
                self.conditions.reference.cells.take(new, axis=0)
            )
            self._asked[new], self.against[new] = True, ~self.outcome.kept(scores)
            self.asked += len(new)
        return len(rows) - int(np.count_nonzero(self.against[rows])), len(rows)
