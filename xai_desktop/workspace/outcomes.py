"""Outcomes whose values are not a model's classes: matching them, and what to say of that."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Pixels
from xai_desktop.engine.domains.image import ImageDomain
from xai_desktop.engine.feeding.classes import MATCHED, with_outcome
from xai_desktop.engine.feeding.outcomes import fits, truth_of
from xai_desktop.engine.feeding.quality import in_words, quality_of
from xai_desktop.engine.feeding.verdict import Evidence, OutcomeFit
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import Preparation
from xai_desktop.engine.preparation.chain import named
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase, joined

_SAMPLE = 2000
_PICTURES = 32  # a network takes seconds for these


def notices(model: Model, outcomes: pd.Series) -> tuple[Notice, ...]:
    known = outcomes.dropna()  # newer data may have none yet
    if known.empty or fits(model, known.head(_SAMPLE)):
        return ()
    cause = Phrase(
        "Values of “{name}” are not numbers, so mistakes cannot be told for those rows.",
        name=outcomes.name,
    )
    if model.classes:
        cause = Phrase(
            "Values of “{name}” are not the model's classes, {classes:quoted}, so mistakes cannot "
            "be told for those rows.",
            name=outcomes.name,
            classes=model.classes,
        )
    remedy = Phrase("Choose another outcome column, or say which value is which class.")
    return (Notice("outcome-mismatch", joined(cause, remedy)),)


def how_matched(evidence: Iterable[Evidence], quality: OutcomeFit | None) -> tuple[Notice, ...]:
    """Which value was taken for which class, if any was, and what the scores say to that."""
    check = Phrase("There are too few rows to check that against the model's scores.")
    if quality:
        check = Phrase("Read so, the model has {quality}.", quality=in_words(quality))
    return tuple(
        Notice(MATCHED, joined(Phrase(each), check)) for each in evidence if each.code == MATCHED
    )


def with_folders(
    model: Model, pictures: Sequence[Pixels], folders: pd.Series | None
) -> tuple[Model, tuple[Notice, ...]]:
    """The model that knows which class each folder holds, if there is one folder for each."""
    if folders is None or folders.nunique() != len(model.classes or ()) or fits(model, folders):
        return model, ()
    if folders.dropna().str.fullmatch(r"0|[1-9][0-9]{0,5}").all():  # so that 10 comes after 9
        folders = pd.to_numeric(folders)
    shuffled = folders.dropna().sample(frac=1, random_state=0)
    in_turn = shuffled.groupby(shuffled).cumcount().sort_values(kind="stable")
    domain, answers = ImageDomain(model, None), {}
    for at in in_turn.index[:_PICTURES]:
        with suppress(XaiError):  # one that is damaged says so when it is chosen
            answers[at] = model.scores(domain.working_picture(pictures[at])[None])[0]
    scores, some = np.reshape([*answers.values()], (-1, folders.nunique())), folders[[*answers]]
    read, evidence = with_outcome(model, Preparation(), scores, some, folders)
    if read.outcomes:
        model = named(model, read)
        return model, how_matched(evidence, quality_of(model, scores, truth_of(model, some)))
    unclear = Notice(
        "outcome-mismatch",
        "It is not clear which folder holds which of the model's classes, so mistakes cannot be "
        "told. Name the folders {classes:quoted}, and open them again.",
        classes=model.classes,
    )
    return model, (unclear,)
