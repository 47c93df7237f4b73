"""TOML as people type and paste it."""

import re
import tomllib
from typing import Any

# Word processors and web pages put these in, and they look like what they replace.
_LOOK_ALIKES = {
    "[\u00a0\u2009\u202f\u200b]": "a special space. Type an ordinary one in its place",
    "^[^\"']*[“”„‘’]": 'curly quotes. Type "straight" ones',
    "^```": "``` from a web page. Delete it",
}


class InvalidToml(ValueError):
    """The message gives the place and, if it can be told, the cause."""


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else ""
        causes = (cause for sign, cause in _LOOK_ALIKES.items() if re.search(sign, line))
        hint = next((f". That line has {cause}" for cause in causes), "")
        raise InvalidToml(f"{error}{hint}") from error
