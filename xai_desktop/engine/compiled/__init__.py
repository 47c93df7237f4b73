"""Fast, checked copies of tree ensembles and linear models, with their preprocessing."""

from xai_desktop.engine.compiled.build import Compiled, compile_model
from xai_desktop.engine.compiled.warming import kernels_ready, warm_up
from xai_desktop.engine.trees.forest import Mismatch

__all__ = ["Compiled", "Mismatch", "compile_model", "kernels_ready", "warm_up"]
