"""The one exception that users see."""

from __future__ import annotations

from typing import Any

from xai_desktop.messages import Message


class XaiError(Exception):
    """A fault that the user can put right. `str(error)` gives the cause and the remedy."""

    code = "error"

    def __init__(self, template: str | tuple[str, str] = "", /, **values: Any) -> None:
        super().__init__(template)
        self.message = Message(self.code, template, **values)

    def __str__(self) -> str:
        return self.message.text
