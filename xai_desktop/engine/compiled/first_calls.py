"""One call of every kernel, those of a first waterfall first."""

from collections.abc import Iterator


def first_calls() -> Iterator[object]:
    """Yields after each, so that the caller can stop."""
    # These import numba.
    from xai_desktop.engine.trees.first_calls import tree_calls
    from xai_desktop.engine.trees.target_statistics.first_calls import target_statistics_calls

    yield from tree_calls()
    yield from target_statistics_calls()
