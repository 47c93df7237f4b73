"""What differs between the systems that the tests run on."""

import ctypes
import sys

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")
