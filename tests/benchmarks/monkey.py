"""A long run of the monkey, with the memory, widgets and threads of the process as it goes.

python -m tests.benchmarks.monkey --actions 10000 --seed 0
"""

import argparse
import gc
import os
import tempfile
import threading
import time
from collections import Counter
from itertools import chain
from operator import call
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ["HF_HUB_OFFLINE"] = "1"

import numpy as np
from PySide6.QtWidgets import QApplication

from tests.ui.monkey.monkey import Monkey
from xai_desktop.workspace.pairing import Pairing

SAMPLES = 40


def resident_mb():
    """Without the libraries' code, which the system pages in and out as it likes."""
    _, resident, from_files, *_ = map(int, Path("/proc/self/statm").read_text("utf-8").split())
    return (resident - from_files) * os.sysconf("SC_PAGE_SIZE") / 1e6


def live_types():
    """Counted in one call into C, so that no worker runs while the list of all objects exists:
    one that is filling a tuple gets a SystemError if anything else refers to it.
    """
    return Counter([*map(type, chain.from_iterable(map(call, [gc.get_objects])))])


def held():
    types = live_types()
    models = sum(count for kind, count in types.items() if issubclass(kind, Pairing))
    return len(QApplication.allWidgets()), threading.active_count(), models, types.total()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    every, memory, began = max(arguments.actions // SAMPLES, 1), [], time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XAI_DESKTOP_HOME"] = f"{folder}/home"
        with Monkey(arguments.seed, Path(folder)) as monkey:
            print("actions  seconds  MB resident  widgets  threads  models  objects")
            for done in range(1, arguments.actions + 1):
                monkey.act()
                if done % every == 0:
                    monkey.collect()
                    memory.append(resident_mb())
                    seconds = time.monotonic() - began
                    counts = "".join(f"{count:9}" for count in held())
                    print(f"{done:7}{seconds:9.0f}{memory[-1]:13.0f}{counts}", flush=True)
    print(dict(monkey.tally.most_common()))
    print("Median MB of each quarter:", *(round(np.median(q)) for q in np.array_split(memory, 4)))


if __name__ == "__main__":
    main()
