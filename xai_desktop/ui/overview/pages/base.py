"""What every page of the Overview is."""

from typing import ClassVar

from PySide6.QtWidgets import QWidget

from xai_desktop.messages import Message
from xai_desktop.ui.overview.cards import ChartCard
from xai_desktop.workspace.overview.surveying import Surveying
from xai_desktop.workspace.pairing import Pairing


class Page(QWidget):
    title: ClassVar[Message]
    needs: ClassVar[tuple[str, ...]]  # the analyses to run first while it is in view
    kinds: ClassVar[tuple[str, ...]] = ("table",)
    cards: list[ChartCard]

    def __init__(self, work: Surveying) -> None:
        super().__init__()
        self.work = work

    def reset(self, pairing: Pairing) -> None:
        self.pairing = pairing
        for card in self.cards:
            card.reset(pairing)

    def refresh(self) -> None:
        raise NotImplementedError
