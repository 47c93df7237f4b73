"""The two kinds of logistic regression that scikit-learn 1.8 gave up."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import linear_model


class LogisticRegression(linear_model.LogisticRegression):
    """Of two classes, a softmax of ± the margin. Of more, each class against the rest."""

    copyable = True  # its probabilities follow from `decision_function` by a usual link

    def predict_proba(self, X: Any) -> Any:
        margins = self.decision_function(X)
        if margins.ndim == 1:
            return expit(2 * np.column_stack([-margins, margins]))
        each = expit(margins)
        return each / each.sum(axis=1, keepdims=True)
