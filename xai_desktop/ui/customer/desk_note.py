"""What the Customer tab has to tell: a batch's end, and work that the register has not taken."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Signal

from xai_desktop.faults import problem
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.register.store import CaseMovedOnError
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.customer.presentation import Presentation
from xai_desktop.ui.widgets import InlineMessage, isolate
from xai_desktop.ui.widgets.messages import Action, Level
from xai_desktop.workspace.docket import Dockets


class DeskNote(InlineMessage):
    latest_wanted = Signal(object)  # of this `Applicant`

    def __init__(self, dockets: Dockets, presentation: Presentation) -> None:
        super().__init__(closable=True)
        self._dockets, self._presentation = dockets, presentation
        self._untold: tuple[str, Level, Iterable[Action]] | None = None
        self._again: Action = (tr("Try again"), partial(dockets.keep, self.clear))
        self._is_warned = False  # that closing would lose work
        dockets.not_entered.connect(self._tell_not_entered)
        dockets.entered.connect(lambda: setattr(self, "_is_warned", False))

    def tell(self, text: str, level: Level, actions: Iterable[Action] = ()) -> None:
        """It may name other applications, so it waits for the presentation's end."""
        self._untold = (text, level, actions) if self._presentation.is_on else None
        if not self._untold:
            self.show_message(text, level, actions)

    def follow_presentation(self) -> None:
        self.clear()
        if self._untold:
            self.tell(*self._untold)

    def may_close(self) -> bool:
        """False, once, if the register lacks something that closing would lose."""
        if self._dockets.flush() or self._is_warned:
            return True
        self._is_warned = True
        lost = Phrase("If you close again, that work is lost.")
        self.tell(joined(self.text(), lost).text, "error", [self._again])
        return False

    def _tell_not_entered(self, work: Casework, error: BaseException) -> None:
        latest = (tr("Open it as it is now"), partial(self.latest_wanted.emit, work.applicant))
        text = Phrase(
            "Application {reference} is not in the register as it stands, so nothing of it can be "
            "signed off or printed.",
            reference=isolate(work.applicant.reference),
        )
        self.tell(
            joined(text, problem(error)).text,
            "error",
            [latest if isinstance(error, CaseMovedOnError) else self._again],
        )
