"""The reviews example, trained once for all the lessons that use it."""

from functools import cache

from xai_desktop.examples.shared import shared_example
from xai_desktop.explainer import Explainer

POSITIVE = "positive"


@cache
def trained() -> tuple[Explainer, list[str]]:
    """An explainer, and the held-out reviews."""
    example = shared_example("reviews")
    texts = example.rows[example.text_column].tolist()
    return Explainer(example.model, texts, kind="text"), texts
