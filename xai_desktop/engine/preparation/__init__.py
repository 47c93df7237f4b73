"""The steps from a data file's own columns to a model's inputs."""

from xai_desktop.engine.preparation.inputs import SOURCES, Input, Source
from xai_desktop.engine.preparation.recipe import Preparation, Step

__all__ = ["SOURCES", "Input", "Preparation", "Source", "Step"]
