"""What a pairing can be compared with."""

from dataclasses import replace

import numpy as np

from xai_desktop.catalogue import in_english
from xai_desktop.engine.choices import Choices
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.data.cuts import cuts_between
from xai_desktop.wording import MISSING, cell_key
from xai_desktop.workspace.document import Document, PairingState, model_of
from xai_desktop.workspace.exhibits.exhibit import Against
from xai_desktop.workspace.pairing import Pairing

_SPLIT_ROWS = 5000


def partners(document: Document, state: PairingState, against: Against) -> list[PairingState]:
    """Other models on its data, or its model on other data."""
    others = [each for each in document.states if each.token != state.token]
    if against == "model":
        return [each for each in others if each.shares_data_with(state.pairing)]
    same = (each for each in others if model_of(each.pairing) == model_of(state.pairing))
    return [each for each in same if not each.shares_data_with(state.pairing)]


def with_partners(document: Document, state: PairingState) -> Choices:
    """Its choices, with the first possible partner where the chosen one is not open."""

    def token(against: Against, chosen: str) -> str:
        tokens = [each.token for each in partners(document, state, against)]
        return chosen if chosen in tokens else next(iter(tokens), "")

    choices = state.choices
    data = "" if choices.split and not choices.other_data else token("data", choices.other_data)
    return replace(choices, other_model=token("model", choices.other_model), other_data=data)


@in_english()
def usual_split(pairing: Pairing, key: object) -> str:
    """A filter for the later or higher half of a column, or for its commonest level."""
    values = pairing.table[key].iloc[:: max(len(pairing.table) // _SPLIT_ROWS, 1)]
    values = values.replace([np.inf, -np.inf], np.nan).dropna()
    if values.empty:
        return f"{key} = {MISSING}"
    column = Column.of(key, values)
    if isinstance(column, OrderedColumn):
        cells = np.sort(column.encode(values))
        if cuts := cuts_between(cells, np.array([0.5]), 0.05, column.roundest):
            return f"{key} > {column.typed_text(column.bound(cuts[0]))}"
    return f"{key} = {cell_key(values.mode().iloc[0])}"
