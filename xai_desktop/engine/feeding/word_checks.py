"""Checks of texts against the vocabulary that a model was trained on."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from xai_desktop.engine.adapters.steps import is_a, unwrap
from xai_desktop.engine.feeding.verdict import Evidence
from xai_desktop.engine.model import Model
from xai_desktop.engine.protocols import Estimator

_FEWEST_WORDS = 500
_COMMON = 25  # a vectorizer that leaves out rare words keeps one that occurs this often


def against_vocabulary(model: Model, texts: Sequence[str]) -> Iterator[Evidence]:
    counter = _counter(model)
    if counter is None:
        return
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    known, analyze = counter.vocabulary_, counter.build_analyzer()
    met = Counter(term for text in texts for term in analyze(text) if " " not in term)
    words = {
        word: n for word, n in met.items() if word.isalpha() and word not in ENGLISH_STOP_WORDS
    }
    if (total := sum(words.values())) < _FEWEST_WORDS:
        return
    lost = {word: count for word, count in words.items() if word not in known}
    stems = {word: stem for word in lost if (stem := _stem(word, known))}
    # "happi" is no word of any text, where "call" for "calls" may be.
    cut = sorted((word for word in stems if stems[word] not in met), key=lambda word: -lost[word])
    common = sorted((word for word in stems if lost[word] >= _COMMON), key=lambda word: -lost[word])
    ordinary = sum(word in known for word in words if words[word] >= _COMMON)
    share = 1 - sum(lost.values()) / total
    if sum(lost[word] for word in cut if lost[word] >= 3) > 0.03 * total and common:
        yield Evidence(
            "vocabulary",
            "The model knows stems, such as {stems:quoted,3}, and is given whole words. Its texts "
            "were stemmed for training: stem these too, or open a .py file whose predict function "
            "does.",
            "failed",
            stems=(stems[word] for word in cut),
        )
    elif sum(lost.values()) > 0.9 * total and len(known) > 500:
        yield Evidence(
            "vocabulary",
            "The model knows only {share:percent,0} of the words. It may be for another language.",
            "failed",
            share=share,
        )
    elif len(common) > 0.01 * ordinary:
        yield Evidence(
            "vocabulary",
            "The model lacks common words, such as {common:quoted,3}, and knows shorter forms. Its "
            "texts may have been cleaned for training, which these are not.",
            "open",
            common=common,
        )
    elif unmet := _joined(known, met, texts):
        yield Evidence(
            "vocabulary",
            "The model knows words such as {unmet:quoted,3}, which these texts have only with a "
            "mark inside. Its texts may have been cleaned for training, which these are not.",
            "open",
            unmet=unmet,
        )
    else:
        yield Evidence(
            "vocabulary", "The model knows {share:percent,0} of the texts' words.", share=share
        )


def _counter(model: Model) -> Estimator | None:
    first = next(iter(unwrap(model.estimator).transformers), None)
    steps = unwrap(first)
    first = [*steps.transformers, steps.final][0]
    return first if is_a(first, "CountVectorizer") and first.analyzer == "word" else None


def _stem(word: str, known: Collection[str]) -> str | None:
    forms = [word[:-cut] for cut in range(1, 6) if len(word) - cut >= 3]
    forms += [word[:-1] + "i"] * word.endswith("y")
    return next((form for form in forms if form in known), None)


def _joined(known: Collection[str], met: Counter[str], texts: Sequence[str]) -> list[str]:
    """Words of the vocabulary that the texts give only once their punctuation is deleted."""
    bare = Counter("".join(filter(str.isalnum, w)) for text in texts for w in text.lower().split())
    found = [word for word, _ in bare.most_common() if word in known and word not in met]
    return found if len(found) >= 5 else []
