"""Three classes, and a forest."""

from typing import Any

import pandas as pd
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

from xai_desktop.examples.holdout import trained_example
from xai_desktop.messages import Phrase


def build() -> dict[str, Any]:
    flowers = load_iris()
    inputs = [name.capitalize() for name in flowers.feature_names]
    table = pd.DataFrame(flowers.data, columns=inputs)
    table["Species"] = flowers.target_names[flowers.target]
    forest = RandomForestClassifier(n_estimators=60, min_samples_leaf=2, random_state=0)
    source = Phrase("150 flowers, from R. A. Fisher (1936), as shipped with scikit-learn")
    return trained_example(forest, table, inputs, "Species", source)
