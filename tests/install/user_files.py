"""Tables and models as users bring them, each saved by its own library."""

import json
import tarfile
import zipfile
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import skops.io
from PIL import Image
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from tests.files.models.timm_files.stored import saved
from tests.onnx_networks import colour_network
from tests.small_models import NUMBERS, TABLE, TWO, cat, lgb, xgb

TESTS = Path(__file__).parents[1]
SAVED = TESTS / "files" / "models"
OWN_TYPES = {
    ".xai": TESTS / "files/saved/version-4/project.xai",
    ".xaipack": TESTS / "lending/stored/package-1.xaipack",
    ".xailesson": TESTS / "files/classroom/version-1/lesson.xailesson",
    ".xaianswers": TESTS / "files/classroom/version-1/student.xaianswers",
}
SCRIPT = """
import statistics
COLUMNS = ["age"]
def predict(batch):
    return [statistics.NormalDist(40, 10).cdf(age) for age in batch["age"]]
"""


def write(folder):
    """Also notes in `expected.json` what each table model itself predicts for row 0."""
    table = TABLE.assign(town="Besançon été", result=TWO)
    table.to_csv(folder / "people.csv", index=False, sep=";", encoding="cp1252")
    table.to_excel(folder / "people.xlsx", index=False)
    table.to_parquet(folder / "people.parquet")

    def piped(model):
        encoder = (OneHotEncoder(), ["home"])
        steps = make_column_transformer(encoder, remainder="passthrough")
        return make_pipeline(steps, model)

    def pickled(model, path):
        joblib.dump(model, path, compress=3)

    models = {
        "forest.joblib": (piped(RandomForestClassifier(5, random_state=0)), TABLE, pickled),
        "network.joblib": (piped(MLPClassifier(3, tol=1, random_state=0)), TABLE, pickled),
        "boosted.skops": (HistGradientBoostingClassifier(max_iter=5), NUMBERS, skops.io.dump),
        "xgboost.joblib": (piped(xgb()), TABLE, pickled),
        "xgboost.json": (xgb(), NUMBERS, lambda model, path: model.save_model(path)),
        "lightgbm.joblib": (lgb(), NUMBERS, pickled),
        "lightgbm.txt": (lgb(), NUMBERS, lambda model, path: model.booster_.save_model(path)),
        "catboost.joblib": (cat(), TABLE, pickled),
        "catboost.cbm": (cat(), TABLE, lambda model, path: model.save_model(str(path))),
    }
    expected = {}
    for name, (model, inputs, save) in models.items():
        expected[name] = model.fit(inputs, TWO).predict_proba(inputs[:1])[0, 1]
        if name == "network.joblib":  # asks joblib for worker processes
            model[0].n_jobs = 2
        save(model, folder / name)
    (folder / "expected.json").write_text(json.dumps(expected, default=float))

    _write_fixtures(folder)
    (folder / "script.py").write_text(SCRIPT)
    colour_network(folder / "colours.onnx")
    (folder / "timm").mkdir()
    saved(folder / "timm")
    with tarfile.open(SAVED / "keras_files" / "pictures-3.16.0.tar.xz") as archive:
        (folder / "cats.keras").write_bytes(archive.extractfile("cats.keras").read())
    pixels = np.random.default_rng(0).integers(0, 256, (48, 48, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(folder / "photo.jpg")


def _write_fixtures(folder):
    """Models of libraries that are not installed, each beside its rows and its own scores."""
    with zipfile.ZipFile(SAVED / "keras_files" / "keras-3.16.0.zip") as keras:
        files = {"sigmoid.h5": (keras.read("sigmoid.h5"), keras.read("answers.json"))}
    with tarfile.open(SAVED / "statsmodels_files" / "statsmodels-0.14.4.tar.xz") as archive:
        names = ("class-formula-plain.pkl", "answers.json")
        files[names[0]] = [archive.extractfile(name).read() for name in names]
    for name, (content, answers) in files.items():
        (folder / name).write_bytes(content)
        stored = json.loads(answers)
        rows = pd.DataFrame(stored["rows"]).rename(columns={at: f"x{at}" for at in range(4)})
        own = np.ravel(stored["answers"][Path(name).stem])
        rows.assign(own=own).to_csv(folder / f"{name}.csv", index=False)


if __name__ == "__main__":
    write(Path.cwd())
