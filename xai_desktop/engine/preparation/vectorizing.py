"""A model of word counts, with the vectorizer that was saved beside it in front."""

from xai_desktop.engine.adapters.steps import library_of
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation.chain import behind, chains_for
from xai_desktop.engine.preparation.handover import Handover
from xai_desktop.engine.trees.readers import read_forest
from xai_desktop.errors import XaiError

_DENSE_ROWS = 128


def with_vectorizer(model: Model) -> Model:
    """Unchanged if no vectorizer came with it, or if it reads texts itself."""
    vectorizers = [each for each in model.companions if each.role == "vectorizer"]
    if not vectorizers or model.kind == "text" or model.columns:
        return model
    fitting = [
        [each.thing, *(later.thing for later in chain.companions)]
        for chain in chains_for(model)
        for each in vectorizers
        if chain.width in (0, each.width_out)
    ]
    if not fitting:
        raise XaiError(
            "“{name}” makes {width_out:,} features, and the model takes {column_count:,}. It may "
            "be another model's vectorizer.",
            name=vectorizers[0].name,
            width_out=vectorizers[0].width_out,
            column_count=model.column_count or 0,
        )
    fields = {"kind": "text", "column_count": None}
    dense = behind(model, [*fitting[0], Handover(dense=True)], batch_rows=_DENSE_ROWS, **fields)
    if model.estimator is None or _was_given_zeros(model):
        return dense
    sparse = behind(model, fitting[0], **fields)
    try:
        sparse.scores(["A trial."])
    except XaiError:
        return dense
    return sparse


def _was_given_zeros(model: Model) -> bool:
    """To XGBoost a sparse matrix's zeros are gaps. Unless it met some, all gaps go one way."""
    final = model.estimator
    forest = read_forest(final) if final is not None and library_of(final) == "xgboost" else None
    ways = (
        {way for tree in forest.trees for way in tree.missing_left[tree.left >= 0]}
        if forest
        else ()
    )
    return len(ways) == 1
