"""From Shapley values and denial rules to the principal reasons, and what to tell the officer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.results import Z95, Notice, Part, ShapResult, rerun_error
from xai_desktop.lending.decision import MAYBE_PROTECTED, PROHIBITED, Fact, Reason
from xai_desktop.lending.phrasing import Side, claimed_side, reason_text, side_of
from xai_desktop.lending.terms import Terms

MOST_REASONS, MOST_STRENGTHS = 4, 3
_NEGLIGIBLE = 0.01  # of the largest weight on the same side
_NEAR_TIE = 0.05  # of the larger of two weights


@dataclass(frozen=True, eq=False)
class Grounds:
    """One application, and how each column or group moved its score."""

    terms: Terms
    schema: Schema
    origin: Floats
    background: Floats
    facts: Sequence[Fact]
    shap: ShapResult

    def reasons(self, by_score: bool) -> tuple[tuple[Reason, ...], list[Notice]]:
        """Rules that deny come first. The model's reasons count only if its score declines."""
        hits = self.terms.denied(self.origin[None], self.schema)[:, 0]
        rules = [pair for pair, hit in zip(self.terms.denials, hits, strict=True) if hit]
        ruled = {at for at, _ in rules}
        ranked = [p for p in self._ranked(+1) if by_score and not ruled.issuperset(p.columns)]
        room = max(MOST_REASONS - len(rules), 0)
        reasons = [self._reason((at,), rule.reason) for at, rule in rules]
        reasons += [self._reason(part.columns, self._text(part), part) for part in ranked[:room]]
        # A prohibited column is looked for among the model's own four, even if rules took the room.
        principal = sorted(ruled.union(*(part.columns for part in ranked[:MOST_REASONS])))
        notices = [*self._protection(principal), *self._near_ties(ranked[: room + 1], room)]
        if by_score and not reasons:
            notice = Notice(
                "no-reasons",
                "Nothing counts against this applicant more than against the comparison group. "
                'In the policy, compare with those just approved (reference = "near-cutoff"), '
                "or add a reason of your own.",
            )
            notices.append(notice)
        return tuple(reasons), notices

    def strengths(self, reasons: Sequence[Reason]) -> tuple[Reason, ...]:
        """Protected columns and missing values are never praised."""
        blamed = {name for reason in reasons for name in reason.columns}

        def is_mentionable(at: int) -> bool:
            guarded = self.terms.features[at].is_protected
            return not (guarded or self.terms.looks_personal(at) or self.facts[at].name in blamed)

        parts = [
            part
            for part in self._ranked(-1)
            if all(map(is_mentionable, part.columns))
            and any(self.facts[at].value is not None for at in part.columns)
        ]
        return tuple(self._reason(p.columns, self._label(p), p) for p in parts[:MOST_STRENGTHS])

    def _ranked(self, sign: int) -> list[Part]:
        # Rounded, so that equal weights keep the columns' order on every machine.
        parts = sorted(
            self.shap.parts, key=lambda part: (-round(sign * part.weight, 9), part.columns)
        )
        least = max(_NEGLIGIBLE * sign * parts[0].weight, 1e-9)
        # The policy fixes the rows that are compared with, so their choice removes no reason.
        return [
            part
            for part in parts
            if sign * part.weight
            > max(least, Z95 * rerun_error(part.stderr, part.background_stderr))
        ]

    def _group(self, columns: Sequence[int]) -> str | None:
        return next((name for name, its in self.terms.groups.items() if its == [*columns]), None)

    def _reason(self, columns: Sequence[int], text: str, part: Part | None = None) -> Reason:
        facts, group = [self.facts[at] for at in columns], self._group(columns)
        return Reason(
            name=facts[0].name if group is None else group,
            value=facts[0].value if group is None else tuple(fact.value for fact in facts),
            weight=part.weight if part else None,
            stderr=part.stderr if part else 0.0,
            background_stderr=part.background_stderr if part else 0.0,
            text=text,
            columns=tuple(fact.name for fact in facts),
        )

    def _label(self, part: Part) -> str:
        if (group := self._group(part.columns)) is None:
            return self.facts[part.columns[0]].label
        return self.terms.policy.groups[group].label or group

    def _side(self, at: int) -> Side:
        return side_of(self.schema.columns[at], self.origin[at], self.background[:, at])

    def _text(self, part: Part) -> str:
        if (group := self._group(part.columns)) is None:
            at = part.columns[0]
            column, feature = self.schema.columns[at], self.terms.features[at]
            return reason_text(
                column, feature, self.facts[at], self.origin[at], self.background[:, at]
            )
        wording = self.terms.policy.groups[group].reason
        sides = [self._side(at) for at in part.columns if self.schema.columns[at].numeric]
        claim = claimed_side(wording)
        if wording and (claim is None or not sides or claim in sides):
            return wording
        return f"{self._label(part)} counted against the application"

    def _protection(self, principal: Sequence[int]) -> Iterator[Notice]:
        names, features = self.schema.names, self.terms.features
        if barred := [names[at] for at in principal if features[at].protected == "prohibited"]:
            yield Notice(
                PROHIBITED,
                "This decision rests on {names:quoted}, which the policy prohibits as a reason. "
                "No letter can be issued. Escalate the case to compliance.",
                names=barred,
            )
        if suspect := [names[at] for at in principal if self.terms.looks_personal(at)]:
            yield Notice(
                MAYBE_PROTECTED,
                "The reasons include {names:quoted}, which may be protected by law. Ask "
                "compliance before sending a letter, and set “protected” in the policy.",
                names=suspect,
            )

    def _near_ties(self, ranked: Sequence[Part], room: int) -> Iterator[Notice]:
        for place, (first, second) in enumerate(pairwise(ranked), 1):
            doubt = self.shap.margin_between(first, second)
            if first.weight - second.weight <= max(doubt, _NEAR_TIE * first.weight):
                pair = self._label(first), self._label(second)
                if place == room:
                    yield Notice(
                        "near-tie",
                        "{pair:quoted} weigh almost the same, so the second narrowly missed the "
                        "list.",
                        pair=pair,
                    )
                else:
                    yield Notice(
                        "near-tie",
                        "{pair:quoted} weigh almost the same, so either may lead.",
                        pair=pair,
                    )
