"""What statsmodels' results say about their model, be they live objects or a pickle's records."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from xai_desktop.engine.model_names import kind_words
from xai_desktop.engine.protocols import ModelFact, UserValue
from xai_desktop.messages import Message, Phrase

_LINKS = {"Logit": "logit", "Probit": "probit", "Poisson": "log"}
_LINKS.update(dict.fromkeys(("OLS", "WLS", "GLS", "QuantReg", "RLM"), "identity"))
_CONSTANTS = ("const", "constant", "intercept", "bias", "ones")
_HAS_OFFSET = ("_has_offset", "_has_exposure")
_OFFSET = Message(
    "offset-left-out",
    "The model was fitted with an offset or exposure. As in its own predict, new rows get an "
    "offset of 0 and an exposure of 1.",
)


class Access(NamedTuple):
    """How to look into an object."""

    state: Callable[[Any], dict[str, Any]] = vars
    kind: Callable[[Any], str] = lambda thing: f"{type(thing).__module__}.{type(thing).__name__}"
    value: Callable[[Any], Any] = lambda value: value


def is_statsmodels(thing: object) -> bool:
    return any(base.__module__.startswith("statsmodels.") for base in type(thing).__mro__)


class StatsmodelsFit:
    def __init__(self, results: Any, access: Access = Access()) -> None:  # noqa: B008
        self._access, state = access, access.state
        inner = state(results).get("_results", results)
        self._results, self._model = state(inner), state(state(inner)["model"])
        self._data = state(self._model["data"])
        self.kind = self._name(self._results["model"])
        self.family, self.link, self.power = "", _LINKS.get(self.kind, ""), 1.0
        if "family" in self._model:
            link = state(self._model["family"])["_link"]
            self.family = self._name(self._model["family"])
            # "inverse_power" became "InversePower".
            self.link = self._name(link).lower().replace("_", "") if self.kind == "GLM" else ""
            self.power = float(access.value(state(link).get("power", 1)))
        changed = any("predict" in state(each) for each in (results, inner, state(inner)["model"]))
        if changed or not (self._name(results) and self._name(inner)):
            self.link = ""  # its author's code decides
        formula = access.value(self._model.get("formula"))
        self.formula = formula.describe() if hasattr(formula, "describe") else formula

    @property
    def weights(self) -> np.ndarray:
        return np.asarray(self._access.value(self._results["params"]), dtype=np.float64)

    def stored(self, key: str) -> Any:
        """A part of the training data. None if it was removed."""
        return self._access.value(self._data.get(key))

    def inputs(self) -> tuple[list[str] | None, int, int | None]:
        """Without a formula: their names and number, and where the constant goes among them."""
        values, constant = self.stored("exog"), self.stored("const_idx")
        names = self._access.value(self._data.get("_cache", {}).get("xnames"))
        if names is None:
            table = self.stored("orig_exog")
            names = [table.name] if hasattr(table, "name") else getattr(table, "columns", None)
        count = len(self.weights) if values is None else values.shape[1]
        # Other models list their further parameters after the inputs.
        names = [] if names is None else [str(name) for name in names][:count]
        if self._are_made_up([name for name in names if name != "const"]):
            names = []
        ones = [constant] if values is None else np.flatnonzero((values == 1).all(axis=0))
        # A column with another name may just have been 1 throughout training.
        ones = [at for at in ones if at is not None]
        found = [int(at) for at in ones if not names or names[at].lower() in _CONSTANTS][:1]
        names = [name for at, name in enumerate(names) if at not in found]
        return names or None, count - len(found), found[0] if found else None

    def classes(self) -> tuple[list[UserValue] | None, bool]:
        """Those of a yes-or-no model, and whether it predicts the first.

        A formula makes two columns of an outcome of words, and the first counts as success.
        """
        if self.kind not in ("Logit", "Probit") and self.family != "Binomial":
            return None, False
        names = list(getattr(self.stored("orig_endog"), "columns", ())) if self.formula else []
        if len(names) != 2 or not all(name.endswith("]") for name in names):
            return [0, 1], False
        return [_label(name[:-1].partition("[")[2]) for name in names], True

    def described(self) -> tuple[str, list[ModelFact], list[Message]]:
        """A plain name, facts and notices."""
        names = {"logit": "Logistic regression", "probit": "Probit regression"}
        linear = "Linear model" if self.link == "identity" else "Generalised linear model"
        name = names.get(self.link, linear) if self.link else self.kind or "Regression"
        link = Phrase("{name} link", name=self.link) if self.family and self.link else ""
        parts = [each for each in (self.kind, self.family, link) if each]
        kind = Phrase("{parts:series}", parts=parts) if parts else kind_words(name)
        facts: list[ModelFact] = [(Phrase("Library"), "statsmodels"), (Phrase("Type"), kind)]
        facts += [(Phrase("Formula"), " ".join(str(self.formula).split()))] if self.formula else []
        offset = any(self._model.get(key) is not None for key in ("offset", "exposure"))
        offset = offset or any(self._model.get(key) is True for key in _HAS_OFFSET)
        return name, facts, [_OFFSET] if offset else []

    def _are_made_up(self, names: list[str]) -> bool:
        if "Pandas" in self._name(self._model["data"]):
            return names in (["None"], [str(at) for at in range(len(names))])
        return names == [f"x{at + 1}" for at in range(len(names))]

    def _name(self, thing: object) -> str:
        """Empty for a class that is not statsmodels' own."""
        path = self._access.kind(thing)
        return path.rpartition(".")[2] if path.startswith("statsmodels.") else ""


def _label(text: str) -> UserValue:
    return {"0": 0, "1": 1, "0.0": 0, "1.0": 1, "False": False, "True": True}.get(text, text)
