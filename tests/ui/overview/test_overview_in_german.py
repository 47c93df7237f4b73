from dataclasses import replace

from tests.languages import install
from tests.ui.overview.test_overview_view import overview


def test_the_filter_of_groups_is_typed_in_german_and_stored_in_english(start):
    install("de", {})
    view = overview(app := start())
    view.show_page(page := view.groups)
    name = next(iter(app.workspace.pairing.table.select_dtypes("number")))
    app.type(page.filter, f"{name} < 1.234,5")
    assert view.work.grouping.text == f"{name} < 1234.5"
    assert page.filter.text() == f"{name} < 1.234,5"
    view.work.regroup(replace(view.work.grouping, text=f"{name} < 1.234"))
    assert page.filter.text() == f"{name} < 1,234"
