"""Fast, checked copies of table models, with their preprocessing."""

from xai_desktop.engine.compiled.build import compile_model, widened
from xai_desktop.engine.compiled.model_copy import Compiled
from xai_desktop.engine.compiled.warming import kernels_ready, warm_up
from xai_desktop.engine.trees.forest import Mismatch

__all__ = ["Compiled", "Mismatch", "compile_model", "kernels_ready", "warm_up", "widened"]
