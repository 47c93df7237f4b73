"""What the child process must not inherit, or leave behind."""

import ast
import ctypes
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import xai_desktop
from tests.platforms import WINDOWS
from xai_desktop import load_model
from xai_desktop.files.locks import Lock
from xai_desktop.files.models.host.pythons import interpreter

windows_only = pytest.mark.skipif(not WINDOWS, reason="only Windows has a DLL search path")


def hosted(folder, source, python=None):
    predict = "def predict(texts):\n    return [len(text) for text in texts]\n"
    (folder / "model.py").write_text(textwrap.dedent(source) + predict, encoding="utf-8")
    return load_model(folder / "model.py", trust=True, python=python)


def dll_folder():
    ctypes.windll.kernel32.GetDllDirectoryW(999, found := ctypes.create_unicode_buffer(999))
    return found.value


def test_a_command_is_found_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable))
    assert os.path.samefile(interpreter("python"), sys.executable)


@windows_only
def test_another_python_does_not_search_the_bundle(tmp_path, monkeypatch):
    (bundle := tmp_path / "_internal").mkdir()
    kernel, before = ctypes.windll.kernel32, os.environ["PATH"]
    # As PyInstaller leaves a program.
    monkeypatch.setattr(sys, "_MEIPASS", str(bundle), raising=False)
    monkeypatch.setenv("PATH", f"{bundle};{bundle / 'PySide6'};{before}")
    kernel.SetDllDirectoryW(str(bundle))
    # Windows hands the folder on, and Wine does not. So look at it as the process starts.
    handed_on, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: handed_on.append(dll_folder()) or start(*a, **k)
    )
    try:
        source = (
            "import os, pathlib; pathlib.Path('seen').write_text(os.environ['PATH'], 'utf-8')\n"
        )
        hosted(tmp_path, source, Path(sys.executable).with_name("pythonw.exe")).close()
        own = dll_folder()
    finally:
        kernel.SetDllDirectoryW(None)
    path = (tmp_path / "seen").read_text("utf-8")
    assert (handed_on, own) == ([""], str(bundle))
    assert str(bundle) not in path
    assert path.endswith(before)


def test_a_process_that_the_model_started_ends_with_it(tmp_path):
    helper = (
        "import time; from xai_desktop.files.locks import Lock;"
        "print((lock := Lock('helper')).take(), flush=True); time.sleep(120)"
    )
    source = f"""
        import subprocess, sys
        helper = subprocess.Popen([sys.executable, "-c", {helper!r}], stdout=subprocess.PIPE)
        helper.stdout.readline()
    """
    model, lock = hosted(tmp_path, source), Lock("helper")
    assert not lock.take()
    model.close()
    assert lock.take(patience=30)
    lock.release()


def test_no_child_process_opens_a_console_window():
    starts = [
        (source.name, {word.arg for word in node.keywords})
        for source in Path(xai_desktop.__file__).parent.rglob("*.py")
        if b"subprocess" in (code := source.read_bytes())
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("subprocess.")
    ]
    # The app itself, started again, has a console only if it had one before.
    assert [name for name, given in starts if "creationflags" not in given] == ["restart.py"]
