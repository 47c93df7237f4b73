"""Which words of a text a model has never met."""

from typing import Any

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import Pipeline


def unknown_terms(estimator: Any, text: str) -> tuple[str, ...]:
    """Only a pipeline that begins by counting words can tell; any other model gives none."""
    counter = estimator[0] if isinstance(estimator, Pipeline) else None
    if not isinstance(counter, CountVectorizer) or counter.analyzer != "word":
        return ()
    terms = counter.build_analyzer()(text)
    if counter.ngram_range != (1, 1):  # most pairs of known words are new, which is no news
        terms = [term for term in terms if " " not in term]
    return tuple(dict.fromkeys(term for term in terms if term not in counter.vocabulary_))
