"""The days that an audit covers."""

from dataclasses import dataclass
from datetime import date, timedelta

from xai_desktop import wording
from xai_desktop.errors import XaiError
from xai_desktop.messages import tr

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Period:
    """Calendar days, with both ends included."""

    start: date = date.min
    end: date = date.max

    def __post_init__(self) -> None:
        if self.start > self.end:
            raise XaiError(
                "The period starts on {start:day}, after its end on {end:day}. Change one of them.",
                start=self.start,
                end=self.end,
            )

    def __contains__(self, day: date) -> bool:
        return self.start <= day <= self.end

    def __str__(self) -> str:
        if self.start == date.min:
            return (
                tr("all entries") if self.end == date.max else tr("up to {end:day}", end=self.end)
            )
        if self.end == date.max:
            return tr("from {start:day}", start=self.start)
        if self.start == self.end:
            return wording.day(self.start)
        return tr("{start:day} to {end:day}", start=self.start, end=self.end)


def usual_periods(today: date) -> dict[str, Period]:
    month, year = today.replace(day=1), today.replace(month=1, day=1)
    quarter = _quarter(today)
    return {
        tr("This month"): Period(month, today),
        tr("Last month"): Period((month - _DAY).replace(day=1), month - _DAY),
        tr("This quarter"): Period(quarter, today),
        tr("Last quarter"): Period(_quarter(quarter - _DAY), quarter - _DAY),
        tr("This year"): Period(year, today),
        tr("Last year"): Period(year.replace(year=year.year - 1), year - _DAY),
        tr("All entries"): Period(),
    }


def _quarter(day: date) -> date:
    return day.replace(month=day.month - (day.month - 1) % 3, day=1)
