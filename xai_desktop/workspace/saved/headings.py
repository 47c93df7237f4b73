"""A standard report's title and headings are stored as text, which the analyst may edit."""

import re
from dataclasses import replace

from xai_desktop.catalogue import current_language, speaking
from xai_desktop.errors import XaiError
from xai_desktop.files.saved import SavedWork
from xai_desktop.files.saved.outline import SavedEntry
from xai_desktop.language import language_for
from xai_desktop.workspace.exhibits.topics import TOPICS
from xai_desktop.workspace.reporting.standard import standard_title

_MODEL = "MODEL0"


def with_translated_headings(work: SavedWork) -> SavedWork:
    """Those that were left as they came follow the language. It reads a file, so use a worker."""
    case, project = work.case, work.project
    if not (case and project and project.outline) or case.language == current_language().tag:
        return work
    try:
        language = language_for([case.language])
    except XaiError:  # a user's own catalogue, damaged since
        return work
    with speaking(language):
        topics = {topic.title.text: topic.title for topic in TOPICS}
        pattern = re.escape(standard_title(_MODEL)).replace(_MODEL, r"(\S+\.\w+)")

    def translated(entry: SavedEntry) -> SavedEntry:
        is_standard = entry["kind"] == "heading" and entry["text"] in topics
        return {**entry, "text": topics[entry["text"]].text} if is_standard else entry

    outline = replace(project.outline, entries=tuple(map(translated, project.outline.entries)))
    if found := re.fullmatch(pattern, outline.title):
        outline = replace(outline, title=standard_title(found[1]))
    return replace(work, project=replace(project, outline=outline))
