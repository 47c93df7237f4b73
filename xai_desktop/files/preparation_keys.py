"""The keys of a preparation's file. One that is left out has the default of the engine's class."""

from typing import Annotated, Required, get_args

from typing_extensions import TypedDict

from xai_desktop.engine.preparation import SOURCES
from xai_desktop.engine.preparation.inputs import Source
from xai_desktop.engine.preparation.recipe import OutcomeScale
from xai_desktop.files.declared import (
    Figure,
    Figures,
    Names,
    Text,
    Value,
    Values,
    Whole,
    Wholes,
    one_of,
)


class _InputKeys(TypedDict, total=False):
    name: Required[Text]
    column: Text
    missing: Values
    fill: Value
    formula: Text
    equals: Value
    codes: Figures
    other: Figure
    center: Figure
    scale: Figure
    source: Annotated[Source, one_of(*SOURCES)]
    why: Text


class _StepKeys(TypedDict, total=False):
    companion: Required[Text]
    kind: Text
    inputs: Names


class PreparationKeys(TypedDict, total=False):
    format: Required[Whole]
    classes: Values
    outcome_scale: Annotated[OutcomeScale, one_of(*get_args(OutcomeScale))]
    outcomes: Wholes
    steps: tuple[_StepKeys, ...]
    inputs: tuple[_InputKeys, ...]
