"""Results as text for a terminal."""

import sys
import unicodedata

from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Prediction, Result
from xai_desktop.messages import Message, Phrase, tr
from xai_desktop.spacing import columns_of
from xai_desktop.wording import score

IN_DOUBT = Phrase("IN DOUBT: the model may be fed wrongly. `xai-desktop score` says why.")


def describe(prediction: Prediction, result: Result) -> str:
    amount = score(prediction.score, prediction.units)
    named = Phrase("Prediction: {name} ({amount})", name=prediction.name, amount=amount)
    lines = [IN_DOUBT.text] if result.doubtful else []
    lines.append(
        str(named if prediction.classes else Phrase("Prediction: {amount}", amount=amount))
    )
    lines += METHODS[result.method].describe(prediction, result)
    return "\n".join(map(inert, lines))


def print_note(note: Message | str) -> None:
    print(tr("Note: {note}", note=inert(str(note))), file=sys.stderr)


def padded(text: str, width: int) -> str:
    return text + " " * (width - columns_of(text))


def inert(line: str) -> str:
    """A cell's control characters must not steer the terminal."""
    return "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in line)
