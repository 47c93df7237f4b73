"""The Overview's cards as pins of the report."""

from dataclasses import replace
from typing import NamedTuple

from xai_desktop.engine.overview.findings import Finding
from xai_desktop.engine.overview.sizes import SIZES, USUAL
from xai_desktop.engine.results import DOUBTFUL
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.documents.report_content import OverviewContent, Section
from xai_desktop.ui.overview.cards import ChartCard
from xai_desktop.ui.overview.charts import cases, columns, effects, focus, groups, pictures, quality
from xai_desktop.ui.overview.charts.base import OverviewChart
from xai_desktop.ui.overview.charts.rule_book import Rules
from xai_desktop.ui.overview.pages.base import Page
from xai_desktop.ui.overview.pages.cases import CasesPage
from xai_desktop.ui.overview.pages.columns import ColumnsPage
from xai_desktop.ui.overview.pages.effects import EffectsPage
from xai_desktop.ui.overview.pages.groups import GroupsPage
from xai_desktop.ui.overview.pages.pictures import FocusPage, GalleryPage
from xai_desktop.ui.overview.pages.rules import RulesPage
from xai_desktop.ui.overview.pages.summary import SummaryPage
from xai_desktop.ui.theme import LIGHT, Palette
from xai_desktop.ui.widgets.card import Card
from xai_desktop.wording import cell_key
from xai_desktop.workspace.document import PairingState
from xai_desktop.workspace.overview.surveying import Surveying
from xai_desktop.workspace.report import OverviewPin


class Home(NamedTuple):
    page: type[Page]
    chart: type[OverviewChart] | None  # None for the findings
    needs: tuple[str, ...]  # the analyses that it is drawn from

    @property
    def title(self) -> str:
        return self.chart.title.text if self.chart else tr("Findings")


# The names are stored in projects, so they are kept for good.
HOMES = {
    "findings": Home(SummaryPage, None, ("quality", "effects", "review", "focus")),
    "leaders": Home(SummaryPage, columns.Leaders, ("effects",)),
    "confusion": Home(SummaryPage, quality.Confusion, ("quality",)),
    "roc": Home(SummaryPage, quality.Roc, ("quality",)),
    "calibration": Home(SummaryPage, quality.Calibration, ("quality",)),
    "residuals": Home(SummaryPage, quality.Residuals, ("quality",)),
    "importance": Home(ColumnsPage, columns.Importance, ("effects", "permutation")),
    "clusters": Home(ColumnsPage, columns.Clusters, ("effects", "review")),
    "beeswarm": Home(EffectsPage, effects.Beeswarm, ("effects",)),
    "dependence": Home(EffectsPage, effects.DependenceChart, ("effects", "pairs")),
    "interactions": Home(EffectsPage, effects.Interactions, ("pairs",)),
    "group-points": Home(GroupsPage, groups.GroupPoints, ("groups",)),
    "group-figures": Home(GroupsPage, groups.GroupFigures, ("groups",)),
    "group-effects": Home(GroupsPage, groups.GroupEffects, ("effects", "groups")),
    "cases": Home(CasesPage, cases.Cases, ("gallery",)),
    "words": Home(CasesPage, cases.Words, ("gallery",)),
    "ranges": Home(CasesPage, cases.Ranges, ("gallery",)),
    "coverage": Home(CasesPage, cases.CoverageChart, ("gallery",)),
    "rules": Home(RulesPage, Rules, ("rules",)),
    "pictures": Home(GalleryPage, pictures.PicturesToCheck, ("heat",)),
    "mean-heat": Home(FocusPage, focus.MeanMaps, ("focus",)),
    "class-pictures": Home(FocusPage, pictures.PicturesOfClass, ("focus",)),
}
NEEDS = {name: home.needs for name, home in HOMES.items()}


def pin_of(card: Card, state: PairingState, work: Surveying) -> OverviewPin:
    """The card as it is now."""
    kind, shown = (
        (type(card.chart), card.chart.result) if isinstance(card, ChartCard) else (None, None)
    )
    name = next(name for name, home in HOMES.items() if home.chart is kind)
    pin, survey = OverviewPin(name, state.token, state.case.groups), work.survey
    classes = state.pairing.model.classes or ()
    if len(classes) > 2:
        pin = replace(pin, explained=cell_key(classes[work.output]))
    if survey and survey.size != USUAL:
        pin = replace(pin, size=SIZES.index(survey.size))
    if HOMES[name].page is GroupsPage:
        pin = replace(pin, grouping=work.grouping)
    if isinstance(shown, effects.Dependence):
        names, partner = shown.effects.names, shown.chosen_partner
        pin = replace(
            pin, column=names[shown.player], partner=None if partner is None else names[partner]
        )
    if isinstance(shown, pictures.OneClass):
        pin = replace(pin, column=shown.focus.names[shown.focus.maps.index(shown.chosen)])
    return pin


def narrowed(pin: OverviewPin, finding: Finding, work: Surveying) -> OverviewPin:
    """From the pin of all findings to that of one."""
    found, at = work.result("effects") or work.result("focus"), finding.player
    return replace(
        pin, finding=finding.code, column=found.names[at] if found and at is not None else None
    )


def plot_pinned(page: EffectsPage, pin: OverviewPin) -> bool:
    """Whether the model has its column."""
    names = found.names if (found := page.work.result("effects")) else ()
    if pin.column in names:
        partner = names.index(pin.partner) if pin.partner in names else None
        page.plot(names.index(pin.column), partner)
    return pin.column in names


def section_of(card: ChartCard, palette: Palette | None = LIGHT) -> Section | None:
    """With a new chart. None while it is still being worked out."""
    chart = card.chart
    if chart.result is not None and not card.stale:
        fresh = type(chart)(chart.result, palette)
        fresh.doubt = chart.doubt
        return Section(chart.title.text, chart.note(), fresh, chart.term, card.notices.texts)
    return Section(chart.title.text, card.absent) if card.absent else None


def pinned_content(
    pin: OverviewPin, work: Surveying, palette: Palette | None = LIGHT
) -> OverviewContent:
    """Its findings, or its one section, from a page that nobody sees."""
    home, found = HOMES[pin.chart], work.result("effects")
    assert work.survey is not None
    page, pairing = home.page(work), work.survey.pairing.base
    page.deleteLater()
    why = tr("This does not apply to such a model.")
    if pairing.kind in page.kinds:
        page.reset(pairing)
        page.refresh()
        if isinstance(page, SummaryPage) and home.chart is None:
            made = page.findings.findings
            if not pin.finding:
                return OverviewContent(made, page.findings.note.text(), [], found)
            # A doubt about the inputs qualifies every other finding.
            own = [each for each in made if narrowed(pin, each, work) == pin]
            doubts = [each for each in made if each.code == DOUBTFUL and each not in own]
            gone = Phrase("The app no longer makes this finding about this model and data.")
            return OverviewContent(doubts + own, "" if own else gone.text, [], found)
        card = next(card for card in page.cards if type(card.chart) is home.chart)
        if isinstance(page, EffectsPage) and pin.column and not plot_pinned(page, pin):
            why = tr("The model has no column “{column}”.", column=pin.column)
        elif isinstance(page, FocusPage) and pin.column and not page.choose(pin.column):
            why = tr("There is no heat map of “{column}”.", column=pin.column)
        elif section := section_of(card, palette):
            return OverviewContent([], "", [section], found if "effects" in home.needs else None)
    return OverviewContent([], "", [Section(home.title, why)], None)
