"""The joints between a preparation, its companions and the model, as fitted transformers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from xai_desktop.engine.adapters.steps import as_array, is_table
from xai_desktop.engine.protocols import Batch, Estimator, UserValue


@dataclass(frozen=True)
class Handover:
    """Gives the next step its features in the form that it was fitted on."""

    names: tuple[UserValue, ...] | None = None  # None: as an array
    order: tuple[int, ...] = ()  # if they come in another
    dense: bool = False

    def transform(self, features: Batch) -> Batch:
        if sparse.issparse(features):
            if not self.dense and self.names is None:
                return features
            features = features.toarray()
        if self.order:
            features = pd.DataFrame(features).iloc[:, list(self.order)]
        if self.names is None:
            return as_array(features)
        if is_table(features):
            return features.set_axis(list(self.names), axis=1)
        return pd.DataFrame(features, columns=list(self.names)).infer_objects()


@dataclass(frozen=True, eq=False)
class OnSome:
    """A step that changes some columns in their places, and leaves the others."""

    step: Estimator
    positions: tuple[int, ...]

    def transform(self, features: Batch) -> pd.DataFrame:
        table = pd.DataFrame(features).copy(deep=False)
        names = getattr(self.step, "feature_names_in_", None)
        given = Handover(None if names is None else tuple(names), self.positions).transform(table)
        for at, values in zip(
            self.positions, np.asarray(self.step.transform(given)).T, strict=True
        ):
            table.isetitem(at, values)
        return table
