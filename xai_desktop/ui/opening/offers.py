"""What can be offered or asked once a model is open, without holding its explanation up."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Signal

from xai_desktop.ui.widgets import InlineMessage

if TYPE_CHECKING:
    from xai_desktop.engine.feeding.verdict import Feeding
    from xai_desktop.workspace.opening import Pieces


class _Offer(NamedTuple):
    key: str
    text: str
    button: str
    take: Callable[[], object]


class Offers(InlineMessage):
    """One at a time. One that is dismissed stays away until other files are opened."""

    companions_wanted = Signal(object)
    sheet_wanted = Signal(str)
    table_wanted = Signal(object)  # the `Pieces`, which have several

    def __init__(self) -> None:
        super().__init__(closable=True)
        self.beside: tuple[str, ...] = ()  # the companions that lie unused by the model
        self._pieces: Pieces | None = None
        self._feeding: Feeding | None = None
        self._declined: set[str] = set()
        self.dismissed.connect(self._decline)

    def begin(self) -> None:
        self._declined = set()

    def follow(self, pieces: "Pieces | None", feeding: "Feeding | None") -> None:
        self._pieces, self._feeding = pieces, feeding
        if pieces:  # one that the user removes is not offered straight back
            self._declined |= set(pieces.source.companions)
        self.show_beside(())

    def show_beside(self, files: Sequence[str]) -> None:
        self.beside = tuple(files)
        self._show_next()

    def _offers(self) -> Iterator[_Offer]:
        from xai_desktop.engine.feeding.classes import UNCLEAR
        from xai_desktop.wording import quoted

        if (pieces := self._pieces) is None:
            return
        if files := [file for file in self.beside if file not in self._declined]:
            names, many = quoted(Path(file).name for file in files), bool(files[1:])
            text = f"{names} {'lie' if many else 'lies'} beside the model, which may need "
            text, use = (f"{text}them.", "Use them") if many else (f"{text}it.", "Use it")
            yield _Offer("beside", text, use, lambda: self.companions_wanted.emit(files))
        feeding = self._feeding
        if feeding and any(each.code == UNCLEAR for each in feeding.evidence):
            text = (
                f"Which value of “{feeding.outcome}” stands for which of the model's classes? "
                "The files do not say, so quality and mistakes cannot be shown yet."
            )
            yield _Offer("classes", text, "Match them…", lambda: self.sheet_wanted.emit("settings"))
        if pieces.tables[1:] and pieces.source.data in pieces.tables:
            name = Path(pieces.source.data).name
            text = f"{len(pieces.tables)} of the tables suit the model. “{name}” is in use."
            yield _Offer("tables", text, "Choose another…", self._ask_for_table)

    def _next(self) -> _Offer | None:
        return next((each for each in self._offers() if each.key not in self._declined), None)

    def _show_next(self) -> None:
        if offer := self._pieces and self._next():
            self.show_message(offer.text, actions=[(offer.button, offer.take)])
        else:
            self.clear()

    def _decline(self) -> None:
        if offer := self._next():
            self._declined.add(offer.key)
        self._show_next()

    def _ask_for_table(self) -> None:
        self._decline()
        self.table_wanted.emit(self._pieces)
