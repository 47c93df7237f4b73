"""Whether the punctuation of a text, which is usually never hidden, is what the model goes by."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import regex

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.case import Case
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.masked import MOST_PARTS
from xai_desktop.engine.neighborhoods.text import TextNeighborhood, fingerprint
from xai_desktop.engine.neighborhoods.words import mark_spans, without
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError

# Nearly every sentence has these, so they change its parts only if the class turns on them.
_ORDINARY = regex.compile(r"[\p{Pd}\p{Quotation_Mark}.,。，、]+|[;:()]|\)[.,]")
_DECISIVE, _LARGE, _NOTABLE = 0.5, 0.2, 0.1  # changes of a probability


def with_punctuation(case: Case) -> Case:
    """Has the punctuation among its parts if that decides, or else a notice if it matters."""
    around = case.neighborhood
    if not isinstance(around, TextNeighborhood) or around.splitting.punctuation == "split":
        return case
    text, placeholder = around.text, around.placeholder
    words = [span for part in case.parts for span in part.spans]
    if not (spans := mark_spans(text, words, placeholder)):
        return case
    trials = [without(text, hidden, placeholder) for hidden in (spans, words, words + spans)]
    try:
        scores = np.array([case.predict().scores, *_scores(around, trials)])
    except XaiError:  # the methods report a model that fails
        return case
    influence = _influence(case.model, scores)
    marks = list(dict.fromkeys(text[slice(*span)][:20] for span in spans))
    is_free = around.splitting.punctuation == "auto" and len(case.parts) + len(spans) <= MOST_PARTS
    is_ordinary = all(map(_ORDINARY.fullmatch, marks))
    if is_free and (influence == "turns" or (influence == "decides" and not is_ordinary)):
        splitting = replace(around.splitting, punctuation="split")
        split = TextNeighborhood(case.model, around.documents, text, splitting, placeholder)
        split.evaluations, split.rows_untold = around.evaluations, around.rows_untold + 1
        split.notices = around.notices
        return Case(split)
    if influence != "none":
        around.notices += (_kept_notice(marks),)
    return case


def _scores(around: TextNeighborhood, texts: list[str]) -> list[Floats]:
    known = {text: around.evaluations.recall(fingerprint(text), "scores") for text in texts}
    if new := [text for text in known if known[text] is None]:
        for text, scores in zip(new, around.model.scores([*new]), strict=True):
            known[text] = scores
            around.evaluations.keep(fingerprint(text), "scores", scores)
        around.rows_untold += len(new)
    return [np.asarray(known[text]) for text in texts]


def _influence(model: Model, scores: Floats) -> Literal["none", "matters", "decides", "turns"]:
    """From the scores of the whole text, its words alone, its punctuation alone, and neither."""
    classes = model.predicted(scores)
    whole, words_alone, marks_alone, neither = scores[:, classes[0]]
    lost, of_words = abs(whole - words_alone), abs(whole - marks_alone)
    of_marks = max(lost, abs(marks_alone - neither))
    if model.classes is None:
        if of_marks <= max(2 * of_words, 1e-6 * abs(whole)):
            return "none"
        return "decides" if of_marks > 10 * of_words else "matters"
    is_share = model.units == "probability"
    _, words_suffice, marks_suffice, nothing_suffices = classes == classes[0]
    if not words_suffice:
        outweighs = lost > 10 * of_words or (is_share and lost > max(of_words, _LARGE))
        if (marks_suffice and outweighs) or (is_share and lost > _DECISIVE):
            return "turns"
    if marks_suffice and not (words_suffice and nothing_suffices) and of_marks > of_words:
        return "matters" if is_share and of_marks < _LARGE else "decides"
    outweighs = lost > max(of_words, _NOTABLE if is_share else 1e-6 * abs(whole))
    return "matters" if outweighs or not words_suffice else "none"


def _kept_notice(marks: Sequence[str]) -> Notice:
    return Notice(
        "punctuation-kept",
        "The punctuation ({marks:quoted,3}) matters to this prediction but is never hidden, so the "
        "weights and any rule take it for granted. Choose to weigh punctuation in the text's "
        'settings, or give punctuation="split".',
        marks=marks,
    )
