"""TOML as people type and paste it."""

import re
import tomllib
from typing import Any

from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase

# Word processors and web pages put these in, and they look like what they replace.
_LOOK_ALIKES = {
    "[\u00a0\u2009\u202f\u200b]": Phrase(
        "That line has a special space. Type an ordinary one in its place."
    ),
    "^[^\"']*[“”„‘’]": Phrase('That line has curly quotes. Type "straight" ones.'),
    "^```": Phrase("That line has ``` from a web page. Delete it."),
}
_ADVICE = Phrase(
    'Put text, and names with spaces, in "straight quotes", and write numbers like 1500.5.'
)


def parse_toml(text: str, what: Message) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))  # it has no `lineno` before Python 3.14
        line = text.split("\n")[int(place[1]) - 1] if place else ""
        causes = [cause for sign, cause in _LOOK_ALIKES.items() if re.search(sign, line)]
        raise XaiError(
            "The {what} is not valid TOML: {error}. {advice:sentences}",
            what=what,
            error=error,
            advice=[*causes[:1], _ADVICE],
        ) from error
