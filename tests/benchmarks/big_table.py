"""Loading a table of 30 columns: time against pandas, peak memory, and pauses of other threads.

python -m tests.benchmarks.big_table [ROWS ...]      (Linux or macOS)
"""

import json
import resource
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from xai_desktop.files.tables import read_table

READERS = {
    "plain.csv": pd.read_csv,
    "european.csv": lambda path: pd.read_csv(path, sep=";", decimal=","),
    "table.parquet": pd.read_parquet,
}


def write_files(rows, folder):
    random = np.random.default_rng(0)
    words = pa.array(["rent", "own", "with parents", "Zoë's flat", "other"])
    columns = {}
    for at in range(16):
        values = random.normal(500, 300, rows).round(2)
        columns[f"amount {at}"] = pa.array(values, mask=random.random(rows) < 0.02)
    columns |= {f"count {at}": random.integers(0, 5000, rows) for at in range(8)}
    columns |= {f"kind {at}": words.take(random.integers(0, 5, rows)) for at in range(5)}
    columns["day"] = np.datetime64("2020-01-01") + random.integers(0, 1500, rows)
    table = pa.table(columns)
    pyarrow.csv.write_csv(table, folder / "plain.csv")
    pyarrow.parquet.write_table(table, folder / "table.parquet")
    with (folder / "plain.csv").open("rb") as plain, (folder / "european.csv").open("wb") as out:
        while block := plain.read(1 << 24):
            out.write(block.translate(bytes.maketrans(b",.", b";,")))


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1024 if sys.platform == "linux" else 1
    )


def measure(path):
    """Loads in a thread, as the window does, while this one asks for the GIL every millisecond."""
    before, tables = peak_bytes(), []
    loader = threading.Thread(target=lambda: tables.append(read_table(path)))
    cpu, start, pause = time.process_time(), time.perf_counter(), 0.0
    loader.start()
    while loader.is_alive():
        asked = time.perf_counter()
        time.sleep(0.001)
        pause = max(pause, time.perf_counter() - asked)
    cpu, wall, peak = time.process_time() - cpu, time.perf_counter() - start, peak_bytes() - before
    size = tables.pop().memory_usage(deep=True).sum()
    peer = time.process_time()
    READERS[path.name](path)
    return {
        "CPU s": round(cpu, 2),
        "wall s": round(wall, 2),
        "CPU / pandas": round(cpu / (time.process_time() - peer), 2),
        "table MB": round(size / 1e6),
        "peak / table": round(peak / size, 1),
        "longest pause ms": round(pause * 1000),
    }


def in_new_process(*arguments):
    """Peak memory is a process's own, and a child starts with its parent's."""
    command = [sys.executable, "-m", __spec__.name, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def main(arguments):
    if arguments[:1] == ["--write"]:
        write_files(int(arguments[1]), Path(arguments[2]))
    elif arguments[:1] == ["--measure"]:
        print(json.dumps(measure(Path(arguments[1]))))
    else:
        for rows in map(int, arguments or [100_000, 1_000_000]):
            with tempfile.TemporaryDirectory() as folder:
                in_new_process("--write", rows, folder)
                for name in READERS:
                    print(f"{rows:>9,} {name:14}", in_new_process("--measure", Path(folder, name)))


if __name__ == "__main__":
    main(sys.argv[1:])
