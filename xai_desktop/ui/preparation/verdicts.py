"""The verdict outside its page: a banner while it is doubtful. Light enough for start-up."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from xai_desktop.messages import Message, Phrase, tr
from xai_desktop.ui.theme import Tone
from xai_desktop.ui.widgets import InlineMessage

if TYPE_CHECKING:
    from xai_desktop.engine.feeding.verdict import Feeding


class Look(NamedTuple):
    icon: str
    tone: Tone
    title: Message
    meaning: Message


LOOKS = {
    "confirmed": Look(
        "check-circle-fill", "good", Phrase("Confirmed"), Phrase("Nothing that matters is guessed.")
    ),
    "plausible": Look(
        "question-fill",
        "warn",
        Phrase("Plausible"),
        Phrase("No check fails, but something is left open."),
    ),
    "doubtful": Look(
        "warning-circle-fill",
        "bad",
        Phrase("Doubtful"),
        Phrase("A check fails. Do not rely on the results."),
    ),
}


class DoubtBanner(InlineMessage):
    """It cannot be dismissed: it goes when the doubt does."""

    def __init__(self, open_page: Callable[[], object]) -> None:
        super().__init__()
        self._open_page = open_page

    def show_feeding(self, feeding: "Feeding | None") -> None:
        if feeding is None or feeding.verdict != "doubtful":
            self.clear()
            return
        text = tr(
            "The model may be fed wrongly, so do not rely on these results. {cause}",
            cause=feeding.cause,
        )
        if text != self.text():
            self.show_message(text, "error", [(tr("Check the preparation…"), self._open_page)])
