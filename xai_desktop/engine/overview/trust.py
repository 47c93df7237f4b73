"""Whether one case's explanations hold up: against each other, and against the model.

The deletion curve takes parts away, those that a method credits most first, and asks the model
again. A faithful ranking brings the score down sooner than a random one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.case import Case
from xai_desktop.engine.neighborhoods.base import Game
from xai_desktop.engine.protocols import UserValue
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import LimeResult, Notice, Part, ShapResult, Units, doubt_in
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.engine.shapley.sampled import least_budget
from xai_desktop.engine.steps import Work
from xai_desktop.messages import Message, Phrase, joined

LEADING = 3  # how many parts count as a method's leading ones
_MOST_STEPS = 10
_MOST_BACKGROUND = 100
_SLIGHT = 0.15  # of a method's largest weight
Concord = Literal["agree", "opposite", "shap", "lime", "anchor"]  # a method: it alone leads


@dataclass(frozen=True)
class Opinion:
    """What each method says about one part. Weights are shares of the method's largest."""

    part: Part
    shap: float
    lime: float
    anchored: bool
    verdict: Concord


@dataclass(frozen=True)
class Deletion:
    method: str
    scores: Floats  # after each count of `Trust.removed`
    beats: int  # of the random orders, by the area under the curve


@dataclass(frozen=True, kw_only=True)
class Trust:
    target: UserValue  # as it is shown
    doubt: Notice | None = None
    units: Units
    opinions: tuple[Opinion, ...]
    has_anchor: bool  # False where the anchor is about another of several classes
    other_shap: bool = False  # whether the one on screen answers another question
    background_rows: int
    seed: int
    removed: tuple[int, ...] = ()
    deletions: tuple[Deletion, ...] = ()
    random: Floats | None = None  # orders × steps
    done: bool = False

    @property
    def agreement(self) -> str:
        return joined(*self.agreement_messages()).text

    def agreement_messages(self) -> Iterator[Message]:
        def named(verdict: str) -> Message | None:
            parts = [each.part for each in self.opinions if each.verdict == verdict]
            if parts and parts[0].segment is not None:  # the chart shows which
                return Phrase(("{count} region", "{count} regions"), count=len(parts))
            return (
                Phrase("{names:quoted,3}", names=[each.name for each in parts]) if parts else None
            )

        if not self.opinions:
            yield Message("no-weights", "No method gives any part a weight.")
            return
        agreed = [each for each in self.opinions if each.verdict == "agree"]
        if not (names := named("agree")):
            yield Message("no-lead", "The methods share no lead.")
        elif self.has_anchor and all(each.anchored for each in agreed):
            yield Message("all-agree", "All three methods agree on {names}.", names=names)
        else:
            yield Message("agree", "SHAP and LIME agree on {names}.", names=names)
        if names := named("opposite"):
            yield Message("opposite", "SHAP and LIME point opposite ways on {names}.", names=names)
        for verdict, method in (("shap", "SHAP"), ("lime", "LIME")):
            if names := named(verdict):
                yield Message(
                    "alone", "{method} makes more of {names}.", method=method, names=names
                )
        if names := named("anchor"):
            yield Message("anchor-needs", "The anchor also needs {names}.", names=names)
        if self.has_anchor and not any(each.anchored for each in self.opinions):
            yield Message("empty-rule", "The anchor holds no part fixed.")
        if self.other_shap:
            yield Message("other-shap", "Like LIME, SHAP is here of one class, against all rows.")

    @property
    def order_matters(self) -> bool:
        if self.random is None:
            return False
        return bool(np.ptp([*self.random, *(each.scores for each in self.deletions)], axis=0).any())

    @property
    def faithful(self) -> bool:
        """Whether both rankings do better than three in four random orders."""
        orders = 0 if self.random is None else len(self.random)
        return bool(self.deletions) and all(4 * each.beats >= 3 * orders for each in self.deletions)

    @property
    def faithfulness(self) -> str:
        return joined(self.faithfulness_message()).text

    def faithfulness_message(self) -> Message | None:
        if self.random is None:
            return None
        if not self.order_matters:
            return Message("any-order", "The order of taking parts away makes no difference here.")
        shap, lime = self.deletions
        return Message(
            "deletion",
            "Taking parts away in SHAP's order lowers the score at least as fast as {shap} "
            "of {orders} random orders; in LIME's, as fast as {lime}.",
            shap=shap.beats,
            orders=len(self.random),
            lime=lime.beats,
        )


def trust_steps(
    case: Case, shap: ShapResult, lime: LimeResult, anchor: AnchorResult, orders: int = 20
) -> Iterator[Trust | None]:
    """The comparison at once, again after each model call, and last with the deletion curves."""
    is_plain = shap.versus is None and shap.comparison is None
    if not is_plain:  # LIME and the anchor are about one class, among all rows
        kept = {key: shap.settings.get(key) for key in ("units", "budget", "seed")}
        if kept["budget"] and case.neighborhood.masked:  # a network's may have ended on fewer
            kept["budget"] = max(shap.settings["budget"], least_budget(len(case.parts)))
        for shap in case.shap(shap.target, **kept):  # noqa: B007, B020
            yield None
    background = min(shap.background_rows or _MOST_BACKGROUND, _MOST_BACKGROUND)
    game = case.neighborhood.game(background, shap.seed)
    by_shap, by_lime = (_by_player(game.players, result.parts) for result in (shap, lime))
    has_anchor = anchor.target == shap.target or len(case.model.classes or ()) == 2
    held = [replace(clause.part, weight=1.0) for clause in anchor.clauses if has_anchor]
    trust = Trust(
        target=shap.called(shap.target),
        doubt=doubt_in(shap.notices),
        units=case.predict().units,
        opinions=_opinions(game.players, by_shap, by_lime, _by_player(game.players, held) > 0),
        has_anchor=has_anchor,
        other_shap=not is_plain,
        background_rows=0 if game.background is None else game.copies,
        seed=shap.seed,
    )
    yield trust
    count, random = len(game.players), np.random.default_rng(shap.seed)
    removed = np.unique(np.linspace(0, count, _MOST_STEPS + 1).round().astype(np.intp))
    ranked = [np.argsort(-weights, kind="stable") for weights in (by_shap, by_lime)]
    queues = np.array([*ranked, *(random.permutation(count) for _ in range(orders))])
    output = 0 if shap.target is None else case.model.class_index(shap.target)
    scores = np.empty((len(queues), len(removed)))
    for _ in _delete(Query(case.neighborhood), game, output, queues, removed, scores):
        yield trust
    areas = np.asarray(np.trapezoid(scores, removed))
    slack = 1e-9 * np.abs(areas).max()
    deletions = tuple(
        Deletion(name, scores[at], int((areas[at] <= areas[2:] + slack).sum()))
        for at, name in enumerate(("SHAP", "LIME"))
    )
    steps = tuple(removed.tolist())
    yield replace(trust, removed=steps, deletions=deletions, random=scores[2:], done=True)


def _delete(
    query: Query, game: Game, output: int, queues: Ints, removed: Ints, scores: Floats
) -> Work[None]:
    """Fills `scores` with the mean output once each count of each queue's players is gone."""
    kept = np.argsort(queues, axis=1)[:, None, :] >= removed[None, :, None]
    masks, copies = np.unique(kept.reshape(-1, queues.shape[1]), axis=0, return_inverse=True)
    outputs = yield from query.outputs(game.compose(masks))
    scores[:] = (
        outputs[:, output].reshape(len(masks), -1).mean(axis=1)[copies].reshape(scores.shape)
    )


def _by_player(players: Sequence[Part], parts: Sequence[Part]) -> Floats:
    """Summed for each player, as a rule may bound several of its columns. The largest is ±1."""
    owners = {column: player.index for player in players for column in player.columns}
    weights = np.zeros(len(players))
    for part in parts:
        weights[owners[part.columns[0]] if part.columns else part.index] += part.weight
    return weights / (np.abs(weights).max() or 1)


def _opinions(
    players: Sequence[Part], shap: Floats, lime: Floats, anchored: Mask
) -> tuple[Opinion, ...]:
    def leading(weights: Floats) -> set[int]:
        first = np.argsort(-np.abs(weights), kind="stable")[:LEADING]
        return {int(at) for at in first if abs(weights[at]) >= _SLIGHT}

    def verdict(at: int) -> Concord:
        sizes = abs(shap[at]), abs(lime[at])
        if at not in leaders:
            return "anchor"
        if min(sizes) >= _SLIGHT and shap[at] * lime[at] < 0:
            return "opposite"
        if shap[at] * lime[at] > 0 and min(sizes) >= max(sizes) / 3:
            return "agree"
        return "shap" if sizes[0] > sizes[1] else "lime"

    leaders = leading(shap) | leading(lime)
    shown = sorted(
        leaders | set(np.flatnonzero(anchored).tolist()),
        key=lambda at: -abs(shap[at]) - abs(lime[at]),
    )
    return tuple(
        Opinion(players[at], float(shap[at]), float(lime[at]), bool(anchored[at]), verdict(at))
        for at in shown
    )
