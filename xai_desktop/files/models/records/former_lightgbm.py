"""LightGBM's classifier as it was before 4.7."""

from typing import Any

import lightgbm


class LGBMClassifier(lightgbm.LGBMClassifier):
    """It had no `decision_function`, so calibrators and ensembles were given its probabilities."""

    # Hidden and not overridden, so that the class is still known to predict as LightGBM does.
    def __getattribute__(self, name: str) -> Any:
        if name == "decision_function":
            raise AttributeError(name)
        return super().__getattribute__(name)
