"""The window's tabs. A view's module is imported when the tab is first shown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tab:
    name: str
    title: str
    home: str  # "module:class" of its `View`
    needs_model: bool = True  # if so, the welcome page stands in until something is open


VIEWS = (
    Tab("explain", "Explain", "xai_desktop.ui.explain.view:ExplainView"),
    Tab("overview", "Overview", "xai_desktop.ui.overview.view:OverviewView"),
    Tab("validate", "Validate", "xai_desktop.ui.exhibits.view:ValidateView"),
    Tab("compare", "Compare", "xai_desktop.ui.exhibits.view:CompareView"),
    Tab("report", "Report", "xai_desktop.ui.report.view:ReportView"),
    Tab("customer", "Customer", "xai_desktop.ui.customer.view:CustomerView"),
    Tab("lessons", "Lessons", "xai_desktop.ui.lessons.view:LessonsView", needs_model=False),
)
# It is there only while it is wanted.
PREPARATION = Tab(
    "preparation", "Preparation", "xai_desktop.ui.preparation.view:PreparationView", False
)
TABS = (*VIEWS, PREPARATION)
