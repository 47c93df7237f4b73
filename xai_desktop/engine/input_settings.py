"""The words for how a text or a picture is split, which the editors and the reports share."""

from collections.abc import Mapping

from xai_desktop.engine.settings import Choice
from xai_desktop.messages import Message, Phrase

_PLACEHOLDERS = ("UNK", "[UNK]", "[MASK]", "<unk>", "<mask>")
TEXT_CONTROLS = {
    "unit": Choice(
        Phrase("Explain by"),
        Phrase("Automatic explains a long document by sentence, and any other text by word."),
        {"auto": Phrase("Automatic"), "word": Phrase("Word"), "sentence": Phrase("Sentence")},
    ),
    "repeats": Choice(
        Phrase("Repeated words"),
        Phrase("Whether the copies of a word are weighed, removed and held together."),
        {"each": Phrase("Count each by itself"), "together": Phrase("Count as one")},
    ),
    "punctuation": Choice(
        Phrase("Punctuation"),
        Phrase(
            "Automatic weighs marks such as “!” or “:)” only where they alone give the prediction."
        ),
        {
            "auto": Phrase("Automatic"),
            "split": Phrase("Is weighed like words"),
            "keep": Phrase("Is never removed"),
        },
    ),
    "placeholder": Choice(
        Phrase("A removed word"),
        Phrase("A placeholder keeps the other words in their places, which some models need."),
        {"": Phrase("Is left out")}
        | {word: Phrase("Becomes {placeholder}", placeholder=word) for word in _PLACEHOLDERS},
    ),
}
SPLIT_NAMES = {
    "slic": Phrase("Compact", context="regions"),
    "quickshift": Phrase("By colour"),
    "felzenszwalb": Phrase("By edges"),
    "grid": Phrase("Grid"),
}
FILL_NAMES = {
    "grey": Phrase("Grey"),
    "black": Phrase("Black"),
    "mean": Phrase("Mean colour"),
    "blur": Phrase("Blur"),
    "picture": Phrase("A picture…"),
}

# By its key in a result's settings: each one's label, and the words for its values.
INPUT_WORDS: dict[str, tuple[Message, Mapping[str, Message]]] = {
    **{key: (each.label, each.choices) for key, each in TEXT_CONTROLS.items()},
    "opened": (Phrase("Sentences that are weighed word by word"), {}),
    "phrases": (Phrase("Joined words"), {}),
    "segments": (Phrase("Regions"), SPLIT_NAMES | {"given": Phrase("As they are")}),
    "detail": (Phrase("Number of regions"), {}),
    "fill": (Phrase("Fill", context="noun"), FILL_NAMES),
}
