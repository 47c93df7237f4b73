"""The Overview's speed, and anchors on held-out rows of Adult.

Run as `python -m tests.benchmarks.overview`; without a display, set QT_QPA_PLATFORM=offscreen.
"""

import gc
import os
import tempfile
import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests import oracle
from tests.real_data import boosted_pipeline, dataset
from xai_desktop import Explainer
from xai_desktop.engine.compiled import warm_up
from xai_desktop.examples.loans import OUTCOME, applicants
from xai_desktop.ui.app import application, hosting
from xai_desktop.ui.window import Window
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.state import Source


def held_out_anchors(count, balanced=False):
    """Precision and coverage of `count` anchors, on rows that neither model nor search has seen."""
    (inputs, outcome), model = dataset("adult"), boosted_pipeline("adult")
    rows = inputs[5000:]
    if balanced:
        fewest = outcome[5000:].value_counts().min()
        rows = rows.groupby(outcome[5000:]).sample(fewest, random_state=0)
    rows = rows.sample(frac=1, random_state=0)
    reference, held = rows[: len(rows) // 2], rows[len(rows) // 2 :]
    explainer, predicted, found = Explainer(model, reference), model.predict(held), []
    for at in range(count):
        anchor = explainer.anchor(reference.iloc[at])
        meets = oracle.meets(anchor.rule, held)
        precision = (predicted[meets] == anchor.target).mean() if meets.any() else np.nan
        found.append((precision, meets.mean()))
    return np.array(found).T


def wait_until(condition):
    while not condition():
        loop = QEventLoop()
        QTimer.singleShot(10, loop.quit)
        loop.exec()


def fill(window, pairing):
    window.show_view("explain")
    window.workspace.begin(replace(pairing))  # another, whose results are not in the cache
    wait_until(
        lambda: not window.view("explain").status().busy and not window.workspace.scheduler.busy
    )
    wall, cpu = time.perf_counter(), time.process_time()
    window.show_view("overview")
    view = window.view("overview")
    wait_until(lambda: view.work.result("review"))
    findings = time.process_time() - cpu
    wait_until(lambda: not view.status().busy)
    return findings, time.process_time() - cpu, time.perf_counter() - wall


def frames(chart, button):
    """CPU milliseconds from each move of the pointer to its repaint."""
    middle, spent = chart.rect().center(), []
    if button:
        QTest.mousePress(chart.viewport(), button, pos=middle)
    for step in range(40):
        began = time.process_time()
        QTest.mouseMove(chart.viewport(), middle + QPoint(5 * (step % 10), step))
        chart.viewport().repaint()
        spent.append(1000 * (time.process_time() - began))
    if button:
        QTest.mouseRelease(chart.viewport(), button, pos=middle)
    return np.median(spent)


def main():
    application()
    warm_up()
    window = Window()
    window.resize(1366, 768)
    window.show()
    loans = advance(Pieces(Source(example="loans")))[1]
    large = advance(Pieces(Source(data="large", outcome=OUTCOME), table=applicants(100_000)))[1]
    with hosting(window):
        for name, pairing in (*[("loans", loans)] * 3, ("100,000 rows", large)):
            said = "{}: findings {:.2f} CPU s, all pages {:.2f} CPU s ({:.2f} s by the clock)"
            print(said.format(name, *fill(window, pairing)))
        view = window.view("overview")
        view.show_page(view.effects)
        QApplication.processEvents()
        for card in (view.effects.beeswarm, view.effects.dependence):
            hover, pan = (frames(card.chart, each) for each in (None, Qt.MouseButton.LeftButton))
            print(f"{card.method.text()}: hover {hover:.1f} ms, pan {pan:.1f} ms a frame")
        window.close()
        gc.freeze()  # as the app does before it exits
    for balanced in (False, True):
        precision, coverage = held_out_anchors(50, balanced)
        print(
            f"Adult, {balanced=}: precision {np.nanmean(precision):.1%} (of "
            f"{np.isfinite(precision).sum()} rules that held-out rows meet), coverage "
            f"{coverage.mean():.1%}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["XAI_DESKTOP_HOME"] = home
        main()
