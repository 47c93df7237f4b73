"""Every module here gives its exhibits as `EXHIBITS`. A page shows its own by their `order`."""

import pkgutil
from importlib import import_module

from xai_desktop.workspace.exhibits.exhibit import Exhibit

_found = (
    exhibit
    for module in pkgutil.iter_modules(__path__)
    for exhibit in getattr(import_module(f"{__name__}.{module.name}"), "EXHIBITS", ())
)
EXHIBITS: dict[str, Exhibit] = {
    exhibit.name: exhibit for exhibit in sorted(_found, key=lambda exhibit: exhibit.order)
}
