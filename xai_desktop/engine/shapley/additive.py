"""Models that are a sum of one effect a player, as scorecards and GAMs are. Probing finds them.

If f is such a sum, two rows give the same total however their cells are dealt between them:
f(u) + f(v) = f(u with some of v) + f(v with those of u). The sum may also be in log-odds, behind a
probability. What concerns the model or the background is worked out once, and kept.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import logit

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.reference import Reference
from xai_desktop.engine.domains.fast_path import FastPath
from xai_desktop.engine.neighborhoods.table import player_numbers
from xai_desktop.engine.shapley.contrast import Output, output_in
from xai_desktop.engine.shapley.dealing import (
    MOST_PARTNERS,
    Partners,
    deals,
    partners_of,
    rare_rows,
    unusual,
)
from xai_desktop.engine.shapley.sample import BackgroundSample, unless_refused
from xai_desktop.engine.shapley.sums import MOST_LOG_ODDS, EffectTable, Sums
from xai_desktop.engine.steps import Work

_MOST_REAL_PAIRS, _RARE_PAIRS = 4096, 1024
_PARTNERS_OF_ONE, _PARTNERS_OF_MANY = 24, 4
_DOUBLE_ROUNDING, _SINGLE_ROUNDING = 1e-11, 5e-7
_MOST_SLACK = 1e-3  # in log-odds; beyond it, a probability is too near 0 or 1 to be read
_ROWS_A_STEP = 65_536
_MOST_KEPT = 8

T = TypeVar("T")
Link = Literal["identity", "logistic"]


class Readings(NamedTuple):
    """Outputs on the scale on which they may add up, and what rounding may have done to each."""

    values: Floats
    slack: Floats

    def at(self, where: object) -> "Readings":
        return Readings(self.values[where], self.slack[where])  # type: ignore[call-overload]


class RowEffects(NamedTuple):
    """Some rows' effects, rows × players, as differences from the output at the anchor row."""

    level: float
    of: Floats
    logistic: bool


@dataclass(eq=False)
class _Finding:
    """A verdict on the model, or the table of one background."""

    logistic: bool
    background: Floats | None
    found: Any
    model_rows: int

    def is_about(self, logistic: bool, background: Floats | None) -> bool:
        if background is None or self.background is None or background is self.background:
            return logistic == self.logistic and background is self.background
        return logistic == self.logistic and np.array_equal(background, self.background, True)


@dataclass(eq=False)
class _Known:
    signature: Floats | None = None  # the answers which show if a function has been changed
    findings: list[_Finding] = field(default_factory=list)


_KNOWN: WeakKeyDictionary[FastPath, dict[object, _Known]] = WeakKeyDictionary()


class Probe:
    """Asks whether one output of a model is such a sum."""

    def __init__(
        self,
        reference: Reference,
        fast: FastPath,
        groups: Sequence[Sequence[int]],
        output: Output,
        raw: bool,
    ) -> None:
        self._reference, self._fast, self._groups = reference, fast, groups
        self._owners, self._output = player_numbers([list(each) for each in groups]), output
        self._raw = raw and fast.model.margin is not None
        key = (self._owners.tobytes(), output, self._raw, fast.compiled is None)
        self._known = _KNOWN.setdefault(fast, {}).setdefault(key, _Known())
        # The model rows that its answers rest on. What is kept counts as if it were asked again, so
        # that no result depends on those before it.
        self.rows = 0
        self._counted: set[_Finding] = set()

    @property
    def first_cost(self) -> int:
        """The model rows that the verdict takes."""
        return 4 * (min(self._reference.count // 2, _MOST_REAL_PAIRS) + _RARE_PAIRS)

    @property
    def rows_each(self) -> int:
        return 1 + len(self._groups) + 2 * _PARTNERS_OF_MANY

    @property
    def _partners(self) -> Partners:
        return partners_of(self._reference, self._groups, self._owners)

    def link(self) -> Work[Link | None]:
        """The scale on which the model is a sum, if there is one."""
        found = yield from self._effects(self._reference.cells[:2])
        return found and ("logistic" if found.logistic else "identity")

    def sums(
        self, rows: Floats, background: Floats | None, sample: BackgroundSample | None
    ) -> Work[Sums | None]:
        """None if the model is no sum. The effects are NaN for a row around which it is none."""
        assert background is not None
        if (found := (yield from self._effects(rows))) is None:
            return None
        if (table := (yield from self._table(background, found.logistic))) is None:
            return None
        scouts = None
        if sample and len(sample.scouts.cells):
            scouts = yield from self._table(sample.scouts.cells, found.logistic)
        return Sums(*found, table, sample, scouts)

    def _effects(self, rows: Floats) -> Work[RowEffects | None]:
        partners = _PARTNERS_OF_ONE if len(rows) == 1 else _PARTNERS_OF_MANY
        # A copy cannot change, so only a function needs watching.
        sentinels = self._partners.sentinels[: 0 if self._fast.compiled else None]
        if (answers := (yield from self._around(rows, partners, sentinels))) is None:
            return None
        signature, answers, known = (
            answers[: len(sentinels)],
            answers[len(sentinels) :],
            self._known,
        )
        if known.signature is None or not np.allclose(signature, known.signature, 1e-5, 1e-12):
            known.signature, known.findings = signature.copy(), []
        for logistic in (False, True):
            found = self._checked(answers, len(rows), partners, logistic)
            if found is None or np.isnan(found.of[:, 0]).all():
                continue
            if not (yield from self._kept(logistic, None, partial(self._is_sum, logistic))):
                continue
            # The verdict saw no value like theirs.
            if len(new := np.flatnonzero(unusual(self._reference, rows))):
                more = yield from self._around(rows[new], MOST_PARTNERS, rows[:0])
                again = self._checked(more, len(new), MOST_PARTNERS, logistic)
                found.of[new] += 0 * again.of if again else np.nan
            return found
        return None

    def _table(self, background: Floats, logistic: bool) -> Work[EffectTable | None]:
        """None unless each background row's effects add up to its output."""
        return self._kept(logistic, background, partial(self._tabulate, background, logistic))

    def _kept(
        self, logistic: bool, background: Floats | None, work: Callable[[], Work[T]]
    ) -> Work[T]:
        findings, before = self._known.findings, self.rows
        finding = next((each for each in findings if each.is_about(logistic, background)), None)
        if finding is None:
            found = yield from work()
            finding = _Finding(logistic, background, found, self.rows - before)
        elif finding not in self._counted:
            self.rows += finding.model_rows
        self._counted.add(finding)
        others = [each for each in findings if each is not finding]
        self._known.findings = [finding, *others[: _MOST_KEPT - 1]]
        return finding.found

    def _around(self, rows: Floats, partners: int, first: Floats) -> Work[Floats | None]:
        """`first`, the anchor, the partners; then each row whole, player by player, and dealt."""
        anchor, others, dealt, _ = self._partners
        others, dealt = others[:partners], dealt[:partners]
        alone = self._owners == np.arange(len(self._groups))[:, None]
        held = np.vstack([np.ones_like(alone[:1]), alone, dealt, ~dealt])
        rest = np.vstack([np.tile(anchor, (1 + len(alone), 1)), others, others])
        found, step = [], max(_ROWS_A_STEP // len(held), 1)
        for at in range(0, len(rows), step):
            cells = np.where(held, rows[at : at + step, None], rest).reshape(-1, len(anchor))
            cells = cells if at else np.vstack([first, anchor, others, cells])
            if (answers := (yield from self._ask(cells))) is None:
                return None
            found.append(answers)
        return np.concatenate(found)

    def _checked(
        self, answers: Floats | None, count: int, partners: int, logistic: bool
    ) -> RowEffects | None:
        if (readings := self._readings(answers, logistic)) is None:
            return None
        players = len(self._groups)
        anchor, others = readings.at(0), readings.at(slice(1, 1 + partners))
        own = Readings(*(each[1 + partners :].reshape(count, -1) for each in readings))
        whole, alone = own.at(np.s_[:, :1]), own.at(np.s_[:, 1 : 1 + players])
        one, other = (
            own.at(np.s_[:, 1 + players + at : 1 + players + at + partners]) for at in (0, partners)
        )
        effects = alone.values - anchor.values
        holds = _add_up(effects, alone.slack, anchor, whole.at(np.s_[:, 0]), logistic)
        holds &= _balance(whole, others, one, other).all(axis=1)
        return RowEffects(float(anchor.values), np.where(holds[:, None], effects, np.nan), logistic)

    def _is_sum(self, logistic: bool) -> Work[bool]:
        """On pairs of rows made of rare values, then on pairs of real rows."""
        random, cells = np.random.default_rng(1), self._reference.cells
        pairs = min(len(cells) // 2, _MOST_REAL_PAIRS)
        real = cells[random.permutation(len(cells))[: 2 * pairs]]
        for rows in filter(
            len, (rare_rows(self._reference, self._groups, 2 * _RARE_PAIRS, random), real)
        ):
            first, second = np.split(rows, 2)
            dealt = deals(self._owners, len(first), random)
            mixes = [np.where(dealt, first, second), np.where(dealt, second, first)]
            readings = self._readings((yield from self._ask(np.vstack([rows, *mixes]))), logistic)
            if readings is None:
                return False
            fours = Readings(*(each.reshape(4, -1) for each in readings))
            if not _balance(*map(fours.at, range(4))).all():
                return False
        return True

    def _tabulate(self, background: Floats, logistic: bool) -> Work[EffectTable | None]:
        anchor, count = self._partners.anchor, len(background)
        wholes = self._readings((yield from self._ask(np.vstack([anchor, background]))), logistic)
        if wholes is None:
            return None
        effects, slack = np.empty((2, count, len(self._groups)))
        waiting: list[tuple[int, Floats, Ints]] = []
        for player, group in enumerate(self._groups):
            own = np.ascontiguousarray(background[:, group])
            packed = own.view(np.dtype((np.void, own[0].nbytes))).ravel()
            _, first, copies = np.unique(packed, return_index=True, return_inverse=True)
            waiting.append(
                (player, np.where(self._owners == player, background[first], anchor), copies)
            )
            sizes = [len(cells) for _, cells, _ in waiting]
            if sum(sizes) < _ROWS_A_STEP and player < len(self._groups) - 1:
                continue
            answers = yield from self._ask(np.vstack([cells for _, cells, _ in waiting]))
            if (readings := self._readings(answers, logistic)) is None:
                return None
            for (at, _, copies), start in zip(waiting, np.cumsum([0, *sizes]), strict=False):
                effects[:, at], slack[:, at] = readings.at(start + copies)
            waiting = []
        effects -= wholes.values[0]
        if not _add_up(effects, slack, wholes.at(0), wholes.at(slice(1, None)), logistic).all():
            return None
        return EffectTable(effects, effects.mean(axis=0))

    def _ask(self, cells: Floats) -> Work[Floats | None]:
        def answers() -> Work[Floats]:
            step, found = self._fast.model.rows_per_call("table"), []
            for start in range(0, len(cells), step):
                found.append(self._fast.outputs(cells[start : start + step], self._raw))
                self.rows += len(found[-1])
                yield None
            return np.concatenate(found)

        return unless_refused(answers())

    def _readings(self, answers: Floats | None, logistic: bool) -> Readings | None:
        if answers is None:
            return None
        # One class's probability is often worked out from the other's, in double precision.
        with np.errstate(over="ignore"):
            single = (answers.astype(np.float32) == answers).all(axis=0).any()
        whole = (answers == answers.round()).all()
        rounding = _SINGLE_ROUNDING if single and not whole else _DOUBLE_ROUNDING
        outputs = output_in(answers, self._output)
        if not logistic:
            # A sum near 0 may have had large terms, but one huge output excuses no other.
            sizes = np.abs(answers[:, np.atleast_1d(self._output)]).sum(axis=1)
            return Readings(outputs, rounding * (sizes + np.quantile(sizes, 0.9)))
        if outputs.min() < 0 or outputs.max() > 1:
            return None
        # A probability of 1, as a knock-out rule gives, bounds the log-odds from one side still.
        low, values, high = (
            logit((outputs + error).clip(0, 1)).clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)
            for error in (-rounding, 0, rounding)
        )
        values = np.where(high - low <= 2 * _MOST_SLACK, values, (low + high) / 2)
        slack = (high - low) / 2 + rounding * np.abs(values)
        return Readings(values, slack)


def _balance(first: Readings, second: Readings, one: Readings, other: Readings) -> Mask:
    gap = first.values + second.values - one.values - other.values
    return np.abs(gap) <= first.slack + second.slack + one.slack + other.slack


def _add_up(
    effects: Floats, slack: Floats, anchor: Readings, whole: Readings, logistic: bool
) -> Mask:
    allowed = slack.sum(axis=1) + effects.shape[1] * anchor.slack
    readable = slack.max(axis=1) + anchor.slack <= (_MOST_SLACK if logistic else np.inf)
    gaps = anchor.values + effects.sum(axis=1) - whole.values
    return readable & (np.abs(gaps) <= allowed + whole.slack)
