"""The one exception that users see, and the base of those that become part of it."""

from __future__ import annotations

from xai_desktop.messages import Message


class MessageError(Exception):
    """An exception that takes a template and its values, as `Message` does."""

    code = "error"

    def __init__(self, template: str | tuple[str, str] | Message = "", /, **values: object) -> None:
        self.message = Message(self.code, template, **values)
        super().__init__(self.message.template)

    def __str__(self) -> str:
        return self.message.text


class XaiError(MessageError):
    """A fault that the user can put right. `str(error)` gives the cause and the remedy."""
