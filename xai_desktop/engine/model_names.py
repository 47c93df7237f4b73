"""What kind of model it is, in plain words."""

from __future__ import annotations

from xai_desktop.engine.protocols import Estimator
from xai_desktop.messages import Message, Phrase

# The first fragment found in the class's name decides.
_NAMES = (
    ("GradientBoosting", Phrase("Boosted trees")),
    ("AdaBoost", Phrase("Boosted ensemble")),
    ("IsolationForest", Phrase("Outlier detector")),
    ("RandomForest", Phrase("Random forest")),
    ("ExtraTrees", Phrase("Extra trees")),
    ("Tree", Phrase("Decision tree")),
    ("Logistic", Phrase("Logistic regression")),
    ("MLP", Phrase("Neural network")),
    ("Neighbors", Phrase("Nearest neighbours")),
    ("NB", Phrase("Naive Bayes")),
    ("SVC", Phrase("Support vector machine")),
    ("SVR", Phrase("Support vector machine")),
    ("Discriminant", Phrase("Discriminant analysis")),
    ("GaussianProcess", Phrase("Gaussian process")),
    ("Calibrated", Phrase("Calibrated model")),
    ("Voting", Phrase("Voting ensemble")),
    ("Stacking", Phrase("Stacked ensemble")),
    ("Bagging", Phrase("Bagged ensemble")),
    ("KMeans", Phrase("Clustering")),
    ("Dummy", Phrase("Constant baseline")),
)
_OTHER_KINDS = (
    Phrase("Boosted linear model"),
    Phrase("Control model"),
    Phrase("Function"),
    Phrase("Generalised linear model"),
    Phrase("Image network"),
    Phrase("Linear model"),
    Phrase("Model trained with stickers on grass"),
    Phrase("ONNX model"),
    Phrase("Probit regression"),
    Phrase("Regression"),
    Phrase("Stand-in boosted trees"),
    Phrase("Stand-in colour and texture model"),
    Phrase("Stand-in word model"),
    Phrase("Text network"),
    Phrase("Tree ensemble"),
)
_KINDS = {each.template: each for each in (*dict(_NAMES).values(), *_OTHER_KINDS)}


def kind_words(name: str) -> Message | str:
    """A model's `name` is English, since saved work knows it by that."""
    return _KINDS.get(name, name)


def plain_name(estimator: Estimator) -> str:
    # An earlier release's behaviour is kept in a subclass of the same name.
    actual = type(estimator)
    kind = next(base for base in reversed(actual.__mro__) if base.__name__ == actual.__name__)
    if not kind.__module__.startswith("sklearn."):
        return kind.__name__
    fallback = "Linear model" if ".linear_model." in kind.__module__ else kind.__name__
    return next(
        (str(name.template) for fragment, name in _NAMES if fragment in kind.__name__), fallback
    )
