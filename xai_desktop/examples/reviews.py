"""Short reviews, and a model that has learnt from them what "not" does."""

from typing import Any

import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from xai_desktop.examples.holdout import fitted_example
from xai_desktop.examples.logistic import logistic_regression
from xai_desktop.messages import Phrase
from xai_desktop.paths import resource

# "Not" and the word after it make one term. What each term means is learnt from the labels.
_TERM = r"\b(?:not\s+(?:a\s+)?)?\w+"
_FILLERS = "a an and are at but for i in is it of on our the this to was we were with"


def build() -> dict[str, Any]:
    table = pd.read_csv(resource("examples", "reviews.tsv"), sep="\t")[["Review", "Sentiment"]]
    # Every fourth line is held out, so that the file decides which review is shown first.
    held = table.index % 4 == 0
    terms = CountVectorizer(token_pattern=_TERM, stop_words=_FILLERS.split(), binary=True)
    model = make_pipeline(terms, logistic_regression(C=3))
    source = Phrase("Model-written and model-labelled sentences; none is a real review")
    parts = fitted_example(model, table[~held], table[held], "Review", "Sentiment", source)
    return {**parts, "text_column": "Review"}
