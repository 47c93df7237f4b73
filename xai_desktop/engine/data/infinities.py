"""What stands in for an infinite value, which no method can vary or average."""

from dataclasses import replace

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.model import Model
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase

_TRIED_ROWS = 64
_GAP, _EXTREME = Phrase("a gap"), Phrase("the most extreme finite value of its column")


def made_finite(
    schema: Schema, table: pd.DataFrame, model: Model
) -> tuple[Schema, tuple[Notice, ...]]:
    """Whichever gives the model's own scores. If it refuses infinity, a gap if it takes that."""
    extremes, rows = {}, np.zeros(len(table), bool)
    for at, column in enumerate(schema.columns):
        if not column.numeric or column.dtype.kind in "iu":
            continue
        values = table[column.key].to_numpy(np.float64, na_value=np.nan)
        if (infinite := np.isinf(values)).any():
            finite = values[np.isfinite(values)]
            extremes[at] = (finite.min(), finite.max()) if len(finite) else (np.nan, np.nan)
            rows |= infinite
    if not extremes:
        return schema, ()
    some = table[rows][:_TRIED_ROWS]
    as_given = _scores(model, _with(schema, dict.fromkeys(extremes, (-np.inf, np.inf))), some)
    schemas = {
        _GAP: _with(schema, dict.fromkeys(extremes, (np.nan, np.nan))),
        _EXTREME: _with(schema, extremes),
    }
    tried = {name: _scores(model, one, some) for name, one in schemas.items()}
    taken = {name: scores for name, scores in tried.items() if scores is not None}
    alike = [
        name
        for name in taken
        if as_given is not None and np.allclose(taken[name], as_given, 1e-9, 0)
    ]
    if alike:
        chosen, effect = alike[0], Phrase("which the model scores alike")
    elif as_given is None:
        chosen, effect = next(iter(taken), _EXTREME), Phrase("as the model cannot score infinity")
    else:
        chosen, effect = _EXTREME, Phrase("which changes the model's scores there")
    found = Phrase(
        (
            "{count:,} row has an infinite value in {names:quoted,3}.",
            "{count:,} rows have an infinite value in {names:quoted,3}.",
        ),
        count=int(rows.sum()),
        names=[schema.names[at] for at in extremes],
    )
    text = (
        "{found} It is passed as {value}, {effect}. Correct the data if that is not what it means."
    )
    return schemas[chosen], (Notice("infinite", text, found=found, value=chosen, effect=effect),)


def _with(schema: Schema, cells: dict[int, tuple[float, float]]) -> Schema:
    columns = enumerate(schema.columns)
    return Schema(tuple(replace(one, infinite=cells.get(at)) for at, one in columns))


def _scores(model: Model, schema: Schema, rows: pd.DataFrame) -> Floats | None:
    with np.errstate(all="ignore"):
        try:
            return model.scores(schema.decode(schema.encode(rows)))
        except XaiError:
            return None
