"""The file types that a double click opens, from xai-desktop.xml."""

from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


class FileType(NamedTuple):
    extension: str  # with no dot
    names: dict[str, str]  # by language


def file_types() -> list[FileType]:
    listed = ElementTree.parse(Path(__file__).parents[1] / "xai-desktop.xml").getroot()
    return [
        FileType(
            kind.findall("{*}glob")[0].attrib["pattern"].removeprefix("*."),
            {name.get(_LANGUAGE, "en"): name.text or "" for name in kind.findall("{*}comment")},
        )
        for kind in listed
    ]
