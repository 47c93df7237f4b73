"""A text, varied by taking out some of its words."""

from collections.abc import Callable
from functools import cached_property
from hashlib import blake2b

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.data.documents import Documents
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.base import Coverage, Effort, Recipes
from xai_desktop.engine.neighborhoods.masked import (
    PROBABILISTIC,
    MaskedNeighborhood,
    counted_coverage,
)
from xai_desktop.engine.neighborhoods.words import Splitting, cut, folded, split_text
from xai_desktop.engine.steps import Work
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase

TEXT_DISTANCES = {
    "cosine": Phrase("Cosine"),
    "tfidf": Phrase("Cosine on TF-IDF"),
    "euclidean": Phrase("Euclidean"),
}
_CHARACTERS_A_CALL = 100_000
_SENTENCE = 150  # characters; a network's batches are sized for so many


def fingerprint(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


class TextNeighborhood(MaskedNeighborhood):
    kind = "text"
    effort = Effort(coalitions=2048, lime_samples=4096, anchor_draws=60_000, beam=3)
    distances = tuple(TEXT_DISTANCES)

    def __init__(
        self,
        model: Model,
        documents: Documents | None,
        text: str,
        splitting: Splitting,
        placeholder: str | None,
    ) -> None:
        if not isinstance(placeholder, str | None):
            raise XaiError("The placeholder must be a string, such as “UNK”.")
        super().__init__(model, split_text(text, splitting, placeholder))
        self.text, self.documents, self.placeholder = text, documents, placeholder
        self.splitting = splitting
        self.settings = {**vars(splitting), "placeholder": placeholder}
        if splitting.punctuation != "split":  # as results were before there was a choice
            del self.settings["punctuation"]

    @property
    def rows_per_call(self) -> int:
        rows = super().rows_per_call
        characters = rows * _SENTENCE if self.model.network else _CHARACTERS_A_CALL
        return min(rows, max(characters // len(self.text), 1))

    def render(self, recipes: Recipes) -> list[str]:
        lead, owners, kept, hidden = self._pieces
        return [lead + "".join(row) for row in np.where(recipes[:, owners], kept, hidden).tolist()]

    def fingerprints(self, masks: Mask) -> list[bytes]:
        return list(map(fingerprint, self.render(masks)))

    def describe(self, recipe: Recipes) -> str:
        return self.render(recipe[None])[0].strip()

    def coverage(self, measure: str | None) -> Work[Coverage]:
        if measure not in (None, "probabilistic"):
            raise XaiError(
                "A text's coverage is counted on reference documents, or “probabilistic”."
            )
        if measure or not self.documents:
            return PROBABILISTIC
        yield from self.documents.index()
        members = [self.documents.containing(part.name) for part in self.parts]
        return counted_coverage("reference documents", members)

    @cached_property
    def _pieces(self) -> tuple[str, list[int], np.ndarray, np.ndarray]:
        """Each place with the gap that follows it, as it reads when kept and when hidden."""
        places = sorted((span, part.index) for part in self.parts for span in part.spans)
        ends = [span[0] for span, _ in places[1:]] + [len(self.text)]
        kept, hidden = [], []
        for (span, _), until in zip(places, ends, strict=True):
            start, end, stand_in = cut(self.text, span, self.placeholder)
            kept.append(self.text[start:until])
            hidden.append(stand_in + self.text[end:until])
        lead, owners = self.text[: places[0][0][0]], [owner for _, owner in places]
        return lead, owners, np.array(kept, dtype=object), np.array(hidden, dtype=object)

    def _keep_chance(self, uniforms: Floats) -> Floats:
        """Any number of removed words is equally likely, so some samples are always near."""
        return uniforms

    def _distance(self, name: str) -> Callable[[Mask], Floats]:
        if name != "tfidf":
            return super()._distance(name)
        if not self.documents:
            raise XaiError(
                "The TF-IDF distance needs reference documents. Open some, or use cosine."
            )
        terms = sorted({folded(part.name) for part in self.parts})
        vectors = np.zeros((len(self.parts), len(terms)))
        for part in self.parts:
            weight = len(part.spans) * self.documents.rarity(part.name)
            vectors[part.index, terms.index(folded(part.name))] = weight
        whole = vectors.sum(axis=0) / np.linalg.norm(vectors.sum(axis=0))

        def measure(masks: Mask) -> Floats:
            left = masks @ vectors
            return 1 - left @ whole / np.maximum(np.linalg.norm(left, axis=1), 1e-12)

        return measure
