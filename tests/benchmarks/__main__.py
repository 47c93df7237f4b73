"""Runs the benchmarks of docs/performance.md, each in the environment that it needs: `make bench`.

It imports only the standard library, since it runs before any environment is built.
"""

import argparse
import os
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Environment:
    python: tuple[str, ...]  # the words that start it
    targets: tuple[str, ...]  # of the Makefile, which build it


ONE_THREAD = ("env", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
XVFB = ("env", "QT_QPA_PLATFORM=xcb", "xvfb-run", "-a", "-s", "-screen 0 1366x768x24")

PLAIN = Environment((*ONE_THREAD, ".venv/bin/python"), (".venv/.dev",))
ALL_CORES = Environment((".venv/bin/python",), (".venv/.dev",))
SCREEN = Environment((*XVFB, ".venv/bin/python"), (".venv/.dev", ".venv/.screen"))
HUB = Environment(PLAIN.python, (".venv/.hub",))
PEERS = Environment((".venv-bench/bin/python",), (".venv-bench/.peers",))
TREE_PEERS = Environment(PEERS.python, (*PEERS.targets, ".venv-bench-old/.peers"))


def script(name, *words):
    return "-m", f"tests.benchmarks.{name}", *words


def slow_tests(words, *files):
    """They print the figures that they assert."""
    options = ("-q", "-s", "--timeout=0", "-m", "slow", "-k", words)
    return "-m", "pytest", *options, *(f"tests/{file}.py" for file in files)


# In the page's order.
BENCHMARKS = {
    "window": (SCREEN, script("window")),
    "lessons": (SCREEN, script("lessons")),
    "painting": (SCREEN, script("painting")),
    "opening": (PLAIN, script("opening")),
    "big_table": (ALL_CORES, script("big_table")),
    "overview": (SCREEN, script("overview")),
    "pages": (SCREEN, script("pages")),
    "validation": (PLAIN, script("validation")),
    "behaviour": (PLAIN, script("behaviour")),
    "comparing": (PLAIN, script("comparing")),
    "decisions": (PLAIN, script("decisions")),
    "options": (PLAIN, slow_tests("declined or could_approve", "lending/test_public_files")),
    "applications": (PLAIN, script("applications")),
    "proofing": (PLAIN, script("proofing")),
    "register": (PLAIN, script("register")),
    "audit": (PLAIN, script("audit")),
    "anchors": (PEERS, script("anchors")),
    "lime_weights": (PEERS, script("lime_weights")),
    "lime_words": (PLAIN, slow_tests("recalls", "engine/test_text")),
    "trees": (TREE_PEERS, script("trees")),
    "backgrounds": (PEERS, script("backgrounds")),
    "catboost_rows": (PEERS, script("catboost_rows")),
    "wrapped": (PEERS, script("wrapped")),
    "scorecard": (PEERS, script("scorecard")),
    "levels": (PEERS, script("levels")),
    "sampled_shapley": (PEERS, script("sampled_shapley")),
    "counterfactuals": (PEERS, script("counterfactuals")),
    "fewest_changes": (PEERS, script("counterfactuals", "fewest")),
    "passes": (HUB, script("passes")),
    "pool_intervals": (HUB, script("networks.coverage")),
    "gradients": (HUB, script("networks.gradients")),
    "sampled_background": (PLAIN, script("sampled_background")),
    "contrast_intervals": (PLAIN, slow_tests("intervals", "engine/test_contrasts_and_groups")),
    "coverage": (PLAIN, script("coverage")),
    "behaviour_intervals": (
        PLAIN,
        slow_tests(
            "intervals_cover",
            *("workspace/exhibits/test_dependence", "workspace/exhibits/test_robustness"),
        ),
    ),
    "comparison_intervals": (PLAIN, slow_tests("", "workspace/exhibits/test_comparison_coverage")),
    "findings": (PLAIN, script("findings")),
    "watermarks": (HUB, script("watermarks")),
    "segments": (PLAIN, script("segments")),
    "sticker": (PLAIN, slow_tests("", "examples/test_sticker_claims")),
    "old_pickles": (PLAIN, script("old_pickles")),
}


def succeeds(environment, words, output):
    options = {"cwd": ROOT, "env": os.environ | {"LANGUAGE": "en", "PYTHONUNBUFFERED": "1"}}
    with output.open("wb") as file:
        options |= {"stdout": file, "stderr": subprocess.STDOUT}
        built = not environment.targets or not subprocess.call(
            ["make", "--silent", *environment.targets], **options
        )
        if not built or subprocess.call([*environment.python, *words], **options):
            return False
    return b"\nSKIPPED" not in output.read_bytes()  # pytest then exits with 0, and has no figure


def run(benchmarks, folder, resume=False, further=()):
    """Gives the names of those that failed."""
    folder.mkdir(parents=True, exist_ok=True)
    if not resume:  # all at once, so that resuming this run keeps nothing of an earlier one
        for name in benchmarks:
            (folder / f"{name}.done").unlink(missing_ok=True)
    failed = []
    for name, (environment, words) in benchmarks.items():
        print(f"{name:22}", end="", flush=True)
        done, began = folder / f"{name}.done", time.monotonic()
        if done.exists():
            print("done before")
            continue
        if not succeeds(environment, (*words, *further), folder / f"{name}.txt"):
            failed.append(name)
        elif not further:  # with other arguments, the output is not the page's
            done.touch()
        minutes = (time.monotonic() - began) / 60
        print(f"{'FAILED after' if name in failed else 'done in'} {minutes:.1f} min", flush=True)
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"by default all: {' '.join(BENCHMARKS)}")
    parser.add_argument("--resume", action="store_true", help="skip those that have succeeded")
    parser.add_argument("--further", type=shlex.split, default=(), help="arguments for each")
    asked = parser.parse_args()
    if unknown := [name for name in asked.names if name not in BENCHMARKS]:
        parser.error(f"there is no {', '.join(unknown)}. Choose from: {' '.join(BENCHMARKS)}")
    chosen = {name: BENCHMARKS[name] for name in asked.names or BENCHMARKS}
    if failed := run(chosen, ROOT / "build" / "bench", asked.resume, asked.further):
        sys.exit(f"Failed: {' '.join(failed)}. See build/bench, then `make bench RESUME=1`.")


if __name__ == "__main__":
    main()
