"""SP-LIME: the few instances whose explanations together cover the most of a model's behaviour.

A feature is what LIME's simple model sees: a word, or a range or level of a column.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.case import Case
from xai_desktop.engine.checks import whole
from xai_desktop.engine.neighborhoods.words import folded
from xai_desktop.engine.overview.estimates import Estimate, mean_of
from xai_desktop.engine.protocols import UserValue
from xai_desktop.engine.results import LimeResult, Notice, Part, Result, doubt_in
from xai_desktop.engine.steps import last
from xai_desktop.errors import XaiError

_MOST_FEATURES = 30
_NOISE = 1e-9  # of an explanation's largest weight


class PickedFeature(NamedTuple):
    name: str
    part_name: str  # the column or word that `name` speaks of
    importance: float  # the square root of its summed absolute weights
    weight: float  # the mean, where it has one
    count: int  # type: ignore[assignment]  # of explanations that give it a weight
    strongest: int  # the position of the instance where it weighs most
    interval: Estimate | None = None  # of the mean, over instances; one alone gives none


@dataclass(frozen=True, kw_only=True)
class PickResult(Result):
    method = "pick"
    rows: list[int]  # positions among the instances, in the order of picking
    curve: tuple[float, ...]  # the share of all importance that is covered after each pick
    chance: tuple[float, ...]  # what as many random picks cover on average
    explanations: tuple[LimeResult, ...]  # of the picked rows
    features: tuple[PickedFeature, ...]  # the most important first
    explained: int  # how many instances were picked from

    @property
    def coverage(self) -> float:
        return self.curve[-1]

    def to_dict(self) -> dict[str, Any]:
        return {
            **super().to_dict(),
            "rows": list(self.rows),
            "coverage": self.coverage,
            "curve": list(self.curve),
            "explanations": [result.to_dict() for result in self.explanations],
        }


def pick(
    case_of: Callable[[Any], Case],
    instances: Sequence[Any],
    count: int,
    seed: int,
    **lime_options: Any,
) -> PickResult:
    result = last(pick_steps(case_of, instances, count, seed, **lime_options))
    assert result is not None
    return result


def pick_steps(
    case_of: Callable[[Any], Case],
    instances: Sequence[Any],
    count: int,
    seed: int,
    **lime_options: Any,
) -> Iterator[PickResult | None]:
    """Yields None between model calls, and now and then the pick among the instances so far."""
    whole("count", count, 1)
    found: dict[int, LimeResult] = {}
    refusals: list[XaiError] = []
    preview, target = count, lime_options.get("target")
    for position, instance in enumerate(instances):
        try:
            case = case_of(instance)
            case.predict()
        except XaiError as error:  # such as an empty text, or a row that cannot be scored
            refusals.append(error)
            continue
        for snapshot in case.lime(seed=seed, **lime_options):
            found[position] = snapshot
            yield None
        if len(found) >= preview:
            preview *= 2
            progress = (position + 1) / len(instances)
            yield replace(_picked(found, count, target), done=False, progress=progress)
    if not found:
        raise (
            refusals[0] if refusals else XaiError("There is nothing to pick from. Give some rows.")
        )
    result = _picked(found, count, target)
    if refusals:
        text = "{left:,} of {total:,} were left out. {cause}"
        notice = Notice(
            "left-out", text, left=len(refusals), total=len(instances), cause=refusals[0]
        )
        result = replace(result, notices=(*result.notices, notice))
    yield result


def greedy_cover(has: csr_array, worth: Floats, count: int) -> tuple[list[int], list[float]]:
    """Rows of `has` (0 or 1), each adding the most `worth` not yet covered, and what each adds."""
    left, rows, gains = worth.astype(np.float64), list[int](), []
    for _ in range(min(count, has.shape[0])):
        added = has @ left
        added[rows] = -1
        rows.append(best := int(added.argmax()))
        gains.append(float(added[best]))
        left[has.indices[has.indptr[best] : has.indptr[best + 1]]] = 0
    return rows, gains


def feature_name(part: Part) -> str:
    return folded(part.name) if part.spans else part.label


def _picked(found: dict[int, LimeResult], count: int, target: UserValue) -> PickResult:
    positions, results = list(found), list(found.values())
    part_names, weights = _weights(results)
    names = list(part_names)
    sizes, has = abs(weights), (weights != 0).astype(np.float64)
    importance, holders = np.sqrt(sizes.sum(axis=0)), has.sum(axis=0)
    shares = importance / (importance.sum() or 1)
    rows, gains = greedy_cover(has, shares, count)
    # Drawn without replacement, the k-th pick lacks a feature with this chance.
    drawn = np.arange(len(rows))[:, None]
    missed = np.cumprod(np.maximum(1 - holders / (len(results) - drawn), 0), axis=0)
    means = weights.sum(axis=0) / np.maximum(holders, 1)
    top = np.argsort(-importance, kind="stable")[:_MOST_FEATURES]
    strongest = sizes[:, top].toarray().argmax(axis=0)
    return PickResult(
        target=None if target is None else results[0].target,
        seed=results[0].seed,
        model_rows=sum(result.model_rows for result in results),
        notices=(*filter(None, [doubt_in(results[0].notices)]), *_notices(results, bool(names))),
        class_words=results[0].class_words,
        settings={key: results[0].settings[key] for key in ("features", "samples")},
        predictor=results[0].predictor,
        rows=[positions[at] for at in rows],
        curve=tuple(np.minimum(np.cumsum(gains), 1).round(12).tolist()),
        chance=tuple(((1 - missed) @ shares).tolist()),
        explanations=tuple(results[at] for at in rows),
        features=tuple(
            PickedFeature(
                names[at],
                part_names[names[at]],
                importance[at],
                means[at],
                int(holders[at]),
                positions[row],
                mean_of(weights[:, [at]].data),
            )
            for at, row in zip(top, strongest, strict=True)
        ),
        explained=len(results),
    )


def _weights(results: Sequence[LimeResult]) -> tuple[dict[str, str], csr_array]:
    """The part's name for each feature's, and the weights as instances × features."""
    part_names: dict[str, str] = {}
    numbers: dict[str, int] = {}
    rows, columns, weights = [], [], []
    for row, result in enumerate(results):
        for part in result.parts:
            if abs(part.weight) > _NOISE * abs(result.parts[0].weight):
                rows.append(row)
                part_names.setdefault(name := feature_name(part), part.name)
                columns.append(numbers.setdefault(name, len(numbers)))
                weights.append(part.weight)
    shape = (len(results), len(numbers))
    return part_names, csr_array((weights, (rows, columns)), shape=shape, dtype=np.float64)


def _notices(results: Sequence[LimeResult], any_weight: bool) -> tuple[Notice, ...]:
    if not any_weight:
        text = "The model gives the same answer near every case, so there is nothing to cover."
        return (Notice("flat", text),)
    poor = sum(any(each.code == "poor-fit" for each in result.notices) for result in results)
    if 2 * poor <= len(results):
        return ()
    text = (
        "LIME fits poorly for {poor:,} of the {total:,} cases, so its weights miss much "
        "of what the model does. Take the pick as a starting point."
    )
    return (Notice("poor-fit", text, poor=poor, total=len(results)),)
