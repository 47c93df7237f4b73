"""Runs before PyInstaller's importer starts, and points it to the one archive of modules.

That is otherwise inside each program, and Windows has two.
"""

import sys

sys._pyinstaller_pyz = sys._MEIPASS + "/modules.pyz?0"
