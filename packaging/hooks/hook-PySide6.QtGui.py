"""PyInstaller's own hook, less two plugins that would bring all of GTK and of Qt Quick."""

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

hiddenimports, binaries, datas = add_qt6_dependencies(__file__)
binaries = [
    (source, place)
    for source, place in binaries
    if "qgtk3" not in source and "virtualkeyboard" not in source.lower()
]
