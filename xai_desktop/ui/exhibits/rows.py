"""From a finding to its rows in Explain."""

from xai_desktop.engine.selection import PickedRows, RowFilter
from xai_desktop.messages import Phrase
from xai_desktop.ui.views import View
from xai_desktop.ui.widgets import InlineMessage
from xai_desktop.workspace.commands import ChooseRow, FilterRows, Select
from xai_desktop.workspace.exhibits.display import RowSet
from xai_desktop.workspace.report import Request, tokens_of


def open_rows(view: View, news: InlineMessage, request: Request, wanted: RowSet) -> None:
    workspace = view.workspace
    state = workspace.document.state_of(tokens_of(request)[-wanted.in_other])
    if state is None or not len(rows := wanted.find()):
        news.show_message(Phrase("There are no such rows: {rows}.", rows=wanted.title).text)
        return
    view.view_wanted.emit("explain")
    workspace.apply(Select(state.pairing))
    workspace.apply(FilterRows(RowFilter(picked=PickedRows(str(wanted.title), rows))))
    workspace.apply(ChooseRow(int(rows[0])))
