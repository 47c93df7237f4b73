"""Uses an installed app, in the current folder: `python tour.py examples exports ...`.

It imports nothing but the app, so it runs in a new environment and inside the bundle too.
"""

import io
import json
import math
import sys
import time
import traceback
from contextlib import redirect_stdout
from pathlib import Path

EXAMPLES = ("loans", "iris", "diabetes", "reviews", "sticker")
SIGNATURES = {
    ".docx": b"PK",
    ".pdf": b"%PDF",
    ".png": b"\x89PNG",
    ".svg": b"<?xml",
    ".html": b"<!doctype html",
    ".csv": b"\xef\xbb\xbfrow",
    ".xlsx": b"PK",
    ".parquet": b"PAR1",
}


def in_this_process(*words):
    from xai_desktop.cli import main

    with redirect_stdout(io.StringIO()) as out:
        assert main(words) == 0, words
    return out.getvalue()


def explained(run, *words):
    result = json.loads(run("explain", *words, "--json"))
    if result["method"] == "shap":
        total = result["base"] + sum(part["weight"] for part in result["parts"])
        assert math.isclose(total, result["prediction"], abs_tol=1e-4), words
    assert result["text" if result["method"] == "anchor" else "parts"], words
    return result


def assert_written(name):
    path = Path(name)
    assert path.read_bytes().lower().startswith(SIGNATURES[path.suffix].lower()), name


def examples(run):
    for example in EXAMPLES:
        explained(run, "--example", example, "--row", "0")


def exports(run):
    for name in ("plot.png", "plot.svg", "plot.pdf"):
        run("explain", "--example", "iris", "--row", "0", "--plot", name)
        assert_written(name)
    for name in ("all.csv", "all.xlsx", "all.parquet"):
        run("explain", "--example", "iris", "--rows", "all", "--out", name)
        assert_written(name)
    run("decide", "--example", "loans", "--row", "0", "--letter", "letter.pdf", "--save", "a.xai")
    assert_written("letter.pdf")
    assert b"Inter" in Path("letter.pdf").read_bytes()
    assert "Everything matches" in run("verify", "a.xai")


def branch(run):
    """A package of a stand-in, a Spanish letter from it, and the register."""
    rows = (f"C-{at:04},{20 + at % 47},{at % 5},{int(at % 5 + at % 3 > 3)}" for at in range(90))
    Path("day.csv").write_text("\n".join(["ID,years,late,bad", *rows]))
    Path("policy.toml").write_text('adverse_class = 1\ncutoff = 0.5\n[letter]\nlanguage = "es"\n')
    data, key = ("--data", "day.csv"), ("--key", "bank.key", "--out", "bank.xaipack")
    assert run("key", "--out", "bank.key").strip() in run("key")
    run("package", *data, "--label", "bad", "--policy", "policy.toml", *key)
    kept = ("--register", "register.sqlite", "--letter", "carta.pdf", "--json")
    decided = json.loads(run("decide", "--package", "bank.xaipack", *data, "--row", "4", *kept))
    assert decided["reasons"][0]["name"] == "late"
    assert_written("carta.pdf")
    entries = json.loads(run("register", "register.sqlite", "--list", "--json"))
    assert {entry["reference"] for entry in entries} == {"C-0004"}
    run("register", "register.sqlite", "--check")


def own_files(run):
    """Those that `user_files.write` has put here."""
    tables = ("people.csv", "people.xlsx", "people.parquet")
    for at, (model, risk) in enumerate(
        json.loads(Path("expected.json").read_text("utf-8")).items()
    ):
        source = ("--model", model, "--trust", "--data", tables[at % 3], "--row", "0")
        result = explained(run, *source, "--target", "1", "--background", "5")
        predicted = result["prediction"]
        if result["units"] != "probability":
            predicted = 1 / (1 + math.exp(-predicted))
        assert math.isclose(predicted, risk, abs_tol=1e-5), model
    for model in ("sigmoid.h5", "class-formula-plain.pkl"):
        words = ("--model", model, "--data", f"{model}.csv", "--against", "own", "--json")
        scored = json.loads(run("score", *words))
        assert (scored["verdict"], scored["differences"]) == ("confirmed", []), model
    explained(run, "--model", "script.py", "--trust", "--data", "people.csv", "--row", "0")
    for network in ("colours.onnx", "cats.keras", "timm"):
        explained(run, "--model", network, "--image", "photo.jpg")
    explained(run, "--data", "people.xlsx", "--label", "result", "--row", "0")


def window(_run=None):
    """Every example in the window, reports, and every lesson with its handout."""
    from PySide6.QtGui import QFontDatabase

    from xai_desktop.lessons import LESSONS
    from xai_desktop.ui.app import application, hosting
    from xai_desktop.ui.window import Window
    from xai_desktop.workspace.state import Source

    app, shown, faults = application(), Window(), []
    assert app.styleSheet()
    assert "Inter" in QFontDatabase.families()
    assert not app.windowIcon().pixmap(32).isNull()

    def until(condition):
        deadline = time.monotonic() + 280
        while not condition():
            assert not faults, faults[0][-4:]
            assert time.monotonic() < deadline, shown.status_line.label.text()
            app.processEvents()
            time.sleep(0.005)

    def written(name, write):
        write(Path(name).absolute())
        until(Path(name).exists)
        assert_written(name)

    with hosting(shown):
        sys.excepthook = lambda *fault: faults.append(traceback.format_exception(*fault))
        shown.show()
        lessons, explain = shown.view("lessons"), shown.view("explain")
        shown.show_view("lessons")
        for lesson in LESSONS:
            lessons.open_lesson(lesson)
            until(lambda: not lessons.jobs.busy)
            assert lessons.lesson == lesson, lessons.message.text()
            assert lessons.page.scene, lessons.page.stage.message.text()
            lessons.save_handout(Path(f"{lesson}.pdf"))  # which runs every step
            until(lambda: not lessons.jobs.busy and not shown.workspace.disk.jobs.busy)
            assert Path(f"{lesson}.pdf").exists(), lessons.message.text()
        for example in sorted(EXAMPLES, key="iris".__eq__):
            shown.show_view("explain")
            before = shown.workspace.pairing
            shown.workspace.opener.open_source(Source(example=example))
            until(lambda before=before: shown.workspace.pairing is not before)
            until(lambda: not shown.workspace.scheduler.busy and not explain.status().busy)
            assert explain.shap.result.parts, example
        written("case.html", shown.saving.report_to)
        shown.show_view("overview")
        written("overview.pdf", shown.saving.report_to)
        shown.show_view("report")
        (report := shown.view("report")).add_standard()
        until(lambda: report.outline.pinned)
        written("validation.docx", shown.saving.report_to)
        assert shown.close()
    assert not faults, faults[0][-4:]


if __name__ == "__main__":
    for stop in sys.argv[1:]:
        globals()[stop](in_this_process)
