"""A text model, with the texts to explain. `CaseState.edits` is a `Passage` as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, cast

import pandas as pd

from xai_desktop.engine.case import Case
from xai_desktop.engine.domains.text import as_texts
from xai_desktop.engine.neighborhoods.text import TextNeighborhood
from xai_desktop.engine.neighborhoods.words import MOST_CHARACTERS, word_spans
from xai_desktop.engine.rules import Rule
from xai_desktop.explainer import Explainer
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.rows import Scored
from xai_desktop.workspace.state import CaseState
from xai_desktop.workspace.text.passage import Passage, moved
from xai_desktop.workspace.text.vocabulary import unknown_terms


@dataclass(eq=False, kw_only=True)
class TextPairing(Pairing):
    """`table` is empty while the model has no data; a text can still be typed into a state."""

    kind = "text"
    texts: list[str]
    text_column: Any = None

    @classmethod
    def of(cls, model: Any, table: pd.DataFrame, column: Any, **fields: Any) -> "TextPairing":
        texts = [] if column is None else as_texts(table[column])
        explainer = Explainer(model, texts, kind="text")
        return cls(explainer=explainer, table=table, texts=texts, text_column=column, **fields)

    def __post_init__(self) -> None:
        self.notices = self.model.notices + self.explainer.domain.notices + self.notices

    def passage(self, state: CaseState) -> Passage:
        """Cheap, and safe on any thread."""
        return Passage.from_json(state.edits, self._own(state)).with_rule(state.held)

    def with_passage(self, state: CaseState, passage: Passage) -> CaseState:
        return replace(state, edits=passage.to_json(self._own(state)), held=passage.rule)

    def with_custom(self, state: CaseState, text: str) -> CaseState:
        return self.with_passage(state, self.passage(state).with_text("").with_text(text))

    def instance(self, row: int) -> Any:
        return self.texts[row]

    def case(self, state: CaseState) -> Case:
        return Passage.from_json(state.edits, self._own(state)).case(self.explainer)

    def snapshot(self, state: CaseState) -> dict[str, Any]:
        """Pure JSON for `Passage.from_json`: the text, its marks and how it is split."""
        return Passage.from_json(state.edits, self._own(state)).to_json()

    def is_blank(self, state: CaseState) -> bool:
        return not word_spans(state.edits.get("text", self._own(state))[: MOST_CHARACTERS + 1])

    def unedited(self, state: CaseState) -> CaseState | None:
        """A text that keeps half of the row's words is compared with the row."""
        if "removed" in state.edits or "text" not in state.edits:
            return super().unedited(state)
        before, after = self._own(state)[:MOST_CHARACTERS], state.edits["text"]
        words = word_spans(before)
        kept = words and 2 * len(moved(words, before, after)) >= len(words)
        return CaseState(row=state.row) if kept else None

    def study(self, case: Case) -> tuple[str, ...]:
        """The words that the model does not know."""
        return unknown_terms(self.model.estimator, cast(TextNeighborhood, case.neighborhood).text)

    def held_rule(self, case: Case, held: Rule) -> Rule:
        return tuple(condition for condition in held if condition.part < len(case.parts))

    def score_steps(self) -> Iterator[float | Scored]:
        scores = yield from self.explainer.domain.score_steps(self.texts)
        yield self._scored(scores)

    def _own(self, state: CaseState) -> str:
        return self.texts[state.row] if state.row < len(self.texts) else ""
