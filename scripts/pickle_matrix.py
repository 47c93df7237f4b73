"""Writes the archives of tests/files/models/records/matrix, each in a real old environment.

    python scripts/pickle_matrix.py ENVIRONMENTS [ARCHIVE ...]

The environments are built once, in the folder ENVIRONMENTS. Each needs its Python on the PATH, as
python3.8 and so on. An archive keeps the cases that it has, and gains those that are new.
"""

import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1] / "tests/files/models/records"
PACKAGES = "scikit-learn xgboost lightgbm catboost imbalanced-learn numpy pandas joblib"
# Python, then the packages in that order.
ARCHIVES = {
    "scikit-learn-0.22": "3.8 0.22.2.post1 1.0.2 2.3.1 0.22 0.6.2 1.18.5 0.25.3 0.14.1",
    "scikit-learn-0.23": "3.8 0.23.2 1.1.1 3.0.0 0.24.4 0.7.0 1.19.5 1.0.5 0.16.0",
    "scikit-learn-0.24": "3.8 0.24.2 1.2.1 3.1.1 0.26.1 0.8.0 1.19.5 1.1.5 1.0.1",
    "scikit-learn-1.0": "3.8 1.0.2 1.3.3 3.2.1 1.0.6 0.9.0 1.21.6 1.3.5 1.1.0",
    "scikit-learn-1.1": "3.9 1.1.3 1.4.2 3.3.5 1.1.1 0.9.1 1.22.4 1.4.4 1.1.1",
    "scikit-learn-1.2": "3.10 1.2.2 1.5.2 4.0.0 - 0.10.1 1.23.5 1.5.3 1.2.0",
    "scikit-learn-1.3": "3.11 1.3.2 1.6.2 4.1.0 1.2.2 0.11.0 1.24.4 2.0.3 1.3.2",
    "scikit-learn-1.4": "3.11 1.4.2 1.7.6 4.2.0 - 0.12.4 1.26.4 2.1.4 1.4.2",
    "scikit-learn-1.5": "3.11 1.5.2 2.0.3 4.3.0 - 0.12.4 1.26.4 2.2.3 1.4.2",
    "scikit-learn-1.6": "3.11 1.6.1 2.1.4 4.4.0 - 0.13.0 2.0.2 2.2.3 1.4.2",
    "scikit-learn-1.7": "3.11 1.7.2 3.0.5 4.5.0 - 0.14.0 2.2.6 2.3.3 1.5.2",
    "scikit-learn-1.8": "3.11 1.8.0 3.1.3 4.6.0 - 0.14.1 2.3.5 3.0.1 1.5.3",
    "scikit-learn-1.9": "3.11 1.9.1 3.2.0 4.7.0 1.2.10 0.14.2 2.4.6 3.1.2 1.6.0",
    "scikit-learn-1.10": "3.12 1.10.0 3.4.1 4.7.0 1.2.10 - 2.5.5 3.1.2 1.6.0",
    "scikit-learn-1.3.0rc1": "3.11 1.3.0rc1 1.7.5 3.3.5 1.2 0.11.0 1.24.3 2.0.2 1.2.0",
    "XGBoost-1.3.0": "3.8 0.24.0 1.3.0.post0 - - - 1.19.5 1.2.4 1.0.1",
    "XGBoost-3.3": "3.12 1.10.0 3.3.0 - - - 2.5.5 3.1.2 1.6.0",
}


def python_of(name: str, environments: Path) -> Path:
    folder = environments / f"records-{name.rpartition('-')[2]}"
    python = folder / "bin/python"
    if not (folder / "complete").exists():
        language, *versions = ARCHIVES[name].split()
        pins = zip(PACKAGES.split(), versions, strict=True)
        wanted = [f"{package}=={version}" for package, version in pins if version != "-"]
        if versions[1] >= "2.1":  # without the libraries for graphics cards
            wanted[1] = wanted[1].replace("xgboost", "xgboost-cpu")
        subprocess.run([f"python{language}", "-m", "venv", "--clear", folder], check=True)
        install = [python, "-m", "pip", "install", "-q", "--only-binary=:all:", "--no-compile"]
        subprocess.run([*install, *wanted], check=True)
        (folder / "complete").touch()
    return python


if __name__ == "__main__":
    for name in sys.argv[2:] or ARCHIVES:
        python, archive = python_of(name, Path(sys.argv[1])), TESTS / f"matrix/{name}.tar.xz"
        cases = "XGB" if name.startswith("XGB") else ""
        subprocess.run([python, TESTS / "write.py", archive, cases], check=True)
