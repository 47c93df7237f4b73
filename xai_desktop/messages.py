"""Messages as data: a code and its values. They become words only where they are shown.

A model's own Python imports this too, so it keeps to Python 3.8.
"""

from __future__ import annotations

import gettext
from collections.abc import Iterable
from pathlib import PurePath
from string import Formatter
from typing import Any

DOMAIN = "xai_desktop"
# Formats of a template's fields, such as "{names:quoted}". Each is a function of `wording`.
_FORMATS = (
    *("cell", "exact_number", "listing", "number", "percent", "percent_at_least"),
    *("quantity", "quoted", "signed"),
)
_catalogue = gettext.NullTranslations()


def use_catalogue(catalogue: gettext.NullTranslations) -> None:
    global _catalogue
    _catalogue = catalogue


def translate(text: str) -> str:
    return _catalogue.gettext(text)


class Message:
    """`template` is its key in a catalogue: English with `{fields}`, or a singular and a plural.

    The value `count` chooses between those two. Without values, a template is taken as it stands.
    """

    def __init__(self, code: str, template: str | tuple[str, str], /, **values: Any) -> None:
        self.code, self.template = code, template
        self.values = {name: _as_data(value) for name, value in values.items()}

    @property
    def text(self) -> str:
        if isinstance(self.template, str):
            template = translate(self.template) if self.template else ""
        else:
            template = _catalogue.ngettext(*self.template, self.values["count"])
        if not self.values:
            return template
        return "".join(
            words + ("" if name is None else _formatted(self.values[name], how or ""))
            for words, name, how, _ in Formatter().parse(template)
        )

    def to_dict(self) -> dict[str, str]:
        return {"code": self.code, "text": self.text}

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.code!r}, {self.template!r}, {self.values!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.code, self.template))


def _as_data(value: Any) -> Any:
    """None, a number, a text, a message, or a tuple of those."""
    if hasattr(value, "tolist"):  # numpy and pandas
        value = value.tolist()
    if value is None or isinstance(value, (bool, int, float, str, Message)):
        return value
    if isinstance(getattr(value, "message", None), Message):  # an `XaiError`
        return value.message
    if isinstance(value, Iterable) and not isinstance(value, (bytes, PurePath)):
        return tuple(map(_as_data, value))
    return str(value)


def _formatted(value: Any, how: str) -> str:
    """`how` is Python's own format, or a name with its arguments: "quoted,3,or"."""
    name, *arguments = how.split(",")
    if name not in _FORMATS:
        return format(value, how) if how else str(value)
    from xai_desktop import wording

    given = (int(each) if each.isdigit() else each for each in arguments)
    return getattr(wording, name)(list(value) if isinstance(value, tuple) else value, *given)
