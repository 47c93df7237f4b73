"""Stored dates as the window writes them. One that was tampered with is shown as it is."""

from xai_desktop.wording import day, moment


def stored_day(text: str) -> str:
    try:
        return day(text)
    except ValueError:
        return text[:10]


def stored_moment(text: str) -> str:
    try:
        return moment(text)
    except ValueError:
        return text[:16]
