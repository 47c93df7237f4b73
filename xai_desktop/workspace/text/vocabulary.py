"""Which words of a text a model has never met."""

import re
from typing import Any

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import Pipeline

_CONTRACTION = re.compile(r"\w+(?:['\u2019]\w+)+")


def unknown_terms(estimator: Any, text: str) -> tuple[str, ...]:
    """Only a pipeline that begins by counting words can tell; any other model gives none."""
    counter = estimator[0] if isinstance(estimator, Pipeline) else None
    if not isinstance(counter, CountVectorizer) or counter.analyzer != "word":
        return ()
    analyze = counter.build_analyzer()

    def unknown(words: str) -> list[str]:
        terms = analyze(words)
        if counter.ngram_range != (1, 1):  # most pairs of known words are new, which is no news
            terms = [term for term in terms if " " not in term]
        return [term for term in terms if term not in counter.vocabulary_]

    # The reader wrote "wasn't", not "wasn" and "t". A word with a known piece is not unknown.
    whole: dict[str, str] = {}
    for word in _CONTRACTION.findall(text):
        if not any(term in counter.vocabulary_ for term in analyze(word)):
            whole = dict.fromkeys(unknown(word), word) | whole
    return tuple(dict.fromkeys(whole.get(term, term) for term in unknown(text)))
