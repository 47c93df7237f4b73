"""Ensembles as they behaved in earlier releases of scikit-learn."""

from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn._loss.link import MultinomialLogit
from sklearn.utils import assert_all_finite


class AdaBoostClassifier(ensemble.AdaBoostClassifier):
    """SAMME.R, the default until 1.6; or SAMME as before 1.3.1, with no votes against a class."""

    real = True
    copyable = True  # its probabilities follow from `decision_function` by a usual link

    def decision_function(self, X: Any) -> Any:
        rows = self._check_X(X)
        members = zip(self.estimators_, self.estimator_weights_, strict=False)
        votes: Any = sum(self._votes(member, weight, rows) for member, weight in members)
        votes = votes / self.estimator_weights_.sum()
        return votes[:, 1] - votes[:, 0] if self.n_classes_ == 2 else votes

    def _votes(self, member: Any, weight: float, rows: Any) -> Any:
        if not self.real:
            return weight * (member.predict(rows)[:, None] == self.classes_)
        return self.votes_for(member.predict_proba(rows), weight)

    def votes_for(self, shares: Any, weight: float) -> Any:
        """Those of a member that gives these probabilities."""
        if not self.real:
            return weight * np.eye(self.n_classes_)[shares.argmax(axis=1)]
        logs = np.log(np.maximum(shares, np.finfo(shares.dtype).eps))
        return (self.n_classes_ - 1) * (logs - logs.mean(axis=1, keepdims=True))


class UncentredLogit(MultinomialLogit):
    """Before 1.4, gradient boosting started from the logs of the classes' shares as they are."""

    def link(self, y_pred: Any, out: Any = None) -> Any:
        return np.log(y_pred)


class IsolationForest(ensemble.IsolationForest):
    """Before 1.6, its trees learnt nothing about gaps."""

    def _score_samples(self, X: Any) -> Any:
        assert_all_finite(X, input_name="X")
        return super()._score_samples(X)
