"""PyInstaller's own hook, less the plugins that a desktop app has no use for."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

# The first two would bring all of GTK and of Qt Quick. The rest are for screens with no desktop.
_UNUSED = re.compile(
    r"qgtk3|virtualkeyboard|/generic/|egldeviceintegrations|q(eglfs|linuxfb|minimal|vkkhr|vnc)"
    r"|qdirect2d"
)

hiddenimports, binaries, datas = add_qt6_dependencies(__file__)
binaries = [each for each in binaries if not _UNUSED.search(Path(each[0]).as_posix().lower())]
