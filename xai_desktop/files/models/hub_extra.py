"""Whether the models of transformers can run here, and what to do if they cannot."""

import sys
from importlib.util import find_spec

from xai_desktop.errors import XaiError

_MODULES = ("torch", "transformers")


def is_installed() -> bool:
    return all(map(find_spec, _MODULES))


def install_command() -> str:
    """For this very Python; empty in a bundle, which has no pip."""
    if getattr(sys, "frozen", False):
        return ""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{python} -m pip install torch transformers"


def not_installed() -> XaiError:
    if command := install_command():
        return XaiError(
            "Text models need PyTorch and transformers, a large download. Run this in a "
            "terminal, then start the app again:\n{command}",
            command=command,
        )
    return XaiError(
        "Text models need PyTorch and transformers, a large download that this build "
        "leaves out. Install the app with pip, or open an ONNX model."
    )
