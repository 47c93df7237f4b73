"""Messages as data: a code and its values. They become words only where they are shown.

A model's own Python imports this too, so it keeps to Python 3.8.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import PurePath
from string import Formatter
from typing import Any

from xai_desktop.catalogue import current_language, localize, localize_digits, localize_plural
from xai_desktop.spacing import spaced

# Templates are also read from files, so a field has only these formats, and no wide padding.
_PYTHON_FORMAT = re.compile(r"\+?(0?\d)?,?(\.\d{1,3})?[defg%]?")
# Each is a function of `wording`, with its arguments: "{names:quoted,3,or}".
_NAMED_FORMAT = re.compile(
    r"cell|dated|day|exact_number|moment|percent_at_least|quantity|series"
    r"|(number|percent|signed)(,\d\d?)?|(listing|quoted)(,\d{1,3}(,and|,or)?)?"
)
_SPACE_AFTER_WIDE_STOP = re.compile("(?<=[。！？]) ")


class Message:
    """`template` is its key in a catalogue: English with `{fields}`, or a singular and a plural.

    The value `count` chooses between those two, and `context` between the senses of one English
    text, such as "verb". Without values, a template is taken as it stands.
    Another message in the template's place lends its template and values.
    """

    def __init__(
        self, code: str, template: str | tuple[str, str] | Message, /, **values: object
    ) -> None:
        if isinstance(template, Message):
            values = {**template.values, **values}
            template = template.template
        self.code = code
        self.template: str | tuple[str, str] = template
        self.values: dict[str, Any] = {name: _as_data(value) for name, value in values.items()}

    @property
    def text(self) -> str:
        """Raises `ValueError` if the template does not fit the values."""
        if isinstance(self.template, str):
            return self._filled(localize(self.template, str(self.values.get("context", ""))))
        if not isinstance(count := self.values.get("count"), int):
            raise ValueError("A message with a plural needs a whole number as its count.")
        return self._filled(localize_plural(*self.template, count))

    def _filled(self, template: str) -> str:
        if not self.values:
            return template
        pieces = [""]  # words and values, by turns
        for words, name, how, conversion in Formatter().parse(template):
            pieces[-1] += words
            if name is None:
                continue
            if conversion or name not in self.values:
                raise ValueError(f"A message has no value for its field “{name:.40}”.")
            try:
                pieces += _formatted(self.values[name], how or ""), ""
            except (TypeError, ValueError, ArithmeticError, AttributeError) as error:
                raise ValueError(f"A message's “{name:.40}” does not fit its format.") from error
        return "".join(spaced(pieces) if current_language().tag.startswith("zh") else pieces)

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


class Phrase(Message):
    """Words that no program acts on, so they need no code: a remedy, or a part of a message."""

    def __init__(self, template: str | tuple[str, str] | Message, /, **values: object) -> None:
        super().__init__("", template, **values)


class ClassText(Phrase):
    """A class attribute that reads as a `str`, in the language of the moment."""

    def __get__(self, instance: object, owner: type | None = None) -> str:
        return self.text


def tr(template: str | tuple[str, str] | Message, /, **values: object) -> str:
    """Words to be shown at once. What is made at import, or kept, is a `Phrase`."""
    return Phrase(template, **values).text


def joined(*sentences: Message | str | None) -> Phrase:
    """Whole sentences, one after the other. None and "" are left out."""
    return Phrase("{parts:sentences}", parts=filter(None, sentences))


def _as_data(value: Any) -> Any:
    """None, a number, a text, a message, or a tuple of those."""
    if hasattr(value, "tolist") and not isinstance(value, type):  # numpy and pandas
        value = value.tolist()
    if value is None or isinstance(value, (bool, int, float, str, Message)):
        return value
    if isinstance(getattr(value, "message", None), Message):  # an `XaiError`
        return value.message
    if isinstance(value, Iterable) and not isinstance(value, (bytes, PurePath)):
        return tuple(map(_as_data, value))
    return re.sub(" 00:00:00$", "", str(value)) if isinstance(value, datetime) else str(value)


def _formatted(value: Any, how: str) -> str:
    if _PYTHON_FORMAT.fullmatch(how):
        if not isinstance(value, (int, float)):
            return format(str(value), how)
        return localize_digits(format(value, how))
    if how == "sentences":
        sentences = filter(None, (str(each) for each in value if each is not None))
        return _SPACE_AFTER_WIDE_STOP.sub("", " ".join(sentences))
    if not _NAMED_FORMAT.fullmatch(how):
        raise ValueError(how)
    from xai_desktop import wording  # it needs pandas, which a model's own Python may lack

    name, *arguments = how.split(",")
    given = (int(each) if each.isdigit() else each for each in arguments)
    return getattr(wording, name)(list(value) if isinstance(value, tuple) else value, *given)
