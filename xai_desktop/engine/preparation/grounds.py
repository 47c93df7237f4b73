"""Why an input is made as it is. That is stored in English, and shown in the user's language."""

import re

from xai_desktop.catalogue import in_english
from xai_desktop.messages import Message, Phrase, joined


class WordedReason(str):
    """The English, which remembers the message that it came from until it is stored."""

    words: Message


def grounds(*sentences: Message | str) -> str:
    """For `Input.why`. A `str` among them is an earlier `why`."""
    words = joined(*(each if isinstance(each, Message) else words_of(each) for each in sentences))
    with in_english():
        found = WordedReason(words)
    found.words = words
    return found


def words_of(why: str) -> Message:
    """Of stored text, each sentence is translated that the catalogue has just as it stands."""
    if isinstance(why, WordedReason):
        return why.words
    return joined(*map(Phrase, re.split(r"(?<=\.) (?=[A-Z“])", why)))
