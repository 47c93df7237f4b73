"""Explain a model's predictions with Anchors, LIME and SHAP.

Only the names in `__all__` are public. They load on first use, so that the window opens at once.
"""

from importlib import import_module
from typing import Any

from xai_desktop.errors import XaiError

__version__ = "0.1.0"
__all__ = ["Explainer", "XaiError", "load_model", "read_image", "read_table"]

_HOMES = {
    "Explainer": "xai_desktop.explainer",
    "load_model": "xai_desktop.files.models",
    "read_image": "xai_desktop.files.images",
    "read_table": "xai_desktop.files.tables",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
