"""Several measures of how much each column matters, and where they disagree."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.dummy import DummyRegressor
from sklearn.inspection import permutation_importance

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.domains.fast_path import FastPath
from xai_desktop.engine.overview.effects import Effects
from xai_desktop.engine.overview.estimates import Estimate, mean_of
from xai_desktop.messages import Phrase, tr

REPEATS = 5
_VISIBLE_SHARE = 0.03
_FAR_APART = 3  # one share is so many times another
# By the other measure, and whether it is the higher.
_GAPS = {
    ("splits", True): Phrase(
        "“{name}” has {shap:percent} of mean |SHAP| and {share:percent} of the splits: columns "
        "with many values get split on often."
    ),
    ("gain", True): Phrase(
        "“{name}” has {shap:percent} of mean |SHAP| and {share:percent} of the gain: gain also "
        "counts what fitted noise in training."
    ),
    ("permutation", True): Phrase(
        "“{name}” has {shap:percent} of mean |SHAP| and {share:percent} by permutation: its pushes "
        "are the ones that prove right."
    ),
    ("permutation", False): Phrase(
        "“{name}” has {shap:percent} of mean |SHAP| and {share:percent} by permutation: the model "
        "uses it, but gains little by it."
    ),
}


@dataclass(frozen=True)
class Permuted:
    score: str  # its name
    rows: int
    drops: tuple[Estimate, ...]  # for each player; the interval is over the shuffles


@dataclass(frozen=True)
class Measure:
    key: str
    name: str
    meaning: str
    values: Floats | None  # for each player
    margins: Floats | None = None
    absent: str = ""  # why there are no values

    @property
    def shares(self) -> Floats:
        assert self.values is not None
        positive = np.maximum(self.values, 0)
        return positive / (positive.sum() or 1)


def permutation_steps(
    fast: FastPath, cells: Floats, truth: Floats, groups: Sequence[Sequence[int]]
) -> Iterator[float | Permuted]:
    """The share done and, last, how far the score drops when each player is shuffled."""
    name, measure = _scoring(fast, truth)
    unshuffled = measure(fast.outputs(cells))
    positions = np.arange(len(cells))[:, None]

    # scikit-learn shuffles row numbers, one repeat a call: joined columns then move together, and
    # the work can stop between model calls.
    def drop(group: Sequence[int], seed: int) -> float:
        def score(_estimator: object, order: Ints, _truth: Floats) -> float:
            if np.array_equal(order, positions):
                return unshuffled
            mixed = cells.copy()
            mixed[:, group] = cells[order, group]
            return measure(fast.outputs(mixed))

        found = permutation_importance(
            DummyRegressor(), positions, truth, scoring=score, n_repeats=1, random_state=seed
        )
        return float(found.importances_mean[0])

    drops = np.empty((len(groups), REPEATS))
    for step, (player, seed) in enumerate(np.ndindex(drops.shape)):
        yield step / drops.size
        drops[player, seed] = drop(groups[player], seed)
    yield Permuted(name, len(cells), tuple(filter(None, map(mean_of, drops))))


def auc(scores: Floats, positive: Mask) -> float:
    count = int(positive.sum())
    wins = rankdata(scores)[positive].sum() - count * (count + 1) / 2
    return float(wins / (count * (len(scores) - count)))


def _scoring(fast: FastPath, truth: Floats) -> tuple[str, Callable[[Floats], float]]:
    model = fast.model
    if model.classes is None:
        spread = truth.var() or 1
        return "R²", lambda scores: float(1 - ((scores[:, 0] - truth) ** 2).mean() / spread)
    if len(model.classes) == 2 and np.ptp(truth):
        return "AUC", lambda scores: auc(scores[:, 1], truth == 1)
    return tr("accuracy"), lambda scores: float((model.predicted(scores) == truth).mean())


def measures(
    effects: Effects,
    trees: Any,
    permuted: Permuted | None,
    no_permutation: str = "",
) -> list[Measure]:
    """`trees` is a tree model's `Importances`, or None."""

    def summed(values: Floats | Ints | None) -> Floats | None:
        if values is None:
            return None
        return np.array([values[group].sum() for group in effects.groups], dtype=np.float64)

    splits, gain = (summed(trees.splits), summed(trees.total_gain)) if trees else (None, None)
    average = None if gain is None or splits is None else gain / np.maximum(splits, 1)
    why = tr("This model stores no gains") if trees else tr("Needs a tree model")
    sizes = filter(None, map(effects.mean_push, range(len(effects.names))))
    margins = np.array([size.high - size.value for size in sizes])
    exact = len(effects.rows) == effects.total and effects.stderr is None
    drops = np.array(permuted.drops) if permuted else None
    score = permuted.score if permuted else tr("the score")
    return [
        Measure(
            "shap",
            tr("Mean |SHAP|"),
            tr("How far it moves a prediction on average."),
            effects.strength,
            None if exact or not len(margins) else margins,
        ),
        Measure(
            "permutation",
            tr("Permutation"),
            tr("How far {score} drops when its values are shuffled.", score=score),
            None if drops is None else drops[:, 0],
            None if drops is None else drops[:, 2] - drops[:, 0],
            no_permutation,
        ),
        Measure(
            "gain",
            tr("Total gain"),
            tr("How much all its splits helped in training."),
            gain,
            None,
            why,
        ),
        Measure(
            "average",
            tr("Average gain"),
            tr("How much one of its splits helped."),
            average,
            None,
            why,
        ),
        Measure(
            "splits", tr("Split count"), tr("How often the trees ask about it."), splits, None, why
        ),
    ]


def disagreements(names: Sequence[str], found: Sequence[Measure]) -> dict[int, str]:
    """A sentence for each player that the measures see differently, the widest gap first."""
    shares = {each.key: each.shares for each in found if each.values is not None}
    gaps: dict[int, tuple[float, str]] = {}
    for at, name in enumerate(names):
        shap = shares["shap"][at]
        for (key, higher), words in _GAPS.items():
            if key not in shares:
                continue
            large, small = (shares[key][at], shap) if higher else (shap, shares[key][at])
            if large >= _VISIBLE_SHARE * (1 + higher) and large > _FAR_APART * small:
                text = tr(words, name=name, shap=shap, share=shares[key][at])
                gaps[at] = large - small, text
    return {at: gaps[at][1] for at in sorted(gaps, key=lambda at: -gaps[at][0])}
