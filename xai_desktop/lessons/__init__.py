"""The classroom lessons: their words come from files, and their numbers from the engine."""

from importlib import import_module

from xai_desktop.lessons.steps import Step

# In teaching order. Each has a module here and a file in resources/lessons.
LESSONS = (
    "sticker",
    "lime",
    "words",
    "anchor",
    "sure",
    "shapley",
    "reading",
    "deploy",
    "disagree",
    "fooled",
)
CLASS_SEED = 1


def steps_of(lesson: str) -> tuple[Step, ...]:
    """Imports the lesson's libraries, which may take a second."""
    return import_module(f"{__name__}.{lesson}").STEPS
