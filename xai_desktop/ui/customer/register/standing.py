"""What is said of an entry at a glance. The words say all that the colours do."""

from datetime import date

from xai_desktop.lending.deadlines import SOON_DAYS
from xai_desktop.lending.register.entry import Entry
from xai_desktop.messages import tr
from xai_desktop.ui.theme import Tone


def entry_title(entry: Entry) -> str:
    if entry.erased:
        return tr("Erased application")
    return entry.name or tr("Application {reference}", reference=entry.reference)


def is_overdue(entry: Entry, today: date) -> bool:
    return "" < entry.due < today.isoformat()


def next_step(entry: Entry, today: date) -> tuple[str, Tone]:
    """Of an application's latest entry."""
    if entry.erased:
        return "", "faint"
    due, tone = _due(entry, today)
    if entry.waiting:
        return " · ".join(filter(None, [tr("To review"), due])), "bad" if tone == "bad" else "warn"
    return due or tr("Letter signed") * entry.has_letter, tone


def _due(entry: Entry, today: date) -> tuple[str, Tone]:
    try:
        days = (date.fromisoformat(entry.due) - today).days
    except ValueError:  # there is none, or the entry was changed
        return "", "faint"
    if days < 0:
        return tr(("Overdue by {count} day", "Overdue by {count:,} days"), count=-days), "bad"
    if days == 0:
        return tr("Due today"), "warn"
    text = tr(("Due in {count} day", "Due in {count:,} days"), count=days)
    return text, "warn" if days <= SOON_DAYS else "muted"
