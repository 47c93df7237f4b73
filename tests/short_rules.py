"""The widest short rule on a grid, by trying them all. It uses no engine code.

A column offers "is missing", or the row's level or, for a number, a cut at each of `PERCENTILES`
and on either side of the row's own value. An interval is two conditions. Rules are tried from the
widest down, each on draws of its own, and the first to reach the threshold on 20,000 is the answer.
One is given up once a rule at the threshold would miss so often in under 1 of 1,000 tries.
"""

from itertools import combinations

import numpy as np
import pandas as pd
import xgboost
from scipy.stats import binom
from sklearn.model_selection import train_test_split

from tests.oracle import meets
from tests.real_data import dataset

PERCENTILES = (1, 2, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 98, 99, 100)
_LOOKS = (4, 8, 16, 64, 256, 1024, 4096, 20_000)


def declined_hmeq():
    """XGBoost with its defaults, `keeps` for it, its training rows, and 20 declined test rows."""
    inputs, outcome = dataset("hmeq")
    inputs = inputs.astype({"REASON": "category", "JOB": "category"})
    train, test, known, _ = train_test_split(inputs, outcome, test_size=0.2, random_state=0)
    model = xgboost.XGBClassifier(n_jobs=1, enable_categorical=True).fit(train, known)

    def keeps(cells):
        return model.get_booster().inplace_predict(cells, validate_features=False) > 0.5

    return model, keeps, train, test[model.predict(test) == 1][:20]


def grid(row, reference, percentiles):
    """The conditions that `row` meets, in their JSON form."""
    for name, values in reference.items():
        if pd.isna(own := row[name]):
            yield {"name": name, "missing": True}
        elif isinstance(values.dtype, pd.CategoricalDtype):
            yield {"name": name, "equals": own}
        else:
            cuts = {*np.nanpercentile(values, percentiles, method="lower"), own}
            for cut in sorted(cuts | {*values[values < own].nlargest(1)}):
                yield {"name": name, "at_most" if own <= cut else "above": float(cut)}


def widest_short_rule(keeps, row, reference, length=3, percentiles=PERCENTILES, threshold=0.95):
    """A rule and its coverage, or None and 0.

    `keeps` tells which rows of an array get the row's prediction; a category is given by its code.
    """
    conditions = list(grid(row, reference, percentiles))
    members = np.array([meets([condition], reference) for condition in conditions])
    conditions = [each for each, has in zip(conditions, members, strict=True) if has.any()]
    members = members[members.any(axis=1)]
    # Repeating a condition makes a shorter rule as long as the others.
    rules = np.concatenate(
        [
            np.fromiter(combinations(range(len(members)), size), (np.int16, (size,))).take(
                range(length), axis=1, mode="clip"
            )
            for size in range(1, length + 1)
        ]
    )
    bits = np.packbits(members, axis=1)
    ones = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).sum(axis=1, dtype="u1")
    covered = np.concatenate(
        [
            ones[np.bitwise_and.reduce(bits[some], axis=1)].sum(axis=1, dtype=int)
            for some in np.array_split(rules, len(rules) // 5000 + 1)
        ]
    )
    hits_of = _drawing(keeps, reference, conditions, members)
    order = np.argsort(-covered, kind="stable")[: np.count_nonzero(covered)]
    for alive in np.array_split(order, len(order) // 5000 + 1):
        hits, drawn = np.zeros(len(alive)), 0
        for look in _LOOKS[:-3]:
            hits, drawn = hits + hits_of(rules[alive], look - drawn), look
            hopeful = binom.cdf(hits, drawn, threshold) > 1e-3
            alive, hits = alive[hopeful], hits[hopeful]
        for at in alive:
            found = (hits_of(rules[at : at + 1], look)[0] for look in _LOOKS[-3:])
            if all(
                hit
                >= (threshold * look if look == _LOOKS[-1] else binom.ppf(1e-3, look, threshold))
                for hit, look in zip(found, _LOOKS[-3:], strict=True)
            ):
                return [conditions[each] for each in set(rules[at])], covered[at] / len(reference)
    return None, 0.0


def _drawing(keeps, reference, conditions, members):
    """How many of `count` draws keep the prediction, for each of several rules."""
    coded = reference.apply(lambda c: c.cat.codes.where(c.notna()) if c.dtype == "category" else c)
    cells, random = coded.to_numpy(np.float32), np.random.default_rng(7)
    columns = np.array([reference.columns.get_loc(condition["name"]) for condition in conditions])
    order = np.argsort(cells, axis=0)
    in_order = np.take_along_axis(members, order.T[columns], axis=1)
    starts = in_order.argmax(axis=1)
    ends = starts + in_order.sum(axis=1)

    def hits_of(rules, count):
        if not len(rules):
            return np.zeros(0)
        rules = np.repeat(rules, count, axis=0)
        picked = random.integers(len(cells), size=len(rules))
        rows = cells[picked]
        for held in rules.T:
            # A condition goes together with any other on the same column.
            both = np.where(columns[rules] == columns[held, None], rules, held[:, None])
            broken = np.flatnonzero(~members[both, picked[:, None]].all(axis=1))
            column, both = columns[held[broken]], both[broken]
            ranks = random.integers(starts[both].max(axis=1), ends[both].min(axis=1))
            rows[broken, column] = cells[order[ranks, column], column]
        return keeps(rows).reshape(-1, count).sum(axis=1)

    return hits_of
