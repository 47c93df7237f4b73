"""What happened in a period, counted application by application."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from xai_desktop.lending.audit.amendments import Amendment
from xai_desktop.lending.audit.chronicle import Episode
from xai_desktop.lending.audit.merging import Filed
from xai_desktop.lending.audit.notices import LateNotice, is_notice, late_notices, without_repeats
from xai_desktop.lending.audit.period import Period
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.decision import Outcome
from xai_desktop.lending.outcomes import ADVERSE, price
from xai_desktop.lending.screen_words import ScreenWords
from xai_desktop.messages import tr

OWN_REASON = "A reason of the officer's own"
_NAMELESS = "[name]"

Step = tuple[Filed, Episode]


class OverrideMade(NamedTuple):
    filed: Filed
    officer: str  # who first signed it off; until then, who entered it
    note: str | None  # None if it is erased, or cannot be read
    stands: bool  # at the period's end
    is_signed: bool


class CorrectionMade(NamedTuple):
    filed: Filed
    before: Outcome
    amendments: list[Amendment] | None  # None if they are erased, or cannot be read
    is_first: bool = False  # of the application's entries, so the earlier values are in none


class Awaited(NamedTuple):
    filed: Filed
    since: date


@dataclass
class ReasonCount:
    applications: int = 0
    first: int = 0  # in which it is the first reason
    notified: int = 0  # whose letter is signed
    is_neutral: bool = False


@dataclass
class PeriodTally:
    period: Period
    today: date
    finals: list[Filed] = field(default_factory=list)  # each application's last entry that stands
    carried: int = 0  # applications first entered before the period
    tiers: Counter[str] = field(default_factory=Counter)  # of approvals
    reasons: dict[str, ReasonCount] = field(default_factory=dict)
    own_reasons: list[tuple[Filed, str]] = field(default_factory=list)
    unknown_reasons: int = 0  # applications whose reasons are erased, or cannot be read
    served: Counter[str] = field(default_factory=Counter)  # applications, by officer
    overrides: list[OverrideMade] = field(default_factory=list)
    corrections: list[CorrectionMade] = field(default_factory=list)
    late: list[LateNotice] = field(default_factory=list)
    waiting: list[Awaited] = field(default_factory=list)
    erasures: list[Filed] = field(default_factory=list)

    @property
    def outcomes(self) -> Counter[Outcome]:
        return Counter(each.entry.outcome for each in self.finals)

    def add(self, application: Sequence[Filed], steps: Sequence[Step]) -> None:
        """`steps` are its entries within the period, without erasures."""
        past = [each for each in application if each.day <= self.period.end]
        erasures = [each for each in past if each.entry.kind == "erasure"]
        self.erasures += [each for each in erasures if each.day in self.period]
        self.late += late_notices(application, self.period, self.today)
        if past and not erasures and past[-1].entry.waiting:
            began = max((at for at, it in enumerate(past, 1) if not it.entry.waiting), default=0)
            self.waiting.append(Awaited(past[-1], past[began].day))
        if steps:
            self.carried += past[0].day < self.period.start
            self.served.update({filed.entry.officer for filed, _ in steps})
            standing = without_repeats([filed for filed, _ in steps])[-1]
            self._add_final(*next(step for step in steps if step[0] is standing))
            self._add_overrides(steps)
            self.corrections += [_correction(*each) for each in steps if _corrects(*each)]

    def _add_final(self, filed: Filed, episode: Episode) -> None:
        self.finals.append(filed)
        work, outcome = episode.work, filed.entry.outcome
        if outcome == "approved":
            tier = work and price(work.policy, work.decision, work.review)
            self.tiers[tier.name if tier else filed.entry.tier] += 1
        if outcome not in ADVERSE:
            return
        if work is None:
            self.unknown_reasons += 1
            return
        words = ScreenWords(work.policy)
        given = {
            words.reason(it.text, it.neutral): bool(it.neutral) for it in work.decision.reasons
        }
        if own := work.review.reason.strip():
            given[tr(OWN_REASON)] = False
            self.own_reasons.append((filed, nameless(own, work)))
        for place, (text, is_neutral) in enumerate(given.items()):
            count = self.reasons.setdefault(text, ReasonCount(is_neutral=is_neutral))
            count.applications += 1
            count.first += not place
            count.notified += is_notice(filed)

    def _add_overrides(self, steps: Sequence[Step]) -> None:
        """The entries that only carry an override on, such as its letter, are not new ones."""
        made: list[OverrideMade] = []
        for filed, episode in steps:
            entry, before = filed.entry, episode.before
            if before and (before.assessed, before.outcome) == (entry.assessed, entry.outcome):
                if made and made[-1].stands:
                    made[-1] = _carried_on(made[-1], filed, episode)
                continue
            if made:
                made[-1] = made[-1]._replace(stands=False)
            if entry.outcome != entry.assessed:
                made.append(OverrideMade(filed, entry.officer, _note(episode), True, entry.issued))
        self.overrides += made


def nameless(text: str, *works: Casework | None) -> str:
    """Without the applicants' names, which an officer may have typed into it."""
    people = (each.applicant for each in works if each)
    names = [name.split() for who in people for name in (who.name, who.co_name) if name.strip()]
    whole = (r"\s+".join(map(re.escape, name)) for name in names)
    words = (re.escape(it) for name in names for it in re.findall(r"\w{3,}", " ".join(name)))
    if not names:
        return text
    return re.sub(rf"(?i)(?<!\w)({'|'.join([*whole, *words])})(?!\w)", tr(_NAMELESS), text)


def _carried_on(made: OverrideMade, filed: Filed, episode: Episode) -> OverrideMade:
    if filed.entry.issued and not made.is_signed:
        made = made._replace(officer=filed.entry.officer, is_signed=True)
    return made._replace(note=_note(episode)) if episode.has_new_note else made


def _note(episode: Episode) -> str | None:
    work = episode.work
    return nameless(work.review.note.strip(), work, episode.earlier_work) if work else None


def _corrects(filed: Filed, episode: Episode) -> bool:
    """A correction may come in one entry with its letter."""
    return filed.entry.kind == "correction" or bool(episode.amendments) or episode.begins_corrected


def _correction(filed: Filed, episode: Episode) -> CorrectionMade:
    changes = [
        each._replace(before="", after="") if each.is_personal else each
        for each in episode.amendments
    ]
    is_known = episode.work and episode.earlier_work
    before = (episode.before or filed.entry).outcome
    return CorrectionMade(filed, before, changes if is_known else None, episode.begins_corrected)
