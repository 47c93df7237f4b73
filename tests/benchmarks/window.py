"""How quickly the window appears and answers: `python -m tests.benchmarks.window`.

Times are by the wall clock, from a real key press to the end of the repaint that shows the
answer. The peers have no window, so the yardsticks are the product's own limits.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import QCoreApplication, QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from tests.benchmarks.workloads import hmeq
from xai_desktop.engine.adapters import as_model
from xai_desktop.ui.app import application, hosting, launch
from xai_desktop.ui.window import Window
from xai_desktop.workspace.commands import ChooseRow
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.rows import PREDICTION
from xai_desktop.workspace.state import Source

EDITS = 30
FIRST_PAINT = """
import os
from xai_desktop.cli import main
from xai_desktop.ui.welcome import DropZone
DropZone.paintEvent = lambda *_: os._exit(0)
main()
"""


class Stalls:
    """The gaps between the ticks of a timer that should fire every millisecond."""

    def __enter__(self):
        self.ticks = [time.perf_counter()]
        self.timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(lambda: self.ticks.append(time.perf_counter()))
        self.timer.start()
        return self

    def __exit__(self, *_):
        self.timer.stop()
        self.longest = np.diff(self.ticks).max()


def wait_until(condition, after_ms=2):
    loop, timer = QEventLoop(), QTimer(interval=after_ms)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


def report(name, seconds, limit=""):
    median, worst = 1000 * np.median(seconds), 1000 * np.max(seconds)
    print(f"{name:<42} median {median:7.1f} ms   worst {worst:7.1f} ms   {limit}", flush=True)


def time_to_visible():
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", FIRST_PAINT], check=True)
    return time.perf_counter() - started


def edits(window):
    view, drawn, times, stalls, spent = window.view("explain"), {}, {}, [], []

    def note(name, result):
        if name == "prediction" or getattr(result, "done", False):
            QTimer.singleShot(0, lambda: paint(name))

    def paint(name):
        QCoreApplication.sendPostedEvents()
        drawn[name] = time.perf_counter()
        if name == "shap":
            spent[-1] += time.process_time()

    for row in range(EDITS):
        window.workspace.apply(ChooseRow(row))
        wait_until(lambda: not view.status().busy)
        wait_until(lambda: True, after_ms=50)
        drawn.clear()
        view.explaining.arrived.connect(note)
        with Stalls() as stall:
            spent.append(-time.process_time())
            started = time.perf_counter()
            QTest.keyClick(view.case_pane.editor.fields[1].input, Qt.Key.Key_PageUp)
            wait_until(lambda: {"shap", "anchor"} <= set(drawn) and not view.status().busy)
        view.explaining.arrived.disconnect(note)
        stalls.append(stall.longest)
        if not view.anchor.result.certified:
            del drawn["anchor"]
        for name, moment in drawn.items():
            times.setdefault(name, []).append(moment - started)
    report("edit → prediction drawn", times["prediction"])
    report("edit → waterfall drawn", times["shap"], "aim 16 ms")
    report("the same, in CPU time", spent)
    report(f"edit → certified anchor ({len(times['anchor'])} of {EDITS})", times["anchor"])
    report("longest stall in a search", stalls, "limit 100 ms")


def scorecard(table):
    """A function that gives points for five bins of each column."""
    points = np.random.default_rng(0).normal(0, 0.4, (table.shape[1], 5))
    cuts = table.quantile([0.2, 0.4, 0.6, 0.8])

    def predict(batch):
        pairs = zip(table, points, strict=True)
        total = sum(own[np.searchsorted(cuts[name], batch[name])] for name, own in pairs)
        return np.column_stack([expit(-total), expit(total)])

    return predict


def first_waterfalls(window):
    """From a loaded model and table, the best of three. Then the median of the next rows."""
    view, plain = window.view("explain"), None

    def until_drawn(act):
        wait_until(lambda: not window.workspace.scheduler.busy)
        started = time.perf_counter(), time.process_time()
        act()
        wait_until(lambda: getattr(view.explaining.newest.get("shap"), "done", False))
        QCoreApplication.sendPostedEvents()
        return time.perf_counter() - started[0], time.process_time() - started[1]

    for kind in ("xgboost", "isotonic", "stack", "adaboost", "scorecard"):
        model, table, *_ = hmeq("xgboost" if kind == "scorecard" else kind)
        model = scorecard(table) if kind == "scorecard" else model

        def begin(model=model, table=table):
            pieces = Pieces(Source(model="model", data="data"), as_model(model), table)
            window.workspace.begin(advance(pieces)[1])

        first = np.min([until_drawn(begin) for _ in range(3)], axis=0)
        choose = [partial(window.workspace.apply, ChooseRow(row)) for row in range(1, 6)]
        later, plain = (
            np.median(list(map(until_drawn, choose)), axis=0),
            first if plain is None else plain,
        )
        print(
            f"first waterfall, {kind:<10} {first[0]:5.2f} s, CPU {first[1]:5.2f} s "
            f"({first[1] / plain[1]:.1f} × XGBoost, aim 3); next rows {1000 * later[0]:4.0f} ms, "
            f"against {view.shap.result.background_rows:,} rows",
            flush=True,
        )


def million_rows(window):
    values = np.random.default_rng(0).normal(size=(1_000_000, 8)).round(3)
    table = pd.DataFrame(values).add_prefix("x")
    outcome = values.sum(axis=1) > 0
    model = as_model(LogisticRegression().fit(table[:1000], outcome[:1000]))
    pieces = Pieces(Source(model="model", data="data"), model, table.assign(y=outcome))
    window.workspace.begin(advance(pieces)[1])
    view = window.view("explain")
    wait_until(lambda: window.workspace.scoring.scored and not view.status().busy)
    rows, frames = view.browser.table, []
    with Stalls() as stall:
        started = time.perf_counter()
        rows.horizontalHeader().setSortIndicator(PREDICTION, Qt.SortOrder.DescendingOrder)
        wait_until(lambda: not view.browser.jobs.busy)
    report("sort 1,000,000 rows by score", [time.perf_counter() - started])
    report("longest stall in that sort", [stall.longest], "limit 100 ms")
    for position in np.linspace(0, rows.verticalScrollBar().maximum(), 200, dtype=int):
        started = time.perf_counter()
        rows.verticalScrollBar().setValue(position)
        rows.viewport().repaint()
        frames.append(time.perf_counter() - started)
    report("scroll 1,000,000 rows, a frame", frames, "aim 16 ms")


def main():
    report("start → window painted", [time_to_visible() for _ in range(5)], "limit 2 s")
    application()
    window = Window()
    window.resize(1366, 768)
    with hosting(window):
        launch(window, [], "loans")
        wait_until(
            lambda: window.workspace.scoring.scored and not window.workspace.kernels.compiling
        )
        edits(window)
        first_waterfalls(window)
        million_rows(window)
        window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["XAI_DESKTOP_HOME"] = home
        main()
