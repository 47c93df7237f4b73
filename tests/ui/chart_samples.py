"""Results with known numbers, and ways to read a chart back."""

from itertools import combinations

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage

from xai_desktop.engine.results import LimeResult, Part, ShapResult
from xai_desktop.engine.rules import (
    AnchorResult,
    Candidate,
    Clause,
    Condition,
    Counterexample,
    Round,
)

NAMES = ("income", "age", "debt")
COMMON = {"target": "default", "seed": 0, "model_rows": 100}


def parts(weights, names=None, margin=0.0):
    names = names or [f"column {at}" for at in range(len(weights))]
    return tuple(
        Part(
            index=at,
            name=name,
            value=at,
            label=f"{name} = {at}",
            columns=(at,),
            weight=weight,
            margin=margin,
        )
        for at, (name, weight) in enumerate(zip(names, weights, strict=True))
    )


def shap(weights=(1.5, -0.5, 0.25), names=None, margin=0.0, **changes):
    fields = {
        "units": "log-odds",
        "base": -1.0,
        "prediction": changes.get("base", -1.0) + sum(weights),
        "exact": not margin,
        "parts": parts(weights, names, margin),
        "algorithm": "sampled" if margin else "exact",
        "background_rows": 100,
        "sigmoid": True,
    }
    return ShapResult(**COMMON | fields | changes)


def lime(weights=(0.2, -0.1, 0.05), names=None, **changes):
    fields = {
        "units": "probability",
        "base": 0.4,
        "prediction": 0.649,
        "local_prediction": 0.55,
        "r2": 0.829,
        "exact": False,
        "parts": parts(weights, names, 0.01),
    }
    return LimeResult(**COMMON | fields | changes)


def anchor(names=NAMES, **changes):
    columns = parts([0] * len(names), names)
    first = (Condition(0, at_most=3000),)
    final = (*first, *(Condition(at) for at in range(2, len(names))))

    def candidate(rule, parent, precision, coverage, state="beam"):
        bounds = {"lower": precision - 0.02, "upper": precision + 0.02}
        return Candidate(
            rule=rule,
            parent=parent,
            parts=columns,
            precision=precision,
            coverage=coverage,
            draws=500,
            state=state,
            **bounds,
        )

    loser = candidate((Condition(1, above=-5),), (), 0.5, 0.6, "waiting")
    rounds = (
        Round(0, "start", "Trying no condition", (candidate((), None, 0.3, 1.0),), 1),
        Round(1, "grow", "Rules of length 1", (candidate(first, (), 0.8, 0.4), loser), 6),
        Round(2, "grow", "Longer rules", (candidate(final, first, 0.97, 0.2, "certified"),), 4),
    )
    fields = {
        "clauses": tuple(Clause(columns[held.part], held) for held in final),
        "outcome": "the prediction is default",
        "certified": True,
        "precision": 0.97,
        "precision_lower": 0.95399,
        "draws": 500,
        "coverage": 0.2,
        "coverage_measure": "reference rows",
        "threshold": 0.95,
        "delta": 0.05,
        "tabular": True,
        "real_rows": 1200,
        "real_precision": 0.96,
        "counterexamples": (Counterexample(dict.fromkeys(names, 77), (1,), "repaid"),),
        "rounds": rounds,
    }
    return AnchorResult(**COMMON | fields | changes)


def shown(qtbot, widget, width=766, height=220):
    qtbot.addWidget(widget)
    widget.resize(width, height)
    widget.show()
    qtbot.waitExposed(widget)
    return widget


def texts(chart):
    return [text for text, _ in chart.canvas.texts]


def assert_legible(chart):
    """No text leaves the chart or touches other text."""
    boxes = [(text, box.adjusted(0.5, 0, -0.5, 0)) for text, box in chart.canvas.texts if text]
    frame = QRectF(0, 0, chart.width() / chart.magnification, chart.height() / chart.magnification)
    assert boxes
    assert [text for text, box in boxes if not frame.contains(box)] == []
    assert [
        (a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.intersects(other)
    ] == []


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    flat = np.frombuffer(image.constBits(), np.uint8)
    return flat.reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def where(array, colour):
    """The mask of the pixels that have a colour."""
    return np.abs(np.asarray(array, dtype=int) - QColor(colour).getRgb()[:3]).max(axis=2) < 6
