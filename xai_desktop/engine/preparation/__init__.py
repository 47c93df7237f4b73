"""The steps from a data file's own columns to a model's inputs."""

from xai_desktop.engine.preparation.inputs import SOURCES, Input, Source
from xai_desktop.engine.preparation.recipe import CompanionStep, Preparation

__all__ = ["SOURCES", "CompanionStep", "Input", "Preparation", "Source"]
