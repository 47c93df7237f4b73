"""Tries a built bundle on Linux, and prints its size and start time: `make bundle-check`.

A copy runs from another folder, with an empty PATH, a new home and no network.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from importlib.metadata import distributions
from itertools import product
from pathlib import Path

from tests.install import probe, tour, user_files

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
PROBE_MODEL = """
import probe
probe.write("inside.json")
COLUMNS = ["age"]
def predict(batch):
    return batch["age"] / 100
"""
# Left out on purpose: these draw, build, test, search or query, and no model holds them.
NOT_BUNDLED = re.compile(
    r"PIL\.(ImageTk|_imagingtk|_tkinter)|pandas\.plotting\._matplotlib|sklearn\._build_utils"
    r"|pyarrow\._?(pyarrow_cpp_tests|flight|azurefs|gcsfs|s3fs|substrait|acero|dataset)"
    r"|catboost\.hnsw|numpy\._core\._simd|scipy\.io\._fast_matrix_market\._fmm_core"
)
ROW = ("--trust", "--data", "people.csv", "--row", "0")
STARTS = 5
# These decide the last digits.
BLAS = {name: value for name, value in os.environ.items() if re.search("_THREADS|^OPENBLAS_", name)}


class Bundle:
    def __init__(self, folder, home):
        self.folder, self.home = folder, home
        self.environment = {"HOME": str(home), "PATH": "/nonexistent", "LANG": "C.UTF-8"}
        self.environment |= BLAS
        offline = [shutil.which("unshare"), "--net", "--map-root-user"]
        self.command = [*offline, str(folder / "xai-desktop")]
        self.python = [sys.executable]  # the one that it was built from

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


def nothing_needed_was_cut(bundle):
    shutil.copy(probe.__file__, ".")
    Path("probing.py").write_text(PROBE_MODEL)
    tour.explained(bundle.run, "--model", "probing.py", *ROW)
    whole = [*bundle.python, "probe.py", "outside.json"]
    subprocess.run(
        whole, env=os.environ | {"LC_ALL": "C.UTF-8"}, check=True, capture_output=True, input=b""
    )
    inside, outside = (json.loads(Path(f"{at}side.json").read_text()) for at in ("in", "out"))
    lost = set(outside.pop("modules")) - set(inside.pop("modules"))
    assert not (lost := sorted(name for name in lost if not NOT_BUNDLED.match(name))), lost
    assert len(outside["locales"]) > 1000
    assert len(outside["qt"]["translations"]) > 20
    for part, facts in outside.items():
        assert inside[part] == facts, (part, inside[part], facts)


def licence_notices(bundle):
    """Every package, library and font in the folder is named."""
    text = (bundle.folder / "Licences.txt").read_text("utf-8")
    inner = bundle.folder / "_internal"
    assert text == (inner / "xai_desktop/resources/Licences.txt").read_text("utf-8")
    named = [f"{each.name} {each.version}\n====" for each in distributions(path=[str(inner)])]
    files = (path for path in inner.rglob("*") if not path.is_symlink())
    named += [path.name for path in files if re.search(r"\.(dll|[ot]tf)$|^lib.*\.so", path.name)]
    named += ["PYTHON SOFTWARE FOUNDATION LICENSE", "GNU LESSER GENERAL PUBLIC LICENSE"]
    named += ["SIL OPEN FONT LICENSE", "Phosphor", "\ncatboost ", "\npyinstaller "]
    missing = [name for name in named if name not in text and not name.startswith("xai-desktop")]
    assert len(named) > 100
    assert not missing, missing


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
    openers = (data / "applications/mimeinfo.cache").read_text()
    kinds = dict(re.findall(r"(?m)^\d+:(.*):\*(.*)", (data / "mime/globs2").read_text()))
    assert sorted(kinds.values()) == sorted(user_files.OWN_TYPES)
    assert all(f"{kind}=xai-desktop.desktop" in openers for kind in kinds)


def seconds_to_window(bundle):
    began = time.monotonic()
    with bundle.window():
        return time.monotonic() - began


def seconds_to_explanation(bundle):
    began = time.monotonic()
    tour.explained(bundle.run, "--example", "iris", "--row", "0")
    return time.monotonic() - began


def take(steps, subject):
    for step in steps:
        step(subject)
        print("ok", step.__name__, flush=True)


def check_features(bundle):
    """On any system."""
    take((first_start, licence_notices, nothing_needed_was_cut, lessons_and_reports), bundle)
    take((tour.exports, tour.branch, tour.own_files), bundle.run)


def print_size(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    print(f"Size: {sum(path.stat().st_size for path in files) / 1e6:,.0f} MB, {len(files):,} files")


def check(bundle):
    print_size(bundle.folder)
    check_features(bundle)
    take((desktop_entries, missing_torch, another_python, models_by_name, same_numbers), bundle)
    take((nothing_was_compiled, without_shipped_kernels), bundle)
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
