"""One trained copy of an example, for the lessons and the workspace alike."""

from dataclasses import replace
from functools import cache

from xai_desktop.examples import Example, entry_of, load_example

# Their models are fitted estimators, which predicting does not change.
_SHARED = ("loans", "reviews")
_trained = cache(load_example)


def shared_example(name: str, **choices: bool) -> Example:
    """Its rows are the caller's own. Its model must be left as it is."""
    if name not in _SHARED:
        return load_example(name, **choices)
    example = _trained(name, **choices)
    return replace(example, title=entry_of(name).title.text, rows=example.rows.copy())
