"""What can be offered or asked once a model is open, without holding its explanation up."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Signal

from xai_desktop.messages import tr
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

        if (pieces := self._pieces) is None:
            return
        if files := [file for file in self.beside if file not in self._declined]:
            text = tr(
                "{names:quoted} lie beside the model, which may need them."
                if files[1:]
                else "{names:quoted} lies beside the model, which may need it.",
                names=[Path(file).name for file in files],
            )
            use = tr("Use them" if files[1:] else "Use it")
            yield _Offer("beside", text, use, lambda: self.companions_wanted.emit(files))
        feeding = self._feeding
        if feeding and any(each.code == UNCLEAR for each in feeding.evidence):
            text = tr(
                "Which value of “{outcome}” stands for which of the model's classes? "
                "The files do not say, so quality and mistakes cannot be shown yet.",
                outcome=feeding.outcome,
            )
            yield _Offer(
                "classes", text, tr("Match them…"), lambda: self.sheet_wanted.emit("settings")
            )
        if pieces.tables[1:] and pieces.source.data in pieces.tables:
            name = Path(pieces.source.data).name
            text = tr(
                "{count} of the tables suit the model. “{name}” is in use.",
                count=len(pieces.tables),
                name=name,
            )
            yield _Offer("tables", text, tr("Choose another…"), self._ask_for_table)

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
