"""Python files and the child process, in this same Python."""

import gc
import os
import py_compile
import subprocess
import sys
import textwrap
import threading
import time
import venv
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
import skops.io
from sklearn.linear_model import LogisticRegression

from tests.platforms import is_alive
from tests.real_data import pipeline, shared
from tests.small_models import CODED, TABLE, TWO, NeedsConsent, cat, lgb, save_booster, xgb
from xai_desktop import XaiError, load_model
from xai_desktop.files.models import ConsentNeeded, HostStopped, VersionMismatch, loading
from xai_desktop.files.models.host import parent, wire
from xai_desktop.files.models.host.pythons import find_pythons

MOODY = """
    import os, sys, time
    print("loading")
    def predict(texts):
        print("predicting " * 20000); os.write(1, b"\\0" * 99); sys.stdin.read()
        if texts[0] == "crash":
            print("out of luck", file=sys.stderr); os._exit(7)
        if texts[0] == "hang":
            open("hanging", "w").close(); time.sleep(600)
        if texts[0] == "raise":
            raise KeyError("age")
        return ["words" if texts[0] == "words" else os.getpid()] * len(texts)
"""


@pytest.fixture
def script(tmp_path):
    opened = []

    def load(source):
        (tmp_path / "model.py").write_text(textwrap.dedent(source), encoding="utf-8")
        opened.append(load_model(tmp_path / "model.py", trust=True))
        return opened[-1]

    yield load
    for model in opened:
        model.close()


def pid(model):
    return int(model.scores(["fine"])[0, 0])


def test_a_python_file_with_its_neighbours(script, tmp_path):
    (tmp_path / "errors.py").write_text("CUT = float(open('cut.txt').read())")
    (tmp_path / "cut.txt").write_text("40")
    model = script("""
        from errors import CUT
        CLASSES, COLUMNS = ["young", "âgé"], ["age"]
        def predict(table):
            return (table["age"] > CUT) * 0.9
        if __name__ == "__main__":
            raise SystemExit("trained again")
    """)
    assert (model.kind, model.columns, model.classes) == ("table", ("age",), ("young", "âgé"))
    np.testing.assert_allclose(model.scores(TABLE[["age"]])[:, 1], (TABLE["age"] > 40) * 0.9)


def test_a_python_file_for_images(script):
    model = script(
        "KIND = 'image'\ndef predict(images): return images[:, 1, 2, 0] + images.shape[2]"
    )
    images = np.arange(72, dtype=np.uint8).reshape(2, 3, 4, 3)
    assert model.scores(images)[:, 0].tolist() == [22, 58]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def predict(:", "SyntaxError"),
        ("x = 1", "no function called predict"),
        ("raise SystemExit('no')", "SystemExit: no"),
        ("import os; os._exit(3)", r"crashed \(exit code 3\)"),
        ("import our_features", "needs “our_features”"),
        ("KIND = 'sound'; predict = len", "KIND must be"),
        ("KIND = 'text'\ndef predict(texts): return [[84, 3]] * len(texts)", "not probabilities"),
        ("KIND = 'text'\ndef predict(texts): return 1 / 0", "ZeroDivisionError"),
    ],
)
def test_faulty_python_files(script, source, cause):
    with pytest.raises(XaiError, match=cause):
        script(source)


def test_a_random_model_gets_a_notice(script):
    model = script(
        "import random\nKIND = 'text'\npredict = lambda texts: [random.random() for _ in texts]"
    )
    assert [notice.code for notice in model.notices] == ["unsteady-model"]


def test_errors_and_printing_leave_the_process_running(script, capfd):
    model = script(MOODY)
    first = pid(model)
    with pytest.raises(XaiError, match="KeyError: 'age'"):
        model.scores(["raise"])
    with pytest.raises(XaiError, match="other than numbers"):
        model.scores(["words"])
    assert pid(model) == first != os.getpid()
    assert capfd.readouterr() == ("", "")


def test_a_crash_or_hang_is_reported_and_the_model_restarts(script, monkeypatch, tmp_path):
    model = script(MOODY)
    first = pid(model)
    with pytest.raises(HostStopped, match=r"exit code 7.*out of luck"):
        model.scores(["crash"])
    second = pid(model)
    with monkeypatch.context() as impatient:
        impatient.setattr(parent, "CALL_SECONDS", 0.2)
        with pytest.raises(HostStopped, match=r"no answer within 0\.2 seconds"):
            model.scores(["hang"])
    assert len({first, second, pid(model)}) == 3
    model.restart()
    (tmp_path / "model.py").write_text("open('ran', 'w')")
    with pytest.raises(HostStopped, match="has changed"):
        pid(model)
    assert not (tmp_path / "ran").exists()


def test_closing_interrupts_a_call(script, tmp_path):
    model = script(MOODY)

    def close_when_it_hangs():
        while not (tmp_path / "hanging").exists():
            time.sleep(0.01)
        model.close()

    closer = threading.Thread(target=close_when_it_hangs)
    closer.start()
    for text in ("hang", "fine"):
        with pytest.raises(HostStopped, match="closed"):
            model.scores([text])
    closer.join()
    assert "model host" not in [thread.name for thread in threading.enumerate()]


def test_a_forgotten_model_takes_its_process_with_it(tmp_path):
    (tmp_path / "model.py").write_text(textwrap.dedent(MOODY))
    child = pid(load_model(tmp_path / "model.py", trust=True))
    gc.collect()
    assert not is_alive(child)


def test_tables_cross_the_pipe_unchanged(tmp_path):
    table = pd.DataFrame(
        {
            "small": np.array([1.5, np.nan], np.float32),
            7: [1, 2**60 + 1],
            "flag": [True, False],
            "text": ["日本", np.nan],
            "none": pd.Series(["a", None], dtype=object),
            "maybe": pd.Series([True, np.nan], dtype=object),
            "count": pd.array([1, None], "Int64"),
            "grade": pd.Categorical([None, "b"], ["b", "a"], ordered=True),
            "day": pd.to_datetime(["2024-01-02", None]),
            "zoned": pd.to_datetime(["2024-01-02", None], utc=True).as_unit("ns"),
        }
    )
    with (tmp_path / "pipe").open("w+b") as pipe:
        wire.send(pipe, wire.pack(table))
        pipe.seek(0)
        received = wire.unpack(wire.receive(pipe))
    pd.testing.assert_frame_equal(received, table, check_exact=True)
    assert received["none"][1] is None


@pytest.mark.parametrize(
    "name",
    [
        "linear.skops",
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in (
                "xgb.json",
                "xgb.ubj",
                "xgb.pkl",
                "lgb.txt",
                "lgb.pkl",
                "cat.cbm",
                "cat.pkl",
            )
        ),
    ],
)
def test_hosted_models_answer_as_they_do_here(tmp_path, name):
    path = tmp_path / name
    makers = {"xgb": xgb, "lgb": lgb, "cat": cat}
    fitted = makers.get(path.stem, lambda: pipeline(TABLE, LogisticRegression()))().fit(CODED, TWO)
    if path.suffix == ".skops":
        skops.io.dump(fitted, path)
        with pytest.raises(ConsentNeeded, match="another Python's skops"):
            load_model(path, python=sys.executable)
    elif path.suffix == ".pkl":
        joblib.dump(fitted, path)
    else:
        save_booster(fitted, path)
    here, there = (load_model(path, trust=True, python=python) for python in (None, sys.prefix))
    for field in ("name", "classes", "columns", "raw_units", "notices"):
        assert getattr(there, field) == getattr(here, field)
    np.testing.assert_allclose(there.scores(TABLE), fitted.predict_proba(CODED), atol=1e-6)
    np.testing.assert_array_equal(there.raw(TABLE), here.raw(TABLE))
    assert dict(there.facts)["Trial prediction"] == "passed"
    there.close()


@pytest.mark.parametrize("name", ["1.3.2_rf", "1.6.1_imp", "1.7.2_gb"])
def test_old_models_that_need_consent_are_refused_with_both_versions(tmp_path, name):
    content = shared(f"old-models/{name}.joblib").read_bytes()
    (tmp_path / name).write_bytes(content.removesuffix(b".") + b"ccopy\ncopy\n\x86.")
    with pytest.raises(VersionMismatch, match="trained in") as refusal:
        load_model(tmp_path / name, trust=True)
    assert (refusal.value.saved, refusal.value.running) == (name[:5], sklearn.__version__)
    assert name[:5] in str(refusal.value).removeprefix(f"“{name}")
    assert sklearn.__version__ in str(refusal.value)


@pytest.mark.parametrize(
    "save", [lambda model, path: joblib.dump(NeedsConsent(model), path), skops.io.dump]
)
def test_only_a_bug_fix_release_may_differ(tmp_path, monkeypatch, save):
    fitted = LogisticRegression().fit(TABLE[["age"]], TWO)
    for name, version in (
        ("near", f"{sklearn.__version__.rpartition('.')[0]}.77"),
        ("far", "1.2.2"),
    ):
        with monkeypatch.context() as other:
            other.setattr("sklearn.base.__version__", version)
            save(fitted, tmp_path / name)
    assert load_model(tmp_path / "near", trust=True).notices[0].code == "version-differs"
    with pytest.raises(VersionMismatch, match=r"scikit-learn 1\.2\.2"):
        load_model(tmp_path / "far", trust=True)


def test_finding_pythons_and_refusing_unfit_ones(tmp_path):
    venv.create(tmp_path / "env", symlinks=sys.platform != "win32")
    packages = next((tmp_path / "env").rglob("site-packages"))
    (packages / "scikit_learn-1.3.2.dist-info").mkdir()
    (tmp_path / "model.py").write_text("predict = len")
    first = find_pythons(near=tmp_path / "model.py")[0]
    assert (first.name, first.libraries) == ("env", {"scikit-learn": "1.3.2"})
    assert first.suits("scikit-learn", "1.3.0")
    assert not first.suits("scikit-learn", "1.4.2")
    for python, cause in ((first.path, "No module named 'numpy'"), (tmp_path, "no Python at")):
        with pytest.raises(XaiError, match=cause):
            load_model(tmp_path / "model.py", trust=True, python=python)


def test_what_the_host_imports_is_python_3_8(script, tmp_path):
    script("""
        import sys
        ours = [sys.modules[name] for name in sys.modules if name.startswith(("xai_", "host_"))]
        with open("files", "w", encoding="utf-8") as listed:
            listed.write("\\n".join(getattr(module, "__file__", "") for module in ours))
        assert "pandas" not in sys.modules
        predict = len
    """)
    files = list(filter(None, (tmp_path / "files").read_text("utf-8").splitlines()))
    assert len(files) > 10
    models = Path(loading.__file__).parent  # these are imported only for a network
    files += [*models.glob("torch_[fgt]*.py"), models / "view_box.py", models / "timm/library.py"]
    # FA102 finds annotations that an old Python would try to evaluate.
    options = ["--isolated", "--no-cache", "--target-version=py38", "--select=FA102"]
    assert subprocess.run([sys.executable, "-m", "ruff", "check", *options, *files]).returncode == 0


@pytest.mark.parametrize("edited", ["rates.py", "late.py", "weights.txt"])
def test_a_restart_refuses_changed_files_that_the_model_reads(script, tmp_path, edited):
    for name in ("rates.py", "late.py"):
        (tmp_path / name).write_text("RATE = 2")
    (tmp_path / "weights.txt").write_text("3")
    py_compile.compile(tmp_path / "rates.py")  # its source is then never opened
    model = script("""
        import rates
        weight = float(open("weights.txt").read())
        def predict(texts):
            import late
            open("log.txt", "a").write("asked")
            open("log.txt").read()
            return [rates.RATE * late.RATE * weight] * len(texts)
    """)
    for _ in range(2):  # its own log is no reason to refuse
        assert model.scores(["a"])[0, 0] == 12
        model.restart()
    (tmp_path / edited).write_text("70" if edited == "weights.txt" else "RATE = 70")
    with pytest.raises(HostStopped, match=f"“{edited}” has changed"):
        model.scores(["a"])
    assert model.outdated()
