"""Making the case what a counterfactual says."""

from dataclasses import dataclass

from xai_desktop.engine.counterfactuals.result import Counterfactual
from xai_desktop.workspace.commands import CaseCommand
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.state import CaseState
from xai_desktop.workspace.tables.pairing import TablePairing
from xai_desktop.workspace.text.pairing import TextPairing


@dataclass(frozen=True)
class TakeOption(CaseCommand):
    """All its changes, as one step to undo. It must be an option of the current case."""

    option: Counterfactual

    def case(self, pairing: Pairing, state: CaseState) -> CaseState:
        if isinstance(pairing, TextPairing):
            passage = pairing.passage(state)
            spans = [span for each in self.option.alterations for span in passage.places(each.part)]
            return pairing.with_passage(state, passage.remove(spans))
        assert isinstance(pairing, TablePairing)
        originals = pairing.values(state.row)
        for name, value in self.option.changes.items():
            state = state.with_edit(name, value, originals[name])
        return state
