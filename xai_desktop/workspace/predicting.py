"""A case's prediction beside the one before the edits, and what is kept of stopped work."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from xai_desktop.engine.anchors import stopped
from xai_desktop.engine.case import Case
from xai_desktop.engine.results import Attribution, Notice, Part, Prediction
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.errors import XaiError
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.state import CaseState

_STOPPED = Notice("stopped", "This was stopped early, so its error bars are wider than usual.")


class Predicted(NamedTuple):
    now: Prediction
    before: Prediction | None  # for the case without its edits, if there are any
    parts: tuple[Part, ...]
    predictor: str


class Predictions:
    """Remembers the unedited case's prediction, so that an edit costs one call of the model."""

    def __init__(self) -> None:
        self._unedited: tuple[CaseState, Prediction] | None = None

    def of(self, pairing: Pairing, state: CaseState, case: Case) -> Predicted:
        now, before, original = case.predict(), None, pairing.unedited(state)
        if original is None:
            self._unedited = (state, now)
        else:
            with suppress(XaiError):  # the edit may be what mends the row
                if self._unedited is None or self._unedited[0] != original:
                    self._unedited = (original, pairing.case(original).predict())
                before = self._unedited[1]
        return Predicted(now, before, case.parts, case.neighborhood.predictor)


def as_final(snapshot: Any) -> Any:
    """A method's newest snapshot as a final result, if it has found anything yet."""
    if isinstance(snapshot, AnchorResult):
        return stopped(snapshot) if snapshot.draws else None
    if not isinstance(snapshot, Attribution) or not snapshot.parts:
        return None
    if snapshot.done:
        return snapshot
    return replace(snapshot, done=True, notices=(_STOPPED, *snapshot.notices))
