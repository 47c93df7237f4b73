"""Picking words in a text: the editor of the Explain tab, and the picker that it is built on."""

from xai_desktop.ui.editors.text.editor import TextEditor
from xai_desktop.ui.editors.text.picker import WordPicker

__all__ = ["TextEditor", "WordPicker"]
