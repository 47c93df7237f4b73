"""Where compiled kernels are kept: in the bundle, or else in the user's cache."""

import hashlib
import os
import platform
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

import platformdirs

SHIPPED = Path(__file__).with_name("shipped")
_X86_64_V3 = (
    "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sahf sse3 sse4.1 sse4.2 ssse3 xsave"
)


@cache
def cache_folder() -> Path:
    """Named for all that the machine code depends on: numba misses changes in another file."""
    digest = hashlib.sha256(repr((sys.version, version("numba"), platform.machine())).encode())
    # The kernels, and the modules that declare the tuples and records that they are given.
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    name = f"kernels-{digest.hexdigest()[:16]}"
    if (SHIPPED / name).is_dir() and portable_cpu():
        return SHIPPED / name
    return Path(
        os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("xai-desktop"), name
    )


def portable_cpu() -> str | None:
    """LLVM's name for what shipped kernels are compiled for, if this processor can run that."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return "generic"
    from llvmlite.binding import get_host_cpu_features

    features = get_host_cpu_features()  # without those that the system has switched off
    return "x86-64-v3" if all(map(features.get, _X86_64_V3.split())) else None
