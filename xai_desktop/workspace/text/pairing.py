"""A text model, with the texts to explain. `CaseState.edits` is a `Passage` as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, cast

import pandas as pd

from xai_desktop.engine.case import Case
from xai_desktop.engine.data.roles import Unfit, unfit_reason
from xai_desktop.engine.domains.text import TextDomain, as_texts
from xai_desktop.engine.model import Batch, Model
from xai_desktop.engine.neighborhoods.text import TextNeighborhood
from xai_desktop.engine.neighborhoods.words import MOST_CHARACTERS, mark_spans, word_spans
from xai_desktop.engine.preparation import Preparation
from xai_desktop.engine.preparation.chain import named
from xai_desktop.engine.rules import Rule
from xai_desktop.examples import Example
from xai_desktop.explainer import Explainer
from xai_desktop.files.models.feeding import column_called, texts_in
from xai_desktop.files.saved import SavedCase
from xai_desktop.files.saved.reference import SavedReference
from xai_desktop.messages import Message, Phrase
from xai_desktop.workspace.feeding import fed_from, given_preparation, inputs, pairing_fields
from xai_desktop.workspace.outcomes import how_matched
from xai_desktop.workspace.pairing import PROBES, GallerySize, Pairing, example_fields, row_title
from xai_desktop.workspace.rows import Scored
from xai_desktop.workspace.state import CaseState, Source
from xai_desktop.workspace.text.passage import Passage, moved
from xai_desktop.workspace.text.vocabulary import unknown_terms

_FEW_ROWS = 20  # too few to tell sentences from categories
_PROBE_CHARACTERS = 500


@dataclass(eq=False, kw_only=True)
class TextPairing(Pairing):
    """`table` is empty while the model has no data; a text can still be typed into a state."""

    kind, takes = "text", Phrase("texts")
    custom_key, taken_out_key = "text", "removed"
    setting_keys = ("unit", "repeats", "placeholder", "punctuation")
    gallery_size = GallerySize(300, 512, 5)

    texts: list[str]
    text_column: Any = None

    @classmethod
    def of(cls, model: Any, table: pd.DataFrame, column: Any, **fields: Any) -> Self:
        texts = [] if column is None else as_texts(table[column])
        explainer = Explainer(model, texts, kind="text")
        return cls(explainer=explainer, table=table, texts=texts, text_column=column, **fields)

    @classmethod
    def of_example(cls, source: Source, example: Example) -> Self:
        fields = example_fields(source, example)
        return cls.of(example.model, example.rows, example.text_column, **fields)

    @classmethod
    def of_files(cls, source: Source, loaded: Model, table: pd.DataFrame | None) -> Self:
        if table is None:
            loaded.scores(["A trial."])  # settles a function's classes
            model = named(loaded, given_preparation(source) or Preparation())
            return cls.of(model, pd.DataFrame(), None, source=source, title=source.model_name)
        model = fed_from(source, loaded, table, texts=True)
        column = texts_in(table, column_called(source.outcome, table), source.set_aside)
        choices = tuple(key for key in table.columns if key != column)
        fields = pairing_fields(source, loaded, model, table)
        if feeding := model.feeding:
            fields["notices"] += how_matched(feeding.evidence, feeding.quality)
        return cls.of(model, table, column, outcome_choices=choices, **fields)

    @classmethod
    def suits(cls, source: Source, table: pd.DataFrame | None, strictly: bool) -> bool:
        """Strictly, it takes whole sentences."""
        if table is None:
            return False
        columns = [one for _, one in inputs(source, table).items() if one.dtype.kind == "O"]
        if len(table) <= _FEW_ROWS or len(source.inputs) == 1 or not strictly:
            return bool(columns)
        return any(unfit_reason(values) is Unfit.FREE_TEXT for values in columns)

    def snapshot(self, state: CaseState) -> dict[str, Any]:
        """For `Passage.from_json`: the text, its marks and how it is split."""
        return Passage.from_json(state.edits, self._row_text(state)).to_json()

    def reference(self) -> SavedReference | None:
        documents = _documents(self.explainer)
        return SavedReference.of_texts(documents) if documents else None

    @classmethod
    def saved_explainer(cls, saved: SavedCase, model: Model) -> Explainer:
        return Explainer(model, saved.reference and saved.reference.texts(), kind=cls.kind)

    @classmethod
    def saved_case(cls, saved: SavedCase, explainer: Explainer) -> Case:
        passage = Passage.from_json(saved.input)
        is_split = ("punctuation" in each.settings for each in saved.results.values())
        if passage.punctuation == "auto" and not any(is_split):  # older files never split it
            passage = replace(passage, punctuation="keep")
        return passage.case(explainer)

    @classmethod
    def probes(cls, saved: SavedCase, explainer: Explainer) -> Batch | None:
        return [text[:_PROBE_CHARACTERS] for text in _documents(explainer)[:PROBES]] or None

    def input_changes(self, saved: SavedCase, now: Mapping[str, Any]) -> Iterator[Message]:
        if saved.input != now:
            yield Message(
                "text", "The text in row {row} is not the one that was saved.", row=saved.row
            )

    @classmethod
    def saved_title(cls, saved: SavedCase) -> Message:
        return Phrase("The text")

    def __post_init__(self) -> None:
        self.notices = self.model.notices + self.explainer.domain.notices + self.notices

    def passage(self, state: CaseState) -> Passage:
        """Cheap, and safe on any thread."""
        return Passage.from_json(state.edits, self._row_text(state)).with_rule(state.held)

    def with_passage(self, state: CaseState, passage: Passage) -> CaseState:
        return replace(state, edits=passage.to_json(self._row_text(state)), held=passage.rule)

    def with_custom(self, state: CaseState, text: str) -> CaseState:
        return self.with_passage(state, self.passage(state).with_text("").with_text(text))

    def instance(self, row: int) -> Any:
        return self.texts[row]

    def case(self, state: CaseState) -> Case:
        return Passage.from_json(state.edits, self._row_text(state)).case(self.explainer)

    def heading(self, state: CaseState) -> tuple[Message, Message | None]:
        title = Phrase("Your text") if self.is_custom(state) else row_title(state.row)
        count = len(state.edits.get("removed", ()))
        return title, Phrase("{count} removed", count=count) if count else None

    def excerpt(self, row: int) -> str:
        return self.texts[row]

    def is_blank(self, state: CaseState) -> bool:
        text = state.edits.get("text", self._row_text(state))[: MOST_CHARACTERS + 1]
        is_split = state.edits.get("punctuation") == "split"
        return not (word_spans(text) or (is_split and mark_spans(text, ())))

    def unedited(self, state: CaseState) -> CaseState | None:
        """A text that keeps half of the row's words is compared with the row."""
        if "removed" in state.edits or "text" not in state.edits:
            return super().unedited(state)
        before, after = self._row_text(state)[:MOST_CHARACTERS], state.edits["text"]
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

    def _row_text(self, state: CaseState) -> str:
        return self.texts[state.row] if state.row < len(self.texts) else ""


def _documents(explainer: Explainer) -> Sequence[str]:
    domain = explainer.domain
    assert isinstance(domain, TextDomain)
    return domain.documents.texts if domain.documents else ()
