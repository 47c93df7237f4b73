"""How long the window takes over one step of a brush stroke, for a large and a small photograph.

python -m tests.benchmarks.painting

Times are the GUI thread's CPU time, from a mouse event to the end of the repaint that it causes,
while the methods run on the worker. Without a display, set QT_QPA_PLATFORM=offscreen.
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEventLoop, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from skimage import data

from tests.small_pictures import redness
from xai_desktop.ui.app import application, hosting
from xai_desktop.ui.window import Window
from xai_desktop.workspace.images.pairing import images_from_files
from xai_desktop.workspace.state import Source

SIZES = {"451 × 300": (451, 300), "6000 × 4000": (6000, 4000)}
STEPS = 200


def pause(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def stroke_times(canvas):
    bounds, along = canvas.scene.bounds, np.linspace(0, 1, STEPS)
    path = zip(0.05 + 0.9 * along, 0.5 + 0.35 * np.sin(9 * along), strict=True)
    places = (QPointF(x * bounds.width(), y * bounds.height()) for x, y in path)
    points = [canvas.scene.view.map(place).toPoint() for place in places]
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=points[0])
    times = []
    for point in points[1:]:
        started = time.thread_time()
        QTest.mouseMove(canvas, point)
        pause(8)
        times.append(1000 * (time.thread_time() - started))
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=points[-1])
    return np.percentile(times, [50, 95, 100])


def main(folder):
    application()
    window = Window()
    window.resize(1366, 768)
    found = []
    with hosting(window):
        window.show()
        for name, size in SIZES.items():
            Image.fromarray(data.chelsea()).resize(size).save(path := folder / "cat.jpg")
            model = redness(image_size=(224, 224))
            window.workspace.begin(images_from_files(Source(data=str(path)), model))
            editor = window.view("explain").case_pane.editor
            while not editor.painter.overlay.heat:
                pause(50)
            found.append(times := stroke_times(editor.painter.canvas))
            hidden = len(window.workspace.state.edits["hidden"])
            print(
                f"{name}: median {times[0]:.1f} ms, 95th percentile {times[1]:.1f} ms, longest "
                f"{times[2]:.1f} ms; {hidden} regions hidden"
            )
        window.close()
    print(f"large ÷ small, at the 95th percentile: {found[1][1] / found[0][1]:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["XAI_DESKTOP_HOME"] = home
        main(Path(home))
