"""Every row with its prediction and its SHAP values, as a table to take elsewhere."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from xai_desktop.engine.results import Z95, doubt_in
from xai_desktop.engine.shapley.many import Chunk, ManyRows
from xai_desktop.engine.unscored import NO_SCORE
from xai_desktop.workspace.overview.analyses import Groups, Survey
from xai_desktop.workspace.rows import Scored

_SCORING_SHARE = 0.05  # of the work


def sheet_steps(
    survey: Survey, output: int, groups: Groups, scored: Scored | None = None
) -> Iterator[float | pd.DataFrame]:
    """The share that is done and, last, the table. Its numbers are those of the Overview."""
    table, chunks, done = survey.pairing.table, [], 0
    for step in [scored] if scored else survey.pairing.score_steps():
        if isinstance(step, Scored):
            found = step.decided_by(survey.pairing.model)
        else:
            yield _SCORING_SHARE * step
    many = survey.many_rows(output, groups)
    for chunk in many.chunks():
        if chunk:
            chunks.append(chunk)
            done = chunk.end
        yield _SCORING_SHARE + (1 - _SCORING_SHARE) * done / len(table)
    parts = [
        pd.DataFrame({"Row": range(len(table))}),
        table.reset_index(drop=True),
        _predictions(found, output),
        pd.concat([_pushes(chunk, many) for chunk in chunks], ignore_index=True),
    ]
    if doubt := doubt_in(many.notices):
        parts.insert(1, pd.DataFrame({"Warning": [doubt.text] * len(table)}))
    yield pd.concat(parts, axis=1)


def _predictions(scored: Scored, output: int) -> pd.DataFrame:
    classes, scores = scored.model.class_names, scored.scores[:, output]
    said = pd.Series([classes[at] for at in scored.predicted] if classes else scores)
    if not scored.taken.all():
        said = said.astype(object).where(scored.taken, NO_SCORE)
    if not classes:
        return pd.DataFrame({"Prediction": said})
    score = f"{scored.model.units.capitalize()} of {classes[output]}"
    return pd.DataFrame({"Prediction": said, score: scores})


def _pushes(chunk: Chunk, many: ManyRows) -> pd.DataFrame:
    """The base and the SHAP values add up to the total."""
    units = many.units if many.target is None else f"{many.units} of {many.target_name}"
    columns = {f"Base ({units})": np.full(len(chunk.values), chunk.base)}
    columns |= {f"SHAP: {name}": chunk.values[:, at] for at, name in enumerate(many.names)}
    columns[f"Total ({units})"] = chunk.predictions
    if many.may_sample:
        errors = np.zeros(chunk.values.shape) if chunk.stderr is None else chunk.stderr
        columns |= {f"± (95 %): {name}": Z95 * errors[:, at] for at, name in enumerate(many.names)}
    return pd.DataFrame(columns).mask(pd.Series(np.isnan(chunk.predictions)), axis=0)
