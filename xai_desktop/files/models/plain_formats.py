"""Formats that hold only data. They are read in this process, and need no consent."""

from collections.abc import Callable
from pathlib import Path

from xai_desktop.engine.model import Model
from xai_desktop.engine.protocols import Estimator
from xai_desktop.errors import XaiError


def _keras(path: Path) -> Estimator | Model:
    from xai_desktop.files.models.keras import read_keras

    return read_keras(path)


def _pmml(path: Path) -> Estimator:
    # The evaluators that compute it rightly all need Java.
    raise XaiError(
        "“{name}” is PMML, which this app does not compute. Open the model that it was exported "
        "from, export that to ONNX, or open a .py file whose predict function scores it with "
        "pypmml, in a Python that has pypmml and Java.",
        name=path.name,
    )


# By the name that `format_of` gives. Each returns what `describe` reads, or a whole model.
READERS: dict[str, Callable[[Path], Estimator | Model]] = {"keras": _keras, "pmml": _pmml}
