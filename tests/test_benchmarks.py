"""`make bench` runs what the page of figures names, and a failure costs only that one."""

import re
import sys

from tests.benchmarks.__main__ import BENCHMARKS, ROOT, Environment, run

HERE = Environment((sys.executable,), ())
OWN_TARGET = {"monkey", "networks.__main__", "networks.reference"}


def test_the_page_names_each_benchmark_in_order():
    page = (ROOT / "docs" / "performance.md").read_text(encoding="utf-8")
    assert re.findall(r"`BENCHMARKS=(\w+)`", page) == list(BENCHMARKS)


def test_every_script_is_run_and_every_file_exists():
    folder = ROOT / "tests" / "benchmarks"
    scripts = {
        ".".join(file.relative_to(folder).with_suffix("").parts)
        for file in folder.rglob("*.py")
        if '__name__ == "__main__"' in file.read_text(encoding="utf-8")
        and not file.stem.endswith("_child")
    }
    words = {word for _, own in BENCHMARKS.values() for word in own}
    named = {word.split(".", 2)[2] for word in words if word.startswith("tests.benchmarks.")}
    assert named == scripts - OWN_TARGET - {"__main__"}
    assert [word for word in words if word.endswith(".py") and not (ROOT / word).exists()] == []


def test_it_goes_on_after_a_failure_and_resumes(tmp_path):
    def running(**code):
        return {name: (HERE, ("-c", own)) for name, own in code.items()}

    def output(name):
        return (tmp_path / f"{name}.txt").read_text().strip()

    first = running(bad="exit('broken')", skipped="print('s\\nSKIPPED [1]')", good="print(1)")
    assert run(first, tmp_path) == ["bad", "skipped"]
    assert (output("bad"), output("good")) == ("broken", "1")
    later = running(bad="print(2)", good="print(3)")
    assert run(later, tmp_path, resume=True) == []
    assert (output("bad"), output("good")) == ("2", "1")
    assert run(later, tmp_path, further=["part"]) == []
    assert (output("good"), list(tmp_path.glob("*.done"))) == ("3", [])
