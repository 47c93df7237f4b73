"""From raw scores to the model's own: the usual links, of which its answers pick one."""

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.graph import Link

_ZEROS = np.zeros(2**17)


def logistic(raw: Floats) -> Floats:
    """Several times as quick as scipy's, which uses no vector instructions."""
    shares = np.negative(raw)
    np.exp(shares, out=shares)  # an overflow gives 0, which is right
    shares += 1
    return np.reciprocal(shares, out=shares)


def rectified(sums: Floats) -> Floats:
    """In place. numpy compares with an array four times as quickly as with a number."""
    zeros = _ZEROS[: sums.size].reshape(sums.shape) if sums.size <= len(_ZEROS) else 0.0
    return np.maximum(sums, zeros, out=sums)


def softmax(raw: Floats) -> Floats:
    shares = np.exp(raw - raw.max(axis=-2, keepdims=True))
    shares /= shares.sum(axis=-2, keepdims=True)
    return shares[..., 1:, :] if shares.shape[-2] == 2 else shares


def fitting_link(raw: Floats, scores: Floats, classes: int, slope: float) -> Link:
    """The link that comes nearest to `scores`. The probe rows then show whether it is right."""
    links: list[Link]
    if not classes:
        links = [np.exp, logistic, lambda raw: raw * np.abs(raw), lambda raw: np.logaddexp(0, raw)]
    elif len(raw) == 1:
        links = [logistic, lambda raw: logistic(slope * raw), lambda raw: logistic(2 * raw)]
    else:
        links = [
            softmax,
            lambda raw: softmax(-np.logaddexp(0, -slope * raw)),  # each class against the rest
            lambda raw: softmax(raw / (classes - 1)),
        ]
    return min(links, key=lambda link: np.nan_to_num(np.abs(link(raw) - scores).max(), nan=np.inf))
