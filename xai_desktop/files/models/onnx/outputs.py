"""Working out what a graph's outputs mean: probabilities, logits, margins, labels or values."""

from collections.abc import Callable
from typing import Any

import numpy as np

from xai_desktop.engine.adapters.boosters import softmax
from xai_desktop.engine.adapters.estimators import VOTES_NOTICE
from xai_desktop.engine.adapters.steps import several_outcomes
from xai_desktop.engine.model import Batch
from xai_desktop.engine.protocols import ModelFields, UserValue
from xai_desktop.errors import XaiError
from xai_desktop.files.models.onnx.graph import Feed, Graph
from xai_desktop.messages import Message, Phrase

_CLASSICAL = ("skl2onnx", "onnxmltools", "catboost")  # these mark a classifier as one
# A network's logits are never made by these.
_NOT_LOGITS = ("Sigmoid", "HardSigmoid", "Tanh", "Softmax", "Softplus", "Exp", "Sqrt", "Concat")
LOGITS_ASSUMED = Message(
    "logits-assumed",
    "The model gives several numbers and does not say what they are. They are read as the logits "
    "of classes. If they are separate outcomes, the probabilities shown mean nothing: export a "
    "model of one outcome.",
)


def read_outputs(graph: Graph, feed: Callable[[Batch], Feed], sample: Batch) -> ModelFields:
    """The `predict`, `output` and `classes` of a `Model`, judged from its answer to `sample`."""
    try:
        answers = graph.run_made_up(feed(sample))
    except Exception as error:
        raise failed_trial(graph, error) from error
    scored = [at for at, answer in enumerate(answers) if _holds_scores(answer)]
    label_at = next((at for at in range(len(answers)) if at not in scored), None)
    classes = graph.classes
    if label_at == 0 and np.size(answers[0]) > len(sample):
        raise several_outcomes()  # more than one label for each input
    if not scored:
        return _votes(graph, feed, 0, classes)
    # Of several, the one named as a score: a network may give its embedding too.
    named = [at for at in scored if any(word in graph.outputs[at] for word in ("prob", "logit"))]
    score_at = (named or scored)[0]

    def predict(batch: Batch) -> np.ndarray:
        return _matrix(graph.run(feed(batch))[score_at], classes)

    scores = _matrix(answers[score_at], classes)
    if len(scores) != len(sample):
        raise several_outcomes()
    width, last = scores.shape[1], graph.last_operators[score_at]
    shares = scores.min() >= -1e-6 and np.allclose(scores.sum(axis=1), 1, atol=1e-2)
    if classes and label_at is not None and not (shares and width == len(classes)):
        # Support vector machines export pairwise or mirrored scores, which are no class margins.
        agrees = width == len(classes) and np.array_equal(
            np.array(classes)[scores.argmax(axis=1)], np.ravel(answers[label_at])
        )
        # Pairwise scores can agree by chance. Their conversion to one a class takes an Abs.
        pairwise = width > 2 and "SVMClassifier" in graph.operators and "Abs" not in graph.operators
        margins = {"predict": predict, "output": "margin", "classes": classes}
        return margins if agrees and not pairwise else _votes(graph, feed, label_at, classes)
    if width == 1:
        squashed = last == "Sigmoid"
        two = {"output": "probability", "classes": [0, 1]} if squashed else {"output": "value"}
        return {"predict": predict, **two}
    classes_found = classes if classes and len(classes) == width else list(range(width))
    fields: ModelFields = {"output": "probability", "classes": classes_found}
    if shares:
        return {**fields, "predict": predict}
    if label_at is not None and graph.last_operators[label_at] == "ArgMin":
        return _votes(graph, feed, label_at, classes_found)  # distances from clusters
    name = graph.outputs[score_at]
    classical = graph.producer.lower().startswith(_CLASSICAL) or name == "variable"
    regressor = any(operator.endswith("Regressor") for operator in graph.operators)
    if classical or regressor or last in _NOT_LOGITS or ("prob" in name and scores.min() >= 0):
        raise several_outcomes()
    facts = [(Phrase("Output"), Phrase("read as logits, through a softmax"))]
    # A network for pictures that gives several plain numbers is all but always a classifier.
    stated = "logit" in name or last == "LogSoftmax" or label_at is not None
    notices = [] if stated or isinstance(sample, np.ndarray) else [LOGITS_ASSUMED]
    fields.update(facts=facts, notices=notices)
    return {**fields, "predict": lambda batch: softmax(predict(batch))}


def failed_trial(graph: Graph, error: Exception) -> XaiError:
    return XaiError(
        "“{name}” failed its trial prediction ({error}). Check the input that it was exported for.",
        name=graph.path.name,
        error=str(error)[:300],
    )


def _holds_scores(answer: Any) -> bool:
    return isinstance(answer[0], dict) or np.asarray(answer).dtype.kind == "f"


def _matrix(answer: Any, classes: list[UserValue] | None) -> np.ndarray:
    if isinstance(answer[0], dict):  # ZipMap, whose dictionaries come sorted by label
        answer = [[row[label] for label in classes or row] for row in answer]
    scores = np.asarray(answer, dtype=np.float64)
    if sum(size > 1 for size in scores.shape[1:]) > 1:
        raise XaiError(
            "This model gives an array of shape {size} for each input, as detectors and segmenters "
            "do. Open a model that gives one score a class, or one number.",
            size=scores.shape[1:],
        )
    return scores.reshape(len(scores), -1)


def _votes(
    graph: Graph, feed: Callable[[Batch], Feed], label_at: int, classes: list[UserValue] | None
) -> ModelFields:
    if not classes:
        raise XaiError(
            "This model gives only labels, and does not list them. Export it with its scores."
        )
    labels = np.array(classes, dtype=object)
    return {
        "predict": lambda batch: graph.run(feed(batch))[label_at].reshape(-1, 1) == labels,
        "output": "probability",
        "classes": classes,
        "notices": [VOTES_NOTICE],
    }
