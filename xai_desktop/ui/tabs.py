"""The window's tabs. A view's module is imported when the tab is first shown."""

from dataclasses import dataclass

from xai_desktop.messages import Phrase


@dataclass(frozen=True)
class Tab:
    name: str
    title: Phrase
    home: str  # "module:class" of its `View`
    needs_model: bool = True  # if so, the welcome page stands in until something is open


VIEWS = (
    Tab("explain", Phrase("Explain", context="tab"), "xai_desktop.ui.explain.view:ExplainView"),
    Tab("overview", Phrase("Overview", context="tab"), "xai_desktop.ui.overview.view:OverviewView"),
    Tab("validate", Phrase("Validate", context="tab"), "xai_desktop.ui.exhibits.view:ValidateView"),
    Tab("compare", Phrase("Compare", context="tab"), "xai_desktop.ui.exhibits.view:CompareView"),
    Tab("report", Phrase("Report", context="tab"), "xai_desktop.ui.report.view:ReportView"),
    Tab("customer", Phrase("Customer", context="tab"), "xai_desktop.ui.customer.view:CustomerView"),
    Tab(
        "lessons",
        Phrase("Lessons", context="tab"),
        "xai_desktop.ui.lessons.view:LessonsView",
        needs_model=False,
    ),
)
# It is there only while it is wanted.
PREPARATION = Tab(
    "preparation",
    Phrase("Preparation", context="tab"),
    "xai_desktop.ui.preparation.view:PreparationView",
    False,
)
TABS = (*VIEWS, PREPARATION)
