"""Where compiled kernels are kept: in the user's cache, so that the install may be read-only."""

import hashlib
import os
import platform
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

import platformdirs


@cache
def cache_folder() -> Path:
    """Named for all that the machine code depends on: numba misses changes in another file."""
    sources = Path(__file__).with_name("kernels")
    setting = (sys.version, version("numba"), platform.machine(), sources)
    digest = hashlib.sha256(repr(setting).encode())
    for source in sorted(sources.glob("*.py")):
        digest.update(source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("xai-desktop")
    return Path(root, f"kernels-{digest.hexdigest()[:16]}")
