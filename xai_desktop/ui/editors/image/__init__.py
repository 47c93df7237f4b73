"""Painting on a picture: the editor of the Explain tab, and the painter that it is built on."""

from xai_desktop.ui.editors.image.editor import ImageEditor
from xai_desktop.ui.editors.image.painter import Painter

__all__ = ["ImageEditor", "Painter"]
