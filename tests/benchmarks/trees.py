"""Tree SHAP and compiled prediction against their peers: python -m tests.benchmarks.trees

One thread each, by CPU time, with the values compared. `--only WORD…` picks lines of the table.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from tests.benchmarks import workloads
from tests.benchmarks.tree_peers import PEERS, timed
from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.compiled import compile_model, warm_up
from xai_desktop.engine.data.schema import Schema

BACKGROUND = 100
AGREEMENT = 1e-4  # some peers work in float32


class Line(NamedTuple):
    work: str
    model: str
    rows: int
    # A peer whose time is in proportion to the rows may be given fewer, and its time scaled up.
    peers: dict[str, int | None]


ALL = None
LINES = [
    Line(
        "path",
        "credit",
        2500,
        {"shap": ALL, "XGBoost": ALL, "shapiq": 200, "woodelf": ALL, "fasttreeshap": ALL},
    ),
    Line(
        "path", "forest-8", 2500, {"shap": 200, "shapiq": 200, "woodelf": ALL, "fasttreeshap": ALL}
    ),
    Line("path", "forest", 256, {"shap": 8, "shapiq": 8, "fasttreeshap": 8}),
    Line("interventional", "credit", 2500, {"shap": 250, "shapiq": 100, "woodelf": ALL}),
    Line("interventional", "forest-8", 2500, {"shap": 50, "shapiq": 50, "woodelf": ALL}),
    Line("interventional", "forest", 256, {"shap": 16, "shapiq": 8}),
    Line(
        "path-interactions",
        "credit",
        2500,
        {"shap": ALL, "XGBoost": ALL, "shapiq": 200, "woodelf": ALL, "fasttreeshap": 250},
    ),
    Line(
        "path-interactions",
        "forest-8",
        2500,
        {"shap": 10, "shapiq": 100, "woodelf": ALL, "fasttreeshap": 10},
    ),
    Line("interventional-interactions", "credit", 2500, {"shapiq": 100, "woodelf": ALL}),
    *(
        Line(work, model, 1, {"shap": ALL, "shapiq": ALL})
        for work in ("path", "interventional")
        for model in ("credit", "forest-8", "forest")
    ),
]


class Setup:
    def __init__(self, name):
        workload = workloads.credit() if name == "credit" else workloads.adult(name)
        self.estimator, self.model = workload.model, as_model(workload.model)
        schema = Schema.of(workload.train)
        self.train, self.test = schema.encode(workload.train), schema.encode(workload.test)
        self.rows = self.train[:BACKGROUND].copy()
        self.compiled, self.seconds = timed(lambda: compile_model(self.model, schema, self.train))

    def explain(self, work, rows, threads=1):
        trees, players = self.compiled.trees, np.arange(rows.shape[1])
        method = trees.interactions if "interactions" in work else trees.shap
        return method(rows, 1, players, self.background(work), threads)[0]

    def background(self, work):
        return self.rows if "interventional" in work else None

    def forget_background(self):
        """The same rows in another order have to be prepared again."""
        np.random.default_rng().shuffle(self.rows)


setup = cache(Setup)


def against_peers(line):
    own = setup(line.model)
    rows = own.test[: line.rows]
    own.explain(line.work, rows[:8])
    # A slider keeps its background, but a batch pays for preparing it.
    between = own.forget_background if line.rows > 1 else lambda: None
    values, seconds = timed(lambda: own.explain(line.work, rows), between=between)
    found = []
    for name, count in line.peers.items():
        given, pairs = rows[:count], "interactions" in line.work
        theirs, spent = PEERS[name](own.estimator, given, own.background(line.work), pairs)
        gap = np.abs(theirs - values[:count]).max()
        note = "" if gap < AGREEMENT else f" (DIFFERS by {gap:.1g})"
        found.append(f"{name} {spent * len(rows) / len(given) / seconds:.1f}×{note}")
    return f"{seconds * 1000:.3g} ms; " + ", ".join(found)


def prediction(name):
    own = setup(name)
    rows = own.train[:7500]
    scores, seconds = timed(lambda: own.compiled.scores(rows))
    theirs, spent = timed(lambda: own.estimator.predict_proba(rows))
    assert np.abs(scores - theirs).max() < AGREEMENT
    return (
        f"{seconds * 1000:.3g} ms for {len(rows)} rows; predict_proba {spent / seconds:.1f}×; "
        f"the copy is made and checked in {own.seconds:.2f} s"
    )


def scaling(work, name):
    own = setup(name)
    few = own.test[:2500]
    many = np.tile(few, (10, 1))
    wall = partial(timed, clock=time.perf_counter, runs=10)
    one, two = (wall(partial(own.explain, work, many, threads))[1] for threads in (1, 2))
    # Runs of equal length, so that the best of each has met as much noise.
    tenth = timed(lambda: [own.explain(work, few) for _ in range(10)], runs=5)[1] / 10
    whole = timed(lambda: own.explain(work, many), runs=5)[1]
    scratch = []
    for rows in (few, many):
        tracemalloc.start()
        output = own.explain(work, rows).nbytes
        scratch.append((tracemalloc.get_traced_memory()[1] - output) / 1e6)
        tracemalloc.stop()
    return (
        f"two threads {one / two:.2f}× one (wall time); ten times the rows take "
        f"{whole / tenth:.1f}× the time, and {scratch[0]:.2f} → {scratch[1]:.2f} MB "
        "beside the output"
    )


def first_start():
    code = "from xai_desktop.engine.compiled import warm_up; import time; t = time.perf_counter(); "
    command = [sys.executable, "-c", code + "warm_up(); print(time.perf_counter() - t)"]
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "NUMBA_CACHE_DIR": folder}
        cold, warm = (float(subprocess.check_output(command, env=environment)) for _ in range(2))
    return f"all kernels compile in {cold:.1f} s, and later load in {warm:.1f} s (wall time)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=[], help="words that a line's title must have")
    wanted = set(parser.parse_args().only)
    jobs = {f"{one.work} {one.model} {one.rows}": partial(against_peers, one) for one in LINES}
    for name in ("credit", "forest-8", "forest", "logistic"):
        jobs[f"prediction {name}"] = partial(prediction, name)
    for work in ("path", "interventional"):
        jobs[f"scaling {work} credit"] = partial(scaling, work, "credit")
    jobs["start"] = first_start

    warnings.simplefilter("ignore")
    warm_up()
    print("Work, model and rows: our time; each peer's time over ours")
    with threadpool_limits(1):
        for title, job in jobs.items():
            if wanted <= set(title.split()):
                print(f"{title}: {job()}", flush=True)


if __name__ == "__main__":
    main()
