"""Models in real environments with older libraries, built once and kept in the user's cache."""

import subprocess
import sys
import textwrap
import venv

import numpy as np
import pandas as pd
import platformdirs
import pytest

from tests.real_data import shared
from tests.small_models import TABLE, TWO
from xai_desktop import Explainer, XaiError, load_model
from xai_desktop.files.models import MissingLibrary, VersionMismatch
from xai_desktop.files.models.host.pythons import interpreter

pytestmark = pytest.mark.slow
PACKAGES = {
    "1.3.2": ["numpy==1.26.4", "scipy==1.11.4", "pandas==1.5.3"],
    "1.6.1": [],  # without pandas
    "1.7.2": [],
}
LAST_PYTHON = {"1.3.2": (3, 11), "1.6.1": (3, 13)}
TRAINING = """
    import joblib, numpy as np, pandas as pd
    from sklearn.compose import make_column_transformer
    from sklearn.ensemble import GradientBoostingClassifier
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    table = pd.read_csv("table.csv")
    outcome = table.pop("outcome")
    encode = make_column_transformer(
        (OneHotEncoder(), ["home"]), (SimpleImputer(), ["age", "net income"])
    )
    model = make_pipeline(encode, GradientBoostingClassifier(n_estimators=20)).fit(table, outcome)
    joblib.dump(model, "model.joblib", compress=3)
    np.save("truth.npy", model.predict_proba(table))
"""


def python_with(version):
    if sys.version_info[:2] > LAST_PYTHON.get(version, sys.version_info[:2]):
        pytest.skip(f"the scikit-learn {version} environment has no builds for this Python")
    name = f"python3.{sys.version_info.minor}-scikit-learn-{version}"
    folder = platformdirs.user_cache_path("xai-desktop-tests") / name
    if not (folder / "complete").exists():
        venv.create(folder, clear=True, symlinks=sys.platform != "win32")
        pip = [sys.executable, "-m", "pip", "--python", interpreter(folder), "install", "-q"]
        wanted = [f"scikit-learn=={version}", *PACKAGES[version]]
        subprocess.run([*pip, "--only-binary=:all:", "--no-compile", *wanted], check=True)
        (folder / "complete").touch()
    return interpreter(folder)


@pytest.mark.parametrize("name", ["1.3.2_rf", "1.6.1_imp", "1.7.2_gb"])
def test_old_models_are_right_in_their_own_python(name):
    path = shared(f"old-models/{name}.joblib")
    model = load_model(path, trust=True, python=python_with(name[:5]))
    scores = model.scores(pd.DataFrame(np.load(shared("old-models/X.npy"))))
    model.close()
    np.testing.assert_allclose(scores, np.load(path.with_suffix(".npy")), atol=1e-12)


def test_a_pipeline_from_old_pandas_is_explained(tmp_path):
    python = python_with("1.3.2")
    gappy = TABLE.mask(np.random.default_rng(0).random(TABLE.shape) < 0.1)
    gappy.assign(outcome=np.where(TWO, "yes", "no")).to_csv(tmp_path / "table.csv", index=False)
    subprocess.run([python, "-c", textwrap.dedent(TRAINING)], cwd=tmp_path, check=True)
    truth = np.load(tmp_path / "truth.npy")

    as_data = load_model(tmp_path / "model.joblib")
    np.testing.assert_allclose(as_data.scores(gappy), truth, atol=1e-12)
    with pytest.raises(VersionMismatch, match=r"1\.3\.2, but .* scikit-learn 1\.6\.1"):
        load_model(tmp_path / "model.joblib", trust=True, python=python_with("1.6.1"))

    model = load_model(tmp_path / "model.joblib", trust=True, python=python)
    assert ("Library", "scikit-learn 1.3.2") in model.facts
    for table in (gappy, gappy.astype({"home": "category"})):
        np.testing.assert_allclose(model.scores(table), truth, atol=1e-12)
    explainer, row = Explainer(model, gappy), gappy.iloc[3]
    shap = explainer.shap(row, target="yes")
    total = shap.base + sum(part.weight for part in shap.parts)
    assert total == pytest.approx(np.log(truth[3, 1] / truth[3, 0]))
    assert explainer.lime(row).parts
    assert explainer.anchor(row).to_dict()["precision"] > 0.9
    with pytest.raises(XaiError, match="unknown categories"):
        model.scores(gappy.assign(home="castle"))
    model.close()


def test_a_library_that_the_other_python_lacks(tmp_path):
    (tmp_path / "model.py").write_text("import xgboost")
    with pytest.raises(MissingLibrary, match="pip install xgboost"):
        load_model(tmp_path / "model.py", trust=True, python=python_with("1.7.2"))


def test_a_python_file_in_another_python(tmp_path):
    (tmp_path / "model.py").write_text(
        "import sklearn\npredict = lambda rows: rows[:, 0] + int(sklearn.__version__[2])"
    )
    model = load_model(tmp_path / "model.py", trust=True, python=python_with("1.7.2"))
    np.testing.assert_array_equal(model.scores(TABLE)[:, 0], TABLE["age"] + 7)
    model.close()
