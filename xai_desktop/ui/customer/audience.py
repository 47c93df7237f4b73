"""The language of a screen that is turned to the customer."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from xai_desktop.catalogue import ENGLISH, Language, current_language
from xai_desktop.language import language_for
from xai_desktop.lending.casework import Casework
from xai_desktop.notation import language_of
from xai_desktop.ui.jobs import jobs_of


class Audience(QObject):
    arrived = Signal()  # a catalogue has been read

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = jobs_of(self)
        self._read: dict[str, Language | None] = {}  # by tag

    def language(self, work: Casework | None) -> Language:
        """The customer's own. The window's while that is being read, or if it has no catalogue."""
        tag, usual = _tag_of(work) if work else "", current_language()
        if language_of(tag) in ("", language_of(usual.tag)):
            return usual
        if language_of(tag) == ENGLISH.tag:
            return ENGLISH
        if tag not in self._read:
            self._read[tag] = None
            read, keep = partial(language_for, [tag]), partial(self._keep, tag)
            self.jobs.call(tag, read, keep, lambda _: None)  # a damaged file is as none
        return self._read[tag] or usual

    def _keep(self, tag: str, found: Language) -> None:
        if found is not ENGLISH:
            self._read[tag] = found
            self.arrived.emit()


def _tag_of(work: Casework) -> str:
    """A letter that is English only because nobody chose says nothing of the customer."""
    written = work.letter.language if work.letter else ""
    if language_of(written) not in ("", ENGLISH.tag):
        return written
    return (work.applicant.language or work.policy.letter.language).strip()
