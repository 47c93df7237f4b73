"""The one signed file that head office sends to its branches. See docs/formats/package.md."""

from xai_desktop.lending.package.making import make_package
from xai_desktop.lending.package.model_files import ModelFiles
from xai_desktop.lending.package.opening import (
    Package,
    UnknownSignerError,
    open_package,
    peek_package,
    version_notice,
)

__all__ = [
    "ModelFiles",
    "Package",
    "UnknownSignerError",
    "make_package",
    "open_package",
    "peek_package",
    "version_notice",
]
