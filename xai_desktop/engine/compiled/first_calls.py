"""One call of every kernel, those of a first waterfall first."""

from collections.abc import Iterator


def first_calls() -> Iterator[object]:
    """Yields after each, so that the caller can stop."""
    from xai_desktop.engine.trees.first_calls import tree_calls  # imports numba

    yield from tree_calls()
