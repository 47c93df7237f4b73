"""The kinds of input, by name. Each is declared by its subclass of `Pairing`."""

from xai_desktop.workspace.images.pairing import ImagePairing
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.tables.pairing import TablePairing
from xai_desktop.workspace.text.pairing import TextPairing

KINDS: dict[str, type[Pairing]] = {
    each.kind: each for each in (TablePairing, TextPairing, ImagePairing)
}
