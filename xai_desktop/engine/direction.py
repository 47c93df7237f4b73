"""Right-to-left names in left-to-right sentences. It is light enough for the window's start."""

from unicodedata import bidirectional

_LEFTWARD = frozenset({"R", "AL", "RLE", "RLI", "RLO"})


def isolate(value: object) -> str:
    """Fences off right-to-left text, which would otherwise reorder the words around it."""
    text = str(value)
    flips = not text.isascii() and not _LEFTWARD.isdisjoint(map(bidirectional, text))
    return f"\u2068{text}\u2069" if flips else text
