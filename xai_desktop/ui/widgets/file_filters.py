"""The kinds of file that a dialog offers."""

from xai_desktop.messages import Message, tr


def open_filters(*kinds: tuple[Message | str, str]) -> str:
    """Each is a title and its patterns. Any other file may be chosen too."""
    every = *kinds, (tr("All files"), "*")
    return ";;".join(f"{title} ({patterns})" for title, patterns in every)


def save_filters(*kinds: tuple[Message | str, str]) -> dict[str, str]:
    """For `ask_for_path`. Each is a title and its suffix."""
    return {f"{title} (*{suffix})": suffix for title, suffix in kinds}
