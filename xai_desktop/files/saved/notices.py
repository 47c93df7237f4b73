"""A message as JSON: its code and words, and the template and values that they come from."""

import math
from contextlib import suppress
from typing import Any, TypeVar

from xai_desktop.files.saved.container import BAD_CONTENT
from xai_desktop.messages import Message

M = TypeVar("M", bound=Message)


def write_message(message: Message) -> dict[str, Any]:
    values = {name: _write_value(value) for name, value in message.values.items()}
    return message.to_dict() | {"template": message.template, "values": values}


def read_message(cls: type[M], stored: Any) -> M:
    """With only its stored words, if it has no template or cannot be put into words."""
    match stored:
        case {"code": str(code), "text": str(text)}:
            with suppress(*BAD_CONTENT):
                template = _read_value(stored["template"])
                values = {name: _read_value(value) for name, value in stored["values"].items()}
                message = cls(code, template, **values)
                if message.text:
                    return message
            return cls(code, text)
    raise ValueError(stored)


def _write_value(value: Any) -> Any:
    if isinstance(value, Message):
        return write_message(value)
    if isinstance(value, float) and not math.isfinite(value):
        return {"number": str(value)}
    return [_write_value(item) for item in value] if isinstance(value, tuple) else value


def _read_value(stored: Any) -> Any:
    if isinstance(stored, dict):
        return float(stored["number"]) if "number" in stored else read_message(Message, stored)
    return tuple(map(_read_value, stored)) if isinstance(stored, list | tuple) else stored
