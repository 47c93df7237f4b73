"""The catalogues as a user meets them: by their own names, and as a template to translate."""

import io
from pathlib import Path

from xai_desktop import __version__, paths
from xai_desktop.errors import XaiError
from xai_desktop.language import catalogues
from xai_desktop.workspace.disk import write_file


def language_names() -> dict[str, str]:
    """English and each catalogue, as {"de": "Deutsch"}."""
    return {tag: _own_name(tag) for tag in ("en", *sorted(catalogues()))}


def is_shipped(tag: str) -> bool:
    return catalogues().get(tag) == paths.resource("locales", f"{tag}.po")


def write_template() -> Path:
    """Among the user's languages. One that is there stays, since it may hold their work."""
    from babel.messages.catalog import Catalog
    from babel.messages.pofile import read_po, write_po

    if (path := paths.user_languages() / f"xai-desktop-{__version__}.pot").exists():
        return path
    if not (shipped := sorted(paths.resource("locales").glob("*.po"))):
        raise XaiError("The app's own translations are missing. Install the app again.")
    template = Catalog(project="XAI Desktop", version=__version__, header_comment="", fuzzy=False)
    with shipped[0].open("rb") as file:  # each holds every message
        for message in filter(lambda each: each.id, read_po(file)):
            template.add(message.id, context=message.context).flags.clear()
    write_po(content := io.BytesIO(), template, width=0)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise XaiError("The folder “{path}” cannot be made.", path=path.parent) from error
    write_file(path, content.getvalue())
    return path


def _own_name(tag: str) -> str:
    from babel import Locale, UnknownLocaleError

    try:
        name = Locale.parse(tag).display_name or tag
    except UnknownLocaleError:  # choosing it says what is wrong
        return tag
    return name[0].upper() + name[1:]
