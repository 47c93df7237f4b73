"""Works the window of a copy of the package that has the new method. Gives the folder's files."""

import sys
import time
from pathlib import Path

from tests.saved_work import write_files
from xai_desktop.ui.app import application
from xai_desktop.ui.window import Window
from xai_desktop.workspace.commands import ChooseRow, SetOptions

folder, app, window = Path(sys.argv[1]), application(), Window()
workspace = window.workspace


def until(condition):
    while not condition():
        app.processEvents()
        time.sleep(0.002)


window.resize(1366, 768)
window.show()
workspace.opener.open_source(write_files(folder))
until(lambda: workspace.pairing)
pane = window.view("explain").panes["loo"]
workspace.apply(ChooseRow(5))
workspace.apply(SetOptions("anchor", {"budget": 1000}))
pane.form.set_options({"background": 500})
pane.form.changed.emit()
until(lambda: not workspace.explaining.busy)
assert (pane.isVisible(), pane.badge.text(), pane.result.method) == (True, "exact", "loo")
window.grab().save(str(folder / "window.png"))
window.saving.save_to(folder / "work.xai")
window.saving.report_to(folder / "report.html")
until(lambda: workspace.saver.path and (folder / "report.html").exists())
window.close()
