"""A text model, with the documents that an anchor's coverage is counted on."""

from collections.abc import Generator, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data.documents import Documents
from xai_desktop.engine.domains.scoring import scores_in_steps
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.text import TextNeighborhood
from xai_desktop.engine.neighborhoods.words import Splitting
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError

MOST_DOCUMENTS = 20_000


class TextDomain:
    options = ("unit", "repeats", "opened", "phrases", "placeholder", "punctuation")

    def __init__(self, model: Model, reference: Any) -> None:
        self.model = model
        self.notices: tuple[Notice, ...] = ()
        texts = [] if reference is None else [text for text in as_texts(reference) if text]
        if len(texts) > MOST_DOCUMENTS:
            self.notices = (
                Notice(
                    "reference-sampled",
                    "Coverage is counted on {most_documents:,} of the {count:,} documents.",
                    most_documents=MOST_DOCUMENTS,
                    count=len(texts),
                ),
            )
            drawn = np.random.default_rng(0).choice(len(texts), MOST_DOCUMENTS, replace=False)
            texts = [texts[at] for at in drawn]
        self.documents = Documents(texts) if texts else None

    def neighborhood(
        self, instance: Any, placeholder: str | None = None, **splitting: Any
    ) -> TextNeighborhood:
        found = TextNeighborhood(
            self.model, self.documents, instance, Splitting(**splitting), placeholder
        )
        found.notices += self.notices
        return found

    def score_steps(self, texts: Iterable[str]) -> Generator[float, None, Floats]:
        rows = as_texts(texts)
        step = self.model.rows_per_call("text")
        return scores_in_steps(len(rows), step, lambda some: self.model.scores(rows[some]))


def as_texts(texts: Any) -> list[str]:
    """A list of strings, with an empty one for each missing cell."""
    if isinstance(texts, pd.DataFrame) and len(texts.columns) == 1:
        texts = texts.iloc[:, 0]
    if isinstance(texts, str) or not isinstance(texts, Sequence | pd.Series | np.ndarray):
        raise XaiError("Give the documents as a list of strings, or as one column of a table.")
    return ["" if pd.isna(text) is True else str(text) for text in texts]
