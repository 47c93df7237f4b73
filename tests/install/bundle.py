"""Tries a built bundle on Linux, and prints its size and start time: `make bundle-check`.

A copy runs from another folder, with an empty PATH, a new home and no network.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from itertools import product
from pathlib import Path

from tests.install import tour, user_files

# A user's .py model runs in the bundle's own Python, and so can work its window from within.
WINDOW_MODEL = """
import os, sys
for name in [name for name in sys.modules if name.startswith("xai_desktop")]:
    del sys.modules[name]
os.environ["QT_QPA_PLATFORM"] = "offscreen"
import tour
tour.window()
COLUMNS = ["age"]
def predict(batch):
    return batch["age"] / 100
"""
# In the user's own Python, nothing may point into the bundle.
OWN_PYTHON_MODEL = """
import os
assert not [name for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH") if name in os.environ]
COLUMNS = ["age"]
def predict(batch):
    return batch["age"] / 100
"""
ROW = ("--trust", "--data", "people.csv", "--row", "0")
STARTS = 5


class Bundle:
    def __init__(self, folder, home):
        self.folder, self.home = folder, home
        self.environment = {"HOME": str(home), "PATH": "/nonexistent", "LANG": "C.UTF-8"}
        # These decide the last digits.
        blas = (name for name in os.environ if "_THREADS" in name or name.startswith("OPENBLAS_"))
        self.environment |= {name: os.environ[name] for name in blas}
        offline = [shutil.which("unshare"), "--net", "--map-root-user"]
        self.command = [*offline, str(folder / "xai-desktop")]

    def attempt(self, *words):
        command = [*self.command, *words]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def run(self, *words):
        done = self.attempt(*words)
        assert done.returncode == 0, (words, done.stderr)
        assert "Traceback" not in done.stderr, (words, done.stderr)
        return done.stdout

    @contextmanager
    def window(self):
        screen = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY")}
        with subprocess.Popen(self.command, env=self.environment | screen) as app:
            try:
                search = f"xdotool search --all --onlyvisible --pid {app.pid} --name XAI".split()
                until(lambda: subprocess.run(search, capture_output=True).stdout, app)
                yield app
            finally:
                app.kill()


def until(condition, app):
    deadline = time.monotonic() + 600
    while not condition():
        assert app.poll() is None, "the app ended"
        assert time.monotonic() < deadline
        time.sleep(0.02)


def first_start(bundle):
    bundle.kernels = kernel_files(bundle)
    assert bundle.kernels
    print(f"The first explanation takes {seconds_to_explanation(bundle):.2f} s")


def nothing_was_compiled(bundle):
    """This copy can be written to, so whatever numba had to compile would be in it."""
    new = [path.name for path, _ in kernel_files(bundle).items() - bundle.kernels.items()]
    assert not new, f"first_calls misses {new}"


def kernel_files(bundle):
    return {path: path.read_bytes() for path in bundle.home.rglob("*.nb[ci]")}


def without_shipped_kernels(bundle):
    """As on a processor that cannot run them: a child compiles them into the user's cache."""
    shipped = next(iter(bundle.kernels)).parent
    aside = shipped.rename(shipped.with_name("aside"))
    with bundle.window() as app:
        until(lambda: list(bundle.home.glob(".cache/xai-desktop/*/ready")), app)
    assert list(bundle.home.glob(".cache/xai-desktop/**/*.nbc"))
    aside.rename(shipped)


def same_numbers(bundle):
    """Every example and method, beside the same code in an ordinary Python."""
    for example, method in product(tour.EXAMPLES, ("shap", "lime", "anchor")):
        words = ("--example", example, "--row", "0", "--method", method)
        assert tour.explained(bundle.run, *words) == tour.explained(tour.in_this_process, *words)


def lessons_and_reports(bundle):
    shutil.copy(tour.__file__, ".")
    Path("window.py").write_text(WINDOW_MODEL)
    tour.explained(bundle.run, "--model", "window.py", *ROW)
    tour.assert_written("overview.pdf")


def another_python(bundle):
    Path("own.py").write_text(OWN_PYTHON_MODEL)
    for model in ("own.py", "xgboost.joblib"):
        tour.explained(bundle.run, "--model", model, "--python", sys.executable, *ROW)


def missing_torch(bundle):
    Path("network").mkdir()
    Path("network/config.json").write_text('{"architectures": ["BertForSequenceClassification"]}')
    Path("network/model.safetensors").touch()
    done = bundle.attempt("explain", "--model", "network", "--text", "good")
    assert (done.returncode, "pip install" in done.stderr) == (2, False), done.stderr
    assert "transformers" in done.stderr, done.stderr


def models_by_name(bundle):
    """With no network, the Hub's client gets as far as connecting, and opens what it has kept."""
    words = ("--model", "hf:owner/name", "--image", "photo.jpg")
    assert "(ConnectError)" in bundle.attempt("explain", *words).stderr
    kept, commit = bundle.home / ".cache/huggingface/hub/models--owner--name", "0" * 40
    shutil.copytree("timm", kept / "snapshots" / commit)
    (kept / "refs").mkdir()
    (kept / "refs" / "main").write_text(commit)
    tour.explained(bundle.run, *words)
    assert (bundle.folder / "_internal/xai_desktop/resources/labels/imagenet-1k.txt").exists()


def desktop_entries(bundle):
    tools = bundle.environment | {"PATH": os.defpath}
    subprocess.run([bundle.folder / "add-to-menu.sh"], env=tools, check=True, capture_output=True)
    data = bundle.home / ".local/share"
    for folder in (bundle.folder, data / "applications"):
        subprocess.run(["desktop-file-validate", folder / "xai-desktop.desktop"], check=True)
    assert list(data.glob("icons/**/xai-desktop.svg"))


def seconds_to_window(bundle):
    began = time.monotonic()
    with bundle.window():
        return time.monotonic() - began


def seconds_to_explanation(bundle):
    began = time.monotonic()
    tour.explained(bundle.run, "--example", "iris", "--row", "0")
    return time.monotonic() - began


def check(bundle):
    steps = (first_start, desktop_entries, missing_torch, another_python, lessons_and_reports)
    for step in (*steps, models_by_name, same_numbers):
        step(bundle)
        print("ok", step.__name__, flush=True)
    for stop in (tour.exports, tour.branch, tour.own_files):
        stop(bundle.run)
        print("ok", stop.__name__, flush=True)
    for step in (nothing_was_compiled, without_shipped_kernels):
        step(bundle)
        print("ok", step.__name__, flush=True)

    files = [path for path in bundle.folder.rglob("*") if path.is_file() and not path.is_symlink()]
    print(f"Size: {sum(path.stat().st_size for path in files) / 1e6:,.0f} MB, {len(files):,} files")
    for measure in (seconds_to_window, seconds_to_explanation):
        times = [measure(bundle) for _ in range(STARTS)]
        spread = f"{min(times):.2f} to {max(times):.2f} in {STARTS} starts"
        print(f"{measure.__name__}: median {statistics.median(times):.2f} ({spread})")


def main(built):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        moved = shutil.copytree(built, home / "My programs é" / "XAI", symlinks=True)
        with chdir(home):
            user_files.write(home)
            check(Bundle(moved, home))


if __name__ == "__main__":
    main(sys.argv[1])
