"""Words for the codes that results hold. The codes are English, and the same in any language."""

from xai_desktop.messages import Message, Phrase

_UNITS = {
    "probability": Phrase("probability"),
    "log-odds": Phrase("log-odds"),
    "margin": Phrase("margin", context="a model's raw score"),
    "value": Phrase("value"),
    "log value": Phrase("log value"),
}
_COVERAGES = {
    "reference rows": Phrase("reference rows"),
    "reference documents": Phrase("reference documents"),
    "probabilistic": Phrase("probabilistic"),
    "pictures with a similar region": Phrase("pictures with a similar region"),
    "pictures with a like activation": Phrase("pictures with a like activation"),
    "pictures with a like embedding": Phrase("pictures with a like embedding"),
}
_ALGORITHMS = {
    "exact": Phrase("exact"),
    "tree": Phrase("tree"),
    "linear": Phrase("linear"),
    "additive": Phrase("additive"),
    "sampled": Phrase("sampled"),
}
_FILLS = {
    "grey": Phrase("the grey fill"),
    "black": Phrase("the black fill"),
    "mean": Phrase("the mean fill"),
    "blur": Phrase("the blur fill"),
    "picture": Phrase("the picture that was given as the fill"),
}
_KINDS = {
    "table": Phrase("table", context="kind of input"),
    "text": Phrase("text", context="kind of input"),
    "image": Phrase("image", context="kind of input"),
}
_PLACES = {
    "top left": Phrase("top left"),
    "top": Phrase("top", context="place in a picture"),
    "top right": Phrase("top right"),
    "left": Phrase("left", context="place in a picture"),
    "centre": Phrase("centre", context="place in a picture"),
    "right": Phrase("right", context="place in a picture"),
    "bottom left": Phrase("bottom left"),
    "bottom": Phrase("bottom", context="place in a picture"),
    "bottom right": Phrase("bottom right"),
}


def units_words(units: str) -> Message | str:
    return _UNITS.get(units, units)


def coverage_words(measure: str) -> Message | str:
    return _COVERAGES.get(measure, measure)


def algorithm_words(algorithm: str) -> Message | str:
    return _ALGORITHMS.get(algorithm, algorithm)


def fill_words(fill: str) -> Message | str:
    return _FILLS.get(fill, fill)


def input_words(kind: str) -> Message | str:
    return _KINDS.get(kind, kind)


def place_words(place: str) -> Message | str:
    """`place` is a region's `value`."""
    return _PLACES.get(place, place)
