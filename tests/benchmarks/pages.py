"""How soon each page of Validate and Compare first answers, beside the Overview.

Run as `python -m tests.benchmarks.pages [ROWS …]`; without a display, set
QT_QPA_PLATFORM=offscreen. Times are by the clock, once the rows are scored: the least of three,
or one try beyond 100,000 rows.
"""

import gc
import os
import sys
import tempfile
import time
from dataclasses import replace

from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.benchmarks.overview import wait_until
from tests.cohorts import pairing_of
from xai_desktop.engine.compiled import warm_up
from xai_desktop.examples import load_example
from xai_desktop.examples.loans import OUTCOME, applicants
from xai_desktop.ui.app import application, hosting
from xai_desktop.ui.window import Window
from xai_desktop.workspace import analyses
from xai_desktop.workspace.commands import AddPairing, Choose, Select
from xai_desktop.workspace.exhibits.topics import TOPICS

CHOICES = {"by": "Late payments", "split": "Age > 45", "trends": (("Age", "falling"),)}


def pairings(rows):
    table, inputs = applicants(rows), list(load_example("loans").model.feature_names_in_)
    train = table[:20_000]
    models = {
        "booster": LGBMClassifier(verbose=-1, n_jobs=1),
        "linear": make_pipeline(StandardScaler(), LogisticRegression()),
    }
    return [
        pairing_of(model.fit(train[inputs], train[OUTCOME]), table, OUTCOME, inputs, (name, "data"))
        for name, model in models.items()
    ]


def timed(window, pairings, *how):
    tries = range(3 if len(pairings[0].table) <= 100_000 else 1)
    return map(min, zip(*(timed_once(window, pairings, *how) for _ in tries), strict=True))


def timed_once(window, pairings, show, has_answer):
    """Seconds to the first answer and to the last, with nothing cached but the scores."""
    workspace = window.workspace
    first, other = (replace(each, _decided={}) for each in pairings)  # which no cache knows
    window.show_view("explain")
    workspace.begin(first)
    workspace.apply(AddPairing(other))
    workspace.apply(Select(first))
    workspace.apply(Choose(replace(workspace.document.current.choices, **CHOICES)))
    workspace.run(analyses.scores(other))
    wait_until(lambda: not workspace.scheduler.busy)
    began, view = time.perf_counter(), show()
    wait_until(lambda: has_answer(view))
    answered = time.perf_counter() - began
    wait_until(lambda: not view.status().busy)
    return answered, time.perf_counter() - began


def main(sizes):
    application()
    warm_up()
    window = Window()
    window.resize(1366, 768)
    window.show()

    def shown(tab, place=None):
        window.show_view(tab, place)
        return window.view(tab)

    with hosting(window):
        for rows in sizes:
            both = pairings(rows)
            peer, whole = timed(
                window, both, lambda: shown("overview"), lambda view: view.work.result("quality")
            )
            print(f"{rows:,} rows. Overview: first answer {peer:.2f} s, all {whole:.1f} s")
            for topic in TOPICS:
                first, whole = timed(
                    window,
                    both[:: -1 if topic.name == "points" else 1],
                    lambda topic=topic: shown(topic.tab, topic.name),
                    lambda view: any(each.display for each in view.work.showings.values()),
                )
                print(f"  {topic.name:10} {first:5.2f} s ({first / peer:.1f} ×), all {whole:.1f} s")
        window.close()
        gc.freeze()  # as the app does before it exits


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["XAI_DESKTOP_HOME"] = home
        main([int(each) for each in sys.argv[1:]] or [100_000, 1_000_000])
