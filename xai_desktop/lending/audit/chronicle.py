"""An application's entries, each with what is new in it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from xai_desktop.errors import XaiError
from xai_desktop.lending.audit.amendments import Amendment, amendments
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.outcomes import ADVERSE
from xai_desktop.lending.register.entry import Entry
from xai_desktop.lending.screen_words import for_screen


@dataclass(frozen=True)
class Episode:
    entry: Entry
    work: Casework | None = None  # None if it is erased, or cannot be read
    fault: str = ""  # why it cannot be read
    before: Entry | None = None
    earlier_work: Casework | None = None

    @property
    def amendments(self) -> list[Amendment]:
        return amendments(self.earlier_work, self.work) if self.earlier_work and self.work else []

    @property
    def begins_corrected(self) -> bool:
        """As a row of the file that could not be decided as it came. No entry holds that row."""
        return bool(not self.before and self.work and self.work.applicant.corrects is not None)

    @property
    def reasons(self) -> list[str]:
        return _reasons(self.work)

    @property
    def has_new_reasons(self) -> bool:
        return self.reasons != _reasons(self.earlier_work)

    @property
    def has_new_note(self) -> bool:
        return _note(self.work) not in ("", _note(self.earlier_work))


def episode(entry: Entry, casework: Callable[[int], Casework], last: Episode | None) -> Episode:
    work, fault = None, ""
    if not entry.erased:
        try:
            work = casework(entry.number)
        except XaiError as error:
            fault = str(error)
    before = (last.entry, last.work) if last else (None, None)
    return Episode(entry, work, fault, *before)


def chronicle(entries: Iterable[Entry], casework: Callable[[int], Casework]) -> list[Episode]:
    found: list[Episode] = []
    for entry in entries:
        found.append(episode(entry, casework, found[-1] if found else None))
    return found


def _reasons(work: Casework | None) -> list[str]:
    if work is None or work.outcome not in ADVERSE:
        return []
    reasons = for_screen(work.decision, work.policy).reasons
    texts = [*(each.text for each in reasons), work.review.reason.strip()]
    return list(filter(None, texts))


def _note(work: Casework | None) -> str:
    return work.review.note.strip() if work and work.review.override else ""
