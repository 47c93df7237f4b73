"""Words among numbers or dates that stand where the value is not known."""

import pyarrow as pa

from xai_desktop.engine.arrays import Mask
from xai_desktop.engine.data import gaps
from xai_desktop.files.tables.cells import Texts, as_mask, matching, pc

_WORD = r"\P{Nd}+"
_INFINITE = "[-+]?(?i:inf|infinity)"
_RARE = 0.05
_MOST_WORDS = 3


def words_for_gaps(texts: Texts) -> Mask | None:
    """Cells that say "unknown", or any rare word among many values. None if there are others."""
    start = texts[:200]
    if len(_other_words(start, _words(start))) > _MOST_WORDS:
        return None
    distinct = pc.unique(texts).drop_null()
    wordy = _words(distinct)
    if not wordy.any() or wordy.all():
        return None
    if others := _other_words(distinct, wordy):
        count = as_mask(pc.is_in(texts, pa.array(others))).sum()
        rare = count <= max(1, _RARE * (len(texts) - texts.null_count))
        if len(others) > _MOST_WORDS or not rare or (~wordy).sum() <= gaps.FEW_VALUES:
            return None
    return as_mask(pc.is_in(texts, distinct.filter(wordy)))


def _words(texts: Texts) -> Mask:
    return matching(texts, _WORD) & ~matching(texts, _INFINITE)


def _other_words(texts: Texts, wordy: Mask) -> list[str]:
    return [
        word for word in pc.unique(texts.filter(wordy)).to_pylist() if not gaps.means_unknown(word)
    ]
