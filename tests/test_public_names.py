"""What the public names say of themselves is true."""

import doctest
import subprocess
import sys

import pytest

import xai_desktop
from xai_desktop import Explainer

FUNCTIONS = (xai_desktop.load_model, xai_desktop.read_table, xai_desktop.read_image)
METHODS = ("shap", "lime", "anchor", "counterfactual", "shap_table", "interactions", "pick")
METHODS += ("gradcam", "integrated_gradients")


@pytest.mark.parametrize(
    "named", [*FUNCTIONS, Explainer, *(getattr(Explainer, name) for name in METHODS)]
)
def test_each_example_runs(named, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {name: getattr(xai_desktop, name) for name in xai_desktop.__all__}
    example = doctest.DocTestParser().get_doctest(named.__doc__, names, named.__name__, None, 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried
    assert not failed


def test_the_windows_flags_load_no_engine():
    code = (
        "import sys; from xai_desktop.cli import window_parser; window_parser().format_help();"
        "print(*{'numpy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
