"""A long run of the monkey, with the memory, widgets and threads of the process as it goes.

python -m tests.benchmarks.monkey --actions 10000 --seed 0 --language en de

It goes on after a fault, and fails at the end. Ctrl+C or `kill` ends it early, with its report.
"""

import argparse
import ctypes
import faulthandler
import gc
import os
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter
from itertools import chain
from operator import call
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

import numpy as np
import pytest
from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from tests.ui.monkey import sights
from tests.ui.monkey.monkey import Monkey
from xai_desktop.workspace.pairing import Pairing

SAMPLES = 40
FROZEN_SECONDS = 900  # in one action: the GUI thread itself is stuck


class _Heap(ctypes.Structure):
    """glibc's `mallinfo2`."""

    _fields_ = [(f"field{at}", ctypes.c_size_t) for at in range(10)]


def allocated_mb():
    """What `malloc` has handed out. Unlike resident memory, it leaves out the gaps between."""
    ask = ctypes.CDLL(None).mallinfo2
    ask.restype = _Heap
    heap = ask()
    mapped, in_heap = heap.field4, heap.field7
    return (mapped + in_heap) / 1e6


def resident_mb():
    """Without the libraries' code, which the system pages in and out as it likes."""
    _, resident, from_files, *_ = map(int, Path("/proc/self/statm").read_text("utf-8").split())
    return (resident - from_files) * os.sysconf("SC_PAGE_SIZE") / 1e6


def live_types():
    """Counted in one call into C, so that no worker runs while the list of all objects exists:
    one that is filling a tuple gets a SystemError if anything else refers to it.
    """
    return Counter([*map(type, chain.from_iterable(map(call, [gc.get_objects])))])


def held(types):
    models = sum(count for kind, count in types.items() if issubclass(kind, Pairing))
    return len(QApplication.allWidgets()), threading.active_count(), models, types.total()


def by_name(types):
    """So that the count keeps no class alive."""
    named = Counter()
    for kind, count in types.items():
        named[f"{kind.__module__}.{kind.__qualname__}"] += count
    return named


def grown(samples):
    """The types of which the last quarter always had more than the second ever had."""
    quarter = max(len(samples) // 4, 1)
    early, late = samples[quarter : 2 * quarter] or samples, samples[-quarter:]
    gains = {
        name: min(each[name] for each in late) - max(each[name] for each in early)
        for name in late[-1]
    }
    return (+Counter(gains)).most_common(15)


def act(monkey, faults):
    try:
        monkey.act()
    except (Exception, pytest.fail.Exception) as error:
        told = "".join(traceback.format_exception(error))
        frames = (line.strip() for line in told.splitlines() if line.startswith('  File "'))
        place = [line for line in frames if "site-packages" not in line][-1]
        faults[place] += 1
        print(f"FAULT at {place}", flush=True)
        if faults[place] <= 3:
            print(told, monkey.last_actions(), sep="", flush=True)
    else:
        return
    monkey.recover()


def run(monkey, actions, trail):
    every, began = max(actions // SAMPLES, 1), time.monotonic()
    memory, types, faults = [], [], Counter()
    ending = []
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: ending.append(True))
    titles = "actions seconds CPU resident allocated widgets threads models objects"
    print(*(f"{title:>9}" for title in titles.split()))
    for done in range(1, actions + 1):
        faulthandler.dump_traceback_later(FROZEN_SECONDS, exit=True)
        act(monkey, faults)
        print(done, monkey.trail[-1], file=trail, flush=True)
        if done % every == 0 or ending:
            monkey.collect()
            memory.append((resident_mb(), allocated_mb()))
            counts = held(live := live_types())
            types.append(by_name(live))
            figures = done, time.monotonic() - began, time.process_time(), *memory[-1], *counts
            print(*(f"{each:9.0f}" for each in figures), flush=True)
        if ending:
            break
    faulthandler.cancel_dump_traceback_later()
    unseen = monkey.never_seen()
    print(dict(monkey.tally.most_common()))
    print("Pages never reached:", sorted(unseen & sights.pages()))
    print("Other widgets never seen:", sorted(unseen - sights.pages()))
    quarters = [np.median(each, axis=0) for each in np.array_split(memory, 4) if len(each)]
    for title, medians in zip(("resident", "allocated"), np.transpose(quarters), strict=True):
        print(f"Median MB {title} in each quarter:", *map(round, medians))
    print("Objects that have grown in number:", grown(types))
    print("Faults:", dict(faults))
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--language", nargs="+", default=["en"], help="each window has one")
    arguments = parser.parse_args()
    faulthandler.enable()
    warnings = Counter()
    qInstallMessageHandler(lambda _kind, _place, text: warnings.update([text[:80]]))
    with (
        tempfile.TemporaryDirectory() as folder,
        open(f"{folder}/trail.txt", "w", encoding="utf-8") as trail,
    ):
        print(f"After a crash, the actions are in {trail.name}")
        os.environ["XAI_DESKTOP_HOME"] = f"{folder}/home"
        (files := Path(folder, "files")).mkdir()
        with Monkey(arguments.seed, files, arguments.language) as monkey:
            faults = run(monkey, arguments.actions, trail)
    qInstallMessageHandler(None)
    print("Qt's warnings:", warnings.most_common(10))
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
