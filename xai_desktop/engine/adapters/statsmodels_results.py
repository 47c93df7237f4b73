"""The fields of a `Model` that asks statsmodels' results themselves."""

from __future__ import annotations

import inspect
import re
from typing import Any

import numpy as np

from xai_desktop.engine.adapters.statsmodels_fit import StatsmodelsFit
from xai_desktop.engine.adapters.steps import as_array, not_trained
from xai_desktop.engine.protocols import Batch, Estimator, ModelFields, UserValue
from xai_desktop.errors import XaiError

_MENTION = re.compile(
    r"""Q\(\s*(["'])(?P<quoted>.*?)\1|`(?P<ticked>.*?)`|"[^"]*"|'[^']*'"""
    r"|(?<![\w.])(?P<bare>\w+)\b(?!\s*(\(|=[^=]))"
)


def describe_results(results: Estimator) -> ModelFields:
    if not hasattr(results, "model"):
        raise not_trained(results)
    if type(results.model).__module__.startswith("statsmodels.tsa."):
        raise XaiError(
            "This {kind} forecasts a series from its past, and does not score rows of a table. "
            "Explain a regression on lagged columns instead.",
            kind=type(results.model).__name__,
        )
    fit = StatsmodelsFit(results)
    if fit.formula:
        columns, count, constant = _columns_of(str(fit.formula), fit.stored("frame")), 0, None
    else:
        columns, count, constant = fit.inputs()  # type: ignore[assignment]
    classes, first = fit.classes()

    def ask(batch: Batch, **options: Any) -> np.ndarray:
        if fit.formula:  # patsy refuses a category whose levels are not those of training
            worded = {name: object for name in batch if batch[name].dtype.kind == "O"}
            rows = batch.astype(worded).reset_index(drop=True)
        else:
            rows = np.asarray(as_array(batch), dtype=np.float64)
            rows = rows if constant is None else np.insert(rows, constant, 1.0, axis=1)
        return np.asarray(results.predict(rows, **options))

    fields: ModelFields = dict(zip(("name", "facts", "notices"), fit.described()))  # noqa: B905
    fields.update(kind="table", columns=columns, column_count=None if columns else count)
    fields["predict"] = (lambda batch: 1 - ask(batch)) if first else ask
    classes = classes or _several_classes(results.model)
    if classes:
        fields.update(output="probability", classes=classes)
    if fit.link == ("logit" if classes else "log"):
        recent = "which" in inspect.signature(results.model.predict).parameters
        linear: dict[str, Any] = {"which": "linear"} if recent else {"linear": True}
        fields["margin"] = lambda batch: ask(batch, **linear) * (-1 if first else 1)
        fields["margin_units"] = "log-odds" if classes else "log value"
    return fields


def _columns_of(formula: str, frame: Batch) -> list[str]:
    outcome, _, terms = formula.partition("~")
    if "." in re.split(r"[\s+*:()-]", terms):  # all others, for formulaic
        return [name for name in frame if name not in _mentions(outcome)]
    return [name for name in _mentions(terms) if name in frame]


def _mentions(text: str) -> list[str]:
    found = (each["quoted"] or each["ticked"] or each["bare"] for each in _MENTION.finditer(text))
    return list(dict.fromkeys(filter(None, found)))


def _several_classes(model: Estimator) -> list[UserValue] | None:
    if type(model).__name__ == "OrderedModel":
        return list(model.labels)
    if type(model).__name__ != "MNLogit":
        return None
    return [re.sub(r"^.*?\[(.*)\]$", r"\1", str(name)) for name in model._ynames_map.values()]
