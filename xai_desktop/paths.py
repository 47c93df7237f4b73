"""Where the app finds what it ships, and keeps what it remembers."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent


def resource(*parts: str) -> Path:
    """A shipped file: inside the package in a wheel, beside it in a checkout."""
    packaged = _PACKAGE / "resources"
    return (packaged if packaged.is_dir() else _PACKAGE.parent / "resources").joinpath(*parts)


def cache_folder() -> Path:
    """For what can be made again, and is safe to delete. It may not exist yet."""
    home = os.environ.get("XAI_DESKTOP_HOME")
    return Path(home, "cache") if home else Path(platformdirs.user_cache_dir("xai-desktop"))


def user_folder() -> Path:
    """The folder for settings, consent and recovery files; `XAI_DESKTOP_HOME` moves it."""
    (folder := _home()).mkdir(parents=True, exist_ok=True)
    return folder


def user_languages() -> Path:
    """For the user's own translations. It may not exist."""
    return _home() / "languages"


def _home() -> Path:
    return Path(os.environ.get("XAI_DESKTOP_HOME") or platformdirs.user_data_dir("xai-desktop"))
