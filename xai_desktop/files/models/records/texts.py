"""Vectorizers of texts and of dictionaries."""

import re
from operator import index

from xai_desktop.engine.protocols import Estimator
from xai_desktop.files.models.records.registry import rebuilds
from xai_desktop.files.models.records.saved import Saved
from xai_desktop.files.models.soundness.indices import require

_PACKAGE = "sklearn.feature_extraction"
_TEXT = f"{_PACKAGE}.text"
_WEIGHTING = ("norm", "use_idf", "smooth_idf", "sublinear_tf")
_REPEATED_GROUP = re.compile(r"\)[*+{]")  # matching such a pattern can take for ever


def _vectorizer(saved: Saved, **settings: object) -> Estimator:
    saved.choice("input", ("content",))  # the others would open the files that a text names
    saved.choice("analyzer", ("word", "char", "char_wb"))
    saved.choice("strip_accents", (None, False, "ascii", "unicode"))
    saved.choice("tokenizer", (None,))
    saved.choice("preprocessor", (None,))
    pattern = saved["token_pattern"] or ""
    if len(pattern) > 200 or _REPEATED_GROUP.search(pattern):
        raise saved.outside("a token_pattern that repeats a group")
    try:
        re.compile(pattern)
    except re.error:
        raise saved.outside("a token_pattern that is no pattern") from None
    shortest, longest = saved["ngram_range"]
    require(0 <= shortest <= longest < 1000, "its ngram_range is impossible")
    return saved.new(dtype=saved.number_type(), **settings)


def _vocabulary(saved: Saved) -> dict[str, int]:
    return {word: index(place) for word, place in saved["vocabulary_"].items()}


@rebuilds(_TEXT, "HashingVectorizer", learns=False)
def _hashing(saved: Saved) -> Estimator:
    require(0 < saved["n_features"] < 2**31, "its number of columns is impossible")
    return _vectorizer(saved)


@rebuilds(_TEXT, "CountVectorizer", learns=False)
def _counts(saved: Saved, **settings: object) -> Estimator:
    made = _vectorizer(saved, **settings)
    if "vocabulary_" in saved.state:
        made.vocabulary_ = _vocabulary(saved)
        made.fixed_vocabulary_ = made.vocabulary is not None
    elif made.vocabulary is not None:  # which needs no fitting
        made._validate_vocabulary()
    return made


@rebuilds(_TEXT, "TfidfVectorizer")
def _weighted_counts(saved: Saved) -> Estimator:
    weights = saved.part("_tfidf")
    made = _counts(saved, **{key: getattr(weights, key) for key in _WEIGHTING})
    made._tfidf, weights.n_features_in_ = weights, len(made.vocabulary_)
    return made


@rebuilds(_TEXT, "TfidfTransformer", learns=False)
def _weights(saved: Saved) -> Estimator:
    made = saved.new(norm=saved.choice("norm", ("l1", "l2", None, False)) or None)
    if "_idf_diag" in saved.state:  # until 1.5
        made.idf_ = saved["_idf_diag"].diagonal()
    elif "idf_" in saved.state:
        made.idf_ = saved["idf_"]
    if hasattr(made, "idf_"):
        made.n_features_in_ = len(made.idf_)
    elif not made.use_idf and not saved.fitted:  # before 1.0, fitting left no trace then
        made.fitted_ = True
    return made


@rebuilds(_PACKAGE, "DictVectorizer")
def _dictionaries(saved: Saved) -> Estimator:
    made = saved.copy(saved.new(dtype=saved.number_type()), "feature_names_")
    made.vocabulary_ = _vocabulary(saved)
    return made
