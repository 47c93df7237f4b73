"""Texts as a network's input, batched so that none affects another. Keeps to Python 3.8."""

from __future__ import annotations

from typing import Any

import numpy as np

from xai_desktop.files.models.runtime import Feed, Forward, agree

_SHORT = ("", "A good film.", "Bad!", "It was not what we had hoped for, but it had its moments.")
_LONG = " ".join(_SHORT * 3)
# A pass reads all the weights, which takes about as long as this many more tokens.
_PADDING_A_PASS = 12


class TokenBatches:
    """Padding goes on the right, whatever the tokenizer says: on the left it moves every word.

    A network that notices even that gets texts of equal length, and no padding.
    """

    def __init__(self, tokenizer: Any, longest: int, pad: int | None, forward: Forward) -> None:
        self._tokenizer, self._longest, self._pad = tokenizer, longest, pad
        self._padding = 0
        rows = self._encoded(list(_SHORT))
        if pad is not None:
            alone = np.concatenate([forward(self._feed([row]))[0] for row in rows])
            self._padding = _PADDING_A_PASS if agree(forward(self._feed(rows)), [alone]) else 0

    def probes(self) -> list[Feed]:
        """Several lengths and numbers of rows, with padding if that is ever used."""
        batches = ([_SHORT[0]], [_SHORT[1], *_SHORT[1:]], [_LONG])
        return [feed for texts in batches for _, feed in self._grouped(texts)]

    def logits(self, texts: list[str], forward: Forward) -> np.ndarray:
        groups = self._grouped(list(texts))
        order = np.concatenate([places for places, _ in groups])
        return np.concatenate([forward(feed)[0] for _, feed in groups])[order.argsort()]

    def _grouped(self, texts: list[str]) -> list[tuple[list[int], Feed]]:
        rows = self._encoded(texts)
        lengths = [len(row["input_ids"]) for row in rows]
        singly = [[at] for at in range(len(rows))]  # what a network without a pad token needs
        groups = singly if self._pad is None else by_length(lengths, self._padding)
        return [(places, self._feed([rows[at] for at in places])) for places in groups]

    def _encoded(self, texts: list[str]) -> list[dict[str, list[int]]]:
        def encoded(text: str) -> dict[str, list[int]]:
            return dict(self._tokenizer(text, truncation=True, max_length=self._longest))

        # GPT-2 adds no token of its own, and cannot read nothing.
        nothing = self._tokenizer.bos_token or self._tokenizer.eos_token or " "
        return [row if row["input_ids"] else encoded(nothing) for row in map(encoded, texts)]

    def _feed(self, rows: list[dict[str, list[int]]]) -> Feed:
        width = max(len(row["input_ids"]) for row in rows)
        feed = {}
        for name in rows[0]:
            filler = [self._pad if name == "input_ids" else 0]
            padded = [row[name] + filler * (width - len(row[name])) for row in rows]
            feed[name] = np.array(padded, np.int64)
        return feed


def by_length(lengths: list[int], padding: int) -> list[list[int]]:
    """Positions in groups. Those of a length join longer ones, if that adds at most `padding`."""
    groups: list[list[int]] = []
    for length in sorted(set(lengths), reverse=True):
        equal = [at for at, each in enumerate(lengths) if each == length]
        if groups and (lengths[groups[-1][0]] - length) * len(equal) <= padding:
            groups[-1] += equal
        else:
            groups.append(equal)
    return groups
