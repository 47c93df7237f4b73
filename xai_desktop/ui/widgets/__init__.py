"""Small building blocks that every pane shares. They import nothing heavier than Qt."""

from xai_desktop.engine.direction import isolate
from xai_desktop.ui.widgets.buttons import IconButton, Segmented, button
from xai_desktop.ui.widgets.help import HelpButton
from xai_desktop.ui.widgets.layout import column, row
from xai_desktop.ui.widgets.messages import InlineMessage, NoticeList
from xai_desktop.ui.widgets.popover import Popover, SettingsButton
from xai_desktop.ui.widgets.text import Badge, Label, no_mnemonic, tooltip

__all__ = [
    "Badge",
    "HelpButton",
    "IconButton",
    "InlineMessage",
    "Label",
    "NoticeList",
    "Popover",
    "Segmented",
    "SettingsButton",
    "button",
    "column",
    "isolate",
    "no_mnemonic",
    "row",
    "tooltip",
]
