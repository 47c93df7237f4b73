"""The one exception that users see."""

from __future__ import annotations

from xai_desktop.messages import Message


class XaiError(Exception):
    """A fault that the user can put right. `str(error)` gives the cause and the remedy.

    It takes a template and its values, as `Message` does, or a message that is already made.
    """

    code = "error"

    def __init__(self, template: str | tuple[str, str] | Message = "", /, **values: object) -> None:
        if isinstance(template, Message):
            template, values = template.template, template.values
        super().__init__(template)
        self.message = Message(self.code, template, **values)

    def __str__(self) -> str:
        return self.message.text
