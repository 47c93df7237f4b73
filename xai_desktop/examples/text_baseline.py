"""A stand-in model for labelled texts."""

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline

from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.protocols import UserValue
from xai_desktop.errors import XaiError
from xai_desktop.examples import Example
from xai_desktop.examples.baseline import class_labels, find_column, known_outcomes, rows_remark
from xai_desktop.examples.holdout import held_out_scores, split
from xai_desktop.examples.logistic import logistic_regression
from xai_desktop.examples.stand_in import StandIn
from xai_desktop.files.texts import label_column, text_column
from xai_desktop.messages import tr

# In scripts written without spaces each character is a token, and pairs stand in for words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_PUNCTUATION = r"!-/:-@\[-`{-~" "¡«»¿،؟।\u2010-\u205e\u3000-\u303f！-／：-＠～"
# Not \w, which splits a word at every combining mark.
_WORD = rf"[^\s{_PUNCTUATION}{_UNSPACED}]+"
_TOKEN = rf"[{_UNSPACED}]|{_WORD}(?:['’]{_WORD})*"
_MOST_CHARACTERS = 5_000_000  # trained on, which takes a few seconds


def _new_model() -> Pipeline:
    """TF-IDF of words and pairs of words, and a logistic regression."""
    words = TfidfVectorizer(
        token_pattern=_TOKEN, ngram_range=(1, 2), sublinear_tf=True, max_features=100_000
    )
    return make_pipeline(words, logistic_regression(C=10, max_iter=300))


def train_text_baseline(table: pd.DataFrame, label: UserValue = None) -> Example:
    """Learns `label` from the longest texts; it is guessed if None. The rows are all of `table`."""
    label = None if label is None else find_column(table, label)
    text = text_column(table, besides=label)
    label = label_column(table, text) if label is None else label
    if label is None:
        raise XaiError(
            "These texts have no labels to learn from. Add a column with each text's class, "
            "or open a model."
        )
    rows = table.copy(deep=False)
    rows[text] = texts = rows[text].astype("str").fillna("")
    labels = class_labels(known_outcomes(rows[label]))
    most_rows = max(200, int(_MOST_CHARACTERS / (texts.str.len().mean() + 50)))
    trained, held = (labels.iloc[part] for part in split(labels, most_rows))
    if not texts.iloc[trained.index].astype(object).str.contains(_TOKEN).any():
        raise XaiError(
            "Column “{text}” holds no words. Choose the column with the texts.", text=text
        )
    pipeline = _new_model().fit(texts.iloc[trained.index], trained)
    return Example(
        name="baseline",
        title=tr("Stand-in for {outcome}", outcome=str(label)),
        kind="text",
        model=StandIn.of(as_model(pipeline), held.index, name="Stand-in word model", kind="text"),
        rows=rows,
        outcome=label,
        text_column=text,
        scores=held_out_scores(pipeline, texts.iloc[held.index], held),
        remarks=[rows_remark(len(trained), len(held), len(rows) - len(labels))],
    )
