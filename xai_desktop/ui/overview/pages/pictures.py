"""The pages of a folder of pictures: those to check, and where in the frame the model looks."""

from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.overview.cards import ChartCard
from xai_desktop.ui.overview.charts.focus import MeanMaps
from xai_desktop.ui.overview.charts.pictures import OneClass, PicturesOfClass, PicturesToCheck
from xai_desktop.ui.overview.pages.base import Page
from xai_desktop.ui.widgets import row
from xai_desktop.workspace.overview.picture_findings import heat_name
from xai_desktop.workspace.overview.pictures import ClassHeat, Focus
from xai_desktop.workspace.overview.surveying import Surveying
from xai_desktop.workspace.pairing import Pairing


def present_gallery(card: ChartCard, work: Surveying) -> None:
    """The pictures come first, and then their heat maps."""
    task = work.tasks.get("heat") or work.tasks.get("scan")
    card.present(work.result("heat") or work.result("scan"), task, work.scoring_problem)
    _name_method(card, work)


def present_maps(card: ChartCard, work: Surveying) -> None:
    card.present(work.result("focus"), work.tasks.get("focus"), work.scoring_problem)
    _name_method(card, work)


def _name_method(card: ChartCard, work: Surveying) -> None:
    card.method.setText(heat_name(work.survey.pairing.model) if work.survey else "")


class GalleryPage(Page):
    title, needs, kinds = Phrase("Pictures"), ("heat",), ("image",)

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self.gallery = ChartCard(PicturesToCheck(), tr("Heat maps"))
        self.cards = [self.gallery]
        self.setLayout(row((self.gallery, 1)))

    def refresh(self) -> None:
        present_gallery(self.gallery, self.work)


class FocusPage(Page):
    title, needs, kinds = Phrase("Where it looks"), ("focus",), ("image",)

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self._chart = MeanMaps()
        self.maps, self.pictures = (
            ChartCard(self._chart, tr("Heat maps")),
            ChartCard(PicturesOfClass()),
        )
        self.cards = [self.maps, self.pictures]
        self._wanted: str | None = None
        self.setLayout(row((self.maps, 5), (self.pictures, 7)))

    def reset(self, pairing: Pairing) -> None:
        super().reset(pairing)
        self._wanted = None

    def choose(self, name: str) -> bool:
        """Whether there is such a map. If not, it is chosen once it comes."""
        self._wanted, focus = name, self.work.result("focus")
        self.refresh()
        return bool(focus) and name in focus.names

    def refresh(self) -> None:
        focus, before = self.work.result("focus"), self._chart.chosen
        chosen = self._chart.chosen = self._chosen(focus) if focus and focus.maps else None
        if focus is self._chart.result and chosen is not before:
            self._chart.redraw()
        present_maps(self.maps, self.work)
        self.pictures.present(chosen and OneClass(focus, chosen), None, self.maps.absent)

    def _chosen(self, focus: Focus) -> ClassHeat:
        """The user's; else the first with a place at the rim; else the Overview's class."""

        def merit(each: ClassHeat) -> tuple[bool, ...]:
            at_rim = bool(each.place and not each.place.is_central)
            return (
                focus.names[focus.maps.index(each)] == self._wanted,
                at_rim,
                each.output == self.work.output,
            )

        return max(focus.maps, key=merit)
