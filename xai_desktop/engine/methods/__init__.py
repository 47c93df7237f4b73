"""The methods of explanation: every module here gives one as its `METHOD`."""

import pkgutil
from importlib import import_module

from xai_desktop.engine.method import Method

_found = (
    import_module(f"{__name__}.{each.name}").METHOD for each in pkgutil.iter_modules(__path__)
)
METHODS: dict[str, Method] = {
    method.name: method for method in sorted(_found, key=lambda method: method.order)
}
