"""What the TOML formats have in common."""

import subprocess
import sys

import pytest

from xai_desktop import XaiError
from xai_desktop.files.preparations import parse_preparation
from xai_desktop.lending.policy import parse_policy

LEAST = "adverse_class = 1\ncutoff = 0.5\n"


@pytest.mark.parametrize(
    ("parse", "text", "path"),
    [
        (parse_policy, "adverse_class = 1\ncutoff = '0.5'", "cutoff"),
        (parse_policy, "adverse_class = 1\ncutoff = true", "cutoff"),
        (parse_policy, "adverse_class = 1\ncutof = 0.5", "cutof"),
        (parse_policy, f"{LEAST}seed = 1.0", "seed"),
        (parse_policy, f"{LEAST}features.a.percent = 1", "features.a.percent"),
        (parse_policy, f"{LEAST}features.a.choices = [1, [2]]", "features.a.choices"),
        (parse_policy, f"{LEAST}features.min.mni = 1", "features.min.mni"),
        (parse_policy, f"{LEAST}lender.name = 2020-01-01", "lender.name"),
        (parse_policy, f"{LEAST}groups = []", "groups"),
        (parse_policy, f"{LEAST}denials = [1]", "denials.1"),
        (parse_preparation, "format = true", "format"),
        (parse_preparation, "format = 1\noutcomes.a = true", "outcomes"),
        (parse_preparation, "format = 1\nsteps = [{companion = 'a'}, {}]", "steps.2.companion"),
    ],
)
def test_a_fault_carries_the_path_of_its_key(parse, text, path):
    with pytest.raises(XaiError) as caught:
        parse(text)
    assert caught.value.message.values["path"] == path


def test_a_whole_number_is_written_back_as_one():
    text = f"{LEAST}\n[features.a]\nmin = 500\nmax = 900.0\n"
    assert parse_policy(text).to_toml() == text


@pytest.mark.slow
def test_pydantic_waits_until_a_file_is_checked():
    code = """
import sys
import xai_desktop.files.models.host.child, xai_desktop.files.models.opening
import xai_desktop.lessons.texts
from xai_desktop.ui.app import Window, application
app, window = application(), Window()
window.show()
app.processEvents()
print("pydantic" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "False"
