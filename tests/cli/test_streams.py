"""What a command does with the streams that the system gives it."""

import os
import subprocess
import sys

import pypdfium2
import pytest

from tests.ui.documents.test_letter_pages import needs_font
from xai_desktop.cli import main

COMMAND = [sys.executable, "-m", "xai_desktop", "explain"]
PLAIN = {name: value for name, value in os.environ.items() if not name.startswith("QT_")}


@pytest.fixture
def words(tmp_path):
    model = "def predict(texts):\n    return [len(text) for text in texts]\n"
    (tmp_path / "m.py").write_text(model)
    return ["--model", str(tmp_path / "m.py"), "--trust", "--text", "好 ≤ good"]


def test_redirected_output_is_utf8(words):
    assert "好" in subprocess.check_output([*COMMAND, *words]).decode("utf-8")


def test_a_chart_is_drawn_with_the_systems_fonts(qapp, words, tmp_path):
    needs_font("好")
    subprocess.check_output([*COMMAND, *words, "--plot", tmp_path / "图.pdf"], env=PLAIN)
    with pypdfium2.PdfDocument((tmp_path / "图.pdf").read_bytes()) as pages:
        drawn = pages[0].get_textpage().get_text_range()
    assert "good" in drawn
    assert "好" in drawn


def test_an_error_is_utf8_too():
    done = subprocess.run([*COMMAND, "--model", "模型.pkl", "--text", "x"], capture_output=True)
    assert done.returncode == 2
    assert "模型.pkl”" in done.stderr.decode("utf-8")


def test_a_reader_that_has_gone_is_no_fault(words):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *words], **pipes) as command:
        command.stdout.close()
        assert (command.stderr.read(), command.wait()) == (b"", 141)


def test_a_windowed_program_has_no_streams(words, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["key"]) == 0
    assert main(["explain", *words, "--json"]) == 0
    sys.stderr.write("as a library's progress bar does")
