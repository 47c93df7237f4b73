"""A reason's sentence: the lender's own where the facts bear it out, and else a neutral one."""

from collections.abc import Sequence

from xai_desktop.lending.claims import denied_side, is_negated
from xai_desktop.lending.decision import Neutral
from xai_desktop.lending.direction import Directions, Side
from xai_desktop.lending.phrasing import by_code
from xai_desktop.lending.policy import Feature, ReasonGroup
from xai_desktop.lending.submission import Submission
from xai_desktop.lending.traits import plain_words
from xai_desktop.messages import Phrase, tr

# A label may be a plural, so no verb agrees with it.
NEUTRAL: dict[str, Phrase] = {
    "high": Phrase("{label}: higher than for most comparable applicants"),
    "low": Phrase("{label}: lower than for most comparable applicants"),
    "missing": Phrase("{label}: this information was not provided"),
    "other": Phrase("{label} counted against the application"),
}
_STATED: dict[str, Side] = {"high": "high", "low": "low", "down": "high", "up": "low"}
_NOTHING = ("0", "false", "n", "no", "none", "nein", "keine", "non", "aucun", "ninguno")


def _stated_side(feature: Feature) -> Side | None:
    """The side that the policy gives to its plain `reason`."""
    return _STATED.get(feature.reason_when) or _STATED.get(feature.change)


class Sentences:
    def __init__(self, given: Submission, directions: Directions) -> None:
        self._given, self._directions = given, directions

    def of_column(self, at: int) -> tuple[str, Neutral]:
        fact, feature = self._given.facts[at], self._given.terms.features[at]
        if wording := feature.reason_missing if fact.value is None else self._own(at, feature):
            return wording, ""
        kind: Neutral = "missing" if fact.value is None else "other"
        # “Higher” is no word for a date.
        side = self._directions.fault(at) if self._given.schema.columns[at].numeric else None
        if side and self._directions.is_past_most(at, side):
            kind = side
        return tr(NEUTRAL[kind], label=fact.label), kind

    def of_group(
        self, group: ReasonGroup, label: str, columns: Sequence[int]
    ) -> tuple[str, Neutral]:
        are_gaps = set(columns) <= set(self._given.gaps)
        if group.reason and not are_gaps and self._fits_group(group, columns):
            return group.reason, ""
        kind: Neutral = "missing" if are_gaps else "other"
        return tr(NEUTRAL[kind], label=label), kind

    def _own(self, at: int, feature: Feature) -> str:
        if wording := by_code(feature.reason_for, self._given.facts[at].value):
            return wording
        side = self._directions.fault(at)
        if wording := {"high": feature.reason_high, "low": feature.reason_low}.get(side or "", ""):
            return wording
        if feature.reason_when:
            return feature.reason if feature.reason_when in ("any", side) else ""
        fits = feature.reason and self._is_adverse(at, _stated_side(feature), feature.reason)
        return feature.reason if fits else ""

    def _is_adverse(self, at: int, stated: Side | None, wording: str = "") -> bool:
        """Whether the value is on the side that the policy states, or else that the model fears."""
        column, value = self._given.schema.columns[at], self._given.facts[at].value
        if column.nominal:
            return self._is_adverse_category(at, wording)
        side, denied = self._directions.fault(at), denied_side(wording) if column.numeric else None
        if side is None or side == denied:
            return False
        if stated:
            return side == stated
        # With no direction given, the wording may well name a thing that they do not have.
        return bool(value) and self._directions.adverse_sides(at) - {denied} == {side}

    def _is_adverse_category(self, at: int, wording: str) -> bool:
        feature, fact = self._given.terms.features[at], self._given.facts[at]
        column, words = self._given.schema.columns[at], f" {plain_words(wording)} "
        named = [
            level
            for level in column.levels
            for name in (str(level), by_code(feature.names, level))
            if len(spelled := plain_words(name)) > 2 and f" {spelled} " in words
            if spelled not in plain_words(fact.label) and spelled not in _NOTHING
        ]
        if named and (fact.value in named) == is_negated(wording):
            return False
        best = {"up": feature.choices[-1:], "down": feature.choices[:1]}.get(feature.change, ())
        if fact.value in best or plain_words(str(fact.value)) in _NOTHING:
            return False
        return self._directions.is_adverse_level(at)

    def _fits_group(self, group: ReasonGroup, columns: Sequence[int]) -> bool:
        """The wording may be about any of the columns, so none may speak against it."""
        given, directions = self._given, self._directions
        stated = {at: self._side_in_group(at) for at in columns}
        gaps = set(columns) & set(given.gaps)
        harms = {at: directions.harm(at) for at in columns}
        worst = max(harms.values())
        blamed = (at for at, harm in harms.items() if harm == worst or (stated[at] and harm > 0))
        if not any(at not in gaps and self._is_adverse(at, stated[at]) for at in blamed):
            return False
        if group.any_column:
            return True
        for at, side in stated.items():
            if side and (at in gaps or directions.side(at) not in (side, None)):
                return False
        numbers = [at for at in columns if given.schema.columns[at].numeric]
        denied = denied_side(group.reason) if numbers else None
        return not denied or any(directions.fault(at) not in (denied, None) for at in numbers)

    def _side_in_group(self, at: int) -> Side | None:
        feature = self._given.terms.features[at]
        if self._given.schema.columns[at].nominal:
            return None
        if bool(feature.reason_high) != bool(feature.reason_low):
            return "high" if feature.reason_high else "low"
        return _stated_side(feature)
