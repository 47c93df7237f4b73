"""Time from moving a lesson's control to the repainted answer, in the real window.

Every stop of every tour is made once, after the step has opened and its preparation has ended.
"""

import os
import statistics
import tempfile
import time

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from xai_desktop.lessons import LESSONS, steps_of
from xai_desktop.ui.app import application, hosting
from xai_desktop.ui.window import Window


def spin_until(condition, action=lambda: None):
    """Milliseconds on the clock and of the processor, with the repaint that follows."""
    start = time.perf_counter(), time.process_time()
    action()
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - start[0]), 1000 * (time.process_time() - start[1])


def measure(view, lesson, at):
    opening = spin_until(
        lambda: view.page and view.page.scene and view.lesson == lesson,
        lambda: view.open_lesson(lesson, at),
    )
    spin_until(lambda: not view.jobs.busy)
    page, moves = view.page, []
    for _ in page.step.tour:
        before = page.scene
        moves.append(spin_until(lambda before=before: page.scene is not before, page.step_once))
        spin_until(lambda: not view.jobs.busy)
    return opening, moves


def main():
    application()
    window, every = Window(), []
    window.resize(1366, 768)
    with hosting(window):
        window.show()
        window.show_view("lessons")
        print(f"{'step':22}{'opens, CPU':>12}{'median':>8}{'worst':>8}{'worst, CPU':>12}  (ms)")
        for lesson in LESSONS:
            for at, step in enumerate(steps_of(lesson)):
                opening, moves = measure(window.view("lessons"), lesson, at)
                every += moves
                clock, cpu = zip(*moves, strict=True)
                figures = f"{statistics.median(clock):8.0f}{max(clock):8.0f}{max(cpu):12.0f}"
                print(f"{lesson + ' ' + step.name:22}{opening[1]:12.0f}{figures}")
        window.close()
    for name, times in zip(("clock", "CPU"), zip(*every, strict=True), strict=True):
        within = sum(each <= 100 for each in times)
        spread = f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"
        print(f"{name}: {spread}, {within} of {len(times)} within 100 ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["XAI_DESKTOP_HOME"] = home
        main()
